"""What the routes for raw text answer with the shipped model, without HTTP."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import casetag
from casetag.api.turns import Turn
from casetag.errors import LanguageError, ModelError
from casetag.serving import rest, texts

FRENCH = "le soir on va dormir et le matin nous allons à la gare avec les enfants"


@pytest.fixture(scope="module")
def en():
    return casetag.load("en")


def test_changes_say_what_became_of_each_typed_word(en):
    (turn,) = texts.restore(en, {"text": "um we grew twelve percent", "polish": True, "changes": True})["turns"]
    found = [(one["kind"], one["typed"], turn["text"][one["start"] : one["end"]]) for one in turn["changes"]]
    assert found == [("dropped", "um", ""), ("marked", "we", "We"), ("rewritten", "twelve percent", "12%.")]


_texts = st.lists(st.sampled_from(["we", "We", "we,", "um", "12%", "😀", "-", "ten"]), max_size=12).map(" ".join)


@given(typed=_texts, text=_texts)
def test_undoing_the_changes_gives_the_typed_words(typed, text):
    changes = list(texts.changes(Turn(text, [], None, None, None, None, typed=typed)))
    for change in reversed(changes):
        text = f"{text[: change['start']]} {change['typed']} {text[change['end'] :]}"
    assert text.split() == typed.split()


def test_a_foreign_text_is_refused_and_foreign_rows_stay_and_are_counted(en):
    with pytest.raises(LanguageError, match="French"):
        texts.restore(en, {"text": FRENCH})
    answer = texts.restore(en, {"text": f"id,said\n1,met sarah\n2,{FRENCH}\n", "field": "said"})
    assert (answer["content"], answer["foreign"]) == (f"id,said\n1,Met Sarah\n2,{FRENCH}\n", {"French": 1})
    assert "1 in French" in answer["message"]


def test_foreign_texts_of_a_batch_stay_and_are_counted(en):
    answer = rest.predict(en, {"signature_name": "punctuate", "inputs": {"text": [FRENCH, "i met sarah"]}})
    assert (answer["outputs"], answer["foreign"]) == ([FRENCH, "I met Sarah."], {"French": 1})


def test_a_model_without_entities_has_no_table_of_mentions():
    with pytest.raises(ModelError, match="finds no entities"):
        texts.restore(casetag.load("en-pos"), {"text": "met sarah", "to": "mentions"})
