"""Scores and lists as tables for people to read."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from casetag.grids import to_text
from casetag.tasks import Task, get_task
from casetag.tasks.base import PRECISION_AND_RECALL

if TYPE_CHECKING:
    from casetag.api.evaluation import Report
    from casetag.api.validation import CrossValidation


def print_table(rows: Sequence[Sequence[str]], *, right: Collection[int] = ()) -> None:
    """Print rows in aligned columns. The columns in `right` hold numbers."""
    print(*to_text(rows, right=right), sep="\n")


def _print_table(header: list[str], rows: list[list[str]], *, labels: int = 1) -> None:
    print_table([header, *rows], right=range(labels, len(header)))


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _spaced(casing: str) -> str:
    return casing.replace("_", " ")


def print_report(report: "Report", task: Task) -> None:
    """A row for each casing and, for entities and marks, a second table with a row for each label."""
    figures = task.headings
    rows = [[_spaced(casing), *(_percent(found[name]) for name in figures)] for casing, found in report.items()]
    _print_table(["", *figures.values()], rows)
    rows = [
        [label, _spaced(casing), *(_percent(counts[name]) for name in PRECISION_AND_RECALL), str(counts["support"])]
        for casing, found in report.items()
        for label, counts in found.get("by_label", {}).items()
    ]
    if rows:
        print()
        header = ["label", "", *PRECISION_AND_RECALL.values(), "entities" if task.has_spans else "count"]
        _print_table(header, sorted(rows, key=lambda row: row[0]), labels=2)


def print_cross_validation(result: "CrossValidation", task: str) -> None:
    """Each figure's mean over the folds, with its standard deviation."""
    mean, std = result.mean, result.std
    figures = {name: title for name, title in get_task(task).headings.items() if name in mean["as_written"]}
    rows = [
        [_spaced(casing), *(f"{mean[casing][name]:.2f} ({std[casing][name]:.2f})" for name in figures)]
        for casing in mean
    ]
    print(f"mean (sample standard deviation) of {len(result.folds)} folds\n")
    _print_table(["", *figures.values()], rows)
