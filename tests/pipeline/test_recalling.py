"""A sure name helps its other mentions, in its own passage alone."""

import numpy as np
import pytest

from casetag.pipeline.recalling import recall_names
from casetag.runtime.labels import Output
from casetag.zoo.settings import Head

NER = Output(Head("ner", "ner"), ("O", "B-DATE", "B-LOC", "B-PER"), "iob2")
SCORES = {
    "PER": [0, 0, 0, 6],
    "per": [0, -9, -9, 0.5],
    "DATE": [0, 6, 0, 0],
    "?": [0, -1, -1, -1],
    "loc": [-3, -9, 1, 0],
    "O": [0, -9, -9, -9],
}


def labels(*passages):
    """Each passage is of `word/scores` pairs, with a bar between its runs."""
    pairs = [[[pair.split("/") for pair in run.split()] for run in passage.split("|")] for passage in passages]
    scores = np.array([SCORES[kind] for runs in pairs for run in runs for _, kind in run], np.float32).reshape(-1, 4)
    recall_names(scores, NER, [[[word for word, _ in run] for run in runs] for runs in pairs])
    return " ".join(NER.labels[best].removeprefix("B-") for best in scores.argmax(axis=1))


@pytest.mark.parametrize(
    ("passages", "expected"),
    [
        (["hope/? came/? | ask/O hope/PER"], "PER O O PER"),
        (["hope/PER we/O hope/O"], "PER O O"),
        (["austin/PER austin/loc"], "PER PER"),
        (["hope/per hope/?"], "PER O"),
        (["may/DATE may/?"], "DATE O"),
        (["hope/PER", "", "hope/?"], "PER O"),
        (["we/O", "hope/? hope/PER"], "O PER PER"),
        (["will/PER will/? " + "will/O " * 9], "PER" + " O" * 10),
        ([""], ""),
    ],
)
def test_only_a_close_case_of_a_word_that_is_often_a_sure_name_changes(passages, expected):
    assert labels(*passages) == expected
