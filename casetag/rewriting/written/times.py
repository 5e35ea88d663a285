"""Times of day. A value is `16:05`, on the 24-hour clock if the half of the day was said, and otherwise as said."""

import re
from typing import NamedTuple

from casetag.rewriting.draft import Draft
from casetag.rewriting.written.numbers import below_hundred
from casetag.rewriting.written.reading import Part, Reading

_TYPED = re.compile(r"([01]?[0-9]|2[0-3])(?::([0-5][0-9])(:[0-5][0-9])?)?")
_QUARTERS = ("15", "30", "45")


class _Clock(NamedTuple):
    """An hour, with any minutes and seconds as they are written: `05`, `05:30`."""

    start: int
    end: int
    hour: int
    minutes: str = ""
    is_typed: bool = False

    @property
    def parts(self) -> list[Part]:
        return [] if self.is_typed else [(self.start, self.end, f"{self.hour}:{self.minutes}".rstrip(":"))]

    def value(self, is_late: bool | None, shift: int = 0) -> str:
        """`is_late` is whether it is after noon, if that was said. `shift` is in minutes."""
        hour = self.hour if is_late is None or self.hour > 12 else self.hour % 12 + 12 * is_late
        if shift:
            return "{:02}:{:02}".format(*divmod((hour * 60 + shift) % (24 * 60), 60))
        return f"{hour:02}:{self.minutes or '00'}"


def _clock(draft: Draft, at: int) -> _Clock | None:
    words, numerals = draft.words, draft.spoken.numerals
    hour = numerals.cardinals.get(words[at])
    if hour is None:
        found = _TYPED.fullmatch(words[at])
        return _Clock(at, at + 1, int(found[1]), (found[2] or "") + (found[3] or ""), True) if found else None
    if not 1 <= hour <= 12:
        return None
    if numerals.digits.get(words[at + 1]) == 0 and (minute := numerals.digits.get(words[at + 2])):
        return _Clock(at, at + 3, hour, f"{minute:02}")
    if (rest := below_hundred(draft, at + 1, ordinals=False)) and 10 <= rest[0] < 60:
        return _Clock(at, rest[1], hour, str(rest[0]))
    return _Clock(at, at + 1, hour)


def _ending(draft: Draft, clock: _Clock) -> tuple[int, list[Part], bool | None]:
    """What follows a time, such as `o'clock` and `p m`: its end, how it is written, and whether it is after noon."""
    words, calendar, end, parts = draft.words, draft.spoken.calendar, clock.end, list[Part]()
    if not clock.minutes and (found := calendar.o_clock.match(words, end)):
        parts.append((end, *found))
        end = found[0]
    half = calendar.day_halves.match(words, end)
    if half is None:
        return end, parts, None
    after, (written, is_late) = half
    is_verb = after == end + 1 and words[after] == calendar.after_verb_am and not (is_late or clock.minutes)
    if is_verb and words[clock.start - 1] not in calendar.time_cues and not clock.is_typed:
        return end, parts, None  # `which one am i`
    # `take two in the morning` is no time, but `two a m` always is.
    is_phrase = not written and "." not in words[end]
    if is_phrase and not (parts or clock.minutes or clock.hour > 2 or _has_cue(draft, clock.start)):
        return end, parts, None
    if written and not (clock.is_typed and after == end + 1):
        parts.append((end, after, written))
    return after, parts, is_late


def _has_cue(draft: Draft, at: int) -> bool:
    calendar = draft.spoken.calendar
    return draft.words[at - 1] in calendar.time_cues or draft.words[at - 1] in calendar.weak_time_cues


def _is_bare_time(draft: Draft, clock: _Clock) -> bool:
    """Whether an hour and minutes with nothing after them are a time: `meet at four thirty`."""
    words, spoken, calendar = draft.words, draft.spoken, draft.spoken.calendar
    following = words[clock.end]
    if not clock.minutes or spoken.amounts.units.match(words, clock.end):
        return False
    if clock.is_typed:
        # `John 3:16` is no time, but a verse seldom follows an ordinary word.
        return _has_cue(draft, clock.start) or (len(words[clock.start]) > 4 and not draft.is_name(clock.start - 1))
    if not _has_cue(draft, clock.start):
        return False
    if following in spoken.number_words or following in spoken.numerals.digits or following == spoken.numerals.point:
        return False
    if not calendar.not_after_time.isdisjoint(words[clock.end : clock.end + 2]) and not draft.mark(clock.end - 1):
        return False
    if not spoken.amounts.money_cues.isdisjoint(words[max(clock.start - 4, 0) : clock.start]):
        return False
    return words[clock.start - 1] in calendar.time_cues or clock.minutes in _QUARTERS


def _past_the_hour(draft: Draft, at: int) -> Reading | None:
    """`half past four` or `ten past four`, which has a value and stays in words."""
    for start in (at - 2, at):
        found = draft.spoken.calendar.before_hour.match(draft.words, start)
        if found and found[0] >= at and (clock := _clock(draft, found[0])) and not clock.minutes:
            end, _, is_late = _ending(draft, clock)
            # `from last quarter to five million`
            if found[1] < 0 and end == clock.end and not (draft.ends_phrase(end - 1) and _has_cue(draft, start)):
                return None
            return Reading(start, end, (), "TIME", {"TIME": clock.value(is_late, found[1])})
    return None


def read_time(draft: Draft, at: int) -> Reading | None:
    """The time whose first number is at `at`. The first of `two to three p m` is one as well."""
    if reading := _past_the_hour(draft, at):
        return reading
    if (clock := _clock(draft, at)) is None:
        return None
    end, parts, is_late = _ending(draft, clock)
    if end > clock.end or _is_bare_time(draft, clock):
        is_in_digits = parts or clock.minutes or "." in draft.words[clock.end] or clock.hour >= 10
        written = clock.parts + parts if is_in_digits else []
        return Reading(at, end, written, "TIME", {"TIME": clock.value(is_late)})
    link = draft.words[end]
    is_link = link in draft.spoken.amounts.range_links or link in draft.spoken.calendar.time_cues
    if (is_link or link == draft.spoken.numerals.conjunction) and (last := _clock(draft, end + 1)):
        after, parts, is_late = _ending(draft, last)
        if (parts or "." in draft.words[last.end]) and after > last.end and (clock.minutes or link != "at"):
            # `eleven to one p m` starts in the morning.
            is_late = is_late if is_late is None or clock.hour % 12 <= last.hour % 12 else not is_late
            return Reading(at, end, clock.parts, "TIME", {"TIME": clock.value(is_late)})
    return Reading(at, end, (), "", {"TIME": clock.value(None)}) if clock.is_typed and clock.minutes else None
