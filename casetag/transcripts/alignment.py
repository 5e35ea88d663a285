"""Find the same words in two copies of some speech, such as a recogniser's text and its list of words."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from casetag.text.casing import fold

_WORD = re.compile(r"\w+")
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
