"""YouTube's own captions: srv3 in XML, and json3, which has the same events in JSON.

A word's time is an offset from its event's start, in milliseconds. It has no end, and events overlap while they scroll.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from casetag.transcripts.captions import Cue, caption_record
from casetag.transcripts.cells import GLUE, LINE, Cell, Item, Record
from casetag.transcripts.formats.base import Format
from casetag.transcripts.formats.xml import Scope, XmlSubtitles, attributes_at, root_of
from casetag.transcripts.json_text import OPENS_JSON, JsonPatcher, Node, parse, string_cell, values
from casetag.transcripts.parts import Part, RecordPart
from casetag.transcripts.patching import Splice
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source
from casetag.transcripts.times import seconds

_JSON3 = pattern(r'"wireMagic"\s*:|"events"\s*:\s*\[\s*\{[^{}]*"tStartMs"')
_WRITTEN_LINE = pattern(r"[^\n]*\n|[^\n]+")


def _end_at_the_next_word(cues: Sequence[Cue]) -> None:
    cells = [cell for cue in cues for line in cue.lines for cell in line.cells if cell.text.strip()]
    for cell, following in pairwise(cells):
        if (cell.start_time or 0) < (following.start_time or 0) < (cell.end_time or float("inf")):
            cell.end_time = following.start_time


def _later(start: float | None, milliseconds: object) -> float | None:
    offset = seconds(milliseconds)
    return None if offset is None else round((start or 0) + offset / 1000, 3)


class Srv3(XmlSubtitles):
    name, title, suffixes = "srv3", "YouTube's srv3", (".srv3", ".ytt")
    sign = pattern(r"\s*<(?:\?xml|timedtext\b)")
    has_line_ends, word_element = True, "s"

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        return (
            not title
            and root_of(source) == "timedtext"
            and any(re.search("format=.3", line) for line in source.opening())
        )

    def scope(self, name: str, attributes: Mapping[str, str], outer: Scope) -> Scope:
        if name not in ("p", "s"):
            return outer
        start = _later(outer.start, attributes.get("t", 0))
        return Scope(start, _later(start, attributes.get("d")) or outer.end, None, outer.item if name == "s" else None)

    def cues(self, text: str, first_line: int, source: Source) -> list[Cue]:
        cues = super().cues(text, first_line, source)
        _end_at_the_next_word(cues)
        return cues

    def retime(self, record: Record, item: Item, start: float | None, end: float | None) -> Iterator[Splice]:
        if end is not None and (duration := attributes_at(record, item).get("d")):
            yield *duration.span("value"), str(round(1000 * (end - (item.start_time or 0))))


class Json3(JsonPatcher, Format):
    name, title, suffixes = "json3", "YouTube's json3", (".json3",)
    sign = OPENS_JSON

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        opening = source.opening()
        first = next(opening)
        lines = [first] if first.endswith("}") else [first, *opening]
        return not (title or source.fields) and _JSON3.search("".join(lines)) is not None

    def read(self, source: Source) -> Iterator[Part]:
        for text, line, roots in values(source):
            cues = [cue for root in roots for cue in _events(root, source, line)]
            _end_at_the_next_word(cues)
            yield RecordPart([caption_record(text, line, cues, source.language)], self)

    def retime(self, record: Record, item: Item, start: float | None, end: float | None) -> Iterator[Splice]:
        if end is not None and (duration := parse(record.source, item.start).get("dDurationMs")):
            yield duration.start, duration.end, str(round(1000 * (end - (item.start_time or 0))))


def _events(root: Node, source: Source, line: int) -> list[Cue]:
    if not isinstance(root.value, dict) or not root.value.keys() & {"events", "wireMagic"}:
        raise source.error("json3 is an object with a list of `events`", line)
    cues: list[Cue] = []
    for event in root.each("events"):
        segments = [
            one for one in event.each("segs") if isinstance(one.value, dict) and isinstance(one.value.get("utf8"), str)
        ]
        if not any(one.value["utf8"].strip() for one in segments):
            if (
                segments
                and cues
                and event.value.get("aAppend")
                and not event.text[cues[-1].end : event.start].strip(", \t\r\n")
            ):
                cues[-1].end = event.end  # The line end that scrolls an event goes with it.
            continue
        start = _later(0, event.value.get("tStartMs", 0))
        cue = Cue(event.start, event.end, None, start, _later(start, event.value.get("dDurationMs")), event.start)
        cues.append(cue)
        cue.number = len(cues)
        cue.add_line(event.start, event.end)
        for segment in segments:
            cell = string_cell(event.text, segment.offset_of(["utf8"]), segment.value["utf8"])
            cell.item, cell.cue, cell.end_time = Item(segment.start, segment.end, cue), cue.number, cue.end_time
            cell.start_time = _later(start, segment.value.get("tOffsetMs", 0))
            _add(cue, cell)
    return cues


def _add(cue: Cue, cell: Cell) -> None:
    """Add a segment to the cue's last line, and start a line at each line end in it."""
    for piece in _WRITTEN_LINE.finditer(cell.text):
        cells = cue.lines[-1].cells
        cells.append(cell.cut(piece.start(), piece.start() + len(piece[0].rstrip("\n"))) if "\n" in cell.text else cell)
        cells[-1].joint = GLUE if cells[1:] else LINE
        if piece[0].endswith("\n"):
            cue.add_line(cue.start, cue.end)
