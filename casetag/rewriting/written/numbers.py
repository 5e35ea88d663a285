"""Reads one number, spoken or in digits: a cardinal, an ordinal or a decimal. Other rules decide how it is written."""

import re
from decimal import Decimal
from typing import NamedTuple

from casetag.rewriting.draft import Draft

MILLION = 10**6
_TYPED = re.compile(r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,6}|[0-9]{1,18}|(?=\.))(?:\.[0-9]{1,9})?")
_TYPED_ORDINAL = re.compile(r"([0-9]{1,9})([a-z]{1,3})")


class Number(NamedTuple):
    """The tokens from `start` to `end`.

    Attributes:
        size: The value of its digits, which is 2.5 for `2.5 million`.
        digits: Those digits, as they are written.
        scale: If this is not 1, the last token is a word such as `million`, which stays a word.
    """

    start: int
    end: int
    size: int | Decimal
    digits: str
    scale: int = 1
    is_ordinal: bool = False
    is_typed: bool = False

    @property
    def value(self) -> int | Decimal:
        return self.size * self.scale

    @property
    def is_plain(self) -> bool:
        """Whether it is a whole cardinal with no `scale`."""
        return self.scale == 1 and not self.is_ordinal and isinstance(self.size, int)


#: A value, the place after its words, and whether the last of those is an ordinal.
_Piece = tuple[int, int, bool]


def _takes_ordinal(draft: Draft, start: int, at: int) -> bool:
    """Whether the ordinal at `at` ends the number that starts at `start`, as it does not in `a thirty second ad`."""
    words, numerals = draft.words, draft.spoken.numerals
    following = words[at + 1 + (words[at + 1] == "-")]
    if words[at] == numerals.second and (following in numerals.timed or words[start - 1] == numerals.article):
        return False
    return following not in numerals.ranked or words[start - 1] in draft.spoken.determiners


def below_hundred(draft: Draft, at: int, *, ordinals: bool = True) -> _Piece | None:
    """The spoken number under a hundred that starts at `at`."""
    words, numerals = draft.words, draft.spoken.numerals
    value = numerals.cardinals.get(words[at])
    if value is None:
        value = numerals.ordinals.get(words[at]) if ordinals else None
        return None if value is None else (value, at + 1, True)
    if value >= 20:
        # In `twenty five-year bonds`, the hyphen gives the five to the years.
        is_taken = words[at + 2] == "-" and draft.is_attached(at + 3) and not draft.is_attached(at + 1)
        if 0 < (unit := numerals.cardinals.get(words[at + 1], 0)) < 10 and not is_taken:
            return value + unit, at + 2, False
        if ordinals and (unit := numerals.ordinals.get(words[at + 1], 10)) < 10 and _takes_ordinal(draft, at, at + 1):
            return value + unit, at + 2, True
    return value, at + 1, False


def _group(draft: Draft, start: int, at: int) -> _Piece | None:
    """A number with no scale above a hundred, such as `twelve hundred and five`, in a number that began at `start`."""
    words, numerals = draft.words, draft.spoken.numerals
    if at == start and words[at] == numerals.article and words[at + 1] in numerals.scales:
        value, end = 1, at + 1
    elif at == start and numerals.scales.get(words[at]) == 100:
        value, end = 1, at
    elif (piece := below_hundred(draft, at)) is None or piece[2] or not piece[0]:
        return piece
    else:
        value, end, _ = piece
    if numerals.ordinal_scales.get(words[end]) == 100:
        return value * 100, end + 1, True
    if numerals.scales.get(words[end]) != 100:
        return value, end, False
    rest_at = end + 1 + (words[end + 1] == numerals.conjunction)
    rest = below_hundred(draft, rest_at)
    # The `six` of `five hundred and six hundred` starts another number.
    is_rest = rest and rest[0] and numerals.scales.get(words[rest[1]]) != 100
    if rest and is_rest and (not rest[2] or _takes_ordinal(draft, start, rest[1] - 1)):
        return value * 100 + rest[0], rest[1], rest[2]
    return value * 100, end + 1, False


def _is_remainder(draft: Draft, start: int, total: int, scale: int, piece: _Piece) -> bool:
    """Whether a last piece with no scale belongs to the `total` before it: not in `five million and ten percent`."""
    words, numerals, (value, end, is_ordinal) = draft.words, draft.spoken.numerals, piece
    after = _decimals(draft, end)[1]
    unit = draft.spoken.amounts.units.match(words, after)
    if words[after] in numerals.scales or (unit and unit[1].label == "PERCENT" and total > 1000):
        return False
    if is_ordinal and not _takes_ordinal(draft, start, end - 1):
        return False
    if scale < MILLION or value >= 100:
        return True
    # `one million five` may be 1,500,000.
    has_conjunction = numerals.conjunction in words[end - 3 : end - 1]
    is_one = total == scale and words[start] != numerals.article
    return has_conjunction and (is_one or bool(unit) or draft.ends_phrase(after - 1))


def _whole(draft: Draft, start: int) -> _Piece | None:
    words, numerals = draft.words, draft.spoken.numerals
    total, end, at, last_scale = 0, start, start, 0
    while piece := _group(draft, start, at):
        value, after, is_ordinal = piece
        scale = 0 if is_ordinal else numerals.scales.get(words[after]) or numerals.ordinal_scales.get(words[after], 0)
        if total and not 0 < value * (scale or 1) < last_scale:
            break
        if scale <= 100 or not value:
            follows_comma = words[end] == "," and value < 100
            if total and (follows_comma or not _is_remainder(draft, start, total, last_scale, piece)):
                break
            return total + value, after, is_ordinal
        total, end, last_scale = total + value * scale, after + 1, scale
        if words[after] in numerals.ordinal_scales:
            return total, end, True
        at = end + (words[end] in (",", numerals.conjunction))
        # In `five million and two hundred stores`, the conjunction is followed by more than a last small number.
        rest = _group(draft, start, at) if scale >= MILLION and words[end] == numerals.conjunction else None
        if rest and (rest[0] >= 100 or words[rest[1]] in numerals.scales):
            break
    return (total, end, False) if total else None


def _decimals(draft: Draft, at: int) -> tuple[str, int]:
    """The digits after a decimal point that is at `at`, and their end: `point oh five`, `point seventy five`."""
    words, numerals = draft.words, draft.spoken.numerals
    if words[at] != numerals.point:
        return "", at
    if (piece := below_hundred(draft, at + 1, ordinals=False)) and piece[0] >= 10:
        return str(piece[0]), piece[1]
    end = at + 1
    while words[end] in numerals.digits:
        end += 1
    if words[end] == numerals.point and end > at + 2 and words[end + 1] in numerals.digits:
        end -= 1  # `four point five four point six`
    digits = "".join(str(numerals.digits[word]) for word in words[at + 1 : end])
    return digits, end if digits else at


def _typed(draft: Draft, at: int) -> Number | None:
    words, numerals = draft.words, draft.spoken.numerals
    word = words[at]
    if _TYPED.fullmatch(word):
        bare = word.replace(",", "")
        scale = numerals.scales.get(words[at + 1], 1)
        if draft.is_attached(at + 1) and words[at - 1] in draft.spoken.amounts.symbols:
            scale = numerals.short_scales.get(words[at + 1], scale)
        size = Decimal(bare) if "." in bare else int(bare)
        return Number(at, at + 1 + (scale > 1), size, word, scale, is_typed=True)
    if (found := _TYPED_ORDINAL.fullmatch(word)) and found[2] == numerals.ordinal_endings[int(found[1]) % 100]:
        return Number(at, at + 1, int(found[1]), word, is_ordinal=True, is_typed=True)
    return None


def read_number(draft: Draft, at: int) -> Number | None:
    """The longest number that starts at `at`."""
    words, numerals = draft.words, draft.spoken.numerals
    if not words[at].isalpha():
        return _typed(draft, at) if words[at] else None
    if words[at] == numerals.point:
        value, end, is_ordinal = 0, at, False
    elif piece := _whole(draft, at):
        value, end, is_ordinal = piece
    else:
        return None
    if is_ordinal:
        return Number(at, end, value, f"{value:,}{numerals.ordinal_endings[value % 100]}", is_ordinal=True)
    decimals, after = _decimals(draft, end)
    if not decimals and value < 1000 and (fraction := numerals.fractions.match(words, end)):
        after, decimals = fraction
    if decimals:
        scale = numerals.scales.get(words[after], 1)
        scale = scale if scale > 100 else 1
        return Number(at, after + (scale > 1), Decimal(f"{value}.{decimals}"), f"{value:,}.{decimals}", scale)
    scale = numerals.scales.get(words[end - 1], 1) if end > at else 0
    if scale >= MILLION and (value < 1000 * scale or numerals.scales.get(words[end - 2]) == 100):
        return Number(at, end, value // scale, f"{value // scale:,}", scale)
    return Number(at, end, value, f"{value:,}") if scale else None


def figure(value: int | Decimal, places: int = 0) -> str:
    """A value with no commas or exponent. One that is not whole has at least so many decimal places."""
    if value == int(value):
        return str(int(value))
    whole, _, decimals = f"{value:f}".partition(".")
    return f"{whole}.{decimals.rstrip('0').ljust(places, '0')}"
