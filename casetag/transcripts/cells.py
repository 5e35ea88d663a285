"""Where a file keeps its speech. A reader describes that with cells, items and records, and the rest is shared.

    record   1⏎00:00:01,000 --> 00:00:02,500⏎<i>we met</i> [cough] sarah⏎⏎
    items    the cue, and in it the line
    cells    `we met ` and ` sarah`

Offsets into the source count from the start of the record.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain
from operator import itemgetter, sub
from typing import Any, NamedTuple

from casetag.text.passages import Segment

#: What joins a cell to the one before: nothing inside a word, a space, a line end, or the start of a new passage.
GLUE, SPACE, LINE, BREAK = "", " ", "\n", "\n\n"


@dataclass(slots=True, eq=False)
class Item:
    """A cue, line, row or object, `source[start:end]`, which is removed once all the speech in it has been dropped.

    Attributes:
        times_at: Where its format will find its times, if they can be moved when words merge.
        is_kept: Whether it holds more than speech, such as a note, and so stays in any case.
    """

    start: int
    end: int
    parent: "Item | None" = None
    start_time: float | None = None
    end_time: float | None = None
    times_at: int | None = None
    is_kept: bool = False


def outwards(item: Item | None) -> Iterator[Item]:
    """An item, and each one that it is in."""
    while item:
        yield item
        item = item.parent


class Run(NamedTuple):
    """`text[first:last]` is written as `source[start:end]`: as it reads, or as an escape for one character."""

    first: int
    last: int
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Cell:
    """One string of speech, such as a JSON string, a table's cell or a cue's line, with any white space round it.

    Attributes:
        text: As it reads, with no tags or escapes.
        at: Where it is written. If that is not just as it reads, `runs` says how.
        channel: Cells are read with the others of their channel, even if two channels take turns in the file.
        is_guess: Whether a recogniser guessed its speaker word by word, so that a change may be inside a sentence.
        words: Finer times than its own, as segments of `text.strip()`.
        columns: The other values of its row, by name.
        recording: The name of its recording, in a file that names them.
        detail: Whatever else its format needs to write it.
    """

    text: str
    at: int
    item: Item | None = None
    cue: int | None = None
    speaker: str | None = None
    start_time: float | None = None
    end_time: float | None = None
    joint: str = LINE
    channel: str | None = None
    is_guess: bool = False
    detail: Any = None
    runs: Sequence[Run] | None = None
    words: Sequence[Segment] = ()
    columns: Mapping[str, str] | None = None
    recording: str | None = None

    def decode(self, escapes: re.Pattern[str], meaning: Callable[[str], str]) -> "Cell":
        """Read each match of `escapes` in the text as its `meaning`: one character, or none for a tag."""
        raw, pieces, runs, done, size = self.text, list[str](), list[Run](), 0, 0

        def add(text: str, start: int, end: int) -> None:
            nonlocal size
            if text:
                pieces.append(text)
                runs.append(Run(size, size + len(text), self.at + start, self.at + end))
                size += len(text)

        for escape in escapes.finditer(raw):
            if len(character := meaning(escape[0])) <= 1:
                add(raw[done : escape.start()], done, escape.start())
                add(character, *escape.span())
                done = escape.end()
        if done:
            add(raw[done:], done, len(raw))
            self.text, self.runs = "".join(pieces), runs
        return self

    def written(self, first: int, last: int) -> list[Run]:
        """Where `text[first:last]` is written."""
        if self.runs is None:
            return [Run(first, last, self.at + first, self.at + last)]
        found, index = [], max(bisect_right(self.runs, first, key=itemgetter(0)) - 1, 0)
        while index < len(self.runs) and (run := self.runs[index]).first < last:
            if run.last - run.first == run.end - run.start:
                left, right = max(first, run.first), min(last, run.last)
                run = Run(left, right, run.start + left - run.first, run.start + right - run.first)
            found.append(run)
            index += 1
        return found

    def cut(self, first: int, last: int, **changes: Any) -> "Cell":
        """The cell of `text[first:last]`."""
        runs = self.runs and [Run(run.first - first, run.last - first, *run[2:]) for run in self.written(first, last)]
        return replace(self, text=self.text[first:last], at=self.at + first, runs=runs, **changes)


def spoken(cells: Iterable[Cell]) -> list[Cell]:
    """The cells that are not blank. Each one's joint takes in any white space between it and the one before."""
    found, joint = [], GLUE
    for cell in cells:
        text = cell.text
        if joint or (not cell.joint and text[:1].isspace()):
            cell.joint = max(cell.joint, joint, SPACE, key=(GLUE, SPACE, LINE, BREAK).index)
        if not text or text.isspace():
            joint = cell.joint
        else:
            found.append(cell)
            joint = SPACE if text[-1].isspace() else GLUE
    return found


def by_channel(cells: Iterable[Cell]) -> dict[str | None, list[Cell]]:
    channels = defaultdict[str | None, list[Cell]](list)
    for cell in cells:
        channels[cell.channel].append(cell)
    return dict(channels)


#: `cell.text[first:last]`.
Span = tuple[Cell, int, int]


class Speech:
    """Cells read as one text. `starts` has the offset in it of each one's first letter."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        texts = [cell.text.strip() for cell in cells]
        pieces = [cell.joint[:1] + text for cell, text in zip(cells, texts, strict=True)]
        pieces[:1] = texts[:1]
        self.cells, self.text = cells, "".join(pieces)
        self.starts: list[int] = list(map(sub, accumulate(map(len, pieces)), map(len, texts)))

    def cell_at(self, offset: int) -> Cell:
        return self.cells[max(bisect_right(self.starts, offset) - 1, 0)]

    def origin(self, index: int) -> int:
        """The offset at which a cell's text would start, with the white space that opens it."""
        text = self.cells[index].text
        return self.starts[index] - (len(text) - len(text.lstrip()) if text[0].isspace() else 0)

    def spans(self, start: int, end: int) -> list[Span]:
        """The cells that hold `text[start:end]`. An empty span is at the end of what comes before it."""
        index = max(bisect_right(self.starts, start - (start == end)) - 1, 0)
        found: list[Span] = []
        while not found or (index < len(self.cells) and self.starts[index] < end):
            cell, origin = self.cells[index], self.origin(index)
            found.append((cell, max(start, self.starts[index]) - origin, min(end - origin, len(cell.text))))
            index += 1
        return found


class Copies(NamedTuple):
    """Other layers of a file that say what the `original` cells say, and so follow their edits."""

    original: Sequence[Cell]
    layers: Sequence[Sequence[Cell]]


@dataclass(slots=True, eq=False)
class Record:
    """Whole lines of a file, from the start of `line`, and the speech in them. The records join up to the file.

    Attributes:
        is_closed: Whether the next record cannot go on with this one's sentence.
        put_off: The layers that are not yet among its copies, as its format knows them.
    """

    source: str
    line: int
    speech: list[Cell] = field(default_factory=list)
    copies: Sequence[Copies] = ()
    is_closed: bool = False
    put_off: Collection[Any] = ()

    def cells(self) -> Iterable[Cell]:
        """The speech, and every copy of it."""
        return chain(self.speech, *(layer for copies in self.copies for layer in copies.layers))
