"""From tokens to answers, around whichever back end computes the scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Protocol

import numpy as np

from casetag.runtime.batching import Batch, groups
from casetag.runtime.decoding import Scores, marginals, softmax, viterbi
from casetag.runtime.labels import Output, split_like, to_units
from casetag.runtime.model import NeuralModel

#: These two bound memory: a longer sentence is encoded in stretches, and a larger batch in groups.
STRETCH_UNITS = 4096
_GROUP_UNITS = 4096


class Backend(Protocol):
    """Runs a network."""

    def scores(self, sentences: Batch, outputs: Sequence[Output]) -> list[Scores]:
        """For each output, the (units, labels) scores of the sentences, none of them empty, laid end to end."""


@dataclass(frozen=True)
class Prediction:
    """One head's answer for each token of a sentence and, if asked for, its probability."""

    labels: list[str]
    confidence: list[float] | None = None


class Predictor:
    """Tags sentences with a neural model."""

    def __init__(self, model: NeuralModel, backend: Backend) -> None:
        self.model, self._backend = model, backend
        self._chains = {output.head: model.chain(output) for output in model.outputs}

    def predict(self, batch: Batch, outputs: Sequence[Output], *, confidence: bool = False) -> list[list[Prediction]]:
        """For each output, a prediction for each sentence."""
        predictions: list[list[Prediction]] = [[] for _ in outputs]
        for group in groups(batch, _GROUP_UNITS):
            units = [to_units(tokens, self.model.settings) for tokens in group]
            lengths = [len(sentence) for sentence in units]
            stretches = [one[at : at + STRETCH_UNITS] for one in units for at in range(0, len(one), STRETCH_UNITS)]
            all_scores = self._backend.scores(stretches, outputs) if stretches else [None] * len(outputs)
            for found, output, scores in zip(predictions, outputs, all_scores, strict=True):
                labels, sureness = self._decode(scores, lengths, output, confidence) if scores is not None else ([], [])
                for tokens, (start, end) in zip(group, pairwise([0, *accumulate(lengths)]), strict=True):
                    by_token = self._by_token(tokens, sureness[start:end]) if confidence else None
                    found.append(Prediction(output.answer(tokens, labels[start:end]), by_token))
        return predictions

    def _decode(
        self, scores: Scores, lengths: list[int], output: Output, confidence: bool
    ) -> tuple[list[str], list[float]]:
        chain = self._chains[output.head]
        path = viterbi(scores, lengths, chain) if chain else scores.argmax(axis=1)
        labels = [output.labels[label] for label in path.tolist()]
        if not confidence:
            return labels, []
        probabilities = marginals(scores, lengths, chain) if chain else softmax(scores)
        return labels, probabilities[np.arange(len(path)), path].tolist()

    def _by_token(self, tokens: Sequence[str], by_unit: list[float]) -> list[float]:
        if self.model.settings.features.unit == "word":
            return by_unit
        return [min(part, default=1.0) for part in split_like(tokens, by_unit)]
