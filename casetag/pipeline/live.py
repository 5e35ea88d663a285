"""Text that is finished as it is heard: a word settles once a few more have followed it, and then never changes."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from casetag import limits
from casetag.errors import InputError, LimitError
from casetag.pipeline.document import Document
from casetag.pipeline.pipeline import Pipeline, Progress
from casetag.text.edits import Edit, apply
from casetag.text.passages import Passage, Segment

#: How many settled words the model reads again, as context.
_BEHIND = 24
#: How many words stay unsettled: for marks and capitals, and where numbers and fillers are rewritten too.
AHEAD, AHEAD_TO_POLISH = 6, 8
#: No run of merged or dropped words holds up the text for longer than this.
_LONGEST_WAIT = 40

#: When a word starts and ends, in seconds.
Times = tuple[float, float]


class Update(NamedTuple):
    """`settled` is new since the last update and will never change. `tentative` is the rest so far.

    Each starts with the space that it needs, so the whole text is every `settled` joined up, and the last `tentative`.
    """

    settled: str
    tentative: str


class _Heard(NamedTuple):
    text: str
    speaker: str | None
    start: float | None
    end: float | None
    #: Once it is settled, the mark that it was given.
    mark: str = ""


class Live:
    """Takes words as a recogniser hears them. Each call costs the same, however long the speech has gone on.

    Example:
        >>> live = casetag.load("en").live()
        >>> live.feed("so i met sarah in austin did you see her")
        Update(settled='So I met Sarah', tentative=' in Austin. Did you see her')
        >>> live.flush().settled
        ' in Austin. Did you see her?'
    """

    def __init__(self, pipeline: Pipeline, ahead: int = AHEAD) -> None:
        self._pipeline, self._ahead = pipeline, ahead
        self._settled, self._waiting = list[_Heard](), list[_Heard]()
        self._has_written = False

    def feed(self, words: str, times: Sequence[Times] | None = None, speaker: str | None = None) -> Update:
        """Take the next whole words, with a (start, end) for each if they are known, and who said them."""
        self._waiting += _heard(words, times, speaker)
        return self._advance(is_open=True)

    def preview(self, words: str, times: Sequence[Times] | None = None, speaker: str | None = None) -> str:
        """The tentative text if these words came next, as for a recogniser's partial result. Nothing is consumed."""
        document, starts = self._read([*self._waiting, *_heard(words, times, speaker)], is_open=True)
        return self._spaced(_edited(document, starts[0], starts[-1]))

    def flush(self) -> Update:
        """Settle the rest, and end its sentence. What is fed after that starts a new one."""
        update = self._advance(is_open=False)
        self._settled = []
        return update

    def _read(self, waiting: list[_Heard], *, is_open: bool) -> tuple[Document, list[int]]:
        """The document of the context and some further words, and where each of those starts, and the last ends."""
        words, done = [*self._settled, *waiting], len(self._settled)
        starts = list(accumulate((len(word.text) + 1 for word in words), initial=0))
        segments = [
            Segment(start, start + len(word.text), None, word.speaker, word.start, word.end)
            for start, word in zip(starts, words, strict=False)
        ]
        is_bare = all(word.start is None and word.speaker is None for word in words)
        passage = Passage(" ".join(word.text for word in words), () if is_bare else segments)
        marks = {segment.end: word.mark for segment, word in zip(segments, self._settled, strict=False) if word.mark}
        (document,) = self._pipeline.process([passage], Progress(starts[done], marks, is_open))
        return document, starts[done:]

    def _advance(self, *, is_open: bool) -> Update:
        document, starts = self._read(self._waiting, is_open=is_open)
        count = self._settling(document.edits, starts) if is_open else len(self._waiting)
        marks = dict(mark for sentence in document.tagged for mark in sentence.marks)
        done = (word._replace(mark=marks.get(starts[at + 1] - 1, "")) for at, word in enumerate(self._waiting[:count]))
        self._settled, self._waiting = [*self._settled, *done][-_BEHIND:], self._waiting[count:]
        settled = self._spaced(_edited(document, starts[0], starts[count]))
        self._has_written = self._has_written or bool(settled)
        return Update(settled, self._spaced(_edited(document, starts[count], starts[-1])))

    def _settling(self, edits: Sequence[Edit], starts: list[int]) -> int:
        """How many words can settle: none that an edit ties to the next, or that may get a dropped word's mark."""
        most = count = max(len(self._waiting) - self._ahead, 0)
        for edit in reversed(edits):
            while count and (edit.start < starts[count] < edit.end or (edit.is_drop and edit.start == starts[count])):
                count -= 1
        return count if most - count < _LONGEST_WAIT else most

    def _spaced(self, text: str) -> str:
        return f" {text}" if text and self._has_written else text


def _heard(words: str, times: Sequence[Times] | None, speaker: str | None) -> list[_Heard]:
    if not isinstance(words, str):
        raise TypeError(f"words are given as a string, not as {type(words).__name__}")
    if len(words) > limits.TOKEN_CHARACTERS:
        raise LimitError(f"live text takes at most {limits.TOKEN_CHARACTERS:,} characters at once")
    found = words.split()
    if times is None:
        return [_Heard(word, speaker, None, None) for word in found]
    if len(times) != len(found):
        raise InputError(f"there are {len(found)} words and {len(times)} times; give a (start, end) for each word")
    return [_Heard(word, speaker, start, end) for word, (start, end) in zip(found, times, strict=True)]


def _edited(document: Document, start: int, end: int) -> str:
    """A run of the document's words, finished. An edit that reaches outside the run is not made."""
    inside = (edit for edit in document.edits if start <= edit.start and edit.end <= end)
    moved = (Edit(edit.start - start, edit.end - start, edit.words, edit.mark) for edit in inside)
    return apply(document.text[start:end], moved).strip()
