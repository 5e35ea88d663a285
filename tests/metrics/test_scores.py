import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from seqeval import scheme as seqeval_schemes
from seqeval.metrics import classification_report
from sklearn.metrics import f1_score

from casetag.errors import InputError
from casetag.metrics import scores
from casetag.metrics.scores import Counts, total
from casetag.text.spans import SCHEMES, all_tags, convert


def labelled_twice(scheme):
    """Gold and predicted tags, well formed or not, that agree more often than chance."""
    tag = st.sampled_from(all_tags(["LOC", "PER"], scheme))
    token = st.tuples(tag, tag) | tag.map(lambda same: (same, same))
    sentences = st.lists(st.lists(token, min_size=1, max_size=8), min_size=1, max_size=5)
    return sentences.map(lambda rows: [[[pair[side] for pair in row] for row in rows] for side in (0, 1)])


@pytest.mark.parametrize(
    ("scheme", "strict"), [("iobes", None), *((name, name) for name in ("iob2", "iobes", "bilou"))]
)
@given(data=st.data())
def test_span_scores_are_seqeval_s(scheme, strict, data):
    gold, found = data.draw(labelled_twice(scheme))
    by_label = scores.span_counts_by_label(gold, found, strict=strict)
    assume(by_label)
    options = {"mode": "strict", "scheme": getattr(seqeval_schemes, strict.upper())} if strict else {}
    report = classification_report(gold, found, output_dict=True, zero_division=0, **options)
    assert set(by_label) == {name for name in report if not name.endswith(" avg")}
    for name, counts in {**by_label, "micro avg": total(scores.span_counts(gold, found, strict=strict))}.items():
        row = report[name]
        expected = [100 * row["precision"], 100 * row["recall"], 100 * row["f1-score"], row["support"]]
        assert list(counts.summary().values()) == pytest.approx(expected)


@given(labelled_twice("iob2"), st.sampled_from(SCHEMES))
def test_span_scores_do_not_depend_on_the_scheme(sides, scheme):
    gold, found = sides
    assert scores.span_counts([convert(tags, scheme) for tags in gold], found) == scores.span_counts(gold, found)


def test_accuracy_and_weighted_f1():
    gold, found = [["N", "N", "N"], [], ["V"]], [["N", "N", "V"], [], ["V"]]
    assert total(scores.token_counts(gold, found)).f1 == 75
    assert scores.weighted_f1(gold, found) == pytest.approx(100 * (3 * 0.8 + 2 / 3) / 4)


@given(labelled_twice("iobes"))
def test_weighted_f1_is_scikit_learn_s(sides):
    flat = ([tag for tags in side for tag in tags] for side in sides)
    assert scores.weighted_f1(*sides) == pytest.approx(100 * f1_score(*flat, average="weighted", zero_division=0))


def test_truecasing_by_word_needs_an_exact_match_and_counts_the_first_word():
    gold, found = [["We", "met", "McCoy", "in", "NYC"]], [["We", "Met", "Mccoy", "in", "nyc"]]
    assert scores.capital_counts(gold, found) == [Counts(right=1, found=3, gold=3)]
    assert scores.capital_letter_counts(gold, found) == [Counts(right=2, found=3, gold=6)]


def test_nothing_to_find_scores_zero():
    assert Counts().summary() == {"precision": 0, "recall": 0, "f1": 0, "support": 0}
    assert scores.weighted_f1([[]], [[]]) == 0


@pytest.mark.parametrize(
    "score",
    [scores.token_counts, scores.span_counts, scores.capital_counts, scores.weighted_f1, scores.span_counts_by_label],
)
def test_labels_that_do_not_line_up_are_refused(score):
    with pytest.raises(InputError, match="2 gold sentences but 1"):
        score([["O"], ["O"]], [["O"]])
    with pytest.raises(InputError, match="sentence 2 has 1 gold labels but 2"):
        score([["O"], ["O"]], [["O"], ["O", "O"]])
