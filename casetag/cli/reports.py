"""Scores as tables for people to read."""

from typing import TYPE_CHECKING

from casetag.cli.tables import print_table

if TYPE_CHECKING:
    from casetag.api.evaluation import Report
    from casetag.api.validation import CrossValidation

_SPAN_FIGURES = {"precision": "precision", "recall": "recall", "f1": "F1"}
#: The figures that each task shows, with their headings.
_FIGURES = {
    "pos": {"accuracy": "accuracy", "oov_accuracy": "OOV accuracy", "weighted_f1": "weighted F1"},
    "ner": {**_SPAN_FIGURES, "accuracy": "token accuracy", "oov_accuracy": "OOV accuracy"},
    "truecase": {
        **_SPAN_FIGURES,
        "f1": "word F1",
        "character_f1": "character F1",
        "accuracy": "accuracy",
        "oov_accuracy": "OOV accuracy",
    },
}


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _spaced(casing: str) -> str:
    return casing.replace("_", " ")


def print_report(report: "Report", task: str) -> None:
    """A row for each casing and, for entities, a second table with a row for each label."""
    figures = _FIGURES[task]
    rows = [[_spaced(casing), *(_percent(found[name]) for name in figures)] for casing, found in report.items()]
    print_table([["", *figures.values()], *rows], right=range(1, len(figures) + 1))
    rows = [
        [label, _spaced(casing), *(_percent(counts[name]) for name in _SPAN_FIGURES), str(counts["support"])]
        for casing, found in report.items()
        for label, counts in found.get("by_label", {}).items()
    ]
    if rows:
        print()
        header = ["label", "", *_SPAN_FIGURES.values(), "entities"]
        print_table([header, *sorted(rows, key=lambda row: row[0])], right=range(2, len(header)))


def print_cross_validation(result: "CrossValidation", task: str) -> None:
    """Each figure's mean over the folds, with its standard deviation."""
    mean, std = result.mean, result.std
    figures = {name: title for name, title in _FIGURES[task].items() if name in mean["as_written"]}
    rows = [
        [_spaced(casing), *(f"{mean[casing][name]:.2f} ({std[casing][name]:.2f})" for name in figures)]
        for casing in mean
    ]
    print(f"mean (sample standard deviation) of {len(result.folds)} folds\n")
    print_table([["", *figures.values()], *rows], right=range(1, len(figures) + 1))
