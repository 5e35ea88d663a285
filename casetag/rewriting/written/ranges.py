"""An amount among its neighbours: whether it is in doubt, runs into another number, or is one end of a range."""

from decimal import Decimal

from casetag.rewriting.draft import BREAK, Draft, is_stop
from casetag.rewriting.written.amounts import Amount, amount_at, in_digits, needs_digits, valued
from casetag.rewriting.written.dates import is_year_here, read_year
from casetag.rewriting.written.numbers import MILLION, Number, figure
from casetag.rewriting.written.reading import Reading


def read_amount(draft: Draft, at: int) -> Reading | None:
    """The amount or the range whose first number word is at `at`."""
    first = amount_at(draft, _opening(draft, at))
    if first is None:
        return None
    if _is_in_doubt(draft, first):
        return _left_alone(draft, first.start, first.number.end)
    if first.number.is_ordinal:
        return Reading(first.start, first.end, in_digits(draft, first) if first.number.size >= 10 else ())
    if first.end == first.number.end and (reading := _with_neighbour(draft, first)):
        return reading
    if (second := _range_end(draft, first)) and (reading := _range(draft, first, second)):
        return reading
    parts = in_digits(draft, first) if needs_digits(draft, first) else []
    return valued(draft, first, first.start, parts, [first.value])


def _opening(draft: Draft, at: int) -> int:
    """Where a number starts that may have an article or a bare decimal point before the word at `at`."""
    words, numerals = draft.words, draft.spoken.numerals
    if words[at - 1] == numerals.article and words[at] in numerals.scales:
        return at - 1
    point = at - 1 - (numerals.digits.get(words[at - 1]) == 0)
    if words[point] == numerals.point and words[point - 1] not in numerals.before_noun:
        amount = amount_at(draft, point)
        return point if amount and (amount.has_unit or amount.number.scale > 1) else at
    return at


def _is_in_doubt(draft: Draft, amount: Amount) -> bool:
    """Whether a number is vague, or is part of a fraction, an idiom or a name."""
    words, numerals, number = draft.words, draft.spoken.numerals, amount.number
    if words[number.end] in numerals.denominators or words[number.end] in numerals.scales:
        return True
    if number.is_typed:
        return words[number.end] == ")" and words[number.end + 1] in numerals.scales  # `($1.5) million`
    if _is_cut(draft, number) or _is_fraction(draft, number) or _is_vague(draft, amount):
        return True
    if amount.has_unit or number.scale > 1:
        return False
    if words[number.start + 1] == numerals.point and numerals.cardinals.get(words[number.start]) == 1:
        # `at one point two of them left`
        return words[number.start - 1] in draft.spoken.calendar.time_cues and not draft.ends_phrase(number.end - 1)
    return draft.is_name(number.start)


def _is_cut(draft: Draft, number: Number) -> bool:
    """Whether more of a number lies beyond some markup, or beyond a `dot` that may be its decimal point."""
    words, cuts, numbers = draft.words, (BREAK, draft.spoken.spelling.dot), draft.spoken.number_words
    return any(
        words[cut] in cuts and {words[cut - 1], words[cut + 1]} <= numbers and not draft.mark(cut - 1)
        for cut in (number.start - 1, number.end)
    )


def _is_fraction(draft: Draft, number: Number) -> bool:
    """`a twelfth of`, `one hundredth of`."""
    words, numerals = draft.words, draft.spoken.numerals
    if not number.is_ordinal or words[number.end] != numerals.of:
        return False
    is_one_part = numerals.cardinals.get(words[number.start]) == 1 and number.end == number.start + 2
    return is_one_part or words[number.start - 1] == numerals.article


def _is_vague(draft: Draft, amount: Amount) -> bool:
    """Whether a `hundred` or `a million` with no number before it is no exact value: `a few hundred`."""
    words, numerals, number = draft.words, draft.spoken.numerals, amount.number
    before, has_article = words[number.start - 1], words[number.start] == numerals.article
    if not (has_article or words[number.start] in numerals.scales):
        return False
    if before in numerals.vague or (before == numerals.of and words[number.start - 2] in numerals.portions):
        return True
    # `a million and a half`, `a billion point two`
    is_decimal = number.size > MILLION and words[number.start + 2] == numerals.point
    if is_decimal or numerals.fractions.match(words, number.end):
        return True
    # `the first hundred days`, `thanks a million`
    is_bare = number.end == number.start + 1 + has_article and not amount.has_unit
    return is_bare and (not has_article or number.scale > 1)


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


def _with_neighbour(draft: Draft, first: Amount) -> Reading | None:
    """The reading of a number that another follows at once, unless the two are plainly separate."""
    words, numerals, one = draft.words, draft.spoken.numerals, first.number
    at, mark = one.end + (words[one.end] == ","), draft.mark(one.end - 1)
    is_link = words[one.end] == numerals.point or numerals.digits.get(words[one.end]) == 0
    if is_link and words[one.end + 1] in numerals.cardinals and not is_stop(mark):
        return _left_alone(draft, first.start, one.end)  # `one point two point three`, `ninety five oh one`
    if words[at] == numerals.article or is_stop(mark) or (second := amount_at(draft, at)) is None:
        return None
    other = second.number
    if other.is_ordinal:
        return _left_alone(draft, first.start, at) if one.size < 10 <= other.size and at == one.end else None
    may_be_year = one.size == 20 and words[one.start - 1] in draft.spoken.calendar.sure_year_cues
    if _is_guess(first, second) and not may_be_year:
        return _range(draft, first, second)
    are_large = min(one.value, other.value) >= 100 and not one.is_typed
    if at > one.end or are_large or (one.value >= 1000 and (one.is_typed or other.value >= 10)):
        return None
    if (year := read_year(draft, at)) and is_year_here(draft, year) and one.size != 20:
        return None
    if one.is_typed or not mark:
        return _left_alone(draft, first.start, one.end)
    if one.size <= 12 < other.size < 100:
        # `two fifty` is a price, a time or 250, so the model's comma is inside a number.
        unchanged = (one.start, one.start + 1, draft.cased(one.start))
        return _left_alone(draft, first.start, one.end)._replace(parts=[unchanged])
    return None


def _is_guess(first: Amount, second: Amount) -> bool:
    """Whether two numbers in a row are a rough range: `fifty sixty percent`, `two three million`."""
    one, other = first.number, second.number
    step = other.size - one.size
    if one.is_typed or one.scale > 1 or not (second.unit or other.scale > 1 or not one.is_plain):
        return False
    if not one.is_plain:
        return not other.is_plain and 0 < step < 1
    return (step == 1 and one.size < 20) or (step in (5, 10) and one.size % 5 == 0 and one.size >= 10)


def _range_end(draft: Draft, first: Amount) -> Amount | None:
    """The amount after `to`, `or`, or the `and` of `between`, if the first has no unit of its own."""
    words, amounts, at = draft.words, draft.spoken.amounts, first.end
    is_between = words[at] == draft.spoken.numerals.conjunction and words[first.start - 1] == amounts.between
    if at > first.number.end or not (words[at] in amounts.range_links or is_between):
        return None
    at += 1 + (words[at + 1] in amounts.symbols or words[at + 1] in draft.spoken.numerals.minus)
    second = None if read_year(draft, at) and not first.unit and first.number.size < 100 else amount_at(draft, at)
    if second is None or second.number.is_ordinal or _is_in_doubt(draft, second):
        return None
    if first.unit and second.unit and first.unit != second.unit:
        return None
    is_followed = second.end == second.number.end and _with_neighbour(draft, second) is not None
    return None if is_followed else second


def _range(draft: Draft, first: Amount, second: Amount) -> Reading | None:
    """Two numbers that share a unit and a scale, both in digits or both in words."""
    words, numerals, one, other = draft.words, draft.spoken.numerals, first.number, second.number
    low, last_scale = one.value, numerals.scales.get(words[other.end - 1], 1)
    if one.scale == 1 and one.size < other.size // 100 < 10 and last_scale != 100 and not one.is_typed:
        return Reading(first.start, second.end)  # The two of `two to three hundred million` may be 200.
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
    if needs_digits(draft, first) or needs_digits(draft, second):
        parts = in_digits(draft, second)
        if parts and first.start == one.start:
            # In `10 to 12 dollars`, the first end gains the symbol too.
            first = first._replace(number=first.number._replace(is_typed=False))
        parts = in_digits(draft, first) + parts
    is_duration = second.unit and second.unit.is_duration
    amount = second._replace(unit=None if is_duration else second.unit or first.unit)
    return valued(draft, amount, first.start, parts, [-low if first.sign else low, second.value])
