"""SubStation Alpha (SSA) and Advanced SubStation Alpha (ASS)."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from casetag.lines import lines_of
from casetag.transcripts.captions import Cue
from casetag.transcripts.cells import Cell, Item, Record
from casetag.transcripts.formats.subtitles import Subtitles
from casetag.transcripts.patching import Splice
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source
from casetag.transcripts.times import CLOCK, seconds, written_like

#: The fields of an event, in a file that has no `Format` line for them.
_FIELDS = ("layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text")
_ENTRY = pattern(r"[\s\ufeff]*+(?:\[(?P<section>[^\]]*)\]|(?P<key>\w+): *)")
# With `\p1` the text is a drawing's commands, until `\p0`.
_TAG = r"\{[^{}]*\\p[1-9][^{}]*\}[^{]*+|\{[^{}]*\}"
_ESCAPE = pattern(rf"{_TAG}|\\h")
_LINE_BREAK = pattern(r"\{[^{}]*\}|(?P<break>\\[Nn])")
_TIMES = pattern(rf"({CLOCK})\s*,\s*({CLOCK})")


class SubStationAlpha(Subtitles):
    """Only the text of each `Dialogue` is speech. Its `Name` is the speaker, and each style is read on its own."""

    name, title, suffixes = "ass", "ASS or SSA subtitles", (".ass", ".ssa")
    sign = pattern(rf"\s*(?:\[(?:script info|v4\+? styles|events)\]$|dialogue: *[\w=]*,{CLOCK},)", re.IGNORECASE)
    tags = pattern(_TAG)

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        lines = (line.strip().lower() for line in source.opening())
        return next(lines) != "[events]" or next(lines, "").startswith(("format:", "dialogue:"))

    def cues(self, text: str, first_line: int, source: Source) -> list[Cue]:
        cues: list[Cue] = []
        names: Sequence[str] = _FIELDS
        section, end = "events", 0
        for number, line in lines_of(text):
            start, end = end, end + len(line)
            if not (entry := _ENTRY.match(line)):
                continue
            section = (entry["section"] or section).lower()
            kind, rest = (section, (entry["key"] or "").lower()), line[entry.end() :].rstrip("\r\n")
            if kind == ("script info", "language"):
                self.language = rest.strip() or None
            elif kind == ("events", "format"):
                names = [name.strip().lower() for name in rest.split(",")]
            elif kind == ("events", "dialogue"):
                event = dict(zip(names, rest.split(",", len(names) - 1), strict=False))
                times = seconds(event.get("start")), seconds(event.get("end"))
                if names[-1] != "text" or "text" not in event or None in times:
                    cause = f"a Dialogue has {len(names)} fields, with times such as 0:01:02.50, and its text last"
                    raise source.error(cause, first_line + number - 1)
                cues.append(Cue(start, end, None, *times, times_at=start, number=len(cues) + 1))
                _add_lines(cues[-1], event, start + entry.end() + len(rest) - len(event["text"]))
        _part_styles(cues)
        return cues

    def retime(self, record: Record, item: Item, start: float | None, end: float | None) -> Iterator[Splice]:
        if times := _TIMES.search(record.source, item.start, item.end):
            for group, time in enumerate((start, end), 1):
                if time is not None:
                    yield *times.span(group), written_like(times[group], time)


def _add_lines(cue: Cue, event: dict[str, str], at: int) -> None:
    text, done = event["text"], 0
    speaker = (event.get("name") or event.get("actor") or "").strip() or None
    for split in chain((one for one in _LINE_BREAK.finditer(text) if one["break"]), [None]):
        end = split.start() if split else len(text)
        cue.add_line(at + done, at + end)
        cell = cue.cell(text[done:end], at + done, speaker).decode(_ESCAPE, lambda tag: " " * (tag == "\\h"))
        cell.channel, done = event.get("style"), split.end() if split else end


def _part_styles(cues: Sequence[Cue]) -> None:
    """A sign or a song shown during the dialogue has a style of its own. A sentence that goes into italics does not."""
    before: Cell | None = None
    styles: dict[str | None, str | None] = {}
    for cell in (cell for cue in cues for line in cue.lines for cell in line.cells):
        follows = before is None or (cell.start_time or 0) >= (before.end_time or 0)
        cell.channel = styles.setdefault(cell.channel, None if follows else cell.channel)
        before = before if cell.channel else cell
