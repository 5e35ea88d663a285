"""The rules around a punctuation head: where a mark may go, and where run-on text is cut into sentences."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from casetag.languages import Language
from casetag.runtime.decoding import Scores
from casetag.text.marks import ENDS, MARKS, character_starts, is_mark, is_unspaced
from casetag.text.tokenizer import Offsets

_NONE, _COMMA, _PERIOD, _QUESTION = _MARKS = tuple(MARKS.values())
#: Text that ends in a stop, and has a mark in every so many tokens, was punctuated by its writer.
_TOKENS_TO_A_MARK = 40
#: Such text gains a mark only where the head is this sure.
_SURE = 0.99
_CLOSERS = "\"'”’»)]}"
#: What ends a token that a mark can follow, besides a letter or a digit.
_WORD_ENDS = "%+#°" + _CLOSERS
_MOST_GROUPS = 8
_SONG_SIGNS = tuple("♩♪♫♬")


class Tokens(NamedTuple):
    """The tokens between two sentence ends that a text shows.

    Attributes:
        text: The passage as it was typed, which the offsets point into.
        offsets: Where each token is.
        forms: Each token as the model read it.
    """

    text: str
    offsets: Sequence[Offsets]
    forms: Sequence[str]

    def part(self, start: int, end: int | None) -> "Tokens":
        return Tokens(self.text, self.offsets[start:end], self.forms[start:end])

    def gap(self, at: int) -> str:
        """What stands between a token and the next."""
        return self.text[self.offsets[at][1] : self.offsets[at + 1][0]]


class Found(NamedTuple):
    """A sentence: its tokens, the missing marks after their offsets, and whether its writer finished it."""

    tokens: Tokens
    marks: Sequence[tuple[int, str]]
    is_well_written: bool


def end_chances(chances: Scores) -> Scores:
    """The probability that a sentence ends after each token, from that of each mark."""
    return chances[:, -2] + chances[:, -1]


def certain(marks: Sequence[str]) -> Scores:
    """The probabilities of marks that are known, (tokens, marks)."""
    return np.eye(len(_MARKS), dtype=np.float32)[[_MARKS.index(mark) for mark in marks]]


def is_well_written(forms: Sequence[str]) -> bool:
    """Whether a sentence starts with a capital and was punctuated by its writer."""
    if (letter := forms[0][0]).isalpha():
        return not letter.islower() and _is_punctuated(forms)
    return _is_punctuated(forms) and not next((form for form in forms if form[0].isalnum()), "a")[0].islower()


def sentences(tokens: Tokens, chances: Scores, language: Language, *, is_open: bool = False) -> Iterator[Found]:
    """Cut tokens into sentences, and choose the marks that each is missing.

    Args:
        tokens: Their end is the end of a sentence, unless `is_open`.
        chances: The head's probability of each mark after each token, (tokens, marks).
        language: Whose common words and titles are meant.
        is_open: Whether more words may follow, so that the last one gets no mark.
    """
    marks, final = _choose(tokens, chances, language, is_open=is_open)
    start = 0
    added: list[tuple[int, str]] = []
    for at, mark in marks.items():
        added += [(tokens.offsets[at][1], mark)] if mark else ()
        if mark != _COMMA and at != final:
            yield Found(tokens.part(start, at + 1), added, False)
            start, added = at + 1, []
    yield Found(tokens.part(start, None) if start else tokens, added, not start and is_well_written(tokens.forms))


def by_character(text: str, offsets: Sequence[Offsets]) -> list[Offsets]:
    """The tokens, with each character of a script without spaces as one."""
    return [
        (start + first, start + last)
        for start, end in offsets
        for first, last in pairwise([*character_starts(text[start:end]), end - start])
    ]


def at_typed_starts(tokens: Tokens, language: Language) -> list[Tokens]:
    """Cut tokens where a typed capital shows a sentence to start, though no stop comes before it.

    This comes before the model, which adds few marks to any text that ends in one.
    """
    text, offsets, forms = tokens
    starts: set[int] = set()
    openers = _capitalised(language.openers)
    if not openers.isdisjoint(forms[1:]):
        starts.update(at for at in range(1, len(forms) - 1) if forms[at] in openers and _opens(forms, at, language))
    if text.find("\n", offsets[0][1], offsets[-1][0]) >= 0 and is_mark(forms[-1]):
        # A finished cue, after cues that have no marks.
        opening = [at for at in range(1, len(forms) - 1) if forms[at][0].isupper() and "\n" in tokens.gap(at - 1)]
        common = (at for at in opening if forms[at] in _capitalised(language.not_names))
        starts.update(at for at in common if _opens(forms, at, language))
        if forms[0].islower() and not starts:
            starts.update(at for at in opening[-1:] if _may_close(forms[at - 1], language))
    if not starts:
        return [tokens]
    cuts = (at for at in sorted(starts) if tokens.gap(at - 1))
    return [tokens.part(start, end) for start, end in pairwise([0, *cuts, len(forms)])]


@cache
def _capitalised(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word.capitalize() for word in words if len(word) > 1)


def _may_close(word: str, language: Language) -> bool:
    return word[-1].isalnum() and word.lower() not in language.dangling


def _opens(forms: Sequence[str], at: int, language: Language) -> bool:
    """Whether a common word with a capital starts a sentence, and not a title, as in `The Hague` or `Table 3`."""
    following = forms[at + 1]
    is_plain = following[0].islower() or following in ("I", ",", "'s", "'re", "'ll")
    return is_plain and _may_close(forms[at - 1], language)


def _choose(tokens: Tokens, chances: Scores, language: Language, *, is_open: bool) -> tuple[dict[int, str], int | None]:
    """The missing marks, each under the index of the token that it follows, and the index of the last word.

    An empty mark ends a sentence whose last word has a full stop of its own, as `p.m.` has.
    """
    forms, best = tokens.forms, chances.argmax(axis=1)
    places = np.flatnonzero(best)
    if _is_punctuated(forms):
        places = places[chances[places, best[places]] >= _SURE]
    chosen = {at: _MARKS[mark] for at, mark in zip(places.tolist(), best[places].tolist(), strict=True)}
    final = len(forms) - 1 if is_open else _last_word(forms)
    if final is not None:
        chosen = {at: mark for at, mark in chosen.items() if at < final}
        if not (is_open or _ends_song_line(tokens)):
            chosen[final] = _QUESTION if chances[final, -1] > chances[final, -2] else _PERIOD
    numbers = (at for at in chosen if forms[at].isdigit() and at + 1 < len(forms))
    inside = {at for at in numbers if _is_inside_number(forms, at)}
    allowed = ((at, _as_written(mark, tokens, at, language)) for at, mark in chosen.items() if at not in inside)
    return {at: mark for at, mark in allowed if mark is not None}, final


def _is_punctuated(forms: Sequence[str]) -> bool:
    if (last := forms[-1])[-1] in _CLOSERS:
        last = next((form for form in reversed(forms) if form.strip(_CLOSERS)), last)
    if last[-1] not in ENDS:
        return False
    return len(forms) <= _TOKENS_TO_A_MARK or len(forms) <= _TOKENS_TO_A_MARK * sum(map(is_mark, forms))


def _last_word(forms: Sequence[str]) -> int | None:
    """Where the final stop belongs: before any emoji, and nowhere if the text ends in a mark or a dash."""
    for at in reversed(range(len(forms))):
        if is_mark(forms[at]) or forms[at][0] in "-–—":
            return None
        if forms[at][-1] in _WORD_ENDS or any(map(str.isalnum, forms[at])):
            return at
    return None


def _ends_song_line(tokens: Tokens) -> bool:
    """Captions give lyrics no full stop."""
    end = tokens.offsets[-1][1]
    return tokens.text[end : end + 3].lstrip(" ").startswith(_SONG_SIGNS)


def _is_inside_number(forms: Sequence[str], at: int) -> bool:
    """Whether another group of digits of the same number follows this one, as in a card's or a phone's number."""

    def is_group(form: str) -> bool:
        return form.isdigit() and len(form) > 1

    before = list(takewhile(is_group, reversed(forms[max(at - _MOST_GROUPS, 0) : at + 1])))
    after = list(takewhile(is_group, forms[at + 1 : at + _MOST_GROUPS]))
    groups = [*reversed(before), *after]
    if not (before and after) or all(len(group) == 4 and group[:2] in ("19", "20") for group in groups):
        return False
    sizes = list(map(len, groups))
    return sum(sizes) >= 10 or sizes == [3, 4] or any(group[0] == "0" for group in groups)


def _as_written(mark: str, tokens: Tokens, at: int, language: Language) -> str | None:
    """What is written for a mark after a token, or `None` if no mark can stand there."""
    _, offsets, forms = tokens
    word = forms[at]
    if at + 1 < len(forms):
        following = forms[at + 1]
        is_apart = any(map(str.isspace, tokens.gap(at))) or is_unspaced(word[0]) or is_unspaced(following[0])
        if is_mark(following) or following[0] in "-–—" or not is_apart:
            return None
    if not word.strip(_CLOSERS):
        return mark if at > 0 and offsets[at - 1][1] == offsets[at][0] and forms[at - 1][-1].isalnum() else None
    if word[-1].isalnum() or word[-1] in _WORD_ENDS or unicodedata.category(word[-1]).startswith("M"):
        return mark
    if word[-1] != "." or is_mark(word):
        return None
    if mark != _PERIOD:
        return mark
    return None if len(word) <= 2 or word[:-1].lower() in language.titles else _NONE
