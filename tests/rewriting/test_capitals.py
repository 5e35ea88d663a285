"""The rules around a truecaser hold whatever the model guesses."""

import pytest

from casetag.rewriting.capitals import Recaser, as_typed, quietened
from casetag.rewriting.marks import Tokens
from casetag.text import casing, markup
from casetag.text.edits import apply
from casetag.text.learned_tokenizer import LearnedTokenizer
from casetag.text.tokenizer import Tokenizer

VERBATIM = "http://Example.org/aB Bob@Example.org @someOne #thisTag 👩‍💻 :-D"


def recased(text, guess, *, keep_capitals=False, words=(), tokenizer=None):
    tokenizer, (prose, labels) = tokenizer or Tokenizer(), markup.prose_and_speakers(text)
    recaser, prose = Recaser(words, tokenizer), quietened(prose)
    result = list(apply(text, recaser.speakers(labels)))
    for offsets in tokenizer.sentences(prose):
        forms = tokenizer.forms(prose, offsets)
        guesses = [guess(casing.fold(form)) for form in forms]
        found = recaser.sentence(offsets, forms, guesses, keep_capitals=keep_capitals)
        found = as_typed(found, Tokens(text, offsets, forms), prose)
        for (start, end), word in zip(offsets, found, strict=True):
            result[start:end] = word
    return "".join(result)


@pytest.mark.parametrize(
    ("text", "guess", "expected"),
    [
        ('"we left," she said. then it rained', casing.lower, '"We left," she said. Then it rained'),
        ("gonna i'll i’ll won't", casing.title, "Gonna I'll I’ll Won't"),
        ("3rd 5pm 5 pm 1990s", casing.upper, "3rd 5pm 5 PM 1990s"),
        ("3RD 5PM", casing.upper, "3rd 5pm"),
        (VERBATIM, casing.upper, VERBATIM),
        (VERBATIM, casing.lower, VERBATIM),
        ("maß İzmir e\u0301cole o\xadslo", casing.upper, "MAß İZMIR E\u0301COLE O\xadSLO"),
        ("Η ΟΔΟΣ", casing.lower, "Η οδος"),
    ],
)
def test_a_guess_is_held_to_the_rules(text, guess, expected):
    assert recased(text, guess) == expected


@pytest.mark.parametrize(
    ("text", "guess", "expected"),
    [
        ("at&amp;t caf&eacute; <b>t</b>om [noise]", casing.upper, "AT&amp;T CAF&eacute; <b>T</b>OM [noise]"),
        ("&eacute;cole don&#x27;t", casing.title, "&eacute;cole Don&#x27;t"),
        ("<i>WE MET</i> [noise] a.org/Ab", casing.lower, "<i>We met</i> [noise] a.org/Ab"),
        ("Speaker 1: WE MET\nWE MET at ten", casing.lower, "Speaker 1: We met\nWE MET at ten"),
        ("maria: we met\n[00:01] dr. o'neil: yes", casing.upper, "Maria: WE MET\n[00:01] Dr. O'Neil: YES"),
        ("MARIA: WE MET\nMARIA: we met\nMARIA:\n", casing.lower, "Maria: We met\nMARIA: We met\nMARIA:\n"),
        ("SPEAKER_00: WE MET\nspk_1: yes", casing.lower, "SPEAKER_00: We met\nspk_1: Yes"),
        ("smith et al. said", casing.lower, "Smith et al. said"),
    ],
)
def test_what_is_not_prose_is_never_guessed_at(text, guess, expected):
    assert recased(text, guess, keep_capitals=True) == expected


def test_markup_inside_an_expression_that_is_one_token_stays():
    tokenizer = LearnedTokenizer.fit([["rumah sakit"]])
    assert recased("di rumah <i>sakit</i>", casing.upper, tokenizer=tokenizer) == "DI RUMAH <i>SAKIT</i>"


def test_a_word_list_spells_a_speaker_too():
    assert recased("deshawn: hi", casing.lower, words=["DeShawn\tPER"]) == "DeShawn: Hi"


def test_typed_capitals_stay():
    assert recased("i like PyTorch on macOS", casing.lower, keep_capitals=True) == "I like PyTorch on macOS"


def test_the_longest_spelling_wins_and_then_the_last():
    words = ["NEW", "New York", "Ebay", "eBay", "McDonald's", ""]
    assert recased("ebay new york new mcdonald’s", casing.lower, words=words) == "eBay New York NEW McDonald’s"
