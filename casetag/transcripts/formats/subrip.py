"""SubRip (SRT), and the formats that share its blocks of a time line and some text: WebVTT and YouTube's SBV."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import ClassVar

from casetag import limits
from casetag.errors import LimitError
from casetag.lines import lines_of
from casetag.transcripts.captions import Cue
from casetag.transcripts.cells import Cell, Item, Record
from casetag.transcripts.formats.subtitles import Subtitles
from casetag.transcripts.patching import Splice
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source
from casetag.transcripts.speakers import is_name
from casetag.transcripts.times import CLOCK, seconds, written_like

_SIGNATURE = pattern(r"WEBVTT(?:\s|$)")
_SETTINGS = pattern(r"(?:\s+\w+:\S+)*")
_BROKEN_TIMING = pattern(r"\S{0,4}\d:\d[\d:.,]*+\w?\s*(?:-+\s?>|[–—]+>|-*\s*\d+:\d+:\d+[.,]\d)|.{0,20}-->\s*\d+:\d")
_NOT_A_CUE = pattern(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_LANGUAGE = pattern(r"Language: *([\w-]+)")
_TAG = rf"<rt\b[^<>]*>[^<]*+|</?[a-z][^<>]*>|<{CLOCK}>|\{{(?:\\|[a-z]:)[^{{}}]*\}}"
_ESCAPE = pattern(rf"{_TAG}|\\h|&#?\w{{1,31}};", re.IGNORECASE)
_LINE_BREAK = pattern(r"<br\s*/?>|\\N|\[br\]", re.IGNORECASE)
_NEW_CELL = pattern(rf"<v(?:\.[^\s<>]*)?\s+(?P<voice>[^<>]*)>|(?<=</v>)(?!\s*$)|<(?P<time>{CLOCK})>")
_UNDERLINED = pattern(r"<u>([^<>]*)</u>")


def _meaning(escape: str) -> str:
    return html.unescape(escape) if escape[0] == "&" else " " if escape[0] == "\\" else ""


def _add_line(cue: Cue, text: str, start: int, end: int, voice: str | None) -> str | None:
    """Add `text[start:end]` to a cue, with a cell for each voice and word time. The result is who speaks at its end."""
    line = cue.add_line(start, end)
    item: Item = line
    time, timed_from = cue.start_time, 0
    for tag in chain(_NEW_CELL.finditer(text, start, end), [None]):
        cell = cue.cell(text[start : tag.start() if tag else end], start, voice).decode(_ESCAPE, _meaning)
        cell.item, cell.start_time = item, time
        if tag is None:
            break
        start = tag.end()
        if tag["time"]:
            time = seconds(tag["time"])
            for earlier in line.cells[timed_from:]:
                earlier.end_time = time
            if item is not line:
                item.end = tag.start()
            item, timed_from = Item(tag.start(), end, line), len(line.cells)
        else:
            voice = html.unescape(tag["voice"] or "").strip() or None
    if underlined := _UNDERLINED.search(text, line.start, end):
        cue.highlight = underlined.span(1)
    return voice


def _take_names(cues: Sequence[Cue], source: Source) -> None:
    """Where a name stands above the speech of every cue, as Teams writes it, make it the speaker."""
    if not all(len(cue.lines) > 1 for cue in cues):
        return
    names = ["".join(cell.text for cell in cue.lines[0].cells).strip() for cue in cues]
    if all(is_name(name, source.language) for name in set(names)):
        for cue, name in zip(cues, names, strict=True):
            cue.lines[0].cells = []
            for cell in (cell for line in cue.lines for cell in line.cells):
                cell.speaker = name


class SubRip(Subtitles):
    """Numbered cues. They are also read as people really write them, with no numbers or no blank lines."""

    name, title = "srt", "SubRip"
    example = "00:01:02,000 --> 00:01:04,500"
    suffixes: ClassVar[tuple[str, ...]] = (".srt",)
    timing: ClassVar = pattern(rf"({CLOCK})\s*-->\s*({CLOCK})((?:\s.*)?)")
    broken_timing: ClassVar = _BROKEN_TIMING
    sign = pattern(rf"\s*(?:\d{{1,9}}$|{CLOCK}\s*-->)")
    tags = pattern(_TAG, re.IGNORECASE)

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        lines = map(str.strip, source.opening())
        first = next(lines)
        if first.isdecimal():
            second = next(lines, "")
            return bool(cls.timing.fullmatch(second) or (_BROKEN_TIMING.match(second) and second[-1].isdigit()))
        return bool((timing := cls.timing.fullmatch(first)) and _SETTINGS.fullmatch(timing[3]))

    @classmethod
    def is_damaged(cls, title: str, first: str) -> bool:
        return "-->" in title

    def _kinds(self, text: str, first_line: int, source: Source) -> Iterator[tuple[str, str, str]]:
        """Each line with its kind, which is `blank`, `note`, `name`, `times` or `text`, and without its white space."""
        is_vtt = in_note = False
        before, before_bare, said = "", "", None  # `said` counts the lines of text in the last cue.
        lines = ((line, line.lstrip("\ufeff").strip()) for _, line in lines_of(text))
        for number, ((line, bare), (_, following)) in enumerate(pairwise(chain(lines, [("", "")])), first_line):
            is_vtt = is_vtt or (said is None and bool(_SIGNATURE.match(bare)))
            may_be_name = bare.isdecimal() or (is_vtt and not before_bare)
            in_note = bool(bare) and (in_note or (is_vtt and not before_bare and bool(_NOT_A_CUE.match(bare))))
            if not bare:
                kind = "blank"
            elif self.timing.fullmatch(bare):
                kind, in_note, said = "times", False, 0
            elif in_note:
                kind = "note"
            elif self.broken_timing.match(bare) and _is_in_place_of_times(bare, before_bare):
                raise source.error(f"a cue's times must look like {self.example}", number)
            elif may_be_name and self.timing.fullmatch(following):
                kind = "name"
            elif may_be_name and not before_bare and self.broken_timing.match(following):
                raise source.error(f"a cue's times must look like {self.example}", number + 1)
            elif bare.isdecimal() and not before_bare and said != 0:
                raise source.error(f"cue {bare[:20]} has no times after its number", number)
            elif said is None:
                kind = "note"
            elif is_vtt and said and not before.strip("\r\n"):
                # Only an empty line ends a cue. YouTube's cues open with a line of one space.
                cause = "this text is in no cue; a cue starts with its times, and a comment with NOTE"
                raise source.error(cause, number)
            elif said == limits.CUE_LINES:
                raise LimitError(f"a cue may have at most {limits.CUE_LINES:,} lines", source.name, number)
            else:
                kind, said = "text", said + 1
            yield kind, line, bare
            before, before_bare = line, bare

    def cues(self, text: str, first_line: int, source: Source) -> list[Cue]:
        cues: list[Cue] = []
        end, name, name_at, voice, has_names = 0, "", 0, None, False
        for kind, line, bare in self._kinds(text, first_line, source):
            start, end = end + line.startswith("\ufeff"), end + len(line)
            if kind == "name":
                name, name_at, has_names = bare, start, True
            elif kind == "times" and (times := self.timing.fullmatch(bare)):
                cue = Cue(name_at if name else start, end, None, seconds(times[1]), seconds(times[2]))
                cue.times_at = text.index(bare, start)
                cue.number = int(name) if name.isdecimal() and len(name) < 10 else len(cues) + 1
                cues.append(cue)
                name, voice = "", None
            elif kind == "text":
                cues[-1].end, last = end, end - len(line) + len(line.rstrip("\r\n"))
                for split in chain(_LINE_BREAK.finditer(text, start, last), [None]):
                    voice = _add_line(cues[-1], text, start, split.start() if split else last, voice)
                    start = split.end() if split else last
            elif kind == "blank" and cues and cues[-1].end == start:
                cues[-1].end = end
            elif not cues and (language := _LANGUAGE.fullmatch(bare)):
                self.language = language[1]
        if not has_names:
            _take_names(cues, source)
        return cues

    def retime(self, record: Record, item: Item, start: float | None, end: float | None) -> Iterator[Splice]:
        timing = self.timing.match(record.source, item.times_at or 0, item.end)
        assert timing
        for group, time in enumerate((start, end), 1):
            if time is not None:
                yield *timing.span(group), written_like(timing[group], time)


def _is_in_place_of_times(line: str, before: str) -> bool:
    """Whether a line that looks like times is meant as them. `9:30 -> 10:00 in austin` inside a cue is text."""
    return not before or before.isdecimal() or re.search(r"\d:\d\d[.,]\d\d\d", line) is not None


class WebVtt(SubRip):
    """The web's subtitles, with a header, comments, voices and word times."""

    name, title, suffixes = "vtt", "WebVTT", (".vtt", ".webvtt")
    example = "00:01:02.000 --> 00:01:04.500"
    sign = _SIGNATURE

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        return not title or any(map(cls.timing.fullmatch, islice(source.opening(), 1, None)))

    def escaped(self, text: str, record: Record, cell: Cell) -> str:
        return html.escape(text, quote=False)


class SubViewer(SubRip):
    """What YouTube's editor saves, with a comma between a cue's times."""

    name, title, suffixes = "sbv", "SBV", (".sbv",)
    example = "0:01:02.000,0:01:04.500"
    timing: ClassVar = pattern(r"(\d{1,2}:\d\d:\d\d\.\d{2,3}),(\d{1,2}:\d\d:\d\d\.\d{2,3})()")
    broken_timing: ClassVar = pattern(r"\S{0,4}\d:\d[^\s,]*+,\S+$")
    sign = pattern(rf"{timing.pattern}$")

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        return True
