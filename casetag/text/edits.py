"""Every change to a text is an edit: a run of words, and what replaces it.

Capitals, marks, digits and dropped fillers are all edits. `settle` chooses among those that overlap, `apply` makes them
in a string, and each file format's `patch` makes them in its file.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

_SPACES = re.compile(r"[^\S\r\n]*+")
_WORDS = attrgetter("words")


class Edit(NamedTuple):
    """`text[start:end]` becomes `words`, with the punctuation `mark` after them.

    | change | typed | `words` | `mark` |
    |---|---|---|---|
    | a capital | `austin` | `Austin` | |
    | a mark | `her` | `her` | `?` |
    | words merged, or respelt | `twelve percent` | `12%` | `.` |
    | words dropped, with any marks that they had | `um,` | | |

    An edit covers whole tokens, and no white space at its edges. The mark is kept apart since some formats give it an
    item of its own.
    """

    start: int
    end: int
    words: str
    mark: str = ""

    @property
    def is_drop(self) -> bool:
        return not (self.words or self.mark)


def settle(edits: Iterable[Edit]) -> list[Edit]:
    """The edits in the order of the text, with no overlaps.

    Of two that overlap, the one that starts first wins, then the longer, and then the one that was given first.

    Example:
        >>> settle([Edit(0, 6, "Twelve"), Edit(0, 14, "12%")])
        [Edit(start=0, end=14, words='12%', mark='')]
    """
    settled: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if not settled or edit.start >= settled[-1].end:
            settled.append(edit)
    return settled


def with_space(text: str, start: int, end: int, earliest: int = 0) -> tuple[int, int]:
    """The span of dropped words, widened by the space that would be left over.

    That is the space after them, unless a mark or the line's end follows, when it is the space before them, back to
    `earliest` at most. A mark that is dropped from the end of a word takes no space with it.
    """
    if start > earliest and text[start - 1].isalnum():
        return start, end
    spaces = _SPACES.match(text, end)
    assert spaces
    if spaces[0] and text[spaces.end() : spaces.end() + 1] not in "\r\n":
        return start, spaces.end()
    return earliest + len(text[earliest:start].rstrip(" \t")), end


def widened(text: str, edits: Iterable[Edit]) -> Iterable[Edit]:
    """The edits with each drop widened by its space. Neighbouring drops count as one."""
    done, dropped = 0, None
    for edit in edits:
        start, end, words, mark = edit
        if dropped and (words or mark or text[dropped[1] : start].strip(" \t")):
            yield Edit(*with_space(text, *dropped, done), "")
            done, dropped = dropped[1], None
        if words or mark:
            yield edit
            done = end
        else:
            dropped = (dropped[0] if dropped else start, end)
    if dropped:
        yield Edit(*with_space(text, *dropped, done), "")


def apply(text: str, edits: Iterable[Edit]) -> str:
    """The text with settled edits made.

    Example:
        >>> apply("um we met", [Edit(0, 2, ""), Edit(3, 5, "We"), Edit(6, 9, "met", ".")])
        'We met.'
    """
    pieces: list[str] = []
    done, edits = 0, list(edits)
    # Only a drop reaches beyond its own words.
    for start, end, words, mark in edits if all(map(_WORDS, edits)) else widened(text, edits):
        pieces += text[done:start], words, mark
        done = end
    pieces.append(text[done:])
    return "".join(pieces)


class OffsetMap:
    """Where a span of a text is once settled edits have been applied.

    Example:
        >>> OffsetMap("um we met", [Edit(0, 2, ""), Edit(6, 9, "met", ".")]).span(6, 9)
        (3, 6)
    """

    def __init__(self, text: str, edits: Sequence[Edit]) -> None:
        self._starts, self._ends = list[int](), list[int]()
        #: For each change: its new start, the new end of its words, and how far the text after it has moved.
        self._moves: list[tuple[int, int, int]] = []
        shift = 0
        for start, end, words, mark in widened(text, edits):
            self._starts.append(start)
            self._ends.append(end)
            first, shift = start + shift, shift + len(words) + len(mark) - (end - start)
            self._moves.append((first, first + len(words), shift))

    def start(self, offset: int) -> int:
        """The new place of something that starts at `offset`. Inside an edit, that is where its words start."""
        at = bisect_right(self._starts, offset) - 1
        if at < 0:
            return offset
        return self._moves[at][0] if offset < self._ends[at] else offset + self._moves[at][2]

    def end(self, offset: int, *, with_mark: bool = False) -> int:
        """The new end of something that ends at `offset`: before a mark that was added there, or `with_mark`."""
        at = bisect_left(self._starts, offset) - 1
        if at < 0:
            return offset
        if offset > self._ends[at] or with_mark:
            return max(offset, self._ends[at]) + self._moves[at][2]
        return self._moves[at][1]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The new start and end of `text[start:end]`. They are equal if all of it was dropped."""
        first = self.start(start)
        return first, max(first, self.end(end))
