"""keras-tuner's grid and random oracles, changed to lose no trial and to keep every worker busy.

The stock oracle writes its state in place, and restores too little of it to go on with a grid. These save nothing.
Each run walks the search from its start, and closes at once every trial that the folder already holds.
"""

import math
import time
from typing import Any

import keras_tuner
import numpy as np
from keras_tuner.engine.trial import Trial, TrialStatus

from casetag.search.folder import SearchFolder
from casetag.search.record import Search
from casetag.search.space import Values

#: A worker that has been silent for this long is taken for dead, and its trial goes to another.
LEASE_SECONDS = 60.0
OBJECTIVE = keras_tuner.Objective("val_score", "max")
#: The name of the hyperparameter that holds `Search.key`.
KEY = "search"


def hyperparameters_of(search: Search) -> keras_tuner.HyperParameters:
    """The space by each value's position: a `Choice` refuses lists, and makes numbers of truth values."""
    space = keras_tuner.HyperParameters()
    space.Choice(KEY, [search.key])
    for name, values in search.space.items():
        space.Choice(name, list(range(len(values))))
    return space


def values_of(trial: Trial, search: Search) -> Values:
    """The settings' values that a keras-tuner trial stands for."""
    return {name: values[trial.hyperparameters[name]] for name, values in search.space.items()}


def _history_of(trial: Trial) -> dict[str, list[float]]:
    # A figure that crosses the network becomes a float32; one that does not must be recorded the same.
    return {
        name: [float(f"{np.float32(epoch.mean()):.6g}") for epoch in trial.metrics.get_history(name)]
        for name in sorted(trial.metrics.metrics)
    }


class DurableOracle(keras_tuner.Oracle):
    """An oracle whose only lasting state is a `SearchFolder`. One thread at a time may call it."""

    def __init__(self, folder: SearchFolder, search: Search) -> None:
        super().__init__(
            OBJECTIVE,
            max_trials=search.size,
            hyperparameters=hyperparameters_of(search),
            # keras-tuner takes the seed 0 for none.
            seed=search.settings.training.seed + 1,
            max_consecutive_failed_trials=math.inf,
        )
        self.verbose = 0
        self._folder, self._search = folder, search
        self._last_heard: dict[str, float] = {}
        #: Whether every trial has ended.
        self.is_over = False

    def create_trial(self, tuner_id: str) -> Trial:
        """The next missing trial, or the one that this worker had not finished."""
        self._last_heard[tuner_id] = time.monotonic()
        for silent in set(self.ongoing_trials) - self.live_workers():
            self._retry_queue.append(self.ongoing_trials.pop(silent).trial_id)
        self._close_recorded()
        trial = super().create_trial(tuner_id)
        while self._close_recorded():
            trial = super().create_trial(tuner_id)
        if trial.status == TrialStatus.STOPPED and self.ongoing_trials:
            # This worker waits, in case one of those trials needs another.
            trial.status = TrialStatus.IDLE
        elif trial.status == TrialStatus.STOPPED:
            self.is_over = True
            del self._last_heard[tuner_id]
        return trial

    def _close_recorded(self) -> bool:
        recorded = [trial for trial in self.ongoing_trials.values() if self._is_recorded(trial)]
        for trial in recorded:
            # Neither search looks at scores, so the oracle need only know that the trial is not to be retried.
            trial.status = TrialStatus.STOPPED
            super().end_trial(trial)
        return bool(recorded)

    def _is_recorded(self, trial: Trial) -> bool:
        return self._folder.search.has_run(values_of(trial, self._search))

    def get_trial(self, trial_id: str) -> Trial:
        """A worker asks after its own trial to show that it is alive."""
        for tuner_id, trial in list(self.ongoing_trials.items()):
            if trial.trial_id == trial_id:
                self._last_heard[tuner_id] = time.monotonic()
        return Trial(self.get_space(), trial_id)

    def end_trial(self, trial: Trial) -> None:
        """Record a result by its values, not its id, so that it counts even if a chief before this one asked for it."""
        if trial.hyperparameters[KEY] == self._search.key and not self._is_recorded(trial):
            best_epoch = trial.best_step + 1 if trial.status == TrialStatus.COMPLETED else None
            self._folder.add(values_of(trial, self._search), best_epoch, _history_of(trial))

    def live_workers(self) -> set[str]:
        """The workers that have been heard from lately and have not been told to stop."""
        now = time.monotonic()
        return {tuner_id for tuner_id, heard in self._last_heard.copy().items() if now - heard < LEASE_SECONDS}

    def save(self) -> None:
        """The folder is saved already."""

    def _save_trial(self, trial: Trial) -> None:
        """The folder is saved already."""


class GridOracle(DurableOracle, keras_tuner.oracles.GridSearchOracle):
    """Every combination of the space."""

    def populate_space(self, trial_id: str) -> dict[str, Any]:
        answer: dict[str, Any] = super().populate_space(trial_id)
        if answer["status"] == TrialStatus.RUNNING:
            # The stock oracle steps on from a trial only once it has ended, which leaves all workers but one idle.
            self._populate_next.append(trial_id)
        return answer


class RandomOracle(DurableOracle, keras_tuner.oracles.RandomSearchOracle):
    """Different combinations, drawn in an order that the seed fixes."""

    def __init__(self, folder: SearchFolder, search: Search) -> None:
        super().__init__(folder, search)
        # The stock oracle ends the search early after 20 repeated draws.
        self._max_collisions = math.inf


def build_oracle(folder: SearchFolder, search: Search) -> DurableOracle:
    """The oracle for a grid or a random search."""
    return (RandomOracle if search.random else GridOracle)(folder, search)
