"""Scores as tables for people to read."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casetag.files import cache_folder
from casetag.grids import to_text
from casetag.tasks import Task, get_task
from casetag.tasks.base import PRECISION_AND_RECALL
from casetag.text.sentence import Sentence

if TYPE_CHECKING:
    from casetag.api.evaluation import Report
    from casetag.api.tagger import Tagger
    from casetag.api.validation import CrossValidation


def _print_table(header: list[str], rows: list[list[str]], *, labels: int = 1) -> None:
    print(*to_text([header, *rows], right=range(labels, len(header))), sep="\n")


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


def report_folds(
    tagger: "Tagger", sentences: Sequence[Sentence], *, out: Path | None, as_json: bool, **options: Any
) -> Path:
    """Cross-validate and print the result. Returns the file of finished folds, for the command to remove at its end.

    The file lies beside `out`, or else in the cache. `options` are those of `cross_validate`.
    """
    from casetag.api.validation import cross_validate
    from casetag.corpora.spool import fingerprint

    name = json.dumps([tagger.settings.to_json(), fingerprint(sentences), options["folds"]])
    in_cache = cache_folder("folds", hashlib.sha256(name.encode()).hexdigest()[:16])
    checkpoint = Path(f"{out.resolve()}.casetag-folds") if out else in_cache
    # The machines of a cluster must agree on where to go on, and share no cache.
    can_resume = out or isinstance(options["strategy"], str)
    result = cross_validate(tagger, sentences, checkpoint=checkpoint if can_resume else None, **options)
    if as_json:
        print(json.dumps({"mean": result.mean, "std": result.std, "folds": result.folds}, indent=1))
    else:
        print_cross_validation(result, tagger.task)
    return checkpoint
