"""The rules around a truecaser hold whatever the model guesses."""

import pytest

from casetag.api.recasing import Recaser
from casetag.text import casing
from casetag.text.tokenizer import EnglishTokenizer

VERBATIM = "http://Example.org/aB Bob@Example.org @someOne #thisTag 👩‍💻 :-D"


def recased(text, guess, *, keep_capitals=False, words=()):
    tokenizer, result = EnglishTokenizer(), list(text)
    for offsets in tokenizer.sentences(text):
        guesses = [guess(casing.fold(tokenizer.form(text[start:end]))) for start, end in offsets]
        found = Recaser(words, tokenizer).sentence(text, offsets, guesses, keep_capitals=keep_capitals)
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


def test_typed_capitals_stay():
    assert recased("i like PyTorch on macOS", casing.lower, keep_capitals=True) == "I like PyTorch on macOS"


def test_the_longest_spelling_wins_and_then_the_last():
    words = ["NEW", "New York", "Ebay", "eBay", "McDonald's", ""]
    assert recased("ebay new york new mcdonald’s", casing.lower, words=words) == "eBay New York NEW McDonald’s"
