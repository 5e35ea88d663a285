"""NIST's STM: a segment on each line, as `recording channel speaker start end [<labels>] words`."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from casetag.transcripts.cells import LINE, SPACE, Cell, Item, Record, spoken
from casetag.transcripts.formats.ctm import Nist, is_comment
from casetag.transcripts.patching import Splice
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source
from casetag.transcripts.times import seconds, written_like

_ROW = pattern(
    r"""[\s\ufeff]*+(?P<recording>\S++)\s++(?P<channel>\S++)\s++(?P<speaker>\S++)
    \s++(?P<start>\d*\.?\d+)\s++(?P<end>\d*\.?\d+)(?!\S)(?:[ \t]++<[^<>\s]*+>)?[ \t]?""",
    re.VERBOSE,
)
#: Alternatives, optional words, hesitations, noises and the mark of a stretch that is not scored.
_NOT_SPEECH = pattern(r"\{[^{}]*\}|\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]|(?<!\S)%\w+|(?i:ignore_time_segment_in_scoring)")


class Stm(Nist):
    """The reference that a recogniser is scored against."""

    name, title, suffixes = "stm", "STM", (".stm",)
    # RTTM's rows have the same shape.
    sign = pattern(rf";;|(?!(?:SPEAKER|SPKR-INFO|LEXEME)\s){_ROW.pattern}", re.VERBOSE)

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        rows = [_ROW.match(line) for line in source.opening() if not is_comment(line)]
        is_named = source.suffix in cls.suffixes
        timed = [
            row
            for row in filter(None, rows)
            if is_named
            or ("." in row["end"] and float(row["start"]) <= float(row["end"]) and _is_channel(row["channel"]))
        ]
        return 3 * len(timed) >= 2 * (len(rows) + len(title)) and (bool(rows) or is_named)

    def _rows(self, source: Source) -> Iterator[Record]:
        for number, line in source.rest():
            record = Record(line, number)
            if not is_comment(line):
                if not (row := _ROW.match(line)):
                    cause = "an STM row is a recording, a channel, a speaker, a start, an end and the words"
                    raise source.error(cause, number)
                record.speech = spoken(_cells(row, number))
            yield record

    def retime(self, record: Record, item: Item, start: float | None, end: float | None) -> Iterator[Splice]:
        if (row := _ROW.match(record.source)) and end is not None:
            yield *row.span("end"), written_like(row["end"], end)


def _is_channel(name: str) -> bool:
    """So that `it rose from 1.5 2.5` is prose."""
    return (len(name) == 1 and not name.islower()) or any(map(str.isdigit, name))


def _cells(row: re.Match[str], number: int) -> Iterator[Cell]:
    line, done, times = row.string.rstrip("\r\n"), row.end(), (seconds(row["start"]), seconds(row["end"]))
    item = Item(line[0] == "\ufeff", len(row.string), None, *times, times_at=0)
    joint = LINE
    for other in chain(_NOT_SPEECH.finditer(line, done), [None]):
        cell = Cell(line[done : other and other.start()], done, item, number, row["speaker"], *times, joint)
        cell.channel, cell.recording = row["channel"], row["recording"]
        yield cell
        if other:
            done, joint, item.is_kept = other.end(), SPACE, True
