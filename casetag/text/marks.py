"""Punctuation as labels: the mark that is missing after each token, and run-on text to learn it from."""

import random
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from casetag.text.sentence import Sentence

#: Each label, and the mark that it stands for.
MARKS = {"O": "", "COMMA": ",", "PERIOD": ".", "QUESTION": "?"}
#: The labels that end a sentence.
STOPS = ("PERIOD", "QUESTION")
COLUMN = "marks"
#: The fewest and the most tokens in a training window.
WINDOW = (30, 96)

#: Each kind of mark, in the Latin, Chinese and Japanese, Arabic, Indic, Armenian, Ethiopic and Burmese scripts.
COMMAS, FULL_STOPS, QUESTION_MARKS = ",，、،፣၊", ".。．।۔։።။", "?？؟፧"
OPENING_QUESTION, OPENING_MARKS = "¿", ("¿", "¡")
_LIKE_COMMAS, _LIKE_STOPS = COMMAS + ":：", FULL_STOPS + "!！;；؛…॥"
_MARK_CHARACTERS = _LIKE_COMMAS + _LIKE_STOPS + QUESTION_MARKS
#: What ends a sentence for certain.
ENDS = FULL_STOPS + QUESTION_MARKS + "!！…॥"

#: Thai, Lao, Burmese, Khmer, kana and Han, which are written without spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u1049\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")


def is_unspaced(character: str) -> bool:
    """Whether a character is of a script that is written without spaces."""
    return _UNSPACED_CHARACTER.match(character) is not None


def character_starts(token: str) -> list[int]:
    """Where a token is cut, so that each character of a script without spaces stands alone, with its accents.

    >>> character_starts("我有iPhone了")
    [0, 1, 2, 8]
    """
    if not _UNSPACED_CHARACTER.search(token):
        return [0]
    edges = (at for at in range(1, len(token)) if is_unspaced(token[at]) or is_unspaced(token[at - 1]))
    return [0, *(at for at in edges if not unicodedata.category(token[at]).startswith("M"))]


def in_characters(sentence: Sentence) -> Sentence:
    """Well-written text as a punctuator reads it: cut at `character_starts`, and with no opening marks."""
    text = "".join(sentence.tokens)
    if text.isascii() or not (_UNSPACED_CHARACTER.search(text) or any(mark in text for mark in OPENING_MARKS)):
        return sentence
    pieces = [
        (at, token[start:end])
        for at, token in enumerate(sentence.tokens)
        if token not in OPENING_MARKS
        for start, end in pairwise([*character_starts(token), len(token)])
    ]
    return select(sentence, [at for at, _ in pieces]).with_tokens(piece for _, piece in pieces)


def is_mark(token: str) -> bool:
    """Whether a token is punctuation that one of `MARKS` stands for, such as `,`, `...` or `?!`."""
    return bool(token) and not token.strip(_MARK_CHARACTERS)


def mark_label(marks: str) -> str:
    """The label of the marks after a word: `!`, `;` and `…` count as a full stop, and `:` as a comma."""
    for label, kind in ("QUESTION", QUESTION_MARKS), ("PERIOD", _LIKE_STOPS), ("COMMA", _LIKE_COMMAS):
        if marks and any(mark in kind for mark in marks):
            return label
    return "O"


def select(sentence: Sentence, places: Sequence[int]) -> Sentence:
    """The tokens at some places, with their labels in every column."""
    columns = {name: [labels[at] for at in places] for name, labels in sentence.columns.items()}
    return Sentence([sentence.tokens[at] for at in places], columns=columns, column=sentence.column)


def without_marks(sentence: Sentence, *, keep: Sequence[bool] | None = None) -> Sentence:
    """The sentence with no mark tokens, and in the column `marks` the mark that is missing after each token.

    Args:
        sentence: Well-written text. Its other columns are carried along.
        keep: For each token, whether it stays even if it is a mark. Nothing is missing before a mark that stays.

    >>> without_marks(Sentence(["Well", ",", "why", "?"])).columns
    {'marks': ['COMMA', 'QUESTION']}
    """
    places: list[int] = []
    removed: list[str] = []
    stays = True
    for at, token in enumerate(sentence.tokens):
        # Of several marks in a row, all go or all stay.
        if not (at and is_mark(token) and is_mark(sentence.tokens[at - 1])):
            stays = not is_mark(token) or bool(keep and keep[at])
        if stays:
            places.append(at)
            removed.append("")
        elif removed:
            removed[-1] += token
    return select(sentence, places).with_tags(map(mark_label, removed), COLUMN)


def join(sentences: Sequence[Sentence]) -> Sentence:
    """Sentences as one, with the columns that all of them have."""
    names = [name for name in sentences[0].columns if all(name in sentence.columns for sentence in sentences)]
    columns = {name: [label for sentence in sentences for label in sentence.columns[name]] for name in names}
    column = sentences[0].column if sentences[0].column in names else None
    return Sentence([token for sentence in sentences for token in sentence.tokens], columns=columns, column=column)


def windows(sentences: Iterable[Sentence], *, seed: int = 0, sizes: tuple[int, int] = WINDOW) -> Iterator[Sentence]:
    """Running text, cut at random places, so that a window's edge says nothing about where a sentence ends."""
    draw = random.Random(seed)
    size, waiting, count = draw.randint(*sizes), [], 0
    for sentence in sentences:
        waiting.append(sentence)
        count += len(sentence)
        if count >= size:
            text, start = join(waiting), 0
            while count - start >= size:
                yield select(text, range(start, start + size))
                start, size = start + size, draw.randint(*sizes)
            waiting, count = [select(text, range(start, count))] * (start < count), count - start
    if count:
        yield join(waiting)


def run_on(
    sentences: Iterable[Sentence], *, keep_marks: float = 0.15, seed: int = 0, sizes: tuple[int, int] = WINDOW
) -> Iterator[Sentence]:
    """Windows of run-on text to learn punctuation from, each with the column `marks`.

    Args:
        sentences: Well-written text, in order.
        keep_marks: The share of the text in which marks stay: all of them in one half, and some in the other.
            A model that has seen this uses the marks that a text has, and adds few to them.
        seed: Decides the cuts, and which marks stay.
        sizes: The fewest and the most tokens in a window.
    """
    draw = random.Random(seed + 1)

    def stripped() -> Iterator[Sentence]:
        share, left = 0.0, 0
        for sentence in sentences:
            if left <= 0:
                share, left = draw.choice([1.0, draw.random()]) if draw.random() < keep_marks else 0.0, 2 * WINDOW[1]
            left -= len(sentence)
            yield without_marks(sentence, keep=[draw.random() < share for _ in sentence.tokens] if share else None)

    return windows(stripped(), seed=seed, sizes=sizes)
