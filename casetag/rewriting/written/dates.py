"""Years, decades, quarters and dates. A value is in ISO 8601, as far as it was said: `--03-14` has no year."""

import re
from datetime import date

from casetag.rewriting.draft import Draft
from casetag.rewriting.written.numbers import Number, below_hundred, read_number
from casetag.rewriting.written.reading import Part, Reading

_TYPED_DATE = re.compile(r"([0-9]{1,4})([-/.])([0-9]{1,2})\2([0-9]{1,4})")
_TYPED_DECADE = re.compile(r"([12][0-9]{2})0'?s")
_LEAP_YEAR = 2000
#: A year in this range needs no cue before it.
_RECENT = range(1300, 2100)


def read_year(draft: Draft, at: int) -> Number | None:
    """The number at `at` if it has the shape of a year: `nineteen oh five`, `two thousand and ten`, `1974`."""
    words, numerals = draft.words, draft.spoken.numerals
    century = numerals.cardinals.get(words[at], 0)
    if 10 <= century <= 20 and words[at + 1] not in numerals.scales:
        rest = below_hundred(draft, at + 1, ordinals=False)
        if numerals.digits.get(words[at + 1]) == 0 and numerals.digits.get(words[at + 2]):
            rest = numerals.digits[words[at + 2]], at + 3, False
        elif rest is None or rest[0] < 10:
            return None
        value, end, _ = rest
        if end == at + 3 and value > 20 and words[end] == numerals.point and words[end + 1] in numerals.digits:
            value, end = value - value % 10, end - 1  # `twenty twenty three point five million`
        return Number(at, end, century * 100 + value, str(century * 100 + value))
    if not (words[at + 1] in numerals.scales or (len(words[at]) == 4 and words[at].isdigit())):
        return None
    number = read_number(draft, at)
    if number and number.is_plain and 1000 < number.size < 2100 and words[at] != numerals.article:
        return number._replace(digits=str(number.size))
    return None


def _counts_something(draft: Draft, end: int) -> bool:
    """Whether what follows a number makes it an amount, or part of a longer number."""
    words, spoken = draft.words, draft.spoken
    word = words[end]
    if found := spoken.amounts.units.match(words, end):
        # `twenty twenty year end` has a year in it, and `twenty thirty years` has none.
        return not found[1].is_duration or word not in spoken.amounts.attributive | {spoken.numerals.second}
    if word == spoken.numerals.point:
        return words[end + 1] in spoken.numerals.digits
    return word in spoken.numerals.scales or word in spoken.amounts.cents or word in spoken.amounts.money_or_weight


def is_year_here(draft: Draft, year: Number) -> bool:
    """Whether a number with the shape of a year is one, and not a price, a time, a count or a rough range."""
    words, calendar = draft.words, draft.spoken.calendar
    before = words[year.start - 1 - (words[year.start - 1] == "-")]
    is_counted_out = words[year.start + 1] in draft.spoken.numerals.scales
    if _counts_something(draft, year.end) or before in draft.spoken.amounts.symbols:
        return False
    if before in draft.spoken.numerals.minus:
        return False
    if before in calendar.sure_year_cues:
        return year.size >= 1900 or not (is_counted_out or year.is_typed) or draft.ends_phrase(year.end - 1)
    has_cue, (century, rest) = before in calendar.year_cues, divmod(int(year.size), 100)
    if year.is_typed:
        return has_cue and year.size >= 1900 and rest != 0
    if is_counted_out:
        return 2000 < year.size < 2040 or (has_cue and year.size >= 1900 and draft.ends_phrase(year.end - 1))
    if before in calendar.price_cues and (century < 20 or rest > 50):
        return False
    if year.size in (1520, 2030) or (century < 20 and rest == century + 1):
        # `fifteen twenty people`, `twenty thirty times`
        return year.size > 1900 and (has_cue or draft.ends_phrase(year.end - 1))
    return year.size in _RECENT and (century >= 19 or rest >= 60 or has_cue or draft.ends_phrase(year.end - 1))


def _year_after(draft: Draft, at: int) -> Number | None:
    """The year that ends a date, after any comma or `of`."""
    year = read_year(draft, at + (draft.words[at] in (",", draft.spoken.numerals.of)))
    return year if year and year.size in _RECENT and not _counts_something(draft, year.end) else None


def _part(number: Number, written: str | None = None) -> Part:
    return number.start, number.end, written or number.digits


def _dated(start: int, end: int, parts: list[Part], value: str | None) -> Reading:
    return Reading(start, end, parts, "DATE", {"DATE": value} if value else {})


def _iso(year: int | None, month: int, day: int) -> str | None:
    """A day's value, or nothing if there is no such day."""
    try:
        written = date(year or _LEAP_YEAR, month, day).isoformat()
    except ValueError:
        return None
    return written if year else f"-{written[4:]}"


def _day(draft: Draft, at: int) -> Number | None:
    """The number at `at`, if it could be a day of a month."""
    if piece := below_hundred(draft, at):
        value, end, is_ordinal = piece
        ending = draft.spoken.numerals.ordinal_endings[value] if is_ordinal else ""
        day: Number | None = Number(at, end, value, f"{value}{ending}", is_ordinal=is_ordinal)
    else:
        day = read_number(draft, at) if draft.words[at][:1].isdigit() else None
    return day if day and day.scale == 1 and day.size in range(1, 32) else None


def _month_part(draft: Draft, at: int) -> Part:
    return at, at + 1, draft.cased(at).capitalize()


def _month_first(draft: Draft, at: int) -> Reading | None:
    """`march third twenty twenty one`, `march twenty twenty` or `march the third`, with its first number at `at`."""
    words, calendar = draft.words, draft.spoken.calendar
    start = at - 1 - (words[at - 1] == calendar.article)
    if (month := calendar.months.get(words[start])) is None:
        return None
    named, day = _month_part(draft, start), _day(draft, at)
    # `March 3`, but `March the 3rd`, and a day in digits stays as it was typed.
    digits = "" if day is None else day.digits if day.is_typed or start < at - 1 else str(day.size)
    if day and (year := _year_after(draft, day.end)) and (value := _iso(int(year.size), month, int(day.size))):
        return _dated(start, year.end, [named, _part(day, digits + "," * (year.start == day.end)), _part(year)], value)
    if words[start] in calendar.verb_months and words[start - 1] in calendar.subjects:
        return None
    if start == at - 1 and (year := _year_after(draft, at)):
        return _dated(start, year.end, [named, _part(year)], f"{year.size}-{month:02}")
    if day and _is_day(draft, start, day) and (value := _iso(None, month, int(day.size))):
        return _dated(start, day.end, [named, _part(day, digits)], value)
    return None


def _is_day(draft: Draft, month: int, day: Number) -> bool:
    """Whether a number after a month is its day, with no year to show it: not in `in march twenty people left`."""
    words, calendar = draft.words, draft.spoken.calendar
    is_cued, is_next = words[month - 1] in calendar.day_cues, day.start == month + 1
    is_verb = words[month] in calendar.verb_months and not (is_cued or draft.cased(month)[0].isupper())
    if is_verb or words[day.end] == calendar.quarter:
        return False
    if day.is_ordinal:
        return is_next or is_cued or draft.ends_phrase(day.end - 1)
    is_count = _counts_something(draft, day.end) or words[month - 1] in calendar.sure_year_cues
    if is_count or not is_next or (words[day.end] in draft.spoken.number_words and not is_cued):
        return False
    return day.is_typed or day.size >= 10 or is_cued or draft.ends_phrase(day.end - 1)


def _day_first(draft: Draft, at: int) -> Reading | None:
    """`the third of march`, `3 march 2021`."""
    words, calendar = draft.words, draft.spoken.calendar
    if calendar.months.keys().isdisjoint(words[at + 1 : at + 4]) or (day := _day(draft, at)) is None:
        return None
    has_of = words[day.end] == draft.spoken.numerals.of
    named = day.end + has_of
    if (month := calendar.months.get(words[named])) is None:
        return None
    year = _year_after(draft, named + 1)
    is_month = words[named] not in calendar.verb_months or draft.is_name(named)
    is_day = day.is_ordinal if has_of else year or (is_month and (day.is_typed or day.size >= 10))
    if not (is_day and (value := _iso(year and int(year.size), month, int(day.size)))):
        return None
    parts = [_part(day), _month_part(draft, named), *([_part(year)] if year else [])]
    return _dated(at, parts[-1][1], parts, value)


def _period(draft: Draft, at: int) -> Reading | None:
    """`q three`, `Q3 2020`, `three q` or `third quarter of twenty twenty`."""
    words, calendar, numerals = draft.words, draft.spoken.calendar, draft.spoken.numerals
    word, parts = words[at], list[Part]()
    start, end, letter, number = at, at + 1, words[at - 1], numerals.cardinals.get(word, 0)
    if len(word) == 2 and word[0] in calendar.periods and word[1] in "1234":
        letter, number = word[0], int(word[1])
        parts.append((start, end, word.upper()))
    elif letter in calendar.periods and number and not _counts_something(draft, end):
        start -= 1
        parts.append((start, end, f"{letter.upper()}{number}"))
    elif number and calendar.periods.get(words[end]) == 4 and words[end + 1] not in numerals.digits:
        letter, end = words[end], end + 1
        parts.append((start, end, f"{number}{letter.upper()}"))
    elif words[end] == calendar.quarter and _year_after(draft, end + 1):
        letter, end, number = words[end][0], end + 1, numerals.ordinals.get(word, 0)
    else:
        return None
    if not 0 < number <= calendar.periods.get(letter, 0):
        return None
    name = f"{letter.upper()}{number}"
    if year := _year_after(draft, end):
        return _dated(start, year.end, [*parts, _part(year)], f"{year.size}-{name}")
    # H1 is also a heading and a visa, so only a quarter is sure to be a date.
    return Reading(start, end, parts, "DATE" if calendar.periods[letter] == 4 else "", {"DATE": name})


def _typed_date(word: str, at: int) -> Reading | None:
    """`2024-06-30`, `3/14/2024` or `14.3.2024`. `3/4/2024` is a date with no value, since its order is in doubt."""
    if found := _TYPED_DECADE.fullmatch(word):
        return _dated(at, at + 1, [], f"{found[1]}X")
    if not (found := _TYPED_DATE.fullmatch(word)):
        return None
    first, second, third = int(found[1]), int(found[3]), int(found[4])
    if len(found[1]) == 4:
        values = {_iso(first, second, third)}
    elif len(found[4]) == 4 or (len(found[4]) == 2 and found[2] == "/"):
        year = third if len(found[4]) == 4 else None
        values = {_iso(year, first, second), _iso(year, second, first)}
    else:
        return None
    values.discard(None)
    return _dated(at, at + 1, [], values.pop() if len(values) == 1 else None) if values else None


def read_date(draft: Draft, at: int) -> Reading | None:
    """The date, year or decade whose first number is at `at`."""
    words, amounts = draft.words, draft.spoken.amounts
    if len(words[at]) > 4 and words[at][0].isdigit() and (reading := _typed_date(words[at], at)):
        return reading
    if reading := _month_first(draft, at) or _day_first(draft, at) or _period(draft, at):
        return reading
    if reading := _decade(draft, at):
        return reading
    if (year := read_year(draft, at)) is None:
        return None
    if is_year_here(draft, year):
        return _dated(at, year.end, [_part(year)], year.digits)
    is_amount = _counts_something(draft, year.end) or words[at - 1] in amounts.symbols
    if year.is_typed and not is_amount and words[year.end] not in amounts.range_links:
        return Reading(at, year.end, (), "", {"DATE": year.digits, "MONEY": year.digits})
    return None


def _decade(draft: Draft, at: int) -> Reading | None:
    """`nineteen nineties`, whose value is `199X`."""
    words, decades = draft.words, draft.spoken.calendar.decades
    if words[at + 1] not in decades or not 15 <= (century := draft.spoken.numerals.cardinals.get(words[at], 0)) <= 20:
        return None
    first_year = century * 100 + decades[words[at + 1]]
    value = f"{first_year // 10}X" if first_year % 100 else f"{century}XX"
    return _dated(at, at + 2, [(at, at + 2, f"{first_year}s")], value)


def read_tens(draft: Draft, at: int) -> Reading | None:
    """`the eighties` or `mid forties`, which may be years, ages or percentages."""
    tens = draft.spoken.calendar.decades[draft.words[at]]
    return Reading(at, at + 1, [(at, at + 1, f"{tens}s")]) if tens >= 20 else None
