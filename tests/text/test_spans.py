from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag.errors import InputError, SettingsError
from casetag.text.spans import SCHEMES, Span, all_tags, convert, from_spans, may_follow, to_spans


@st.composite
def layouts(draw):
    """Spans, often touching, and the length of their sentence."""
    spans, at = [], 0
    for label, size in draw(st.lists(st.tuples(st.sampled_from(["", "PER", "WORK-OF-ART"]), st.integers(1, 4)))):
        spans += [Span(label, at, at + size)] if label else []
        at += size
    return spans, at


@given(layouts(), st.sampled_from(SCHEMES), st.sampled_from(SCHEMES))
def test_conversion_between_any_two_schemes_keeps_the_spans(layout, first, second):
    spans, length = layout
    tags = from_spans(spans, length, first)
    assert to_spans(tags) == to_spans(tags, strict=first) == spans
    assert convert(tags, second) == from_spans(spans, length, second)
    assert set(tags) <= set(all_tags(["PER", "WORK-OF-ART"], first))


@given(st.lists(st.sampled_from(["O", *map("-".join, product("BIESLU", "XY"))])), st.sampled_from(SCHEMES))
def test_conversion_makes_any_tags_well_formed(tags, scheme):
    assert to_spans(convert(tags, scheme), strict=scheme) == to_spans(tags)


@pytest.mark.parametrize(
    ("scheme", "tags"),
    [
        ("iob1", "I-X B-X I-X I-X O I-Y"),
        ("iob2", "B-X B-X I-X I-X O B-Y"),
        ("iobes", "S-X B-X I-X E-X O S-Y"),
        ("bilou", "U-X B-X I-X L-X O U-Y"),
    ],
)
def test_each_scheme_writes_its_own_prefixes(scheme, tags):
    assert from_spans([Span("X", 0, 1), Span("X", 1, 4), Span("Y", 5, 6)], 6, scheme) == tags.split()


@pytest.mark.parametrize("scheme", ["iob2", "iobes"])
def test_may_follow_allows_exactly_the_well_formed_sequences(scheme):
    for tags in product(all_tags("XY", scheme), repeat=3):
        is_allowed = all(may_follow(*pair, scheme) for pair in pairwise(["O", *tags, "O"]))
        assert is_allowed == (convert(tags, scheme) == list(tags))


@pytest.mark.parametrize("tag", ["NN", "B", "B-", "B_PER", "o", ""])
def test_another_kind_of_tag_is_refused(tag):
    with pytest.raises(InputError, match="is not a span tag"):
        to_spans([tag])


def test_an_unknown_scheme_lists_the_known_ones():
    with pytest.raises(SettingsError, match="iob1, iob2, iobes, bilou"):
        convert(["O"], "bio")
