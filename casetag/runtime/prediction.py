"""From tokens to answers, in two steps: `score` runs the network, and `decode` picks the labels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise, repeat, starmap
from math import ceil
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from casetag.runtime.batching import Batch, groups
from casetag.runtime.decoding import Scores, marginals, share_of, viterbi
from casetag.runtime.labels import Output, split_like, to_units
from casetag.runtime.model import Model
from casetag.text import casing, marks

#: These two bound memory: a longer sentence is read in windows, and a larger batch in groups.
STRETCH_UNITS = 4096
GROUP_UNITS = 8192
#: Dev scores are within a point of those in windows of the training size, which take a quarter longer.
_BILSTM_WINDOW = 384
#: How many units on each side of a window are only context.
CONTEXT_UNITS = 12


class Scorer(Protocol):
    """Runs a model: a network on ONNX Runtime or in Keras, or a baseline."""

    def scores(self, sentences: Batch, outputs: Sequence[Output]) -> list[Scores]:
        """For each output, the (units, labels) scores of the sentences, none of them empty, laid end to end."""


class BaselineScorer:
    """Gives a baseline's own choice the score 1, and every other label 0."""

    def __init__(self, model: Model) -> None:
        assert model.baseline is not None
        self._baseline, (self._output,) = model.baseline, model.outputs
        self._ids = {label: at for at, label in enumerate(self._output.labels)}

    def scores(self, sentences: Batch, outputs: Sequence[Output]) -> list[Scores]:
        found = map(self._output.task.repair, self._baseline.predict(list(map(list, sentences))))
        chosen = np.array([self._ids[label] for labels in found for label in labels])
        return [(chosen[:, None] == np.arange(len(self._ids))).astype(np.float32)]


class Prediction(NamedTuple):
    """One head's answer for each token of a sentence and, if asked for, its probability. A baseline has none."""

    labels: list[str]
    confidence: list[float] | None = None


def run_on_window(model: Model) -> int:
    """How many units of run-on text are read at once. A transformer knows only the places that it was trained on."""
    if not model.marks_output:
        return STRETCH_UNITS
    return marks.WINDOW[1] if model.featurizer.contextuals else _BILSTM_WINDOW


def _windows(length: int, size: int) -> Iterator[tuple[int, range]]:
    """Where each window of a sentence starts, and the units that it answers for. The others are their context."""
    done = 0
    while done < length:
        start = max(0, min(done - CONTEXT_UNITS, length - size))
        end = length if start + size >= length else start + size - CONTEXT_UNITS
        yield start, range(done - start, end - start)
        done = end


def _even(length: int, window: int) -> int:
    """The least size at which a sentence takes no more windows, so that its last one is not mostly read twice."""
    inner, edges = length - 2 * CONTEXT_UNITS, 2 * CONTEXT_UNITS
    return length if length <= window else ceil(inner / ceil(inner / (window - edges))) + edges


def score(
    model: Model, scorer: Scorer, batch: Batch, outputs: Sequence[Output], *, window: int = STRETCH_UNITS
) -> list[Scores]:
    """For each output, the (units, labels) scores of the sentences, laid end to end.

    A sentence of more than `window` units is read in overlapping windows of at most that size.
    """
    sentences = [units for tokens in batch if (units := to_units(tokens, model.settings))]
    if not sentences:
        return [np.empty((0, len(output.labels)), np.float32) for output in outputs]
    if max(map(len, sentences)) <= window:
        return scorer.scores(sentences, outputs)
    windows: list[Sequence[str]] = []
    rows: list[int] = []
    first = 0
    for units in sentences:
        # Stretches are cut as an exported SavedModel cuts them.
        size = window if window == STRETCH_UNITS else _even(len(units), window)
        for start, kept in _windows(len(units), size):
            windows.append(units[start : start + size])
            rows += range(first + kept.start, first + kept.stop)
            first += len(windows[-1])
    chosen = np.array(rows)
    return [scores.take(chosen, axis=0) for scores in scorer.scores(windows, outputs)]


def _answers(
    output: Output, batch: Batch, path: NDArray[np.intp], parts: list[slice], *, by_character: bool
) -> Iterator[list[str]]:
    """Each sentence's answers, from the label ids of all their units."""
    if not output.task.recases:
        answers = np.array(output.label_answers(), object)[path].tolist()
        return map(answers.__getitem__, parts)
    if by_character:
        labels = np.array(output.labels, object)[path].tolist()
        return map(output.answer, batch, map(labels.__getitem__, parts))
    # Most tokens have the first label, which is small letters, and take no step of Python.
    tokens, places = list(chain.from_iterable(batch)), np.flatnonzero(path).tolist()
    words = casing.lower_each(tokens)
    recased = output.answer([tokens[at] for at in places], [output.labels[label] for label in path[places].tolist()])
    for at, word in zip(places, recased, strict=True):
        words[at] = word
    return map(words.__getitem__, parts)


def _predictions(answers: Iterable[list[str]], confidences: Iterable[list[float] | None]) -> list[Prediction]:
    """What `map(Prediction, ...)` gives, without the step of Python that a named tuple's constructor takes."""
    return list(map(tuple.__new__, repeat(Prediction), zip(answers, confidences, strict=False)))


def decode(model: Model, output: Output, batch: Batch, scores: Scores, *, confidence: bool = False) -> list[Prediction]:
    """Each sentence's answers, from one output's scores."""
    by_character = model.settings.features.unit == "character"
    lengths = [len(" ".join(tokens)) for tokens in batch] if by_character else list(map(len, batch))
    ties = model.chain(output) if len(scores) and not model.baseline else None
    path = viterbi(scores, lengths, ties) if ties else scores.argmax(axis=1)
    parts = list(starmap(slice, pairwise(accumulate(lengths, initial=0))))
    answers = _answers(output, batch, path, parts, by_character=by_character)
    if model.baseline or not confidence:
        return _predictions(answers, repeat(None))
    chosen = marginals(scores, lengths, ties)[np.arange(len(path)), path] if ties else share_of(path, scores)
    sureness = map(chosen.tolist().__getitem__, parts)
    if by_character:
        return [
            Prediction(found, [min(token, default=1.0) for token in split_like(tokens, by_unit)])
            for tokens, found, by_unit in zip(batch, answers, sureness, strict=True)
        ]
    return _predictions(answers, sureness)


def predict(
    model: Model, scorer: Scorer, batch: Batch, outputs: Sequence[Output], *, confidence: bool = False
) -> list[list[Prediction]]:
    """For each output, a prediction for each sentence, exactly as it is given."""
    predictions: list[list[Prediction]] = [[] for _ in outputs]
    for group in groups(batch, GROUP_UNITS):
        for found, output, scores in zip(predictions, outputs, score(model, scorer, group, outputs), strict=True):
            found += decode(model, output, group, scores, confidence=confidence)
    return predictions
