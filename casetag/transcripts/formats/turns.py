"""Plain text with speakers' names or time stamps before its lines."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casetag.languages import Language
from casetag.lines import LINE_END
from casetag.text.edits import Edit, OffsetMap, apply
from casetag.text.passages import Passage, Segment
from casetag.transcripts.cells import BREAK, LINE, Cell, Record
from casetag.transcripts.formats.base import Format
from casetag.transcripts.parts import Part, TextPart, starts_passage
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source
from casetag.transcripts.speakers import Label, label_at
from casetag.transcripts.times import CLOCK, seconds

_TIME = rf"(?:{CLOCK}|\d{{1,6}}\.\d{{1,6}}s\b|(?<=[\[(])\d{{1,6}}\.\d{{1,6}}(?=\s?-))"
_STAMP = pattern(
    rf"""(?P<bracket>[\[(<]\s?)?(?P<start>{_TIME})(?P<of_day>\s?[ap]m\b)?
    (?:\s?(?:-->|->|[-–,])\s?(?P<end>{CLOCK}|\d{{1,6}}\.\d{{1,6}}s?))?(?(bracket)\s?[\])>]|(?=:?\s|$))\s*+(?:[-–:|]\s++)?""",
    re.VERBOSE | re.IGNORECASE,
)
#: `10:30 is fine` is prose. `0:03 so` and `00:10:30 so` are not.
_PROSE_TIME = pattern(r"(?:[1-9]\d?:\d\d(?:\s?[ap]m)?|[\d.]+s)\s+", re.IGNORECASE)
_DIGITS = pattern(r"\d")
_INDENT = pattern(r"[\s\ufeff]*+(?P<turn>>{2,}\s*)?")
#: A stamp's end is the next stamp, if that comes within this many lines.
_MOST_HELD = 1000


class _Opening(NamedTuple):
    """What stands before the speech of a line."""

    end: int
    label: Label | None
    is_stamped: bool
    start_time: float | None
    end_time: float | None
    is_turn: bool


def _opening(line: str, language: Language, is_timed: bool = False) -> _Opening:
    indent = _INDENT.match(line)
    assert indent
    stamp = _STAMP.match(line, indent.end())
    label = label_at(line, (stamp or indent).end(), language)
    if stamp and not (label or is_timed) and _PROSE_TIME.fullmatch(line, stamp.start(), stamp.end()):
        stamp = stamp if stamp.end() == len(line) else None
    end = label.end if label else (stamp or indent).end()
    if label and not stamp:
        stamp = _STAMP.match(label.time) if label.time else _STAMP.match(line, end)
        if stamp and not label.time:
            stamp, end = (stamp, stamp.end()) if stamp["bracket"] else (None, end)
    times = (seconds(stamp["start"]), seconds(stamp["end"])) if stamp and not stamp["of_day"] else (None, None)
    return _Opening(end, label, stamp is not None, *times, indent["turn"] is not None)


def _lines(source: Source) -> Iterator[Record]:
    """Each line with its speech. One with no stamp or label goes on from the line before."""
    speaker = start = end = None
    joint, is_timed = BREAK, False
    held: list[Record] = []
    for number, line in source.rest():
        opening = _opening(line, source.language, is_timed)
        if opening.is_stamped or len(held) > _MOST_HELD:
            for cell in (cell for record in held for cell in record.speech):
                cell.end_time = opening.start_time if (opening.start_time or 0) > (cell.start_time or 0) else None
            yield from held
            held = []
        if opening.is_stamped:
            # A blank line before a stamp is layout, and no paragraph's end.
            start, end, joint, is_timed = opening.start_time, opening.end_time, LINE, True
        if opening.label or opening.is_turn:
            speaker = opening.label.name if opening.label else None
        if opening.is_turn or line.isspace():
            joint = BREAK
        record = Record(line, number)
        if text := line[opening.end :].rstrip():
            record.speech, joint = [Cell(text, opening.end, None, number, speaker, start, end, joint)], LINE
        if start is not None and end is None:
            held.append(record)
        else:
            yield record
    yield from held


class _Turn(TextPart):
    def patch(self, edits: Sequence[Sequence[Edit]]) -> str:
        """A line whose words are all dropped goes, unless the next one needs its stamp or its label."""
        if not (edits and any(edit.is_drop for edit in edits[0])):
            return super().patch(edits)
        text, segments, moved = self.source, self.passages[0].segments, OffsetMap(self.source, edits[0])
        result = apply(text, edits[0])
        lines = [(self.line_at(one.start)[1], one) for one in segments]
        leads = [_DIGITS.sub("", text[start : one.start]).strip() for start, one in lines]
        gone = {
            at for at, one in enumerate(segments) if not result[moved.start(one.start) : moved.end(one.end)].strip()
        }
        if len(gone) == len(segments):
            return ""
        needed = None  # The lead of the next line that stays.
        for at in reversed(range(len(segments))):
            if at in gone and (not leads[at] or needed in (None, leads[at])):
                start = moved.start(lines[at][0])
                end = LINE_END.search(result, start)
                result = result[:start] + (result[end.end() :] if end else "")
            else:
                needed = leads[at]
        return result


def _part(lines: Sequence[Record]) -> Part:
    segments, at = [], 0
    for line in lines:
        for cell in line.speech:
            start = at + cell.at
            segments.append(
                Segment(start, start + len(cell.text), cell.cue, cell.speaker, cell.start_time, cell.end_time)
            )
        at += len(line.source)
    return _Turn(Passage("".join(line.source for line in lines), segments, lines[0].line), is_spoken=bool(segments))


class Turns(Format):
    """What meeting tools, recorders and chats export. A passage keeps its stamps and labels, outside its segments."""

    name, title = "turns", "speakers' turns"
    sign = pattern(r"[^:]{0,120}:|\s*+[\[(](?:\d+\.\d+s?\s?[-–,\])]|speaker)|\s*+\d+\.\d+s\s?-", re.IGNORECASE)

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        """Whether the opening lines are a transcript, and not prose in which a line or two look like one."""
        first = _opening(next(source.opening()), source.language)
        if not (first.is_stamped or first.label):
            return False
        openings = [_opening(line, source.language) for line in source.opening()]
        names = [opening.label.name for opening in openings if opening.label]
        stamps, lines = sum(opening.is_stamped for opening in openings), len(title) + len(openings)
        is_timed = (stamps > 1 or (first.is_stamped and not title)) and 7 * stamps >= lines
        take_turns = len(set(names)) < len(names) and 5 * len(names) >= lines
        return is_timed or take_turns or 2 * len(names) > lines

    def read(self, source: Source) -> Iterator[Part]:
        said: list[Record] = []
        #: The lines after the last speech. A name or a stamp there belongs to the speech that follows.
        since: list[Record] = []
        size = 0
        for line in _lines(source):
            is_end = bool(said and line.speech) and starts_passage(said[-1].speech[0], line.speech[0], size)
            if said and (is_end or len(since) > _MOST_HELD):
                yield _part(said)
                said, size = [], 0
            if len(since) > _MOST_HELD:
                yield _part(since)
                since = []
            since.append(line)
            if line.speech:
                said += since
                since, size = [], size + len(line.source)
        if said or since:
            yield _part(said + since)
