"""Marks from word times: a small network that corrects the scores of the head for marks.

It is `casetag.network.layers.Pauses` in NumPy. One hidden layer reads, for a token and its neighbours, the head's
log-probabilities and the features of their times.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from casetag.features.timing import FEATURES, timing_features
from casetag.runtime.decoding import Scores, softmax
from casetag.runtime.model import PAUSES, Model
from casetag.text.marks import MARKS

#: How many tokens on each side the hidden layer reads.
REACH = 3
#: How many words on each side a token's scores depend on, since made-up times show only in a run of words.
CONTEXT = 8
#: Log-probabilities are cut off here and divided by it, to lie between 0 and 1.
LEAST_LOG_PROBABILITY = -8.0
_HIDDEN_UNITS = 64
#: Rows to a product. For more, OpenBLAS starts threads, which then spin for far longer than the product took.
_BLOCK = 32


def untrained_weights(seed: int) -> list[NDArray[np.float32]]:
    """Each layer's kernel and biases. The second layer's are zero, so at first times change nothing."""
    inputs = (2 * REACH + 1) * (len(MARKS) + FEATURES)
    kernel = np.random.default_rng(seed).normal(0, inputs**-0.5, (inputs, _HIDDEN_UNITS)).astype(np.float32)
    shapes = (_HIDDEN_UNITS,), (_HIDDEN_UNITS, len(MARKS)), (len(MARKS),)
    return [kernel, *(np.zeros(shape, np.float32) for shape in shapes)]


def corrected(weights: Sequence[NDArray[np.float32]], scores: Scores, timing: NDArray[np.float32]) -> Scores:
    """The scores of consecutive tokens, given their `timing_features`."""
    kernel, biases, output_kernel, output_biases = weights
    if not len(scores):
        return scores
    logs = np.log(softmax(scores).clip(np.exp(np.float32(LEAST_LOG_PROBABILITY))))
    rest = -len(scores) % _BLOCK
    padded = np.pad(np.hstack([logs / LEAST_LOG_PROBABILITY, timing]), [(REACH, REACH + rest), (0, 0)])
    # Each row is a token's window: the rows of `padded` that lie side by side in memory.
    windows = np.ascontiguousarray(sliding_window_view(padded.ravel(), len(kernel))[:: padded.shape[1]])
    hidden = (windows.reshape(-1, _BLOCK, len(kernel)) @ kernel + biases).clip(0)
    change = (hidden @ output_kernel).reshape(len(windows), -1)[: len(scores)] + output_biases
    found: Scores = scores + timing[:, :1] * change
    return found


def with_pauses(
    model: Model,
    scores: Scores,
    tokens: Sequence[str],
    starts: ArrayLike,
    ends: ArrayLike,
    turns: ArrayLike | None = None,
) -> Scores:
    """The scores of the marks, corrected by the word times. Where those are unknown or made up, nothing changes.

    Args:
        model: Any model. One that has not learnt pauses leaves the scores as they are.
        scores: Its scores for the mark after each token, (tokens, labels).
        tokens: Consecutive tokens of one recording.
        starts: When each token's word starts, in seconds, with NaN for unknown.
        ends: When it ends.
        turns: Whether a recogniser changed the speaker at each token. That is evidence, and no certain sentence end.
    """
    if not model.reads_pauses:
        return scores
    return corrected(model.weights[PAUSES], scores, timing_features(tokens, starts, ends, turns))
