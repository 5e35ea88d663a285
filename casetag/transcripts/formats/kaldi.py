"""Kaldi's `text`, as LibriSpeech's transcripts also are: on each line an utterance's id, and then its words."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from casetag.transcripts.cells import BREAK, Cell, Record, spoken
from casetag.transcripts.formats.base import Format
from casetag.transcripts.parts import Part, joined
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source

_ID = pattern(r"[\s\ufeff]*+\S*+[ \t]?")
#: What no word of prose is, so that one line is enough: `utt_001`, `1272-128104-0000`.
_SURE_ID = pattern(r"utt\w*\d+|\w*_\w*\d\d\w*|\w+-\w{3,}-\d{3,}", re.IGNORECASE)
_PROSE = pattern(r"[\d.,/-]{1,10}|[\d.]+[a-z]{1,2}|\w{1,3}|.*[.:]", re.IGNORECASE)


class KaldiText(Format):
    """Each line is a text of its own. It stays even with no words left, since other files list its id."""

    name, title = "kaldi", "Kaldi's text"
    sign = pattern(r"(?=[\w.-]*\d)[\w.-]{2,100}(?:[ \t\xa0]|$)", re.ASCII)

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        is_named = PurePath(source.name or "").name == "text"
        ids = []
        for line in source.opening():
            ids.append(line.split()[0])
            if title or not cls.sign.match(line) or "\t" in line.partition("\t")[2]:
                return False
            if not is_named and _PROSE.fullmatch(ids[-1]):
                return False
        shapes = {re.sub(r"\d+", "0", one) for one in ids}
        are_alike = len(ids) > 1 and (
            len(shapes) == 1 or all(re.search(r"[_-].*\d{3}|\d{3}.*[_-]", one) for one in ids)
        )
        return len(set(ids)) == len(ids) and (is_named or are_alike or all(map(_SURE_ID.fullmatch, ids)))

    def read(self, source: Source) -> Iterator[Part]:
        return joined(self._lines(source), self)

    def _lines(self, source: Source) -> Iterator[Record]:
        for number, line in source.rest():
            name = _ID.match(line)
            assert name
            cell = Cell(line[name.end() :].rstrip("\r\n"), name.end(), cue=number, joint=BREAK)
            cell.columns = {"id": name[0].strip("\ufeff \t")}
            yield Record(line, number, spoken([cell]), is_closed=True)
