import random

import pytest

from casetag.text.marks import MARKS, WINDOW, is_mark, mark_label, run_on, without_marks
from casetag.text.sentence import Sentence


@pytest.mark.parametrize(
    ("marks", "label"),
    [("", "O"), (",", "COMMA"), (":", "COMMA"), ("!", "PERIOD"), (";", "PERIOD"), ("…", "PERIOD"), ("?!", "QUESTION")],
)
def test_each_mark_counts_as_one_of_three(marks, label):
    assert mark_label(marks) == label


def test_a_mark_becomes_the_label_of_the_token_before_it():
    tokens = ["...", "Well", ",", "Mr.", "Li", "?", "!", "3.5", "."]
    bare = without_marks(Sentence(tokens, map(str, range(9)), column="place"))
    assert bare.tokens == ["Well", "Mr.", "Li", "3.5"]
    assert bare.columns == {"place": ["1", "3", "4", "7"], "marks": ["COMMA", "O", "QUESTION", "PERIOD"]}
    assert bare.column == "marks"


def test_nothing_is_missing_before_a_mark_that_stays():
    bare = without_marks(Sentence(["a", "?", "!", "b", "."]), keep=[False, True, False, False, False])
    assert (bare.tokens, bare.tags) == (["a", "?", "!", "b"], ["O", "O", "O", "PERIOD"])


def written(count):
    draw = random.Random(0)
    for number in range(count):
        tokens = [
            token for at in range(draw.choice([1, 7, 250])) for token in [f"w{number}.{at}", *"," * (at % 5 == 2)]
        ]
        yield Sentence([*tokens, draw.choice(".?")], columns={"copy": [*tokens, ""]})


@pytest.mark.parametrize("keep_marks", [0.0, 0.5])
def test_windows_hold_the_whole_text_in_order(keep_marks):
    windows = list(run_on(written(60), keep_marks=keep_marks, seed=3))
    restored = [
        part
        for one in windows
        for token, label in zip(one.tokens, one.tags, strict=True)
        for part in (token, MARKS[label])
    ]
    assert list(filter(None, restored)) == [token for sentence in written(60) for token in sentence.tokens]
    assert all(WINDOW[0] <= len(window) <= WINDOW[1] for window in windows[:-1])
    assert any(is_mark(token) for window in windows for token in window.tokens) == bool(keep_marks)
    assert all(
        copy in (token, "") for one in windows for token, copy in zip(one.tokens, one.columns["copy"], strict=True)
    )


def test_the_seed_decides_the_cuts():
    first, again, other = (list(run_on(written(20), seed=seed)) for seed in (1, 1, 2))
    assert first == again != other
