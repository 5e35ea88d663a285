"""One amount: a number with its sign and its unit, how it is written, and its value."""

from decimal import Decimal
from typing import NamedTuple

from casetag.languages.spoken import Unit
from casetag.rewriting.draft import Draft
from casetag.rewriting.written.numbers import Number, below_hundred, figure, read_number
from casetag.rewriting.written.reading import Part, Reading

#: The unit of a word that may be money or a weight, where nothing near it says which.
_EITHER = Unit("", "{}")


class Amount(NamedTuple):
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


def amount_at(draft: Draft, at: int) -> Amount | None:
    """The number that starts at `at`, with its sign and its unit."""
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
    amount = Amount(start, end, number, unit, sign)
    return _with_cents(draft, amount) if unit and unit.label == "MONEY" and unit.written and number.is_plain else amount


def _unit(draft: Draft, number: Number) -> tuple[int, Unit | None]:
    """The end of the unit that follows a number, and that unit."""
    words, amounts, end = draft.words, draft.spoken.amounts, number.end
    if number.value < 10 and words[number.start - 1] in amounts.idiomatic and not number.is_typed:
        return end, None
    # A symbol before digits belongs to those.
    is_taken = words[end] in amounts.symbols and draft.is_attached(end + 1)
    if not is_taken and (found := amounts.units.match(words, end)):
        return found
    if words[end] in amounts.cents and number.scale == 1:
        return end + 1, amounts.cents[words[end]]._replace(written="")
    if words[end] in amounts.money_or_weight:
        money, weight = amounts.money_or_weight[words[end]]
        near = words[max(number.start - 4, 0) : end + 5]
        if not amounts.weight_cues.isdisjoint(near) or words[end + 1] == draft.spoken.numerals.of:
            return end + 1, weight
        return end + 1, _EITHER if amounts.money_cues.isdisjoint(near) else money
    return end, None


def _with_cents(draft: Draft, amount: Amount) -> Amount:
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


def needs_digits(draft: Draft, amount: Amount) -> bool:
    """A number under ten stays a word unless it has a unit, a sign or a decimal point."""
    number = amount.number
    if number.value >= 10 or amount.has_unit or amount.sign or number.is_typed:
        return True
    return draft.spoken.numerals.point in draft.words[number.start : number.end]


def in_digits(draft: Draft, amount: Amount) -> list[Part]:
    """An amount in digits. A word such as `million` stays, and so does a unit that has no symbol."""
    words, number, unit = draft.words, amount.number, amount.unit
    pattern = unit.written if unit and unit.written else "{}"
    is_replaced = pattern != "{}" and amount.end > number.end and words[number.end].isalpha()
    if number.is_typed and not is_replaced:
        return []
    start, end = amount.start, amount.end if is_replaced else number.end
    if words[start] == draft.spoken.numerals.article:
        # The article of `a hundred dollar bill` is the bill's.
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


def valued(draft: Draft, amount: Amount, start: int, parts: list[Part], values: list[int | Decimal]) -> Reading:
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
    amount = _with_cents(draft, Amount(end - 2, end, Number(end - 2, end - 1, 1, "1"), found[1]))
    if amount.end == end:
        return None
    parts = [(amount.start, amount.end, found[1].written.format(amount.number.digits))]
    return valued(draft, amount, amount.start, parts, [amount.value])


def read_pressure(draft: Draft, at: int) -> Reading | None:
    """The `one twenty` of `one twenty over eighty`, which elsewhere might be a price or a time."""
    words, numerals = draft.words, draft.spoken.numerals
    if numerals.cardinals.get(words[at]) not in (1, 2) or not (rest := below_hundred(draft, at + 1, ordinals=False)):
        return None
    value, end, _ = rest
    if value < 10 or words[end] != draft.spoken.amounts.over or words[end + 1] not in numerals.cardinals:
        return None
    return Reading(at, end, [(at, end, f"{numerals.cardinals[words[at]]}{value}")])
