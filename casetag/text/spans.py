"""Span schemes: from tags to spans and back, and which tag may follow which."""

from collections.abc import Iterable, Sequence
from itertools import compress, count
from typing import NamedTuple

from casetag.errors import InputError, check_choice

OUTSIDE = "O"

#: Each scheme's prefix for a span of one token, then for a longer span's first, inner and last tokens.
_PREFIXES = {"iob1": "IIII", "iob2": "BBII", "iobes": "SBIE", "bilou": "UBIL"}
SCHEMES = tuple(_PREFIXES)
_OPENS, _CLOSES = frozenset("BSU"), frozenset("ESLU")
_ADVICE = "is this the right column? A file in another scheme is read with --task ner, or task='ner'"


class Span(NamedTuple):
    """The tokens from `start` up to but not including `end`."""

    label: str
    start: int
    end: int


def split_tag(tag: str) -> tuple[str, str]:
    """`"B-PER"` gives `("B", "PER")`, and `"O"` gives `("O", "")`."""
    if tag == OUTSIDE:
        return OUTSIDE, ""
    if len(tag) < 3 or tag[0] not in "BIESLU" or tag[1] != "-":
        raise InputError(f"{tag!r} is not a span tag such as O, B-PER or I-PER; {_ADVICE}")
    return tag[0], tag[2:]


def to_spans(tags: Sequence[str], *, strict: str | None = None) -> list[Span]:
    """The spans that tags of any scheme mark, read as conlleval does: an `I-` that continues nothing opens one.

    With `strict` naming a scheme, a span that is not well formed in that scheme is left out.
    """
    spans: list[Span] = []
    is_open = False
    # Most tags are outside any span, and take no step of Python.
    for position in compress(count(), map(OUTSIDE.__ne__, tags)):
        prefix, label = split_tag(tags[position])
        if is_open and spans[-1].end == position and label == spans[-1].label and prefix not in _OPENS:
            spans[-1] = Span(label, spans[-1].start, position + 1)
        else:
            spans.append(Span(label, position, position + 1))
        is_open = prefix not in _CLOSES
    if strict is None:
        return spans
    expected = from_spans(spans, len(tags), strict)
    return [span for span in spans if list(tags[span.start : span.end]) == expected[span.start : span.end]]


def from_spans(spans: Iterable[Span], length: int, scheme: str = "iob2") -> list[str]:
    """Tags for `length` tokens that mark the spans, which are in order and do not overlap."""
    check_choice("span scheme", scheme, SCHEMES)
    single, first, inner, last = tuple(_PREFIXES[scheme])
    tags = [OUTSIDE] * length
    for label, start, end in spans:
        prefixes = [single] if end - start == 1 else [first, *[inner] * (end - start - 2), last]
        if scheme == "iob1" and start and tags[start - 1][2:] == label:
            prefixes[0] = "B"
        tags[start:end] = [f"{prefix}-{label}" for prefix in prefixes]
    return tags


def convert(tags: Sequence[str], scheme: str = "iob2") -> list[str]:
    """The same spans in another scheme."""
    return from_spans(to_spans(tags), len(tags), scheme)


def all_tags(labels: Iterable[str], scheme: str) -> list[str]:
    """Every tag that the scheme has for these span labels, `O` first."""
    prefixes = dict.fromkeys("BI" if scheme == "iob1" else _PREFIXES[scheme])
    return [OUTSIDE, *(f"{prefix}-{label}" for label in sorted(labels) for prefix in prefixes)]


def may_follow(before: str, after: str, scheme: str) -> bool:
    """Whether two tags can be neighbours in `iob2` or `iobes`. A sentence's edges behave as `O`."""
    (before_prefix, before_label), (after_prefix, after_label) = split_tag(before), split_tag(after)
    is_open = before_prefix in "BI"
    if after_prefix in "IE":
        return is_open and before_label == after_label
    return not (is_open and scheme == "iobes")
