"""SubRip (SRT) and WebVTT. Subtitle libraries rewrite numbers, times and white space, so they cannot be used here."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise

from casetag.text.markup import speaker_label
from casetag.transcripts.speech import BREAK, Part, Passage, Place, Source, Stretch, trimmed
from casetag.transcripts.times import CLOCK, seconds

_SIGNATURE = re.compile(r"WEBVTT(?:\s|$)")
_TIMING = re.compile(rf"({CLOCK})\s*-->\s*({CLOCK})((?:\s.*)?)")
_SETTINGS = re.compile(r"(?:\s+\w+:\S+)*")
_BROKEN_TIMING = re.compile(r"\S{0,4}\d:\d[\d:.,]*+\w?\s*(?:-+\s?>|[–—]+>|-*\s*\d+:\d+:\d+[.,]\d)|.{0,20}-->\s*\d+:\d")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_MARKUP = re.compile(
    rf"""<v(?:\.[^\s<>]*)?\s+(?P<voice>[^<>]*)> | <(?P<time>{CLOCK})> | (?P<space><br\s*/?>|\\[Nh]|[♩-♬]+)
      | <rt\b[^<>]*>[^<]*+ | </?[a-z][^<>]*> | \{{(?:\\|[a-z]:)[^{{}}]*\}} | (?P<note>\[[^\[\]]*\](?!:))""",
    re.VERBOSE | re.IGNORECASE,
)
_REFERENCE = re.compile(r"&#?\w{1,31};")
#: Captioners' signs of a new speaker.
_TURN = re.compile(r"(?:>{2,}|[-–—](?![-\d]))\s*")
_SOUND = re.compile(r"\((?:[^a-z()]*|[^\s()]+(?: [^\s()]+){0,3})\)")


@dataclass
class _Cue:
    place: Place
    #: Each line of its text, with the line's offset in the file.
    lines: list[tuple[int, str]] = field(default_factory=list)


def _bare(line: str) -> str:
    return line.lstrip("\ufeff").strip()


def may_open_subtitles(line: str) -> bool:
    """Whether a file that starts with this line could be SRT or WebVTT."""
    line = _bare(line)
    return line.isdecimal() or bool(_SIGNATURE.match(line) or _TIMING.fullmatch(line))


def subtitle_format(lines: list[str]) -> str | None:
    """`vtt` or `srt`, for the opening lines of such a file, damaged or not."""
    lines = list(filter(None, map(_bare, lines)))
    if lines and _SIGNATURE.match(lines[0]):
        return "vtt"
    is_timed = any((timing := _TIMING.fullmatch(line)) and _SETTINGS.fullmatch(timing[3]) for line in lines)
    is_damaged = len(lines) > 1 and lines[0].isdecimal() and _BROKEN_TIMING.match(lines[1])
    return "srt" if is_timed or is_damaged else None


def _cues(source: Source, lines: list[tuple[int, str]]) -> list[_Cue]:
    cues: list[_Cue] = []
    is_vtt = in_note = False
    at, before, identifier = 0, "", ""
    for (number, line), (_, following) in pairwise([*lines, (0, "")]):
        text, starts_block = _bare(line), not before.strip()
        is_vtt = is_vtt or (not cues and bool(_SIGNATURE.match(text)))
        in_note = bool(text) and (in_note or (is_vtt and starts_block and bool(_NOT_A_CUE.match(text))))
        if timing := _TIMING.fullmatch(text):
            cue = int(identifier) if identifier.isdecimal() and len(identifier) < 10 else len(cues) + 1
            cues.append(_Cue(Place(cue, None, seconds(timing[1]), seconds(timing[2]))))
            identifier, in_note = "", False
        elif in_note or not text:
            pass
        elif _BROKEN_TIMING.match(text):
            mark = "." if is_vtt else ","
            raise source.error(f"a cue's times must look like 00:01:02{mark}000 --> 00:01:04{mark}500", number)
        elif _TIMING.fullmatch(_bare(following)) and (text.isdecimal() or (is_vtt and starts_block)):
            identifier = text
        elif _BROKEN_TIMING.match(_bare(following)):
            pass
        elif starts_block and text.isdecimal() and (not cues or cues[-1].lines):
            raise source.error(f"cue {text[:20]} has no times after its number", number)
        elif cues:
            # In WebVTT only an empty line ends a cue. YouTube's cues open with a line of one space.
            if is_vtt and not before.strip("\r\n") and cues[-1].lines:
                raise source.error(
                    "this text is in no cue; a cue starts with its times, and a comment with NOTE", number
                )
            cues[-1].lines.append((at, line.rstrip("\r\n")))
        at, before = at + len(line), line
    return cues


def _line(at: int, line: str, place: Place) -> tuple[list[Stretch], str | None]:
    """The speech of a line of a cue, and who speaks at its end."""
    pieces: list[Stretch] = []
    done, joint, timed_from = 0, " ", 0
    for markup in chain(_MARKUP.finditer(line), [None]):
        piece = Stretch.escaped(line[done : markup and markup.start()], at + done, place, _REFERENCE, html.unescape)
        piece.joint = joint
        pieces.append(piece)
        if markup is None:
            break
        done, joint = markup.end(), " " if markup["space"] or markup["note"] else ""
        if markup["voice"] is not None:
            place, joint = place._replace(speaker=html.unescape(markup["voice"]).strip() or None), " "
        elif markup["time"]:
            for earlier in pieces[timed_from:]:
                earlier.place = earlier.place._replace(end_time=seconds(markup["time"]))
            place, timed_from = place._replace(start_time=seconds(markup["time"])), len(pieces)
    speech = trimmed(pieces)
    passage = Passage(speech)
    start = turn.end() if (turn := _TURN.match(passage.text)) else 0
    if label := speaker_label(passage.text, start):
        start = label.end()
    if _SOUND.fullmatch(passage.text, start):
        return [], place.speaker
    if not start:
        return speech, place.speaker
    speaker = label["name"] if label else place.speaker if "<v" in line else None
    rest = [
        one.cut(max(start - first, 0), len(one.text), one.joint, one.place._replace(speaker=speaker))
        for first, one in zip(passage.starts, speech, strict=True)
        if first + len(one.text) > start
    ]
    if rest and not label:
        rest[0].joint = BREAK
    return trimmed(rest), speaker


def _repeated(before: list[list[Stretch]], lines: list[list[Stretch]]) -> int:
    """How many of a cue's first lines are the last lines of the cue before."""
    if not before or not lines:
        return 0
    old, new = before[-1][-1].place, lines[0][0].place
    if (new.start_time or 0) > (old.end_time or 0) + 0.5:
        return 0
    said, says = ([Passage(line).text for line in some] for some in (before[-4:], lines[:4]))
    return next((count for count in range(len(said), 0, -1) if said[-count:] == says[:count]), 0)


def read_subtitles(source: Source) -> Iterator[Part]:
    """The speech of the cues. A speaker, named by a voice or a label, speaks until there is a sign of another.

    In rolling captions a line is shown in several cues. It is read once, and the repeats are copies of it.
    """
    lines, size = [], 0
    for number, line in source.lines:
        lines.append((number, line))
        size += len(line)
        source.check_size("a subtitle file", size, number)
    speaker, cues = None, list[list[list[Stretch]]]()
    for cue in _cues(source, lines):
        spoken = []
        for at, line in cue.lines:
            speech, speaker = _line(at, line, cue.place._replace(speaker=speaker))
            spoken += [speech] if speech else []
        cues += [spoken] if spoken else []

    part = Part("".join(line for _, line in lines), lines[0][0] if lines else 1)
    repeats = [0, *map(_repeated, cues, cues[1:])]
    # Where few cues repeat the one before, someone has said the same thing twice.
    is_rolling = 4 * sum(map(bool, repeats)) > len(cues)
    shown: list[list[Stretch]] = []
    for spoken, count in zip(cues, repeats, strict=False):
        originals = shown[-count:] if is_rolling and count else []
        part.copies += zip(originals, spoken, strict=False)
        part.speech += chain.from_iterable(spoken[len(originals) :])
        shown = originals + spoken[len(originals) :]
    yield part
