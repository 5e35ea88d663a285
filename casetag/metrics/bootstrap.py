"""Whether one system's lead over another is more than the luck of the test sentences."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from casetag.errors import InputError


@dataclass(frozen=True)
class Difference:
    """A difference in points, with its 95% interval."""

    points: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.points:+.2f} [{self.low:+.2f}, {self.high:+.2f}]"


def _mean_f1(counts: NDArray[np.float64], weights: NDArray[np.float64]) -> float:
    right, found, gold = np.einsum("tsc,s->ct", counts, weights)
    return float(np.mean(200 * right / np.maximum(found + gold, 1)))


def paired_bootstrap(first: ArrayLike, second: ArrayLike, *, samples: int = 1000, seed: int = 0) -> Difference:
    """`first` minus `second`, with both scored on the same resampled sentences.

    Each has shape (tests, sentences, 3): right, found and gold counts for the same sentences in one or more
    casings, whose scores are averaged. The interval covers the choice of test sentences, not the training seed.
    """
    ours, theirs = np.asarray(first, np.float64), np.asarray(second, np.float64)
    sentences = ours.shape[1]
    if theirs.shape[1] != sentences:
        raise InputError(f"a paired test needs the same sentences, not {sentences} and {theirs.shape[1]}")

    def difference(weights: NDArray[np.float64]) -> float:
        return _mean_f1(ours, weights) - _mean_f1(theirs, weights)

    random = np.random.default_rng(seed)
    draws = (np.bincount(random.integers(sentences, size=sentences), minlength=sentences) for _ in range(samples))
    low, high = np.percentile([difference(draw.astype(np.float64)) for draw in draws], [2.5, 97.5])
    return Difference(difference(np.ones(sentences)), float(low), float(high))
