"""Punctuation as labels: the mark that is missing after each token, and run-on text to learn it from."""

import random
from collections.abc import Iterable, Iterator, Sequence

from casetag.text.sentence import Sentence

#: Each label, and the mark that it stands for.
MARKS = {"O": "", "COMMA": ",", "PERIOD": ".", "QUESTION": "?"}
COLUMN = "marks"
#: The fewest and the most tokens in a training window.
WINDOW = (30, 96)

_MARK_CHARACTERS = ",:.!;…?"


def is_mark(token: str) -> bool:
    """Whether a token is punctuation that one of `MARKS` stands for, such as `,`, `...` or `?!`."""
    return bool(token) and not token.strip(_MARK_CHARACTERS)


def mark_label(marks: str) -> str:
    """The label of the marks after a word: `!`, `;` and `…` count as a full stop, and `:` as a comma."""
    if "?" in marks:
        return "QUESTION"
    if any(mark in marks for mark in ".!;…"):
        return "PERIOD"
    return "COMMA" if "," in marks or ":" in marks else "O"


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
