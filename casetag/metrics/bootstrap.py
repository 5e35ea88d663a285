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


def _resampled(random: np.random.Generator, sentences: int) -> NDArray[np.float64]:
    """How often each sentence is drawn."""
    return np.bincount(random.integers(sentences, size=sentences), minlength=sentences).astype(np.float64)


def _difference(ours: NDArray[np.float64], theirs: NDArray[np.float64], draws: list[float]) -> Difference:
    points = _mean_f1(ours, np.ones(ours.shape[1])) - _mean_f1(theirs, np.ones(theirs.shape[1]))
    return Difference(points, *np.percentile(draws, [2.5, 97.5]).tolist())


def unpaired_bootstrap(first: ArrayLike, second: ArrayLike, *, samples: int = 1000, seed: int = 0) -> Difference:
    """As `paired_bootstrap`, for scores on two different texts."""
    ours, theirs, random = np.asarray(first, np.float64), np.asarray(second, np.float64), np.random.default_rng(seed)

    def draw(counts: NDArray[np.float64]) -> float:
        return _mean_f1(counts, _resampled(random, counts.shape[1]))

    return _difference(ours, theirs, [draw(ours) - draw(theirs) for _ in range(samples)])


def paired_bootstrap(first: ArrayLike, second: ArrayLike, *, samples: int = 1000, seed: int = 0) -> Difference:
    """`first` minus `second`, with both scored on the same resampled sentences.

    Each has shape (tests, sentences, 3): right, found and gold counts for the same sentences in one or more
    casings, whose scores are averaged. The interval covers the choice of test sentences, not the training seed.
    """
    ours, theirs = np.asarray(first, np.float64), np.asarray(second, np.float64)
    sentences = ours.shape[1]
    if theirs.shape[1] != sentences:
        raise InputError(f"a paired test needs the same sentences, not {sentences} and {theirs.shape[1]}")
    random = np.random.default_rng(seed)
    draws = (_resampled(random, sentences) for _ in range(samples))
    return _difference(ours, theirs, [_mean_f1(ours, weights) - _mean_f1(theirs, weights) for weights in draws])
