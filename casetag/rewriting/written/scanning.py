"""Finds the readings of a passage, and writes them."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from string import ascii_lowercase

from casetag.languages.spoken import SpokenForms
from casetag.rewriting.draft import Draft, is_stop
from casetag.rewriting.written.addresses import read_spoken_address, read_typed_address
from casetag.rewriting.written.amounts import read_one_and_cents, read_pressure
from casetag.rewriting.written.dates import read_date, read_tens
from casetag.rewriting.written.ranges import read_amount
from casetag.rewriting.written.reading import Part, Reading
from casetag.rewriting.written.spelling import read_digits, read_letters, read_term, read_typed_phone
from casetag.rewriting.written.times import read_time

Rule = Callable[[Draft, int], Reading | None]

#: In each list, the first rule that has a reading wins.
_NUMBER_RULES: list[Rule] = [
    read_term,
    read_time,
    read_digits,
    read_pressure,
    read_date,
    read_one_and_cents,
    read_amount,
]
_LETTER_RULES: list[Rule] = [read_term, read_letters]
_DECADE_RULES: list[Rule] = [read_tens]
_TYPED_RULES: list[Rule] = [read_typed_address, read_typed_phone, *_NUMBER_RULES]
_has_typed_form = re.compile(r"[0-9@]|\w\.\w\w").search


def _hide_hyphens(draft: Draft) -> None:
    """So that `twenty-five` and `five-dollar` are read as they are with spaces."""
    words, spoken = draft.words, draft.spoken
    numbers, numerals = spoken.number_words, spoken.numerals
    for at in draft.places({"-"}):
        before, after = words[at - 1], words[at + 1]
        if (before in numbers or before in numerals.digits) and draft.is_attached(at) and draft.is_attached(at + 1):
            unit = spoken.amounts.units.match(words, at + 1)
            is_number = after in numbers or after in numerals.digits or after in numerals.denominators
            if is_number or (unit and unit[1].written):
                draft.hide(at)
    draft.compact()


def readings(draft: Draft) -> list[Reading]:
    """The readings of a draft, in order and with no overlaps."""
    _hide_hyphens(draft)
    words, spelling = draft.words, draft.spoken.spelling
    rules = _rules(draft.spoken)
    if _has_typed_form("\n".join(draft.vocabulary)):
        rules = rules | dict.fromkeys(filter(_has_typed_form, draft.vocabulary), _TYPED_RULES)
    starts = [
        at for at in draft.places(rules.keys()) if words[at] != spelling.article or words[at + 1] == spelling.pronoun
    ]
    if not starts:
        return []
    # An address may hold letters and numbers, which its rule reaches only by looking back from a `dot`.
    addresses = list(_scan(draft, [at for at in starts if words[at] == spelling.dot], rules))
    others = _scan(draft, [at for at in starts if words[at] != spelling.dot], rules)
    taken = {at for address in addresses for at in range(address.start, address.end)}
    if not taken:
        return list(others)
    return sorted([*addresses, *(one for one in others if taken.isdisjoint(range(one.start, one.end)))])


@cache
def _rules(spoken: SpokenForms) -> dict[str, list[Rule]]:
    """The rules that each word sets off."""
    return {
        **dict.fromkeys(set(ascii_lowercase) - {spoken.spelling.pronoun}, _LETTER_RULES),
        **dict.fromkeys(spoken.number_words, _NUMBER_RULES),
        **dict.fromkeys(spoken.calendar.decades, _DECADE_RULES),
        spoken.spelling.dot: [read_spoken_address],
    }


def _scan(draft: Draft, starts: list[int], rules: Mapping[str, list[Rule]]) -> Iterator[Reading]:
    done = 0
    for at in starts:
        if at >= done:
            for rule in rules[draft.words[at]]:
                if (reading := rule(draft, at)) and reading.start >= done:
                    yield reading
                    done = reading.end
                    break


def write_forms(draft: Draft) -> None:
    """Write each reading. A mark that the model put inside one goes, with the capital that it caused."""
    previous = (-1, -1, "")
    for reading in readings(draft):
        for at in range(reading.start, reading.end - 1) if reading.parts else ():
            if mark := draft.mark(at):
                draft.write(at, at + 1, draft.cased(at), "")
                if is_stop(mark):
                    draft.write(at + 1, at + 2, draft.typed(at + 1))
        for start, end, written in reading.parts:
            if previous[1] == start and _need_comma(draft, previous, written):
                draft.write(previous[0], previous[0] + 1, previous[2], ",")
            draft.write(start, end, written.removesuffix(","), "," if written.endswith(",") else None)
            previous = start, end, written
    draft.compact()


def _need_comma(draft: Draft, part: Part, following: str) -> bool:
    """Whether two numbers in a row would be hard to tell apart: `2020, 2021`, `50%, 60%`."""
    start, end, written = part
    is_number = not written[0].isalpha() and not written[-1].isalpha() and not following[0].isalpha()
    return is_number and not (draft.mark(start) or draft.is_attached(end))
