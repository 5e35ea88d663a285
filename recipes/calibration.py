"""Confidences that mean what they say: a temperature for each head, fitted on dev and folded into its weights."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casetag import Tagger
from casetag.runtime.batching import groups
from casetag.runtime.decoding import Scores, marginals, softmax
from casetag.runtime.labels import Chain, Output, to_example
from casetag.runtime.model import Model, layer_name
from casetag.runtime.prediction import GROUP_UNITS, run_on_window
from casetag.text import casing, marks
from casetag.text.sentence import Sentence
from recipes.mixture import Mixture
from recipes.sources import Sources

logger = logging.getLogger(__name__)

_TEMPERATURES: list[float] = np.geomspace(0.6, 2.0, 25).tolist()
_SHIFTS = np.linspace(-0.6, 1.35, 14).tolist()
_UNKNOWN = -1


class _Scored(NamedTuple):
    """A head's scores on dev, with the right label of each token and the length of each sentence."""

    scores: Scores
    gold: NDArray[np.intp]
    lengths: list[int]


def _scored(tagger: Tagger, output: Output, dev: Sequence[Sentence]) -> _Scored:
    """Every other sentence is lowercased."""
    dev, name = [one for one in dev if output.column in one.columns], output.head.name
    batch = [casing.fold_each(one.tokens) if at % 2 else one.tokens for at, one in enumerate(dev)]
    window = run_on_window(tagger.model)
    scores = np.vstack(
        [tagger.labeller.score(group, [output], window=window)[0] for group in groups(batch, GROUP_UNITS)]
    )
    ids = {label: at for at, label in enumerate(output.labels)}
    gold = [ids.get(label, _UNKNOWN) for one in dev for label in to_example(one, tagger.settings).columns[name]]
    return _Scored(scores, np.array(gold), list(map(len, dev)))


def _temperature(scored: _Scored, chain: Chain | None) -> float:
    """The one under which the right labels are likeliest."""
    known = np.flatnonzero(scored.gold != _UNKNOWN)

    def surprise(temperature: float) -> float:
        scores = scored.scores / temperature
        cooled = chain and Chain(*(part / temperature for part in chain))
        probabilities = marginals(scores, scored.lengths, cooled) if cooled else softmax(scores)
        return float(-np.log(probabilities[known, scored.gold[known]] + 1e-9).mean())

    return min(_TEMPERATURES, key=surprise)


def _mark_shifts(output: Output, by_kind: Sequence[_Scored]) -> Scores:
    """What to add to the scores of a comma and of the stops, for the best F1 over whole calls and podcasts alike."""
    labels = np.array(output.labels)

    def f1(shifts: Scores) -> float:
        total = 0.0
        for scores, gold, _ in by_kind:
            known = gold != _UNKNOWN
            found = labels[(scores[known] + shifts).argmax(axis=1)].tolist()
            figures = output.task.figures([labels[gold[known]].tolist()], [found])
            total += 2 * figures["f1"] + figures["ends_f1"]
        return total

    return max((np.array([0, comma, stop, stop], np.float32) for comma, stop in product(_SHIFTS, repeat=2)), key=f1)


def _as_heard(recordings: Sequence[Sentence]) -> Sentence:
    return marks.without_marks(Sentence(token for sentence in recordings for token in sentence.tokens))


def calibrated(model: Model, sources: Sources) -> Model:
    """The model with calibrated confidences. Its answers stay the same, but for the marks."""

    def examples(name: str, style: str) -> list[Sentence]:
        text = sources(f"{name}-dev")
        return Mixture(lambda _: text, sources.inside).examples({style: sum(map(len, text))}, seed=0)

    tagger, weights = Tagger.from_model(model), dict(model.weights)
    written, podcasts = examples("ewt", "ewt"), examples("rev16", "rev16")
    spoken = [[_as_heard(sources(f"{name}-dev"))] for name in ("earnings21", "rev16")]
    for output in model.outputs:
        dev = [*written, *podcasts] if output.task.learns_from_text else written
        temperature = _temperature(_scored(tagger, output, dev), model.chain(output))
        kernel, biases = weights[layer_name(output.head, "scores")]
        if output.task.adds_marks:
            shifts = _mark_shifts(output, [_scored(tagger, output, one) for one in spoken])
            biases = biases + shifts
            logger.info("the marks' scores are shifted by %s", shifts)
        weights[layer_name(output.head, "scores")] = [kernel / temperature, biases / temperature]
        if model.has_crf(output.head):
            chain = layer_name(output.head, "decoder")
            weights[chain] = [part / temperature for part in weights[chain]]
        logger.info("%s has the temperature %.2f", output.column, temperature)
    return replace(model, weights=weights)
