"""NIST's CTM: a word on each line, as `recording channel start duration word [confidence [type speaker]]`."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from sys import intern

from casetag.text.edits import apply
from casetag.transcripts.cells import SPACE, Cell, Item, Record
from casetag.transcripts.formats.base import Format
from casetag.transcripts.parts import WHOLE_CALL, Part, joined
from casetag.transcripts.patching import Outcome
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source
from casetag.transcripts.times import seconds, written_like

_TIME = r"-?\d*[.,]?\d+(?:e-\d+)?|\*"
_ROW = pattern(
    rf"""[\s\ufeff]*+(?P<recording>\S++)\s++(?P<channel>\S++)\s++(?P<start>{_TIME})\s++(?P<duration>{_TIME})
    \s++(?P<word>\S+?)(?:\(\d\))?(?:\s++(?:[-+\d.,e]++|(?i:na|<na>|nan|null))
    (?:\s++(?P<type>\S++)(?:\s++(?P<speaker>\S++))?)?(?:\s.*)?)?\s*""",
    re.VERBOSE,
)
#: Silences, noises, hesitations, and the empty word of an alternation.
_NOT_A_WORD = pattern(r"[<\[{!%]\S|(?:@|sil|spn|SIL|SPN)$")
#: The types of token that are coughs and noises.
_NOT_SPOKEN = ("non-lex", "misc")
_NO_SPEAKER = ("na", "<na>", "null", "unknown")


def is_comment(line: str) -> bool:
    """Whether a line of one of NIST's formats is a comment, or blank."""
    return line.lstrip("\ufeff \t\r\n")[:2] in (";;", "")


class Nist(Format):
    """A format of NIST's, each of whose rows opens with a recording and a channel."""

    @classmethod
    def is_damaged(cls, title: str, first: str) -> bool:
        return title.split()[:2] == first.split()[:2]

    def read(self, source: Source) -> Iterator[Part]:
        return joined(self._rows(source), self, WHOLE_CALL)

    @abstractmethod
    def _rows(self, source: Source) -> Iterator[Record]: ...


class Ctm(Nist):
    """Each channel is read alone, and is the speaker if none is named. Of alternatives, the first is read."""

    name, title, suffixes = "ctm", "CTM", (".ctm",)
    sign = pattern(rf";;|\s*\S+\s+\S+\s+(?:{_TIME})\s+(?:{_TIME})\s")

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        """Most lines must be rows, with times that have a fraction, as the columns of a corpus have not."""
        rows = [_ROW.fullmatch(line) for line in source.opening() if not is_comment(line)]
        is_named = source.suffix in cls.suffixes
        timed = [row for row in rows if row and (is_named or not (row["start"] + row["duration"]).isdigit())]
        if timed and not is_named and all(seconds(row["word"]) is not None for row in timed):
            return False  # A table of numbers, or RTTM.
        return 2 * len(timed) >= len(rows) + len(title) and (bool(rows) or is_named)

    def _rows(self, source: Source) -> Iterator[Record]:
        is_alternative = False
        for number, line in source.rest():
            record = Record(line, number)
            if not is_comment(line):
                if not (row := _ROW.fullmatch(line)):
                    raise source.error("a CTM row is a recording, a channel, a start, a duration and one word", number)
                recording, channel, start, duration, word, kind, speaker = row.groups()
                if word[0] == "<" and word.upper().startswith("<ALT"):
                    is_alternative = word.upper() == "<ALT>"
                elif not (is_alternative or kind in _NOT_SPOKEN or _NOT_A_WORD.match(word)):
                    start, duration = seconds(start), seconds(duration)
                    end = None if start is None or duration is None else round(start + duration, 6)
                    speaker = channel if not speaker or speaker.lower() in _NO_SPEAKER else speaker
                    item = Item(line[0] == "\ufeff", len(line), None, start, end, 0)
                    cell = Cell(word, row.start(5), item, number, intern(speaker), start, end, SPACE, channel, True)
                    cell.recording, record.speech = intern(recording), [cell]
            yield record

    def patched(self, record: Record, outcome: Outcome) -> str:
        """A row has one word, so one that becomes several becomes as many rows, which share its time."""
        if not (record.speech and (cell := record.speech[0]) in outcome.edits and cell.item):
            return record.source
        words, start = apply(cell.text, outcome.edits[cell]).split(), cell.start_time
        _, end = outcome.times.get(cell.item, (None, None))
        if len(words) == 1 and end is None:
            return record.source[: cell.at] + words[0] + record.source[cell.at + len(cell.text) :]
        row, end = _ROW.fullmatch(record.source[cell.item.start :]), end or cell.end_time
        assert row
        rows = []
        for at, word in enumerate(words):
            new = {"word": word}
            if start is not None and end is not None:
                length = round((end - start) / len(words), 3)
                new["start"] = written_like(row["start"], start + at * length) if at else row["start"]
                new["duration"] = written_like(row["duration"], length)
            line = row.string
            for name in sorted(new, key=row.start, reverse=True):
                line = line[: row.start(name)] + new[name] + line[row.end(name) :]
            rows.append(line if line[-1] in "\r\n" or at == len(words) - 1 else f"{line}\n")
        return record.source[: cell.item.start] + "".join(rows)
