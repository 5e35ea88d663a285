"""What a reader yields and the pipeline takes: text to be read as one, with who said each piece of it, and when."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple


class Place(NamedTuple):
    """Where something was said: its cue, segment, row or line, counted from 1, by whom, and when, in seconds."""

    cue: int | None = None
    speaker: str | None = None
    start_time: float | None = None
    end_time: float | None = None


class Segment(NamedTuple):
    """The speech `passage.text[start:end]`, with its `Place`.

    It is as small as the file's times allow: a word where words have times, and otherwise a line of a cue or a row.
    Lines of one cue each have that cue's times.
    """

    start: int
    end: int
    cue: int | None = None
    speaker: str | None = None
    start_time: float | None = None
    end_time: float | None = None


@dataclass(slots=True)
class Passage:
    """Speech that starts with a sentence and ends with one, such as an utterance, a paragraph or a speaker's turn.

    A sentence runs on across the line ends inside it. They matter only for letter case: a line of capitals is recased,
    whatever its neighbours are.

    Attributes:
        text: The text as it was typed. All offsets point into it.
        segments: In order, and not overlapping. If there are any, the text outside them is not speech, as a time
            stamp or a speaker's label is not. They differ in speaker only where a recogniser guessed who spoke,
            which is evidence of a sentence end and no certainty.
        line: The line of the file on which it starts, from 1.
        column: How many characters of that line come before it, if a long line of plain text was cut.
        recording: Which recording it is from, in a file that names several, each with times of its own.

    Example:
        >>> passage = Passage("we met", [Segment(0, 2, 1, "Ann", 0.0, 0.2), Segment(3, 6, 2, "Ann", 0.2, 0.5)])
        >>> passage.place(0, 6)
        Place(cue=1, speaker='Ann', start_time=0.0, end_time=0.5)
    """

    text: str
    segments: Sequence[Segment] = ()
    line: int = 1
    column: int = 0
    recording: str | None = None

    def segment_at(self, offset: int) -> int:
        """The index of the last segment that starts at or before an offset, or 0 if none does."""
        return max(bisect_right(self.segments, offset, key=itemgetter(0)) - 1, 0)

    def gaps(self, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
        """The spans of `text[start:end]` that are outside the segments, and hold more than white space."""
        end = len(self.text) if end is None else end
        segments = self.segments[self.segment_at(start) : self.segment_at(end) + 1]
        edges = zip([0, *map(itemgetter(1), segments)], [*map(itemgetter(0), segments), end], strict=True)
        spans = [(max(first, start), min(last, end)) for first, last in edges if self.text[first:last].strip()]
        return [(first, last) for first, last in spans if first < last]

    def place(self, start: int, end: int) -> Place:
        """Where `text[start:end]` was said: it has the cue and speaker of its start, and the end time of its end."""
        if not self.segments:
            return Place(self.line + self.text.count("\n", 0, start))
        first, last = self.segments[self.segment_at(start)], self.segments[self.segment_at(end - 1)]
        return Place(first.cue, first.speaker, first.start_time, last.end_time)
