"""Whether one system's lead over another is more than the luck of the test sentences."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import bootstrap

from casetag.errors import InputError


@dataclass(frozen=True)
class Difference:
    """A difference in points, with its 95% interval."""

    points: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.points:+.2f} [{self.low:+.2f}, {self.high:+.2f}]"


def _mean_f1(counts: NDArray[np.int64], drawn: NDArray[np.int64]) -> float:
    right, found, gold = counts[:, drawn].sum(axis=1).T
    return float(np.mean(200 * right / np.maximum(found + gold, 1)))


def compare(
    first: ArrayLike, second: ArrayLike, *, paired: bool = True, samples: int = 1000, seed: int = 0
) -> Difference:
    """`first` minus `second`. If `paired`, both are scored on the same resampled sentences; else the texts differ.

    Each has shape (tests, sentences, 3): right, found and gold counts for the same sentences in one or more
    casings, whose scores are averaged. The interval covers the choice of test sentences, not the training seed.
    """
    ours, theirs = np.asarray(first), np.asarray(second)
    sentences = np.arange(ours.shape[1]), np.arange(theirs.shape[1])
    if paired and ours.shape[1] != theirs.shape[1]:
        raise InputError(f"a paired test needs the same sentences, not {ours.shape[1]} and {theirs.shape[1]}")

    def lead(one: NDArray[np.int64], other: NDArray[np.int64]) -> float:
        return _mean_f1(ours, one) - _mean_f1(theirs, other)

    result = bootstrap(sentences, lead, n_resamples=samples, batch=1, paired=paired, method="percentile", rng=seed)
    return Difference(lead(*sentences), *map(float, result.confidence_interval))
