"""Plain numbers, money, percentages, quantities, and ranges of them."""

from decimal import Decimal
from typing import NamedTuple

from casetag.languages.spoken import Unit
from casetag.rewriting.draft import BREAK, Draft, is_stop
from casetag.rewriting.written.dates import is_year_here, read_year
from casetag.rewriting.written.numbers import MILLION, Number, below_hundred, figure, read_number
from casetag.rewriting.written.reading import Part, Reading


class _Amount(NamedTuple):
    """A number with what belongs to it, from a sign or a symbol at `start` to the end of its unit."""

    start: int
    end: int
    number: Number
    unit: Unit | None = None
    sign: str = ""

    @property
    def has_unit(self) -> bool:
        """Whether it has a unit that puts even a small number in digits. A length of time does not."""
        return self.unit is not None and not self.unit.is_duration

    @property
    def value(self) -> int | Decimal:
        return -self.number.value if self.sign else self.number.value


def read_amount(draft: Draft, at: int) -> Reading | None:
    """The amount or the range whose first number word is at `at`."""
    first = _amount(draft, _opening(draft, at))
    if first is None:
        return None
    if _is_in_doubt(draft, first):
        return _left_alone(draft, first.start, first.number.end)
    if first.number.is_ordinal:
        return Reading(first.start, first.end, _parts(draft, first) if first.number.size >= 10 else ())
    if first.end == first.number.end and (reading := _with_neighbour(draft, first)):
        return reading
    if (second := _range_end(draft, first)) and (reading := _range(draft, first, second)):
        return reading
    parts = _parts(draft, first) if _needs_digits(draft, first) else []
    return _reading(draft, first, first.start, parts, [first.value])


def _needs_digits(draft: Draft, amount: _Amount) -> bool:
    """A number under ten stays a word unless it has a unit, a sign or a decimal point."""
    number = amount.number
    if number.value >= 10 or amount.has_unit or amount.sign or number.is_typed:
        return True
    return draft.spoken.numerals.point in draft.words[number.start : number.end]


def _opening(draft: Draft, at: int) -> int:
    """Where a number starts that may have an article or a bare decimal point before the word at `at`."""
    words, numerals = draft.words, draft.spoken.numerals
    if words[at - 1] == numerals.article and words[at] in numerals.scales:
        return at - 1
    point = at - 1 - (numerals.digits.get(words[at - 1]) == 0)
    if words[point] == numerals.point and words[point - 1] not in numerals.before_noun:
        amount = _amount(draft, point)
        return point if amount and (amount.has_unit or amount.number.scale > 1) else at
    return at


def _amount(draft: Draft, at: int) -> _Amount | None:
    words, numerals, amounts = draft.words, draft.spoken.numerals, draft.spoken.amounts
    if (number := read_number(draft, at)) is None:
        return None
    start, end, sign = at, number.end, ""
    if unit := amounts.symbols.get(words[at - 1]):
        start -= 1
    elif not number.is_ordinal:
        end, unit = _unit(draft, number)
    if words[start - 1] == "-":
        is_minus = draft.is_attached(start) and not draft.is_attached(start - 1)
    else:
        is_minus = words[start - 1] in numerals.minus and (
            words[start - 2] in numerals.before_minus or draft.opens_sentence(start - 1)
        )
    if is_minus and not number.is_ordinal:
        start, sign = start - 1, "-"
    amount = _Amount(start, end, number, unit, sign)
    return _with_cents(draft, amount) if unit and unit.label == "MONEY" and unit.written and number.is_plain else amount


def _unit(draft: Draft, number: Number) -> tuple[int, Unit | None]:
    """The end of the unit that follows a number, and that unit."""
    words, amounts, end = draft.words, draft.spoken.amounts, number.end
    if number.value < 10 and words[number.start - 1] in amounts.idiomatic and not number.is_typed:
        return end, None
    # A symbol before digits belongs to those.
    if (found := amounts.units.match(words, end)) and not (
        words[end] in amounts.symbols and draft.is_attached(end + 1)
    ):
        return found
    if words[end] in amounts.cents and number.scale == 1:
        return end + 1, amounts.cents[words[end]]._replace(written="")
    if words[end] in amounts.money_or_weight:
        money, weight = amounts.money_or_weight[words[end]]
        near = words[max(number.start - 4, 0) : end + 5]
        if not amounts.weight_cues.isdisjoint(near) or words[end + 1] == draft.spoken.numerals.of:
            return end + 1, weight
        return end + 1, Unit("", "{}") if amounts.money_cues.isdisjoint(near) else money
    return end, None


def _with_cents(draft: Draft, amount: _Amount) -> _Amount:
    """An amount of money with the cents that follow it, as a decimal."""
    words, spoken, number, end = draft.words, draft.spoken, amount.number, amount.end
    rest = read_number(draft, end + (words[end] in (",", spoken.numerals.conjunction)))
    if not (rest and rest.is_plain and rest.size < 100):
        return amount
    is_named = words[rest.end] in spoken.amounts.cents
    # In `it was nine dollars fifty`, the cents are not named.
    is_last = draft.ends_phrase(rest.end - 1) or words[rest.end] in spoken.function_words - {spoken.numerals.of}
    if not (is_named or (is_last and rest.start == end and rest.size >= 10 and not rest.is_typed)):
        return amount
    size = number.size + Decimal(rest.size) / 100
    return amount._replace(end=rest.end + is_named, number=number._replace(size=size, digits=f"{size:,.2f}"))


def _is_in_doubt(draft: Draft, amount: _Amount) -> bool:
    """Whether a number is vague, or is part of a fraction, an idiom or a name."""
    words, numerals, number = draft.words, draft.spoken.numerals, amount.number
    first, before, following = words[number.start], words[number.start - 1], words[number.end]
    if following in numerals.denominators or following in numerals.scales:
        return True
    if number.is_typed:
        return False
    # The rest of the number is beyond some markup, or a decimal point was said in another way.
    cuts, numbers = (BREAK, draft.spoken.spelling.dot), draft.spoken.number_words
    if (before in cuts and words[number.start - 2] in numbers and not draft.mark(number.start - 2)) or (
        following in cuts and words[number.end + 1] in numbers and not draft.mark(number.end - 1)
    ):
        return True
    if number.is_ordinal and following == numerals.of:
        is_one_part = numerals.cardinals.get(first) == 1 and number.end == number.start + 2
        if is_one_part or before == numerals.article:
            return True
    if first == numerals.article or first in numerals.scales:
        is_bare = number.end == number.start + 1 + (first == numerals.article) and not amount.has_unit
        if before in numerals.vague or (before == numerals.of and words[number.start - 2] in numerals.vague):
            return True
        # `thanks a million`, `a million and a half`
        if (is_bare and (first != numerals.article or number.scale > 1)) or numerals.fractions.match(words, number.end):
            return True
    if amount.has_unit or number.scale > 1:
        return False
    if words[number.start + 1] == numerals.point and numerals.cardinals.get(first) == 1:
        return before in draft.spoken.calendar.time_cues and not draft.ends_phrase(number.end - 1)  # `at one point two`
    return draft.is_name(number.start)


def _left_alone(draft: Draft, start: int, end: int) -> Reading:
    """A run of number words in doubt, to its end, since a part of it in digits would be a wrong value."""
    words, numerals = draft.words, draft.spoken.numerals
    while not is_stop(draft.mark(end - 1)):
        is_inner_conjunction = words[end] == numerals.conjunction and numerals.scales.get(words[end - 1]) == 100
        following = end + (words[end] == numerals.point or is_inner_conjunction)
        word = words[following]
        if not (word in draft.spoken.number_words or word in numerals.digits or word[:1].isdigit()):
            break
        end = following + 1
    return Reading(start, end)


def _with_neighbour(draft: Draft, first: _Amount) -> Reading | None:
    """The reading of a number that another follows at once, unless the two are plainly separate."""
    words, numerals, one = draft.words, draft.spoken.numerals, first.number
    at, mark = one.end + (words[one.end] == ","), draft.mark(one.end - 1)
    if words[one.end] == numerals.point and words[one.end + 1] in draft.spoken.number_words:
        return _left_alone(draft, first.start, one.end)
    if words[at] == numerals.article or is_stop(mark) or (second := _amount(draft, at)) is None:
        return None
    other = second.number
    if other.is_ordinal:
        return _left_alone(draft, first.start, at) if one.size < 10 <= other.size and at == one.end else None
    if _is_guess(first, second) and words[one.start - 1] not in draft.spoken.calendar.sure_year_cues - {"in"}:
        return _range(draft, first, second)
    if at > one.end or (one.value >= 1000 and (one.is_typed or other.value >= 10)):
        return None
    if (year := read_year(draft, at)) and is_year_here(draft, year) and one.size != 20:
        return None
    if one.is_typed or not mark:
        return _left_alone(draft, first.start, one.end)
    if one.size <= 12 < other.size < 100:
        # `two fifty` is a price, a time or 250, so the model's comma is inside a number.
        return _left_alone(draft, first.start, one.end)._replace(
            parts=[(one.start, one.start + 1, draft.cased(one.start))]
        )
    return None


def _is_guess(first: _Amount, second: _Amount) -> bool:
    """Whether two numbers in a row are a rough range: `fifty sixty percent`, `two three million`."""
    one, other = first.number, second.number
    step = other.size - one.size
    if one.is_typed or one.scale > 1 or not (second.unit or other.scale > 1 or not one.is_plain):
        return False
    if not one.is_plain:
        return not other.is_plain and 0 < step < 1
    return (step == 1 and one.size < 20) or (step in (5, 10) and one.size % 5 == 0 and one.size >= 10)


def read_pressure(draft: Draft, at: int) -> Reading | None:
    """The `one twenty` of `one twenty over eighty`, which elsewhere might be a price or a time."""
    words, numerals = draft.words, draft.spoken.numerals
    if numerals.cardinals.get(words[at]) not in (1, 2) or not (rest := below_hundred(draft, at + 1, ordinals=False)):
        return None
    value, end, _ = rest
    if value < 10 or words[end] != draft.spoken.amounts.over or words[end + 1] not in numerals.cardinals:
        return None
    return Reading(at, end, [(at, end, f"{numerals.cardinals[words[at]]}{value}")])


def _range_end(draft: Draft, first: _Amount) -> _Amount | None:
    """The amount after `to`, `or`, or the `and` of `between`, if the first has no unit of its own."""
    words, amounts, at = draft.words, draft.spoken.amounts, first.end
    is_between = words[at] == draft.spoken.numerals.conjunction and words[first.start - 1] == amounts.between
    if at > first.number.end or not (words[at] in amounts.range_links or is_between):
        return None
    at += 1 + (words[at + 1] in amounts.symbols or words[at + 1] in draft.spoken.numerals.minus)
    second = None if read_year(draft, at) and not first.unit and first.number.size < 100 else _amount(draft, at)
    if second is None or second.number.is_ordinal or _is_in_doubt(draft, second):
        return None
    is_followed = second.end == second.number.end and _with_neighbour(draft, second) is not None
    return None if is_followed else second


def _range(draft: Draft, first: _Amount, second: _Amount) -> Reading | None:
    """Two numbers that share a unit and a scale, both in digits or both in words."""
    words, numerals, one, other = draft.words, draft.spoken.numerals, first.number, second.number
    low, last_scale = one.value, numerals.scales.get(words[other.end - 1], 1)
    if one.scale == 1 and one.size < other.value / last_scale and other.value > 10 * one.size:
        low = one.size * last_scale
        if last_scale < MILLION and other.scale == 1:
            # In `five to ten thousand` the five is 5,000, but `five to five hundred thousand` could be either.
            if other.value > 5 * low or one.is_typed:
                return Reading(first.start, second.end) if one.size < 100 or other.value > 1000 else None
            first = first._replace(number=one._replace(size=low, digits=f"{Decimal(figure(low)):,}"))
    elif one.scale != other.scale and (one.scale == 1 or one.value > other.value):
        return None
    first = first._replace(unit=first.unit or second.unit)
    parts = []
    if _needs_digits(draft, first) or _needs_digits(draft, second):
        parts = _parts(draft, first) + _parts(draft, second)
    is_duration = second.unit and second.unit.is_duration
    amount = second._replace(unit=None if is_duration else second.unit or first.unit)
    return _reading(draft, amount, first.start, parts, [-low if first.sign else low, second.value])


def _parts(draft: Draft, amount: _Amount) -> list[Part]:
    """An amount in digits. A word such as `million` stays, and so does a unit that has no symbol."""
    words, number, unit = draft.words, amount.number, amount.unit
    pattern = unit.written if unit and unit.written else "{}"
    is_replaced = pattern != "{}" and amount.end > number.end and words[number.end].isalpha()
    if number.is_typed and not is_replaced:
        return []
    start, end = amount.start, amount.end if is_replaced else number.end
    if words[start] == draft.spoken.numerals.article:
        start += not draft.spoken.amounts.attributive.isdisjoint(words[number.end : amount.end + 1][:2])
    digits = number.digits
    if unit and unit.label == "MONEY" and number.scale == 1 and digits[-2:-1] == ".":
        digits += "0"
    if number.scale == 1:
        return [(start, end, amount.sign + pattern.format(digits))]
    written, scale = pattern.format(f"{digits} {words[number.end - 1]}").rsplit(" ", 1)
    if start == number.end - 1:
        return [(start, end, f"{written} {scale}")]
    return [(start, number.end - 1, amount.sign + written), (number.end - 1, end, scale)]


def _reading(draft: Draft, amount: _Amount, start: int, parts: list[Part], values: list[int | Decimal]) -> Reading:
    """The reading of one value, or of a range's two, in the unit of `amount`."""
    unit, amounts, last = amount.unit, draft.spoken.amounts, draft.words[amount.end - 1]
    if unit and not unit.written and last in amounts.cents:
        values = [Decimal(value) / 100 for value in values]
    places = 2 if unit and unit.label == "MONEY" else 0
    value = " to ".join(figure(value, places) for value in values)
    if unit is None:
        return Reading(start, amount.end, parts, "", {"MONEY": value})
    units = [unit] if unit.label else amounts.money_or_weight[last]
    label = "" if unit.is_duration else unit.label
    return Reading(start, amount.end, parts, label, {one.label: one.value.format(value) for one in units})


def read_one_and_cents(draft: Draft, at: int) -> Reading | None:
    """`a dollar fifty`, whose article is the number one. `at` is the first word of the cents."""
    words, numerals = draft.words, draft.spoken.numerals
    end = at - (words[at - 1] == numerals.conjunction)
    if words[end - 2] != numerals.article or not (found := draft.spoken.amounts.units.match(words, end - 1)):
        return None
    if found[1].label != "MONEY" or not found[1].written or not below_hundred(draft, at):
        return None
    amount = _with_cents(draft, _Amount(end - 2, end, Number(end - 2, end - 1, 1, "1"), found[1]))
    if amount.end == end:
        return None
    parts = [(amount.start, amount.end, found[1].written.format(amount.number.digits))]
    return _reading(draft, amount, amount.start, parts, [amount.value])
