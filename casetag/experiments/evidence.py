"""What a verdict may rest on: scores under each seed, and models that had stopped improving."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import variance
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import t as student

from casetag.experiments.table import Table
from casetag.metrics.bootstrap import Difference, compare
from casetag.metrics.scores import Counts

#: Right, found and gold counts, with the axes (seeds, casings, sentences, 3).
Tallies = NDArray[np.int64]

_REPEAT = re.compile(r", (fold|seed) \d+")


def tally(counts: Iterable[Counts]) -> list[tuple[int, int, int]]:
    """The last two axes of `Tallies`."""
    return [(one.right, one.found, one.gold) for one in counts]


def by_seed(tallies: Tallies) -> list[float]:
    """Each seed's score, as a mean over the casings."""
    totals = tallies.sum(axis=2).tolist()
    return [sum(Counts(*one).f1 for one in casings) / len(casings) for casings in totals]


def difference(first: Tallies, second: Tallies, *, paired: bool = True) -> Difference:
    """The difference of two means over seeds, with a 95% interval that counts both kinds of luck.

    The luck of the test sentences is found by resampling them, and that of the trainings by Student's t over the
    seeds. The two are independent, so their margins add in squares. One seed shows nothing of the second.
    """
    found = compare(*(side.reshape(-1, *side.shape[2:]) for side in (first, second)), paired=paired)
    if (seeds := len(first)) == 1:
        return found
    error = math.sqrt((variance(by_seed(first)) + variance(by_seed(second))) / seeds)
    margin = float(student.ppf(0.975, 2 * seeds - 2)) * error
    below, above = (math.hypot(margin, end - found.points) for end in (found.low, found.high))
    return Difference(found.points, found.points - below, found.points + above)


def _span(numbers: Sequence[int]) -> str:
    return f"{min(numbers)} to {max(numbers)}" if len(set(numbers)) > 1 else str(numbers[0])


def qualified(table: Table, runs: Mapping[str, Mapping[str, Any]], seeds: int) -> Table:
    """The table with the epochs that its networks ran, and with verdicts that say what they rest on.

    A network that was still improving at its limit shows how fast it starts, not what it learns. While a table has
    one, its claims are undecided.
    """
    epochs = {label: len(run["dev_scores"]) for label, run in runs.items() if run["dev_scores"]}
    if not epochs:
        return table
    cut_short = sum(runs[label]["cut_short"] for label in epochs)
    verdicts = [replace(one, basis=f"over {seeds} seeds" if seeds > 1 else "of one seed") for one in table.verdicts]
    ending = "each network stopped improving on dev"
    if cut_short:
        ending = f"{cut_short} of {len(epochs)} networks were still improving at their limit"
        verdicts = [replace(one, outcome="undecided", basis=f"{one.basis}; {ending}") for one in verdicts]
    models: dict[str, list[str]] = {}
    for label, count in epochs.items():
        models.setdefault(_REPEAT.sub("", label), []).append(str(count))
    listed = "; ".join(f"{label}: {' '.join(counts)}" for label, counts in models.items())
    return replace(
        table,
        setup=table.setup | {"epochs": f"{_span(list(epochs.values()))}; {ending}"},
        verdicts=verdicts,
        notes=[*table.notes, f"Epochs run. {listed}."],
    )
