"""Each wrong tag or span in its sentence, as a table that a spreadsheet opens."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from casetag.errors import SettingsError
from casetag.files import PathLike, write_text
from casetag.grids import to_csv
from casetag.runtime.prediction import Prediction
from casetag.text.spans import OUTSIDE, to_spans

#: The tokens shown on each side of a mistake. With no bound, a long sentence would make a table of its square.
_CONTEXT = 60

#: A mistake's start and end, the gold and the predicted label, and its kind.
_Wrong = tuple[int, int, str, str, str]


class Mistake(NamedTuple):
    """A row of the table. Sentences and tokens count from 1, and a span's confidence is its least sure token's."""

    sentence: int
    token: int
    text: str
    gold: str
    predicted: str
    error: str
    confidence: float | None
    context: str


def _wrong_tokens(gold: Sequence[str], found: Sequence[str]) -> Iterator[_Wrong]:
    pairs = enumerate(zip(gold, found, strict=True))
    return ((at, at + 1, right, answer, "label") for at, (right, answer) in pairs if right != answer)


def _wrong_spans(gold: Sequence[str], found: Sequence[str]) -> Iterator[_Wrong]:
    wanted, given = ({(start, end): label for label, start, end in to_spans(tags)} for tags in (gold, found))
    for start, end in sorted(wanted.keys() | given.keys()):
        right, answer = (side.get((start, end), OUTSIDE) for side in (wanted, given))
        if right == answer:
            continue
        kind, other_side = ("missed", found) if answer == OUTSIDE else ("spurious", gold)
        if OUTSIDE not in (right, answer):
            kind = "label"
        elif set(other_side[start:end]) != {OUTSIDE}:
            kind = "boundary"
        yield start, end, right, answer, kind


def find_mistakes(
    sentences: Iterable[tuple[Sequence[str], Sequence[str], Prediction]], *, has_spans: bool
) -> Iterator[Mistake]:
    """The mistakes in some sentences, each given as its tokens, its right answers and a prediction."""
    for number, (tokens, gold, found) in enumerate(sentences, 1):
        for start, end, right, answer, kind in (_wrong_spans if has_spans else _wrong_tokens)(gold, found.labels):
            text = " ".join(tokens[start:end])
            context = [*tokens[max(start - _CONTEXT, 0) : start], f"[[{text}]]", *tokens[end : end + _CONTEXT]]
            confidence = round(min(found.confidence[start:end]), 3) if found.confidence else None
            yield Mistake(number, start + 1, text, right, answer, kind, confidence, " ".join(context))


def check_table(path: PathLike) -> None:
    """Refuse a name that promises a spreadsheet's own format, since it would not open text under that name."""
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise SettingsError(f"{path}: the table is CSV, which any spreadsheet opens; end its name in .csv or .tsv")


def write_mistakes(mistakes: Iterable[Mistake], path: PathLike) -> None:
    """Write CSV, with tabs if the name ends in `.tsv`. Without the byte order mark, Excel would not read UTF-8."""
    check_table(path)
    delimiter = "\t" if Path(path).suffix.lower() == ".tsv" else ","
    write_text(path, "\ufeff" + to_csv(chain([Mistake._fields], mistakes), delimiter=delimiter, line_end="\r\n"))
