"""NIST's CTM: a word on each line, as `recording channel start duration word [confidence [type speaker]]`."""

import re
from collections.abc import Iterator

from casetag.transcripts.speech import BREAK, Part, Place, Source, Stretch, joined
from casetag.transcripts.times import seconds

_TIME = r"-?\d*[.,]?\d+(?:e-\d+)?|\*"
_ROW = re.compile(
    rf"""[\s\ufeff]*+(?P<recording>\S++)\s++(?P<channel>\S++)\s++(?P<start>{_TIME})\s++(?P<duration>{_TIME})
    \s++(?P<word>\S++)(?:\s++(?P<confidence>[-+\d.,e]++|(?i:na|<na>|nan|null))(?:\s++\S++\s++(?P<speaker>\S++))?
    (?:\s.*)?)?\s*""",
    re.VERBOSE,
)
#: Silences, noises, hesitations, and the empty word of an alternation.
_NOT_A_WORD = re.compile(r"[<\[{!%]\S|@$")
_PRONUNCIATION = re.compile(r"\(\d\)$")


def _is_comment(line: str) -> bool:
    return line.lstrip("\ufeff \t").startswith(";;") or not line.strip("\ufeff \t\r\n")


def may_open_ctm(line: str) -> bool:
    """Whether a file that starts with this line could be CTM."""
    return line.startswith(";;") or _ROW.fullmatch(line) is not None


def is_ctm(lines: list[str]) -> bool:
    """Whether most of these opening lines are rows, with times that have a fraction, as a column corpus's have not."""
    rows = [_ROW.fullmatch(line) for line in lines if not _is_comment(line)]
    timed = [row for row in rows if row and not (row["start"] + row["duration"]).isdigit()]
    return 2 * len(timed) >= len(rows) > 0


def _rows(source: Source) -> Iterator[Part]:
    last = None
    for number, line in source.lines:
        part = Part(line, number)
        if not _is_comment(line):
            if not (row := _ROW.fullmatch(line)):
                raise source.error("a CTM row is a recording, a channel, a start, a duration and one word", number)
            if not _NOT_A_WORD.match(row["word"]) and (word := _PRONUNCIATION.sub("", row["word"])):
                start, duration = seconds(row["start"]), seconds(row["duration"])
                end = None if start is None or duration is None else round(start + duration, 3)
                place = Place(number, row["speaker"] or row["channel"], start, end)
                part.speech = [Stretch.verbatim(word, row.start(5), place, " " if row["recording"] == last else BREAK)]
                last = row["recording"]
        yield part


def read_ctm(source: Source) -> Iterator[Part]:
    """The words of each recording and channel in turn. Where no speaker is named, the channel stands for one."""
    return joined(_rows(source))
