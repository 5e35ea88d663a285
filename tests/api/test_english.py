"""The shipped English models, on the text that users bring."""

import pytest

import casetag


@pytest.fixture(scope="module")
def english():
    return casetag.load("en")


@pytest.fixture(scope="module")
def truecaser():
    return casetag.load("en-truecase")


@pytest.mark.parametrize(
    "expected",
    [
        "We met in Oslo",
        "She won't, he can't",
        "Pay  €40\tto (Tom)\n",
        '"We left," she said. Then it rained',
        "I'm gonna call on the 3rd at 5pm",
        "I'll bring my iPhone to McDonald's",
    ],
)
def test_lowercased_and_uppercased_text_get_their_capitals(truecaser, expected):
    assert truecaser.restore(expected.lower()) == truecaser.restore(expected.upper()) == expected


def test_typed_capitals_stay(truecaser):
    assert truecaser.restore("NATO agreed") == "NATO agreed"
    assert truecaser.restore("i like PyTorch on macOS") == "I like PyTorch on macOS"
    assert truecaser.restore("we MET in oslo", keep_capitals=False) == "We met in Oslo"


@pytest.mark.parametrize("token", ["https://example.org/paris", "sarah@example.org", "@obama", "#london"])
def test_an_address_is_one_token_and_never_recased(english, token):
    assert [found.truecased for found in english(f"{token} is in london")] == [token, "is", "in", "London"]


def test_an_emoji_is_one_token_and_no_first_word(english):
    assert [found.truecased for found in english("👩‍💻 we are in london")] == ["👩‍💻", "We", "are", "in", "London"]


@pytest.mark.parametrize("text", ["call McAllister now", "call mcallister now"])
def test_an_entity_is_as_typed(english, text):
    assert [(entity.text, entity.start, entity.end) for entity in english(text).entities] == [(text[5:15], 5, 15)]


def test_the_parts_agree_with_the_whole(english, truecaser):
    text = "met sarah at goldman sachs in austin"
    document = english(text)
    assert document.truecased == truecaser.restore(text) == "Met Sarah at Goldman Sachs in Austin"
    entities = [(entity.text, entity.label) for entity in document.entities]
    assert entities == [("sarah", "PER"), ("goldman sachs", "ORG"), ("austin", "LOC")]
    assert casetag.load("en-ner")(text).entities == document.entities
    assert [token.xpos for token in casetag.load("en-pos")(text)] == [token.xpos for token in document]


def test_predict_takes_tokens(truecaser):
    assert casetag.load("en-pos").predict([["the", "dog"]]) == [["DT", "NN"]]
    assert casetag.load("en-ner").predict([["in", "paris"]]) == [["O", "B-LOC"]]
    assert truecaser.predict([["in", "paris"]])[0][1] == "Paris"
