"""A part is a piece of a file that can be answered alone: its passages, and the way to put their edits back."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from casetag.lines import LINE_END
from casetag.text.edits import Edit, apply
from casetag.text.marks import ENDS
from casetag.text.passages import Passage, Segment
from casetag.transcripts.cells import BREAK, GLUE, Cell, Record, Speech, by_channel
from casetag.transcripts.patching import Outcome, Patcher
from casetag.transcripts.times import shown

#: In seconds. A long pause always ends a passage. A short one does if another channel speaks in it.
_LONG_PAUSE, _SHORT_PAUSE = 10.0, 1.0
#: In characters. A long passage ends at the next written stop or short pause, and the longest one at any word.
_LONG_PASSAGE, _LONGEST_PASSAGE = 16_000, 50_000
#: More than so many are a chat's rooms, and no recording's channels.
_MOST_CHANNELS = 16
#: A part ends with any record once it has this much source.
_LARGEST_PART = 10_000_000
#: As many characters as two hours of speech have.
WHOLE_CALL = 100_000


class Part(ABC):
    """A piece of a file, from its line number `line`. The parts' sources join up to the file.

    Example:
        >>> part = next(read(Source.of_text("1\\n0:01,0 --> 0:02,0\\n<i>we met</i>\\n")).parts)
        >>> part.passages[0].text
        'we met'
        >>> part.patch([[Edit(0, 2, "We"), Edit(3, 6, "met", ".")]])
        '1\\n0:01,0 --> 0:02,0\\n<i>We met.</i>\\n'
    """

    source: str
    line: int
    #: How many characters of that line come before it.
    column = 0
    #: Whether a passage's text is the source itself, with any time stamps and labels in it.
    is_verbatim = False

    @property
    @abstractmethod
    def passages(self) -> Sequence[Passage]:
        """Its speech, in the order in which it was spoken."""

    @abstractmethod
    def patch(self, edits: Sequence[Sequence[Edit]]) -> str:
        """The source with the settled edits of each passage in turn made, and all else as it was."""

    @abstractmethod
    def source_span(self, passage_index: int, start: int, end: int) -> tuple[int, int]:
        """Where a span of a passage is written in the source."""

    def columns(self, passage_index: int, offset: int) -> Mapping[str, str]:
        """The other columns of the row that a character of a passage came from, if it came from one."""
        return {}

    @cached_property
    def _line_starts(self) -> list[int]:
        return [-self.column, *(match.end() for match in LINE_END.finditer(self.source))]

    def line_at(self, offset: int) -> tuple[int, int]:
        """The number in the file of the line that holds an offset of the source, and the offset of its start."""
        index = bisect_right(self._line_starts, offset) - 1
        return self.line + index, self._line_starts[index]


class TextPart(Part):
    """One passage of plain text, or with `is_spoken` false some lines that have no speech."""

    is_verbatim = True

    def __init__(self, passage: Passage, *, is_spoken: bool = True) -> None:
        self.source, self.line, self.column = passage.text, passage.line, passage.column
        self._passages = [passage] if is_spoken else []

    @property
    def passages(self) -> Sequence[Passage]:
        return self._passages

    def patch(self, edits: Sequence[Sequence[Edit]]) -> str:
        return apply(self.source, edits[0]) if edits else self.source

    def source_span(self, passage_index: int, start: int, end: int) -> tuple[int, int]:
        return start, end


def starts_passage(before: Cell, after: Cell, size: int) -> bool:
    """Whether a sentence certainly starts between two cells, or the passage of `size` characters must end."""
    if after.joint == BREAK or before.recording != after.recording:
        return True
    if before.speaker != after.speaker and not (before.is_guess and after.is_guess):
        return True
    if after.joint == GLUE:
        return False
    if size > _LONG_PASSAGE and (size > _LONGEST_PASSAGE or before.text.rstrip()[-1] in ENDS):
        return True
    if before.start_time is None or before.end_time is None or after.start_time is None:
        return False
    if after.start_time <= before.start_time and after.start_time < before.end_time:
        # Time that goes back means another recording, or two people at once.
        is_word = before.is_guess and before.start_time - after.start_time < _SHORT_PAUSE
        is_same_time = (after.start_time, after.end_time) == (before.start_time, before.end_time)
        return not (is_word or is_same_time or before.cue == after.cue)
    return after.start_time - before.end_time > (_SHORT_PAUSE if size > _LONG_PASSAGE else _LONG_PAUSE)


def _grouped(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The cells of each passage. A channel's sentence runs on while another channel says `yeah` across it."""
    channels = by_channel(cells)
    is_shared = 1 < len(channels) <= _MOST_CHANNELS and all(cell.end_time is not None for cell in cells)
    groups: list[list[Cell]] = []
    for channel, own in channels.items():
        others = sorted(cell.start_time or 0 for cell in cells if cell.channel != channel) if is_shared else []
        before, size = None, 0
        for cell in own:
            if not before or starts_passage(before, cell, size) or (others and _takes_turn(before, cell, others)):
                groups.append([])
                size = 0
            groups[-1].append(cell)
            before, size = cell, size + len(cell.text) + 1
    if len(channels) > 1:
        order = {cell: cell.start_time or 0 if is_shared else index for index, cell in enumerate(cells)}
        groups.sort(key=lambda group: order[group[0]])
    return groups


def _takes_turn(before: Cell, after: Cell, others: Sequence[float]) -> bool:
    """Whether there is a pause between two cells, in which one of the other channels' words starts."""
    if before.end_time is None or after.start_time is None or after.start_time - before.end_time <= _SHORT_PAUSE:
        return False
    index = bisect_right(others, before.end_time - 1e-6)
    return index < len(others) and others[index] < after.start_time


def _passage(speech: Speech, line: int) -> Passage:
    segments = []
    for start, cell in zip(speech.starts, speech.cells, strict=True):
        if cell.words:
            segments += [Segment(start + word.start, start + word.end, *word[2:]) for word in cell.words]
        else:
            end, first, last = start + len(cell.text.strip()), shown(cell.start_time), shown(cell.end_time)
            segments.append(Segment(start, end, cell.cue, cell.speaker, first, last))
    return Passage(speech.text, segments, line, recording=speech.cells[0].recording)


class RecordPart(Part):
    """Some records of a structured file, and its format, which patches them."""

    def __init__(self, records: Sequence[Record], patcher: Patcher) -> None:
        self.source, self.line = "".join(record.source for record in records), records[0].line
        self._records, self._patcher = records, patcher

    @cached_property
    def _speeches(self) -> list[Speech]:
        return list(map(Speech, _grouped([cell for record in self._records for cell in record.speech])))

    def _offsets_of(self, wanted: Container[Cell]) -> dict[Cell, int]:
        """For some cells, the offset of each one's record in the source."""
        offsets = accumulate((len(record.source) for record in self._records), initial=0)
        pairs = zip(self._records, offsets, strict=False)
        return {cell: at for record, at in pairs for cell in record.speech if cell in wanted}

    @cached_property
    def _offsets(self) -> dict[Cell, int]:
        return self._offsets_of({cell for speech in self._speeches for cell in speech.cells})

    @cached_property
    def passages(self) -> Sequence[Passage]:
        firsts = self._offsets_of({speech.cells[0] for speech in self._speeches})
        lines, done, line = {}, 0, self.line
        end = "\n" if "\n" in self.source else "\r"
        for cell in sorted(firsts, key=lambda cell: firsts[cell] + cell.at):
            lines[cell] = line = line + self.source.count(end, done, firsts[cell] + cell.at)
            done = firsts[cell] + cell.at
        return [_passage(speech, lines[speech.cells[0]]) for speech in self._speeches]

    def patch(self, edits: Sequence[Sequence[Edit]]) -> str:
        outcome = Outcome(self._records, zip(self._speeches, self.passages, edits, strict=True), self._patcher.complete)
        return "".join(self._patcher.patched(record, outcome) for record in self._records)

    def source_span(self, passage_index: int, start: int, end: int) -> tuple[int, int]:
        spans = self._speeches[passage_index].spans(start, end)
        (head, first, _), (tail, _, last) = spans[0], spans[-1]
        return (
            self._offsets[head] + head.written(first, first + 1)[0].start,
            self._offsets[tail] + tail.written(last - 1, last)[-1].end,
        )

    def columns(self, passage_index: int, offset: int) -> Mapping[str, str]:
        return self._speeches[passage_index].cell_at(offset).columns or {}


def joined(records: Iterable[Record], patcher: Patcher, least: int = 0) -> Iterator[Part]:
    """Join records into parts that end where a passage does, each as soon as that is certain.

    A part holds at least `least` characters of a recording's speech, so that channels which the file lists one after
    the other can be read in the order of time.
    """
    held: list[Record] = []
    last: Cell | None = None
    size = length = passage = 0
    for record in records:
        if last and record.speech:
            first = record.speech[0]
            is_end = first.channel == last.channel and starts_passage(last, first, passage)
            if first.joint == BREAK or first.recording != last.recording or (is_end and size >= least):
                yield RecordPart(held, patcher)
                held, last, size, length = [], None, 0, 0
            passage *= not is_end
        held.append(record)
        said = sum(len(cell.text) + 1 for cell in record.speech)
        last = record.speech[-1] if record.speech else last
        size, passage, length = size + said, passage + said, length + max(len(record.source), 20)
        if not last or (record.is_closed and record.speech) or length > _LARGEST_PART:
            yield RecordPart(held, patcher)
            held, last, size, length, passage = [], None, 0, 0, 0
    if held:
        yield RecordPart(held, patcher)
