"""A transcript written anew, as subtitles, Whisper's JSON or paragraphs, from its documents' finished words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from casetag.api.turns import speaker_of, speech_of, turns
from casetag.errors import InputError, check_choice
from casetag.languages import Language
from casetag.pipeline.document import Document
from casetag.text.edits import OffsetMap, apply
from casetag.text.passages import Passage
from casetag.transcripts.cues import Cue, CueLimits, Word, cut, in_turn
from casetag.transcripts.writing import WRITERS

#: What `--to` takes.
TARGETS = (*WRITERS, "text")

_WORD = re.compile(r"\S+")
#: How long a character takes to say, where a file gives no end.
_SECONDS_A_CHARACTER = 0.07
#: Universal tags. A determiner may stand alone, as in `we did that`, but then a mark follows it.
_LEANING_TAGS, _CLAUSE_TAGS = (
    frozenset({"ADP", "PART", "DET", "NUM", "CCONJ", "SCONJ"}),
    frozenset({"CCONJ", "SCONJ", "ADP"}),
)


class _Said(NamedTuple):
    """A word of a passage as it was typed: its offsets, and its times."""

    first: int
    last: int
    start: float
    end: float


def convert(
    documents: Iterable[Document], to: str, language: Language, limits: CueLimits | None = None, name: object = None
) -> Iterator[str]:
    """A file's documents as a new file of one of `TARGETS`, in pieces.

    Args:
        documents: Those of all its passages. With tags and entities, cues break in better places.
        to: The new file's format.
        language: That of the speech.
        limits: The most that a cue may hold.
        name: What an error calls the file.

    Raises:
        InputError: For subtitles or JSON, if the file has no times, or has several recordings.
    """
    check_choice("output format", to, TARGETS)
    if to == "text":
        paragraphs = (turn for document in documents for turn in turns(document))
        for number, turn in enumerate(paragraphs):
            yield "\n" * bool(number) + str(replace(turn, text=" ".join(turn.text.split()))) + "\n"
        return
    limits, cues = limits or CueLimits(), list[Cue]()
    recordings, is_timed = set[str | None](), False
    for document in documents:
        passage = document.passage
        is_timed = is_timed or any(segment.start_time is not None for segment in passage.segments)
        if found := cut(timed_words(document, language, cues[-1].end if cues else 0.0), limits):
            cues += found
            recordings.add(passage.recording)
        if len(recordings - {None}) > 1:
            raise InputError(
                f"a second recording starts here, and one {to} file holds one; split it", name, passage.line
            )
    if cues and not is_timed:
        raise InputError(f"this has no times, so it cannot be written as {to}; text needs none", name)
    yield from WRITERS[to](in_turn(cues, limits), language.code)


def timed_words(document: Document, language: Language, earliest: float = 0.0) -> list[Word]:
    """A passage's finished words. Merged ones have the first one's start and the last one's end.

    `earliest` is when the passage starts if it has no times of its own.
    """
    speech, edits = speech_of(document, 0, len(document.text))
    said, moved = _said(document.passage, speech, earliest), OffsetMap(speech, edits)
    spans = [(moved.start(word.first), moved.end(word.last, with_mark=True), word) for word in said]
    spans = [span for span in spans if span[0] < span[1]]
    firsts, lasts = [span[0] for span in spans], [span[1] for span in spans]

    def source(word: re.Match[str]) -> tuple[int, int]:
        """The first and the last typed word that a finished word comes from."""
        first = min(bisect_right(lasts, word.start()), len(spans) - 1)
        return first, max(bisect_left(firsts, word.end()) - 1, first)

    describe, words = _Describer(document, moved, language), []
    for (first, last), run in groupby(_WORD.finditer(apply(speech, edits)), source):
        found = list(run)
        times = _shared([word[0] for word in found], spans[first][2].start, spans[last][2].end)
        words += [describe(word, start, end) for word, (start, end) in zip(found, times, strict=True)]
    return words


def _shared(words: Sequence[str], start: float, end: float) -> Iterable[tuple[float, float]]:
    """A stretch of time, divided among words by their lengths."""
    if len(words) == 1:
        return [(start, end)]
    sizes = list(accumulate((len(word) + 1 for word in words), initial=0))
    return pairwise(start + (end - start) * size / sizes[-1] for size in sizes)


def _said(passage: Passage, speech: str, earliest: float) -> list[_Said]:
    """Each typed word with its times. The words of a cue share its time, and untimed ones follow the last timed."""
    places = [(word, passage.place(*word.span())[-2:]) for word in _WORD.finditer(speech)]
    runs = [(times, [word for word, _ in run]) for times, run in groupby(places, itemgetter(1))]
    said: list[_Said] = []
    for at, ((start, end), words) in enumerate(runs):
        length = _SECONDS_A_CHARACTER * (words[-1].end() - words[0].start())
        following = runs[at + 1][0][0] if at + 1 < len(runs) else None
        if start is None:
            start = said[-1].end if said else earliest if following is None else max(following - length, 0.0)
        if end is None or end < start:
            end = start + length
        if following is not None and following > start:
            end = min(end, following)
        times = _shared([word[0] for word in words], start, end)
        said += [_Said(*word.span(), *time) for word, time in zip(words, times, strict=True)]
    return said


class _Describer:
    """Makes a `Word` of each finished word of a document, with what the model knows of it."""

    def __init__(self, document: Document, moved: OffsetMap, language: Language) -> None:
        self._language, passage = language, document.passage
        self._speakers = [speaker_of(passage, sentence) for sentence in document.tagged] or [
            passage.place(0, 1).speaker
        ]
        self._sentence_starts = [moved.start(sentence.offsets[0][0]) for sentence in document.tagged[1:]]
        self._entities = [moved.span(entity.start, entity.end) for entity in document.entities]
        # What one edit wrote, such as `$2.5 billion`, belongs together too.
        self._entities += [moved.span(edit.start, edit.end) for edit in document.edits if " " in edit.words]
        self._inside = {at for first, last in self._entities for at in range(first + 1, last)}
        self._tags = {
            moved.start(start): tag
            for sentence in document.tagged
            if "upos" in sentence.columns
            for (start, _), tag in zip(sentence.offsets, sentence.columns["upos"].labels, strict=True)
        }

    def __call__(self, word: re.Match[str], start: float, end: float) -> Word:
        sentence, tag = bisect_right(self._sentence_starts, word.start()), self._tags.get(word.start())
        following = _WORD.search(word.string, word.end())
        ends = not following or bisect_right(self._sentence_starts, following.end() - 1) > sentence
        # The full stop of `Ms.` ends nothing.
        is_title = bool(following) and word[0].endswith(".") and word[0][:-1].lower() in self._language.titles
        is_inside = is_title or word.end() in self._inside
        leans = tag in _LEANING_TAGS or word[0].lower() in self._language.dangling
        speaker = self._speakers[sentence]
        return Word(word[0], start, end, speaker, ends and not is_title, is_inside, leans, tag in _CLAUSE_TAGS)
