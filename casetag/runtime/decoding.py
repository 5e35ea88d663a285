"""The best labels for many sentences at once, and how sure they are."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from casetag.runtime.labels import Chain

Scores = NDArray[np.float32]

#: No label is less likely than this, so a product over these few steps, from either side, stays within float64.
_LEAST_WEIGHT, _UNSCALED_STEPS = 1e-30, 4


def _by_time(lengths: Sequence[int]) -> tuple[NDArray[np.intp], list[slice]]:
    """The rows of sentences that lie end to end, in the order of time, and which of them are at each step.

    Longer sentences come first, so those that reach a step are the first of those at the step before.
    """
    sizes = np.asarray(lengths, np.intp)
    order = np.argsort(-sizes, kind="stable")
    reaching = np.searchsorted(-sizes[order], -np.arange(sizes.max()))
    ends = np.cumsum(reaching)
    ranks = np.arange(ends[-1]) - np.repeat(ends - reaching, reaching)
    rows = (np.cumsum(sizes) - sizes)[order][ranks] + np.repeat(np.arange(len(reaching)), reaching)
    return rows, [slice(start, end) for start, end in pairwise([0, *ends.tolist()])]


def viterbi(scores: Scores, lengths: Sequence[int], chain: Chain) -> NDArray[np.intp]:
    """The best label ids, (tokens,), for the scores of several sentences laid end to end, (tokens, labels)."""
    rows, steps = _by_time(lengths)
    # With labels on the first axis, each maximum is over whole rows, which NumPy does many times as fast.
    best, moves = scores[rows].T.copy(), chain.transitions[:, :, None]
    best[:, steps[0]] += chain.start[:, None]
    for before, step in pairwise(steps):
        here = best[:, step]
        here += np.maximum.reduce(best[:, None, before.start : before.start + here.shape[1]] + moves)
    # Redoing one column of each step on the way back is cheaper than keeping every arg max on the way forward.
    onward = np.column_stack([chain.transitions, chain.end])
    following, path = np.full(len(lengths), len(chain.end)), np.empty(len(rows), np.intp)
    for step in reversed(steps):
        chosen = following[: step.stop - step.start]
        chosen[:] = (best[:, step] + onward.take(chosen, axis=1)).argmax(axis=0)
        path[rows[step]] = chosen
    return path


def _sums(values: NDArray[np.floating]) -> NDArray[np.floating]:
    # On rows this short, `sum(axis=1)` takes four times as long.
    sums: NDArray[np.floating] = np.einsum("ij->i", values)
    return sums


def _normalised(values: NDArray[np.floating]) -> NDArray[np.floating]:
    values /= _sums(values)[:, None]
    return values


def _relative(scores: NDArray[np.floating], best: NDArray[np.intp] | None = None) -> NDArray[np.floating]:
    """Each label's weight as a share of the best one's."""
    best = scores.argmax(axis=1) if best is None else best
    weights: NDArray[np.floating] = scores - scores[np.arange(len(best)), best, None]
    np.exp(weights, out=weights)
    return weights


def softmax(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    """Each row of (tokens, labels) as probabilities."""
    return _normalised(_relative(scores))


def share_of(best: NDArray[np.intp], scores: Scores) -> NDArray[np.floating]:
    """The `softmax` of each token's best label alone."""
    return 1 / _sums(_relative(scores, best))


def _in_range(weights: NDArray[np.floating], step: int) -> NDArray[np.floating]:
    return weights if step % _UNSCALED_STEPS else _normalised(weights)


def marginals(scores: Scores, lengths: Sequence[int], chain: Chain) -> NDArray[np.floating]:
    """Each label's probability at each token, (tokens, labels), over all the sequences that the chain allows."""
    rows, steps = _by_time(lengths)
    emissions = _relative(scores[rows]).astype(np.float64) + _LEAST_WEIGHT
    start, moves, end = (np.exp(part - part.max(), dtype=np.float64) for part in chain)
    forward, backward = emissions.copy(), np.tile(end, (len(rows), 1))
    forward[steps[0]] *= start
    # Each step, after the part of the step before it whose sentences reach it.
    pairs = [(slice(before.start, before.start + step.stop - step.start), step) for before, step in pairwise(steps)]
    for at, (before, step) in enumerate(pairs):
        forward[step] *= _in_range(forward[before], at) @ moves
    for at, (before, step) in reversed(list(enumerate(pairs))):
        backward[before] = _in_range(backward[step] * emissions[step], at) @ moves.T
    forward[rows] = _normalised(forward * backward)
    return forward
