"""What every reader yields: stretches of speech, which join up into passages for a model to read."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self

from casetag import limits
from casetag.errors import InputError, LimitError
from casetag.lines import Line

#: The joint of a stretch that starts a new passage.
BREAK = "\n"
LINE_END = re.compile(r"\r\r?\n|\n|\r")

_LONG_PAUSE = 10.0
#: Past this many characters a passage ends at a sentence end or a short pause, which bounds the memory for a monologue.
_LONG_PASSAGE, _SHORT_PAUSE = 50_000, 1.0
_LONGEST_PASSAGE = 1_000_000


def end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    """Where a pattern that matches from `at` ends, or else `at`."""
    return match.end() if (match := pattern.match(text, at)) else at


class Place(NamedTuple):
    """Where something was said: its cue, segment, row or line, counted from 1, by whom, and when, in seconds."""

    cue: int | None = None
    speaker: str | None = None
    start_time: float | None = None
    end_time: float | None = None


@dataclass(slots=True)
class Stretch:
    """Speech that no markup interrupts.

    Character `i` of `text` is written in the source from `at + steps[i]` to `at + steps[i + 1]`, which is further than
    one character for an escape. `joint` is what stands between it and the stretch before: nothing, a space or `BREAK`.
    `bare_cell` is the span, from `at`, of a CSV cell that will need quotes if it gains a comma.
    """

    text: str
    at: int
    steps: Sequence[int]
    place: Place
    joint: str = " "
    bare_cell: tuple[int, int] | None = None

    @classmethod
    def verbatim(cls, text: str, at: int, place: Place, joint: str = " ") -> Self:
        """Speech that stands in the source at `at`, just as it reads."""
        return cls(text, at, range(len(text) + 1), place, joint)

    @classmethod
    def escaped(cls, raw: str, at: int, place: Place, escapes: re.Pattern[str], decode: Callable[[str], str]) -> Self:
        """Speech in which each match of `escapes` stands for the one character that `decode` gives."""
        text, done = [], 0
        steps: list[int] = []
        for escape in escapes.finditer(raw):
            if len(character := decode(escape[0])) == 1:
                text += [raw[done : escape.start()], character]
                steps += range(done, escape.start() + 1)
                done = escape.end()
        if not done:
            return cls.verbatim(raw, at, place)
        return cls("".join(text) + raw[done:], at, [*steps, *range(done, len(raw) + 1)], place)

    def cut(self, start: int, end: int, joint: str, place: Place | None = None) -> "Stretch":
        """The stretch of `text[start:end]`."""
        steps = self.steps[start : end + 1]
        return Stretch(self.text[start:end], self.at, steps, place or self.place, joint, self.bare_cell)


def trimmed(pieces: Iterable[Stretch]) -> list[Stretch]:
    """The pieces with the white space at their ends moved into their joints. Blank ones go."""
    stretches, joint = [], ""
    for piece in pieces:
        start, end = len(piece.text) - len(piece.text.lstrip()), len(piece.text.rstrip())
        joint = BREAK if BREAK in (joint, piece.joint) else " " if start else joint or piece.joint
        if end:
            stretches.append(piece.cut(start, end, joint))
            joint = " " if end < len(piece.text) else ""
    return stretches


class Passage:
    """Stretches read as one text, such as a speaker's run of cues. `starts` has each one's offset in `text`."""

    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self.stretches = stretches
        pieces = [(" " if at and one.joint else "") + one.text for at, one in enumerate(stretches)]
        self.text = "".join(pieces)
        self.starts = [end - len(one.text) for end, one in zip(accumulate(map(len, pieces)), stretches, strict=True)]

    def stretch_at(self, offset: int) -> Stretch:
        """The stretch that holds a character of `text`."""
        return self.stretches[bisect_right(self.starts, offset) - 1]

    def source_span(self, offset: int) -> tuple[int, int]:
        """Where a character of `text` is written in the source. A joint is written nowhere, and has an empty span."""
        index = bisect_right(self.starts, offset) - 1
        stretch, within = self.stretches[index], offset - self.starts[index]
        return stretch.at + stretch.steps[within], stretch.at + stretch.steps[min(within + 1, len(stretch.text))]

    def place(self, start: int, end: int) -> Place:
        """Where `text[start:end]` was said: it has the cue and speaker of its start, and the end time of its end."""
        return Place(*self.stretch_at(start).place[:3], self.stretch_at(end - 1).place.end_time)


def _starts_passage(before: Stretch, after: Stretch, size: int) -> bool:
    old, new = before.place, after.place
    if after.joint != " ":
        return after.joint == BREAK
    if old.speaker != new.speaker or size > _LONGEST_PASSAGE or (size > _LONG_PASSAGE and before.text[-1] in ".?!"):
        return True
    if old.start_time is None or old.end_time is None or new.start_time is None:
        return False
    # Time that goes back means another recording, or two people at once.
    is_other = old.cue != new.cue and old[2:] != new[2:]
    goes_back = is_other and new.start_time <= old.start_time and new.start_time < old.end_time
    return goes_back or new.start_time - old.end_time > (_SHORT_PAUSE if size > _LONG_PASSAGE else _LONG_PAUSE)


@dataclass
class Part:
    """A piece of a file, from the start of `line`. The parts' sources join up to the file.

    `copies` pairs speech with a second place where the file holds it. `names` are the speakers' names of plain text.
    `is_closed` says that the next part cannot continue this one's speech, and `is_plain` that it is raw text, whose
    speech is all of it, labels included.
    """

    source: str
    line: int
    speech: list[Stretch] = field(default_factory=list)
    copies: list[tuple[list[Stretch], list[Stretch]]] = field(default_factory=list)
    names: list[Stretch] = field(default_factory=list)
    is_closed: bool = False
    is_plain: bool = False

    @cached_property
    def passages(self) -> list[Passage]:
        """The speech as texts. One ends at a change of speaker, a long pause, or a reader's `BREAK`."""
        groups: list[list[Stretch]] = []
        size = 0
        for stretch in self.speech:
            if not groups or _starts_passage(groups[-1][-1], stretch, size):
                groups.append([])
                size = 0
            groups[-1].append(stretch)
            size += len(stretch.text)
        return list(map(Passage, groups))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.source))]

    def line_at(self, offset: int) -> tuple[int, int]:
        """The number in the file of the line that holds an offset of `source`, and the offset of its start."""
        index = bisect_right(self._line_starts, offset) - 1
        return self.line + index, self._line_starts[index]


def joined(records: Iterable[Part]) -> Iterator[Part]:
    """Join a reader's lines or rows into parts that end where a passage does, so that each can be answered alone."""
    part, sources, length, size = Part("", 0), list[str](), 0, 0

    def taken() -> Part:
        nonlocal part, sources, length, size
        done, done.source = part, "".join(sources)
        part, sources, length, size = Part("", 0), [], 0, 0
        return done

    for record in records:
        if part.speech and record.speech and _starts_passage(part.speech[-1], record.speech[0], size):
            yield taken()
        for stretch in (*record.speech, *record.names, *(one for _, copy in record.copies for one in copy)):
            stretch.at += length
        part.line = part.line or record.line
        part.speech += record.speech
        part.copies += record.copies
        part.names += record.names
        sources.append(record.source)
        length += len(record.source)
        size += sum(len(stretch.text) for stretch in record.speech)
        if (record.is_closed and part.speech) or length > limits.LINE_CHARACTERS // (1 if part.speech else 20):
            yield taken()
    if sources:
        yield taken()


@dataclass
class Source:
    """What a reader is given: the lines, with their ends, a name for messages, and the field that the user chose."""

    name: str | None
    lines: Iterator[Line]
    field: str | None = None

    def error(self, cause: str, line: int | None) -> InputError:
        """The error for a damaged line."""
        return InputError(cause, self.name, line)

    def check_size(self, what: str, characters: int, line: int) -> None:
        """Refuse something that has to be held whole, once it has grown too large."""
        if characters > limits.LINE_CHARACTERS:
            raise LimitError(f"{what} may have at most {limits.LINE_CHARACTERS:,} characters", self.name, line)
