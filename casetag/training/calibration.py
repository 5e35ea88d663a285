"""Confidences that mean what they say: a temperature for each head, fitted on dev and folded into its weights."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from casetag.runtime.decoding import marginals, softmax
from casetag.runtime.labels import Chain, Output, to_units
from casetag.runtime.model import Model, layer_name
from casetag.runtime.prediction import Scorer, run_on_window, score
from casetag.text.sentence import Sentence
from casetag.training.validation import dev_chunks

logger = logging.getLogger(__name__)

_TEMPERATURES: list[float] = np.geomspace(0.5, 2.0, 25).tolist()
_UNKNOWN = -1


def _temperature(model: Model, scorer: Scorer, output: Output, dev: Sequence[Sentence]) -> float:
    """The one under which the right labels are likeliest; 1 if `dev` has none."""
    settings, ties = model.settings, model.chain(output)
    ids, surprise = {label: at for at, label in enumerate(output.labels)}, np.zeros(len(_TEMPERATURES))
    for batch, answers in dev_chunks(dev, output, settings.training):
        labels = [output.task.to_labels(to_units(one, settings), output.scheme) for one in answers]
        gold = np.array([ids.get(label, _UNKNOWN) for label in chain.from_iterable(labels)], np.intp)
        if not len(known := np.flatnonzero(gold != _UNKNOWN)):
            continue
        (scores,) = score(model, scorer, batch, [output], window=run_on_window(model))
        for at, temperature in enumerate(_TEMPERATURES):
            cooled, links = scores / temperature, ties and Chain(*(part / temperature for part in ties))
            probabilities = marginals(cooled, list(map(len, labels)), links) if links else softmax(cooled)
            surprise[at] -= np.log(probabilities[known, gold[known]] + 1e-9).sum()
    return _TEMPERATURES[surprise.argmin()] if surprise.any() else 1.0


def calibrated(model: Model, scorer: Scorer, dev: Sequence[Sentence]) -> Model:
    """The model with the same answers, and confidences that fit `dev`.

    A head that `dev` has no labels for stays as it is. So do the marks of a model that reads pauses, since its layer
    for pauses has learnt to read their scores as they are.
    """
    weights = dict(model.weights)
    for output in model.outputs:
        if not (model.reads_pauses and output is model.marks_output):
            temperature = _temperature(model, scorer, output, dev)
            logger.info("the %s head has the temperature %.2f", output.column, temperature)
            for layer in {layer_name(output.head, part) for part in ("scores", "decoder")} & weights.keys():
                weights[layer] = [array / temperature for array in weights[layer]]
    return replace(model, weights=weights)
