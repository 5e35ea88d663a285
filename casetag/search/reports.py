"""A search as tables, as a settings file and as TensorBoard logs."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import tomli_w

from casetag import grids
from casetag.files import atomic_folder
from casetag.search.record import Search, Trial
from casetag.search.space import show


def trials_csv(search: Search) -> str:
    """A row for each trial, in the order of the grid. A failed trial has no score."""
    rows: list[list[object]] = [[*search.space, "score", "status", "best_epoch", "epochs_run", "seconds", "trial"]]
    for trial in search.trials:
        seconds = trial.history.get("seconds")
        outcome = ["completed", trial.best_epoch, len(seconds), f"{sum(seconds):.1f}"] if seconds else ["failed"]
        rows.append([*map(show, trial.values.values()), trial.score, *(outcome + [""] * 3)[:4], trial.number])
    return grids.to_csv(rows)


def ranking(search: Search) -> str:
    """A Markdown table with the best trial first."""
    rows = [["rank", *search.space, "dev score", "best epoch"]]
    for rank, trial in enumerate(search.ranked, 1):
        values = list(map(show, trial.values.values()))
        if trial.score is None:
            rows.append(["", *values, "failed", ""])
        else:
            rows.append([str(rank), *values, f"{trial.score:.2f}", str(trial.best_epoch)])
    return "\n".join(grids.to_markdown(rows)) + "\n"


def best_settings(best: Trial, origin: Mapping[str, Any]) -> str:
    """All that `casetag train` needs to build this trial's model, as `read_choices` reads it.

    The searched values have a table of their own, which is all that the papers' tables take from the file.
    """
    tables = {name: value for name, value in origin.items() if value} | {"settings": best.values}
    return f"# Trial {best.number}, which scored {best.score:.2f} on dev.\n{tomli_w.dumps(tables)}"


def write_events(trial: Trial, folder: Path) -> None:
    """Write a trial's curves, and its row for the HParams tab, as a TensorBoard run."""
    import tensorflow as tf
    from tensorboard.plugins.hparams.api import hparams

    values = {name: show(value) if isinstance(value, tuple) else value for name, value in trial.values.items()}
    with atomic_folder(folder) as draft, closing(tf.summary.create_file_writer(str(draft))) as log, log.as_default():
        hparams(values, trial_id=str(trial.number))
        tf.summary.scalar("score", trial.score, step=0)
        for name, figures in trial.history.items():
            for epoch, figure in enumerate(figures, 1):
                tf.summary.scalar(name, figure, step=epoch)
