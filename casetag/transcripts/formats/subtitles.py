"""The base of the subtitle formats whose cues are lines of text with tags in them."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import ClassVar

from casetag.text.edits import Edit
from casetag.transcripts.captions import Cue, CueLine, caption_record
from casetag.transcripts.cells import BREAK, Cell, Item, Record, outwards
from casetag.transcripts.formats.base import Format
from casetag.transcripts.parts import Part, RecordPart
from casetag.transcripts.patching import Outcome, Splice
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source

_EMPTY_PAIR = pattern(r"<([\w:]++)[^<>]*+(?<!/)></\1>|<[\d:.]++>|\{\\[kK][fo]?\d++\}")


class Subtitles(Format):
    """Subtitle libraries rewrite numbers, times and white space, so they cannot be used here."""

    #: What styles the text of a line, and may stand inside a word.
    tags: ClassVar[re.Pattern[str]]

    @abstractmethod
    def cues(self, text: str, first_line: int, source: Source) -> list[Cue]:
        """The cues of a whole file, with a cell for each run of text that has its own times or voice."""

    def read(self, source: Source) -> Iterator[Part]:
        text, first_line = source.whole("a subtitle file")
        if text:
            yield RecordPart(
                [caption_record(text, first_line, self.cues(text, first_line, source), source.language)], self
            )

    def write(self, record: Record, cell: Cell, edits: Sequence[Edit]) -> Iterator[Splice]:
        """Dropped words take with them the tags that held only them."""
        for start, end, new in super().write(record, cell, edits):
            while not new and record.source.endswith(">", 0, start) and record.source.startswith("</", end):
                opening, closing = record.source.rfind("<", 0, start), record.source.find(">", end) + 1
                if not _EMPTY_PAIR.fullmatch(record.source[opening:start] + record.source[end:closing]):
                    break
                start, end = opening, closing
            yield start, end, new

    def _tags_in(self, record: Record, start: int, end: int) -> str:
        """The tags of a span that reach beyond it, as the first does in `<i>um⏎we met</i>`."""
        tags, count = "".join(tag[0] for tag in self.tags.finditer(record.source, start, end)), 1
        while count:
            tags, count = _EMPTY_PAIR.subn("", tags)
        return tags

    def remove(self, record: Record, items: Sequence[Item]) -> Iterator[Splice]:
        gone = set(items)
        for item in items:
            if isinstance(item, Cue):
                yield item.start, item.end, ""
            elif not isinstance(item, CueLine):
                yield item.start, item.end, self._tags_in(record, item.start, item.end)
        for cue in {item.parent for item in items if isinstance(item, CueLine)}:
            assert isinstance(cue, Cue)
            at = 0
            for is_gone, group in groupby(cue.lines, gone.__contains__):
                lines = list(group)
                if is_gone:
                    # They take the line end before them, or after them if they are the first.
                    start = cue.lines[at - 1].end if at else lines[0].start
                    end = lines[-1].end if at else cue.lines[len(lines)].start
                    yield start, end, "".join(self._tags_in(record, line.start, line.end) for line in lines)
                at += len(lines)

    def splices(self, record: Record, outcome: Outcome) -> Iterator[Splice]:
        """The label or dash of a line that is removed moves to its speaker's next line."""
        yield from super().splices(record, outcome)
        lead, speaker = "", None
        for cell in record.speech if outcome.removed and not record.copies else ():
            line = next(item for item in outwards(cell.item) if isinstance(item, CueLine))
            if line.lead or cell.joint == BREAK or cell.speaker != speaker:
                lead, speaker = line.lead if line in outcome.removed else "", cell.speaker
            if lead and cell not in outcome.emptied:
                start = cell.written(len(cell.text) - len(cell.text.lstrip()), len(cell.text))[0].start
                yield start, start, self.escaped(lead, record, cell)
                lead = ""
