"""The short step that gives a trained model its pauses. No other weight changes, so text without times is as before."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casetag.api.loading import scorer_for
from casetag.corpora.speech import RECOGNISERS
from casetag.features.timing import FEATURES
from casetag.runtime.decoding import Scores
from casetag.runtime.model import PAUSES, Model
from casetag.runtime.pauses import corrected
from casetag.text.marks import MARKS
from recipes.speech_scores import UNKNOWN, Heard, Scored, best_shifts, mark_scores, recognised

logger = logging.getLogger(__name__)

#: The training calls of `earnings21`, which no model learns its words from: on text that it had, it would be too sure.
_CALLS = 21
# On dev, two epochs and eight are both a little worse.
_EPOCHS, _LEARNING_RATE, _WEIGHT_DECAY = 4, 0.004, 0.05
_WINDOW_TOKENS, _BATCH_WINDOWS = 128, 16


def _timings(recording: Heard) -> Iterator[Scores]:
    """As the recogniser gave them, with and without its speakers, and as others do that leave no gap between words."""
    starts, ends = [word.start for word in recording.words], [word.end for word in recording.words]
    yield recording.timing()
    yield recording.timing(turns=False)
    yield recording.timing(ends=[*starts[1:], ends[-1]], turns=False)
    yield recording.timing(starts=[starts[0], *ends[:-1]], turns=False)


def _windows(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    joined = np.concatenate(parts)
    size = min(_WINDOW_TOKENS, len(joined))
    return joined[: len(joined) // size * size].reshape(-1, size, *joined.shape[1:])


def _fit(recordings: Sequence[Heard], scores: Sequence[Scores]) -> list[NDArray[np.float32]]:
    """The weights of the network's own `Pauses` layer, trained alone on scores that are computed once."""
    from casetag.network.layers import Pauses  # isort: skip
    import keras

    shown = [(own, timing, one.gold) for one, own in zip(recordings, scores, strict=True) for timing in _timings(one)]
    all_scores, timing, gold = map(_windows, zip(*shown, strict=True))
    keras.utils.set_random_seed(0)
    inputs = [keras.Input((None, len(MARKS))), keras.Input((None,), dtype="bool"), keras.Input((None, FEATURES))]
    network = keras.Model(inputs, Pauses()(*inputs))
    rate = keras.optimizers.schedules.CosineDecay(_LEARNING_RATE, _EPOCHS * ceil(len(gold) / _BATCH_WINDOWS))
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=UNKNOWN)
    network.compile(keras.optimizers.AdamW(rate, weight_decay=_WEIGHT_DECAY), loss)
    network.fit([all_scores, np.ones(gold.shape, bool), timing], gold, _BATCH_WINDOWS, _EPOCHS, verbose=0)
    return list(network.get_weights())


def with_pauses_learnt(model: Model, scale: float = 1.0) -> Model:
    """The model with a layer for pauses, learnt from what three recognisers heard in `scale` of the training calls."""
    scorer = scorer_for(model)
    train = [one for name in RECOGNISERS for one in islice(recognised(name, "train"), ceil(scale * _CALLS))]
    logger.info("learning pauses from %d tokens", sum(len(one.tokens) for one in train))
    weights = _fit(train, [mark_scores(model, scorer, one) for one in train])
    dev = [
        Scored.of(calls, (corrected(weights, mark_scores(model, scorer, one), one.timing()) for one in calls))
        for calls in (list(recognised(name, "dev")) for name in RECOGNISERS)
    ]
    weights[-1] += best_shifts(dev)
    return replace(model, weights={**model.weights, PAUSES: weights})
