"""Tell a transcript's format from its opening lines, and read it."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from casetag.errors import SettingsError, check_choice
from casetag.lines import BYTE_ORDER_MARK, Line
from casetag.transcripts import turns
from casetag.transcripts.old import ctm, recognisers, subtitles, tables
from casetag.transcripts.speech import Part, Source

TEXT = "text"
READERS: dict[str, Callable[[Source], Iterator[Part]]] = {
    TEXT: turns.read_text,
    "turns": turns.read_turns,
    "srt": subtitles.read_subtitles,
    "vtt": subtitles.read_subtitles,
    "ctm": ctm.read_ctm,
    "json": recognisers.read_json,
    "csv": tables.read_table,
}
WITH_FIELDS = ("json", "csv")

#: Recognition sees this much of each line, and stops early once it holds this much.
_SEEN_CHARACTERS = 10_000
_HELD_CHARACTERS = 1_000_000
_JSON = re.compile(r'(?:\[\s*)*\{\s*(?:"(?:[^"\\]|\\.)*+"\s*:|\}\s*$)|\[\s*\]\s*$')
_JSON_BEGUN = re.compile(r"(?:\[\s*)*[\[{]\s*")
_JSON_CORPUS = re.compile(r'"(?:tokens|words)"\s*:\s*\[\s*(?:"|(?P<empty>\]))')


def _is_json_corpus(text: str) -> bool:
    tokens = _JSON_CORPUS.search(text)
    return tokens is not None and not (tokens["empty"] and '"start"' in text)


def may_open_transcript(line: str, *, by_label: bool = False) -> bool:
    """Whether a first line is a sign of a transcript or a table. A speaker's label is one only `by_label`."""
    line = line[:_SEEN_CHARACTERS].lstrip(BYTE_ORDER_MARK)
    return bool(
        _JSON.match(line)
        or _JSON_BEGUN.fullmatch(line)
        or subtitles.may_open_subtitles(line)
        or ctm.may_open_ctm(line)
        or turns.may_open_turns(line, by_label=by_label)
        or tables.may_open_table(line)
    )


def sign_of(line: str) -> str | None:
    """`srt` for a line of cue times, and `turns` for one with a time stamp."""
    line = line[:_SEEN_CHARACTERS]
    return subtitles.subtitle_format([line]) or ("turns" if turns.may_open_turns(line, by_label=False) else None)


def _format(lines: list[str], source: Source) -> str | None:
    text = "".join(lines).lstrip()
    if _JSON.match(text):
        return "json" if source.field or not _is_json_corpus(text) else None
    if found := subtitles.subtitle_format(lines):
        return found
    if source.field or tables.is_table(lines, source.name):
        return "csv"
    return "ctm" if ctm.is_ctm(lines) else "turns" if turns.is_turns(lines) else None


def _settles(line: str, source: Source) -> bool:
    """Whether a first line alone tells the format, so that a pipe's rows can be answered as they come."""
    if _JSON.match(line):
        return line.rstrip().endswith("}")
    return source.field is not None and tables.may_open_table(line)


def recognise(source: Source) -> str | None:
    """One of `READERS`, or `None` for raw text or a corpus. The lines that it reads are put back into `source`."""
    seen: list[Line] = []
    lines: list[str] = []
    for line in source.lines:
        seen.append(line)
        lines.append(line[1][:_SEEN_CHARACTERS].lstrip(BYTE_ORDER_MARK))
        is_enough = len(lines) == tables.OPENING_LINES or sum(len(text) for _, text in seen) > _HELD_CHARACTERS
        if is_enough or _settles(lines[0], source):
            break
    source.lines = chain(seen, source.lines)
    return _format(lines, source) if lines else None


def read_parts(source: Source, format: str) -> Iterator[Part]:
    """The parts of a file in one of `READERS`."""
    check_choice("transcript format", format, READERS)
    if source.field is not None and format not in WITH_FIELDS:
        raise SettingsError(f"--field is for tables and JSON, and {source.name or 'this'} is read as {format}")
    return READERS[format](source)
