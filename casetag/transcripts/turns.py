"""Plain text, with or without speakers' names and time stamps before its lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from casetag.text import old_line_ends as line_ends
from casetag.text.markup import speaker_label
from casetag.transcripts.speech import BREAK, LINE_END, Part, Place, Source, Stretch, joined, trimmed
from casetag.transcripts.times import CLOCK, seconds

_STAMP = re.compile(
    rf"""(?P<bracket>[\[(<]\s?)?(?P<start>{CLOCK})(?P<of_day>\s?[ap]m\b)?
    (?:\s?(?:-->|->|[-–,])\s?(?P<end>{CLOCK}))?(?(bracket)\s?[\])>]|(?=:?\s|$))\s*+(?:[-–:|]\s++)?""",
    re.VERBOSE | re.IGNORECASE,
)
#: `10:30 is fine` is prose. `0:03 so` and `00:10:30 so` are not.
_TIME_OF_DAY = re.compile(r"[1-9]\d?:\d\d(?:\s?[ap]m)?\s+", re.IGNORECASE)
_INDENT = re.compile(r"[\s\ufeff]*+(?P<turn>>{2,}\s*)?")
#: A stamp's end is the next stamp, if that comes within this many lines.
_MOST_HELD = 1000


class _Opening(NamedTuple):
    """What stands before the speech of a line."""

    end: int
    label: re.Match[str] | None
    is_stamped: bool
    start_time: float | None
    end_time: float | None
    is_turn: bool


def _opening(line: str, is_timed: bool = False) -> _Opening:
    indent = _INDENT.match(line)
    assert indent
    stamp = _STAMP.match(line, indent.end())
    label = speaker_label(line, (stamp or indent).end()) if ":" in line else None
    if stamp and not (label or is_timed) and _TIME_OF_DAY.fullmatch(line, stamp.start(), stamp.end()):
        stamp = stamp if stamp.end() == len(line) else None
    end = (label or stamp or indent).end()
    if label and not stamp:
        stamp = _STAMP.match(label["time"]) if label["time"] else _STAMP.match(line, end)
        if stamp and not label["time"]:
            stamp, end = (stamp, stamp.end()) if stamp["bracket"] else (None, end)
    times = (seconds(stamp["start"]), seconds(stamp["end"])) if stamp and not stamp["of_day"] else (None, None)
    return _Opening(end, label, stamp is not None, *times, indent["turn"] is not None)


def may_open_turns(line: str, *, by_label: bool) -> bool:
    """Whether a line opens with a time stamp or, `by_label`, with a speaker's label."""
    opening = _opening(line)
    return opening.is_stamped or (by_label and opening.label is not None)


def is_turns(lines: list[str]) -> bool:
    """Whether these opening lines are a transcript, and not prose in which a line or two look like one."""
    openings = [_opening(line) for line in lines if line.strip()]
    names = [opening.label["name"] for opening in openings if opening.label]
    stamps = sum(opening.is_stamped for opening in openings)
    if not openings:
        return False
    is_timed = (stamps > 1 or openings[0].is_stamped) and 7 * stamps >= len(openings)
    take_turns = len(set(names)) < len(names) and 5 * len(names) >= len(openings)
    return is_timed or take_turns or 2 * len(names) > len(openings)


def _lines(source: Source) -> Iterator[Part]:
    place, joint, is_timed = Place(), BREAK, False
    held: list[Part] = []
    for number, line in source.lines:
        opening = _opening(line, is_timed)
        part, label = Part(line, number), opening.label
        if opening.is_stamped or len(held) > _MOST_HELD:
            for stretch in (one for earlier in held for one in earlier.speech):
                if (opening.start_time or 0) > (stretch.place.start_time or 0):
                    stretch.place = stretch.place._replace(end_time=opening.start_time)
            yield from held
            held = []
        if opening.is_stamped:
            place, is_timed = Place(None, place.speaker, opening.start_time, opening.end_time), True
        if label or opening.is_turn:
            place = place._replace(speaker=label and label["name"])
        if label:
            part.names = [Stretch.verbatim(label["name"], label.start("name"), place)]
        if opening.is_stamped and joint == BREAK and line.strip():
            joint = " "  # A blank line before a stamp is layout, and no paragraph's end.
        if opening.is_turn or not line.strip():
            joint = BREAK
        part.speech = trimmed([Stretch.verbatim(line[opening.end :], opening.end, Place(number, *place[1:]), joint)])
        joint = " " if part.speech else joint
        if place.start_time is not None and place.end_time is None:
            held.append(part)
        else:
            yield part
    yield from held


def read_turns(source: Source) -> Iterator[Part]:
    """The speech after each line's stamp and label. A line with neither goes on from the line before."""
    return joined(_lines(source))


def plain_part(text: str, line: int) -> Part:
    """Raw text as a part that a model reads as it stands. Each line is a cue, with any speaker and time on it."""
    part, at = Part(text, line, is_plain=True), 0
    for number, end in enumerate([*(match.end() for match in LINE_END.finditer(text)), len(text)], line):
        if end > at:
            opening = _opening(text[at:end])
            place = Place(number, opening.label and opening.label["name"], opening.start_time, opening.end_time)
            part.speech.append(Stretch.verbatim(text[at:end], at, place, ""))
        at = end
    return part


def read_text(source: Source) -> Iterator[Part]:
    """Raw text: a part for each line, or for each paragraph that is hard-wrapped."""
    line, held = 1, ""
    for more, *others in line_ends.passages(["".join(text for _, text in source.lines)]):
        held += more
        for other in others:
            yield plain_part(held, line)
            line, held = line + len(LINE_END.findall(held)), other
    yield plain_part(held, line)
