"""What is said a character at a time: telephone numbers, codes and abbreviations."""

import re
from itertools import accumulate, count, pairwise

from casetag.rewriting.draft import Draft, is_stop
from casetag.rewriting.written.numbers import below_hundred
from casetag.rewriting.written.reading import Reading
from casetag.text.spans import OUTSIDE

_TYPED_PHONE = re.compile(
    r"""(?: (?:\+[0-9]{1,3}[ .-]?|1[ .-])? (?:\([0-9]{3}\)[ ]?|[0-9]{3}[ .-]) [0-9]{3}[ .-][0-9]{4}
          | \+[0-9]{1,3}(?:[ -]?[0-9]){7,12}
          | [2-9][0-9]{2}-(?![0-9]{2}00)[0-9]{4}     # but `500-1000` is a range
        ) (?![ .,-]?[0-9]|\w)""",
    re.VERBOSE,
)
#: How North American numbers are grouped, by their length.
_GROUPINGS = {7: (3, 4), 10: (3, 3, 4), 11: (1, 3, 3, 4)}
#: A longer run of digits or letters is taken in pieces, so that looking at it from each of its words stays cheap.
_LONGEST = 40
_COUNTING = ("012345678910", "109876543210")


def read_term(draft: Draft, at: int) -> Reading | None:
    """A name with one written form, such as `covid nineteen`, that holds the word at `at`."""
    words, spoken, terms = draft.words, draft.spoken, draft.spoken.spelling.terms
    for start in (at - 2, at - 1, at):
        if words[start] in terms.by_first_word and (found := terms.match(words, start)) and found[0] > at:
            end, written = found
            # It may be only the start or the end of a longer number or abbreviation: `fifty fifty five`, `i e e e`.
            in_number = words[end] in spoken.number_words and written[0].isdigit() and written[-1].isdigit()
            in_letters = any(
                is_letter(draft, near) and words[near] not in spoken.function_words for near in (start - 1, end)
            )
            if (
                in_number
                or in_letters
                or words[end] in spoken.numerals.scales
                or spoken.amounts.units.match(words, end)
            ):
                return None
            return Reading(start, end, [(start, end, written)], OUTSIDE)
    return None


def _digits(draft: Draft, at: int) -> tuple[str, int, bool]:
    """The digits that are said from `at` on, their end, and whether each was said alone.

    Once three have been, others may come in pairs or as `five thousand`. So may the `eight hundred` before them.
    """
    words, numerals = draft.words, draft.spoken.numerals
    digits, end, alone = "", at, 0
    while len(digits) <= _LONGEST:
        # A writer, or `punctuate`, may have put a mark between the groups of a telephone number.
        at = end + (bool(digits) and words[end] in (",", "-"))
        word, scale = words[at], numerals.scales.get(words[at], 0)
        is_area_code = scale == 100 and all(one in numerals.digits for one in words[at + 1 : at + 3] if one != ",")
        if word in numerals.repeaters and words[at + 1] in numerals.digits:
            times = numerals.repeaters[word]
            digits, end, alone = digits + str(numerals.digits[words[at + 1]]) * times, at + 2, alone + times
        elif word in numerals.digits or (len(word) == 1 and word in "0123456789"):
            digits, end, alone = digits + str(numerals.digits.get(word, word)), at + 1, alone + 1
        elif scale in (100, 1000) and at == end and digits[-1:] > "0" and (alone >= 4 or is_area_code):
            digits, end = digits + str(scale)[1:], at + 1
        elif alone >= 3 and (pair := below_hundred(draft, at, ordinals=False)):
            digits, end = digits + str(pair[0]), pair[1]
        else:
            break
    return digits, end, alone == len(digits)


def read_typed_phone(draft: Draft, at: int) -> Reading | None:
    """A telephone number in digits, whose first token with a digit is at `at`."""
    before = draft.words[at - 1]
    if before[-1:].isdigit() or before in draft.spoken.amounts.symbols or (before == "-" and draft.is_attached(at)):
        return None
    for start in (at - 1, at) if before in ("(", "+") else (at,):
        if found := _TYPED_PHONE.match(draft.text, draft.offsets[start][0]):
            end = next(end for end in count(at + 1) if not 0 <= draft.offsets[end][0] < found.end())
            return Reading(start, end, (), "PHONE", {"PHONE": re.sub(r"[^+0-9]", "", found[0])})
    return None


def read_digits(draft: Draft, at: int) -> Reading | None:
    """A telephone number or a code of three digits or more, whose first number word is at `at`."""
    words, spoken, numerals = draft.words, draft.spoken, draft.spoken.numerals
    start = at - (words[at - 1] in numerals.repeaters)
    digits, end, one_by_one = _digits(draft, start)
    goes_on = words[end] == numerals.point or words[end] in numerals.scales or spoken.amounts.units.match(words, end)
    if len(digits) < 3 or goes_on:
        return None
    # An `oh` before it is a nought, unless a whole local number follows: then it is an exclamation.
    while numerals.digits.get(words[start - 1]) == 0 and len(digits) != 7:
        start, digits = start - 1, f"0{digits}"
    is_code = not spoken.spelling.code_cues.isdisjoint(words[max(start - 4, 0) : start])
    is_abroad = words[start - 1] == spoken.spelling.plus and len(digits) > 7
    if not is_code and (written := _phone(digits, is_abroad=is_abroad)):
        start -= is_abroad
        return Reading(start, end, [(start, end, written)], "PHONE", {"PHONE": written.replace("-", "")})
    is_counting = any(digits in run for run in _COUNTING) or digits == digits[0] * 3 or "," in words[start:end]
    is_typed = all(word.isdigit() or word in ",-" for word in words[start:end])
    if is_typed or not one_by_one or (is_counting and not is_code):
        return None
    return Reading(start, end, [(start, end, digits)], OUTSIDE)


def _phone(digits: str, *, is_abroad: bool) -> str | None:
    """The digits as a telephone number, if they could be one. Only a North American one is grouped."""
    if any(digits in run for run in _COUNTING):
        return None
    sizes = _GROUPINGS.get(len(digits))
    if (
        sizes
        and digits[0] != "0"
        and (digits[0] == "1") == (len(digits) == 11)
        and (len(digits) == 11 or not is_abroad)
    ):
        groups = (digits[start:end] for start, end in pairwise(accumulate(sizes, initial=0)))
        return "+" * is_abroad + "-".join(groups)
    return "+" * is_abroad + digits if is_abroad or (digits[0] == "0" and len(digits) in (10, 11)) else None


def is_letter(draft: Draft, at: int) -> bool:
    """Whether a token is a letter that stands alone, as those of `t-shirt` and `5k` do not."""
    word = draft.words[at]
    if not (len(word) == 1 and "a" <= word <= "z") or (draft.is_attached(at) and draft.words[at - 1] not in ('"', "(")):
        return False
    return not (draft.is_attached(at + 1) and (draft.words[at + 1] == "-" or draft.words[at + 1].isalnum()))


def read_letters(draft: Draft, at: int) -> Reading | None:
    """An abbreviation or a spelt name that holds the letter at `at`, less an article or a pronoun at its edges."""
    words, spelling = draft.words, draft.spoken.spelling
    start = end = at
    while is_letter(draft, end) and end - at < _LONGEST:
        end += 1
    # The article and the pronoun set off no rule, so the first two letters may be behind: `i a e a`.
    for _ in range(2 * (end > at)):
        start -= words[start - 1] in (spelling.article, spelling.pronoun) and is_letter(draft, start - 1)
    if end - start < 2 or (len({*words[start:end]}) == 1 and words[end].startswith(words[start])):
        return None  # `w w we`
    end -= _ends_in_word(draft, start, end)
    start += _starts_with_word(draft, start, end)
    letters = "".join(words[start:end])
    if len(letters) < 2:
        return None
    is_plural = letters[-1] == "s" and letters[:-1] in spelling.acronyms and letters not in spelling.acronyms
    return Reading(start, end, [(start, end, letters[:-1].upper() + "s" if is_plural else letters.upper())])


def _ends_in_word(draft: Draft, start: int, end: int) -> bool:
    """Whether the last of a run of letters is a word: `the u s i think`, `gave the c e o a raise`."""
    words, spelling = draft.words, draft.spoken.spelling
    letters, following = "".join(words[start:end]), words[end]
    is_known = letters in spelling.acronyms or (letters[0] == spelling.article and letters[1:] in spelling.acronyms)
    if letters[-1] == spelling.pronoun:
        is_verb = following in spelling.after_pronoun
        if letters == spelling.article + spelling.pronoun:
            # `it was a i don't know`, but `the a i can`
            return words[start - 1] not in draft.spoken.determiners and (
                is_verb or words[start - 1] == spelling.article
            )
        is_apart = len(letters) == 2 and is_stop(draft.mark(start))
        return is_verb and (following[0] == "'" or is_apart or not is_known)
    if letters[-1] == spelling.article:
        is_after_known = not is_known and letters[:-1].removeprefix(spelling.article) in spelling.acronyms
        return is_after_known or following in spelling.after_article
    return False


def _starts_with_word(draft: Draft, start: int, end: int) -> bool:
    """Whether the first of a run of letters is a word, as in `a c e o` and not in `an a t m`."""
    words, spelling = draft.words, draft.spoken.spelling
    letters, before = "".join(words[start:end]), words[start - 1]
    first, rest = letters[0], letters[1:]
    if first not in (spelling.article, spelling.pronoun) or before in spelling.spelling_cues:
        return False
    if letters in spelling.acronyms or letters.removesuffix("s") in spelling.acronyms:
        return False
    if first == spelling.pronoun:
        return rest in spelling.acronyms or len(rest) < 2 or rest[0] == spelling.pronoun
    is_name = len(rest) > 3 or rest[:1] in spelling.vowel_names
    return before not in draft.spoken.determiners and (rest in spelling.acronyms or len(rest) < 2 or not is_name)
