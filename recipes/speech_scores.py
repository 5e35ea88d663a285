"""Speech as a recogniser gives it, a model's scores for its marks, and how good those are."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casetag.corpora import speech
from casetag.corpora.speech import Word
from casetag.features.timing import timing_features
from casetag.runtime.decoding import Scores
from casetag.runtime.model import Model
from casetag.runtime.prediction import Scorer, run_on_window, score
from casetag.tasks import TASKS
from casetag.text import casing, marks
from casetag.text.marks import MARKS
from casetag.text.sentence import Sentence

#: The kinds of speech whose dev sets everything is chosen on.
SPEECH = ("earnings21", "rev16", "rev16-verbatim", "mts-dialog", "mts-notes")
UNKNOWN = -1
_LABELS = list(MARKS)
_STOPS = list(map(_LABELS.index, marks.STOPS))
_UTTERANCE_TOKENS = 30
_SHIFTS = np.linspace(-0.6, 1.35, 14).tolist()


class Heard(NamedTuple):
    """A recording's lowercased tokens, with no marks. Each array has a value for each token."""

    tokens: list[str]
    #: The number of the label of the right mark. It is `UNKNOWN` inside a word, and after a word that was misheard.
    gold: NDArray[np.intp]
    #: The number of the token's word.
    word: NDArray[np.intp]
    words: Sequence[Word]

    def timing(self, starts: Sequence[float] = (), ends: Sequence[float] = (), *, turns: bool = True) -> Scores:
        """The features of the words' own times, or of other ones for each word."""
        own = [word.start for word in self.words], [word.end for word in self.words]
        changes = np.array([False, *(turns and one.speaker != other.speaker for one, other in pairwise(self.words))])
        first, last = (np.array(given or times)[self.word] for given, times in zip((starts, ends), own, strict=True))
        return timing_features(self.tokens, first, last, changes[self.word])


def _heard(words: Sequence[Word], right_marks: dict[int, str]) -> Heard:
    tokens: list[str] = []
    gold: list[int] = []
    numbers: list[int] = []
    for at, word in enumerate(words):
        if own := speech.word_tokens(casing.lower(word.text)):
            tokens += own
            gold += [UNKNOWN] * (len(own) - 1) + [_LABELS.index(right_marks[at]) if at in right_marks else UNKNOWN]
            numbers += [at] * len(own)
    return Heard(tokens, np.array(gold), np.array(numbers), words)


def transcribed(corpus: str, split: str) -> list[Heard]:
    """Each reference transcript of a corpus."""
    return [
        _heard(words, {at: word.mark for at, word in enumerate(words)}) for words in speech.recordings(corpus, split)
    ]


def spoken_dev() -> Iterator[Sentence]:
    """The dev sets of `SPEECH` as windows of run-on text, with their marks as labels."""
    for recording in (one for corpus in SPEECH for one in transcribed(corpus, "dev")):
        labels = ["" if label == UNKNOWN else _LABELS[label] for label in recording.gold]
        yield from marks.windows([Sentence(recording.tokens, labels, column=marks.COLUMN)])


def utterances(recording: Heard) -> Iterator[Heard]:
    """Each two sentences in a row that are short together. The last stop is not scored, since any model finds it."""
    starts = [0, *(np.flatnonzero(np.isin(recording.gold, _STOPS)) + 1)]
    for first, after in zip(starts, starts[2:], strict=False):
        if after - first <= _UTTERANCE_TOKENS:
            gold = np.append(recording.gold[first : after - 1], UNKNOWN)
            yield Heard(recording.tokens[first:after], gold, recording.word[first:after], recording.words)


def recognised(recogniser: str, split: str) -> Iterator[Heard]:
    """A recogniser's words for each call, with the reference's marks after those that it heard right."""
    for said, found in zip(speech.recordings("earnings21", split), speech.recognised(recogniser, split), strict=True):
        yield _heard(found, {at: said[there].mark for there, at in speech.heard_right(said, found)})


def mark_scores(model: Model, scorer: Scorer, recording: Heard) -> Scores:
    """The scores of the head for marks, which knows nothing of times."""
    assert model.marks_output is not None
    return score(model, scorer, [recording.tokens], [model.marks_output], window=run_on_window(model))[0]


class Scored(NamedTuple):
    """The scores and the right labels of the tokens whose mark is known, over some recordings."""

    scores: Scores
    gold: NDArray[np.intp]

    @classmethod
    def of(cls, recordings: Iterable[Heard], scores: Iterable[Scores]) -> "Scored":
        gold = np.concatenate([recording.gold for recording in recordings])
        return cls(np.vstack(list(scores))[gold != UNKNOWN], gold[gold != UNKNOWN])

    def figures(self, shifts: Scores | float = 0.0) -> dict[str, float]:
        """F1 of the marks and of the sentence ends, with `shifts` added to the scores."""
        found = (self.scores + shifts).argmax(axis=1)
        # A word with no mark on either side counts for nothing.
        counted, labels = (found > 0) | (self.gold > 0), np.array(_LABELS)
        figures = TASKS["punctuate"].figures(*([labels[side[counted]].tolist()] for side in (self.gold, found)))
        return {"marks": figures["f1"], "ends": figures["ends_f1"]}


def best_shifts(kinds: Sequence[Scored]) -> Scores:
    """What to add to the scores of a comma and of the stops, for the best F1 over all these kinds of speech alike.

    The likeliest label is too often no mark, since F1 rewards a guess that is right somewhat under half the time.
    """

    def quality(shifts: Scores) -> float:
        return sum(2 * figures["marks"] + figures["ends"] for figures in (kind.figures(shifts) for kind in kinds))

    return max(
        (np.array([0, comma, stop, stop], np.float32) for comma, stop in product(_SHIFTS, repeat=2)), key=quality
    )
