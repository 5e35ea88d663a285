"""What users stored with a release opens in every later one. The files under format-1 are never made again."""

from pathlib import Path

import pytest

import casetag
from casetag.experiments import Table

STORED = Path(__file__).with_name("format-1")
TEXT = ["We", "met", "Sarah", "in", "Oslo"]
POS, NER = ["PRP", "VBD", "NNP", "IN", "NNP"], ["O", "O", "B-PER", "O", "B-LOC"]
LOWERCASED = [word.lower() for word in TEXT]

MODELS = {
    "bilstm-crf": (TEXT, POS),
    "ner-char-lstm": (TEXT, NER),
    "character-truecaser": (LOWERCASED, TEXT),
    "truecase-test": (LOWERCASED, POS),
    "four-heads": (LOWERCASED, POS),
    "elmo": (TEXT, POS),
    "bert": (TEXT, POS),
    "majority": (TEXT, ["NNP"] * 5),
    "memo": (TEXT, POS),
    "memo-frequent": (TEXT, POS),
    "crfsuite": (TEXT, POS),
    "id-rules": (["Ibu", "bekerja", "di", "rumah sakit"], ["NN", "VB", "IN", "NN"]),
}


def test_every_stored_model_is_checked():
    assert {folder.name for folder in (STORED / "models").iterdir()} == set(MODELS)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_its_tags(name):
    tokens, expected = MODELS[name]
    assert casetag.load(STORED / "models" / name).predict([tokens]) == [expected]


def test_every_head_and_the_word_list_are_there():
    document = casetag.load(STORED / "models" / "four-heads")("we met sarah in oslo")
    assert document.truecased == "We met Sarah in Oslo"
    assert [(token.upos, token.ner) for token in document][-2:] == [("ADP", "O"), ("PROPN", "B-LOC")]
    assert casetag.load(STORED / "models" / "four-heads").restore("we met i") == "We met I"


def test_a_search_opens():
    search = casetag.load_search(STORED / "search")
    assert [trial.values for trial in search.trials] == [{"word_size": 1}, {"word_size": 8}]
    assert all(len(trial.history["val_score"]) == 2 for trial in search.trials)


def test_a_table_opens():
    assert round(Table.load(STORED / "idn-table2.json")["f1"]["memo"], 2) == 90.62
