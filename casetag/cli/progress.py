"""A progress bar for each training epoch. Importing this module imports TensorFlow."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

import casetag.training  # noqa: F401 (it quietens TensorFlow, so it comes before Keras)

# isort: split
import keras


class _EpochBar(keras.callbacks.Callback):
    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress, self._bar = progress, progress.add_task("preparing", total=None)

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        name = f"epoch {epoch + 1} of at most {self.params['epochs']}"
        self._progress.reset(self._bar, total=self.params["steps"], description=name)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self._progress.advance(self._bar)


@contextmanager
def progress_bars() -> Iterator[list[keras.callbacks.Callback]]:
    """Callbacks that draw on standard error, which must be a terminal."""
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield [_EpochBar(progress)]
