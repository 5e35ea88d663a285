import json

import pytest

from casetag.errors import SettingsError
from casetag.languages import LANGUAGES, get_language
from casetag.languages.language import Language, words
from casetag.rewriting.capitals import Recaser
from casetag.text import casing
from casetag.text.learned_tokenizer import LearnedTokenizer
from casetag.text.tokenizer import Tokenizer


def cut(tokenizer, text):
    return ["|".join(text[start:end] for start, end in tokens) for tokens in tokenizer.sentences(text)]


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_a_language_is_found_by_name_or_code(language):
    assert get_language(language.name) is get_language(language.code) is language


def test_no_name_means_english_and_a_wrong_one_lists_the_choices():
    assert get_language(None).name == "english"
    with pytest.raises(SettingsError, match="english, indonesian, plain"):
        get_language("klingon")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("english", ["i|m|ca|n't|mr.|x|jl|.", "rp5|a|-|b|5|km"]),
        ("indonesian", ["im|can't|mr|.", "x|jl.|rp|5|a|-|b|5km"]),
        ("plain", ["im|can't|mr|.", "x|jl|.", "rp5|a-b|5km"]),
    ],
)
def test_each_language_has_only_its_own_cuts(name, expected):
    assert cut(Tokenizer(get_language(name)), "im can't mr. x jl. rp5 a-b 5km") == expected


def test_a_new_language_needs_only_its_words():
    swedish = Language("swedish", "sv", titles=words("dr"), abbreviations=words("förf"), before_numbers=words("nr"))
    assert cut(Tokenizer(swedish), "dr. ek, förf. till nr. 5. slut") == ["dr.|ek|,|förf.|till|nr.|5|.", "slut"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("english", ["3rd", "90AN"]), ("indonesian", ["3RD", "90an"]), ("plain", ["3RD", "90AN"])],
)
def test_each_language_has_its_own_number_endings(name, expected):
    recaser = Recaser([], Tokenizer(), get_language(name))
    assert recaser.tokens(["3rd", "90an"], ["3RD", "90AN"], keep_capitals=False) == expected


def test_a_name_prefix_belongs_to_its_language():
    assert casing.mixed("mcallister", get_language("english").name_prefixes) == "McAllister"
    assert casing.mixed("mcallister-o'neil", get_language("plain").name_prefixes) == "Mcallister-O'neil"


@pytest.mark.parametrize(("name", "expected"), [(None, "don't|new york|so-so"), ("english", "do|n't|new york|so|-|so")])
def test_a_learned_tokenizer_keeps_the_language_that_it_was_given(name, expected):
    learned = LearnedTokenizer.fit([["new york"]], name and get_language(name))
    again = LearnedTokenizer.from_json(json.loads(json.dumps(learned.to_json())))
    assert cut(learned, "don't new york so-so") == cut(again, "don't new york so-so") == [expected]


@pytest.mark.parametrize(("english", "expected"), [(True, "do|n't|so-so"), (False, "don't|so-so")])
def test_a_tokenizer_of_format_1_cuts_as_it_did(english, expected):
    tokenizer = LearnedTokenizer.from_json({"units": [], "clitics": {}, "english": english})
    assert cut(tokenizer, "don't so-so") == [expected]
