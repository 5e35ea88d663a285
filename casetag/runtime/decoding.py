"""The best labels for many sentences at once, and how sure they are."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from casetag.runtime.labels import Chain

Scores = NDArray[np.float32]


def _steps(lengths: Sequence[int]) -> list[NDArray[np.intp]]:
    """For each time step, the rows of the sentences that reach it. Longer ones come first, so each is a prefix."""
    sizes = np.asarray(lengths, np.intp)
    order = np.argsort(-sizes, kind="stable")
    starts = (np.cumsum(sizes) - sizes)[order]
    reaching = np.searchsorted(-sizes[order], -np.arange(sizes.max()))
    return [starts[:count] + step for step, count in enumerate(reaching)]


def viterbi(scores: Scores, lengths: Sequence[int], chain: Chain) -> NDArray[np.intp]:
    """The best label ids, (tokens,), for the scores of several sentences laid end to end, (tokens, labels)."""
    steps = _steps(lengths)
    best = np.empty_like(scores)
    best[steps[0]] = previous = scores[steps[0]] + chain.start
    for rows in steps[1:]:
        reached = (previous[: len(rows)].T[:, :, None] + chain.transitions[:, None, :]).max(axis=0)
        best[rows] = previous = reached + scores[rows]
    # Redoing one column of each step on the way back is cheaper than keeping every arg max on the way forward.
    path = np.empty(len(scores), np.intp)
    following = np.empty(0, np.intp)
    for rows in reversed(steps):
        totals = best[rows]
        totals[: len(following)] += chain.transitions.T[following]
        totals[len(following) :] += chain.end
        path[rows] = following = totals.argmax(axis=1)
    return path


def _normalised(values: NDArray[np.floating]) -> NDArray[np.floating]:
    result: NDArray[np.floating] = values / values.sum(axis=1, keepdims=True)
    return result


def softmax(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    """Each row of (tokens, labels) as probabilities."""
    return _normalised(np.exp(scores - scores.max(axis=1, keepdims=True)))


def marginals(scores: Scores, lengths: Sequence[int], chain: Chain) -> NDArray[np.floating]:
    """Each label's probability at each token, (tokens, labels), over all the sequences that the chain allows."""
    steps = _steps(lengths)
    emissions = softmax(scores.astype(np.float64)) + 1e-30
    start, moves, end = (np.exp(part - part.max(), dtype=np.float64) for part in chain)
    forward, backward = np.empty_like(emissions), np.tile(end, (len(scores), 1))
    forward[steps[0]] = _normalised(emissions[steps[0]] * start)
    for rows in steps[1:]:
        forward[rows] = _normalised(forward[rows - 1] @ moves * emissions[rows])
    for rows in reversed(steps[1:]):
        backward[rows - 1] = _normalised((backward[rows] * emissions[rows]) @ moves.T)
    return _normalised(forward * backward)
