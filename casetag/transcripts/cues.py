"""Cut timed words into subtitles: where each cue and each of its lines ends, and when it is shown.

All the breaks of a passage are chosen together, as the cheapest path through its words.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from casetag.errors import SettingsError

#: What a break costs after a word. A sentence's end is worth having, and every other break is a cue more.
_AT_SENTENCE_END, _AT_COMMA, _BEFORE_CLAUSE, _ELSEWHERE = -0.5, 4.0, 13.0, 16.0
#: A pause of so many seconds takes this much off, and never the whole cost.
_LONG_PAUSE = 0.6
_PAUSES = ((_LONG_PAUSE, 15.0), (0.2, 13.0))
#: What is added inside a name or an amount, and after an article or a preposition.
_INSIDE_ENTITY, _AFTER_LEANING_WORD = 40.0, 18.0
#: A silence of this many seconds is worth a cue of its own, so that no words are shown long before they are said.
_SILENCE, _AT_SILENCE = 2.0, -3.0
#: A cue of under this share of a line flashes by, and costs up to this much more.
_SHORT_SHARE, _SHORT_CUE = 0.8, 5.0
#: Between lines of one cue, what each character of difference in their lengths costs.
_UNEVEN = 0.45
#: Characters that are read in a second, and the least seconds for which any cue is shown.
_READING_SPEED, _BRIEFEST = 20, 0.1


class Word(NamedTuple):
    """A finished word with its marks, its times in seconds, and what it says of a break after it."""

    text: str
    start: float
    end: float
    speaker: str | None = None
    ends_sentence: bool = False
    #: Whether the next word belongs to the same name or amount.
    is_inside_entity: bool = False
    #: Whether it leans on the next word, as an article or a preposition does.
    leans: bool = False
    #: Whether it is a conjunction or the like, before which a break reads well.
    opens_clause: bool = False


class Cue(NamedTuple):
    """What is shown at one time."""

    start: float
    end: float
    lines: list[Sequence[Word]]

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line]

    @property
    def speaker(self) -> str | None:
        return self.lines[0][0].speaker


@dataclass(frozen=True)
class CueLimits:
    """The most that a cue may hold. A single word that is longer than a line stays whole."""

    line_length: int = 42
    lines: int = 2
    seconds: float = 7.0

    def __post_init__(self) -> None:
        if not (self.line_length >= 1 and self.lines >= 1 and self.seconds >= _BRIEFEST):
            raise SettingsError(f"a cue needs at least one line, one character and {_BRIEFEST} seconds")


def cut(words: Sequence[Word], limits: CueLimits) -> list[Cue]:
    """One passage's words as cues. A new speaker starts one.

    Example:
        >>> words = [Word("Yes.", 0.0, 0.4, "Ann", True), Word("No.", 0.5, 0.9, "Bob", True)]
        >>> [(cue.start, cue.end, cue.speaker) for cue in cut(words, CueLimits())]
        [(0.0, 0.4, 'Ann'), (0.5, 0.9, 'Bob')]
    """
    count, layout = len(words), _Layout(words, limits)
    offsets, short = layout.offsets, _SHORT_SHARE * limits.line_length
    # `best[at]` is the cost of a break before word `at` and of all that follows it.
    best, following, turn_end = [0.0] * (count + 1), [count] * count, count
    for first in reversed(range(count)):
        if first + 1 < count and words[first + 1].speaker != words[first].speaker:
            turn_end = first + 1
        last = min(layout.reach(first, limits.lines), turn_end)
        while last > first + 1 and words[last - 1].end - words[first].start > limits.seconds:
            last -= 1
        enough = offsets[first] + short
        cost, following[first] = min(
            (best[after] + _SHORT_CUE * max(enough - offsets[after], 0) / short, after)
            for after in range(first + 1, last + 1)
        )
        best[first] = cost + (layout.costs[first - 1] if first else 0.0)
    cues, first = [], 0
    while first < count:
        last = following[first]
        cues.append(Cue(words[first].start, words[last - 1].end, layout.lines(first, last, limits.lines)))
        first = last
    return cues


class _Layout:
    """How a passage's words fall into lines."""

    def __init__(self, words: Sequence[Word], limits: CueLimits) -> None:
        self._words, self.costs = words, [*(_break_cost(*pair) for pair in pairwise(words)), 0.0]
        #: Where each word would start on one endless line.
        self.offsets = list(accumulate((len(word.text) + 1 for word in words), initial=0))
        self._line_ends = [
            min(max(bisect_right(self.offsets, offset + limits.line_length + 1, at) - 1, at + 1), len(words))
            for at, offset in enumerate(self.offsets)
        ]

    def reach(self, first: int, lines: int) -> int:
        """The word after the last that fits on so many lines."""
        for _ in range(min(lines, len(self._words) - first)):
            first = self._line_ends[first]
        return first

    def lines(self, first: int, last: int, most: int) -> list[Sequence[Word]]:
        """A cue's words on as few lines as hold them, of like length and broken where it reads well."""
        needed = next(lines for lines in range(1, most + 1) if self.reach(first, lines) >= last)
        found = []
        for left in range(needed, 1, -1):
            even = self.offsets[first] + (self.offsets[last] - self.offsets[first]) / left
            places = (at for at in range(first + 1, self._line_ends[first] + 1) if self.reach(at, left - 1) >= last)
            _, end = min((self.costs[at - 1] + 2 * _UNEVEN * abs(self.offsets[at] - even), at) for at in places)
            found.append(self._words[first:end])
            first = end
        return [*found, self._words[first:last]]


def _break_cost(word: Word, following: Word) -> float:
    gap = following.start - word.end
    if word.ends_sentence:
        return _AT_SENTENCE_END + _AT_SILENCE * min(max(gap, 0.0) / _LONG_PAUSE, 1.0)
    relief = next((relief for least, relief in _PAUSES if gap >= least - 1e-6), 0.0)
    if word.text[-1] in ",;:—–":
        cost = _AT_COMMA / (4 if relief else 1)
    else:
        cost = max((_BEFORE_CLAUSE if following.opens_clause else _ELSEWHERE) - relief, 2.0)
        cost += _AFTER_LEANING_WORD * word.leans
    return (min(cost, _AT_SILENCE) if gap >= _SILENCE else cost) + _INSIDE_ENTITY * word.is_inside_entity


def in_turn(cues: Iterable[Cue], limits: CueLimits) -> list[Cue]:
    """The cues of all the passages in order of time, with none overlapping the next or shown for too long.

    Where two people speak at once, the first cue stays until it can have been read, and the second waits for that.
    """
    shown: list[Cue] = []
    for cue in sorted(cues, key=lambda cue: cue.start):
        start = max(cue.start, 0.0)
        if shown and start < (before := shown[-1]).end:
            reading = max(sum(len(word.text) + 1 for word in before.words) / _READING_SPEED, _BRIEFEST)
            start = min(before.end, max(start, before.start + reading))
            shown[-1] = before._replace(end=start)
        # A cue that had to wait keeps its length, up to a second.
        least = max(min(cue.end - cue.start, 1.0) if start > cue.start and cue.end <= start else 0.0, _BRIEFEST)
        shown.append(Cue(start, min(max(cue.end, start + least), start + limits.seconds), cue.lines))
    return shown
