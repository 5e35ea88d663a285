"""Find the same words in two copies of some speech, such as a recogniser's text and its list of words."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from difflib import SequenceMatcher
from operator import itemgetter

from casetag.text.casing import fold
from casetag.transcripts.patterns import pattern

_WORD = pattern(r"\w+")
_NOT_A_SIGN = pattern(r"[\w\s]")
#: difflib takes quadratic time, so it sees only this many words from each point where the copies part.
_WINDOW = 100


def _words(text: str) -> tuple[list[str], list[int]]:
    return _WORD.findall(fold(text)), [match.start() for match in _WORD.finditer(text)]


def same_words(original: str, copy: str) -> Iterator[tuple[int, int, int]]:
    """Yield each shared word's offset in the original, its offset in the copy, and its length, in linear time.

    Example:
        >>> list(same_words("We met, uh, Sarah", "we met sarah"))
        [(0, 0, 2), (3, 3, 3), (12, 7, 5)]
    """
    (these, starts), (those, other_starts) = _words(original), _words(copy)
    here = there = 0
    while here < len(these) and there < len(those):
        if these[here] == those[there]:
            yield starts[here], other_starts[there], len(these[here])
            here, there = here + 1, there + 1
            continue
        matcher = SequenceMatcher(None, these[here : here + _WINDOW], those[there : there + _WINDOW], autojunk=False)
        *blocks, _ = matcher.get_matching_blocks()
        for first, other_first, size in blocks:
            for at, other in enumerate(range(there + other_first, there + other_first + size), here + first):
                yield starts[at], other_starts[other], len(these[at])
        first, other_first, size = blocks[-1] if blocks else (0, 0, _WINDOW // 2)
        # With no match in sight, the copy that has more words left is the one that says something more.
        is_longer = len(these) - here > len(those) - there
        here += first + size if blocks or is_longer else 0
        there += other_first + size if blocks or not is_longer else 0


class Alignment:
    """Where a span of some speech is in a copy of it, which may lack some of its words or marks.

    Example:
        >>> Alignment("we met, uh, sarah", "we met sarah").span(12, 17)
        (7, 12)
    """

    def __init__(self, original: str, copy: str) -> None:
        self._original, self._copy = original, copy
        self._is_same = fold(original).replace("\n", " ") == fold(copy).replace("\n", " ")
        self._words = [] if self._is_same else list(same_words(original, copy))

    def span(self, start: int, end: int) -> tuple[int, int] | None:
        """The span in the copy, or `None` if its words are not there. It is empty for a mark that the copy lacks."""
        if self._is_same:
            return start, end
        last = self._after(bisect_left(self._words, end, key=itemgetter(0)) - 1, end)
        index = bisect_right(self._words, start, key=itemgetter(0)) - 1
        first = self._after(index, start)
        if first is None:
            first = self._before(index + 1, start)
        return None if first is None or last is None or first > last else (first, last)

    def _after(self, index: int, offset: int) -> int | None:
        """The place of an offset that is in a shared word, or in the signs that trail it."""
        if index < 0:
            return None
        here, there, size = self._words[index]
        signs = self._original[here + size : min(offset, here + size + 20)]
        if _NOT_A_SIGN.search(signs):
            return None
        while not self._copy.startswith(signs, there + size):
            signs = signs[:-1]
        return there + min(offset - here, size) + len(signs)

    def _before(self, index: int, offset: int) -> int | None:
        """The place of an offset in the signs that lead a shared word, as `$` does."""
        if index == len(self._words):
            return None
        here, there, _ = self._words[index]
        if _NOT_A_SIGN.search(self._original, offset, here):
            return None
        return there - (here - offset) * self._copy.endswith(self._original[offset:here], 0, there)
