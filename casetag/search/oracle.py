"""keras-tuner's oracles and their gRPC service, changed to lose no trial and to keep every worker busy.

The stock grid forgets trials when it is resumed, and the stock chief waits for a dead worker for ever. So each run
walks the stock search from its start, passes over what the folder holds, and lends the rest to workers.

Only this file uses what keras-tuner does not make public. `tests/search/test_keras_tuner.py` names those parts, and
shows the two faults.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from typing import Any

import grpc
import keras_tuner
import numpy as np
from keras_tuner.engine.trial import Trial, TrialStatus
from keras_tuner.src import protos
from keras_tuner.src.distribute.oracle_chief import OracleServicer

from casetag.errors import SettingsError
from casetag.search.folder import SearchFolder
from casetag.search.record import Search
from casetag.search.space import Values

#: A worker that has been silent for this long is taken for dead, and its trial goes to another.
LEASE_SECONDS = 60.0
OBJECTIVE = keras_tuner.Objective("val_score", "max")
#: The name of the hyperparameter that holds `Search.key`.
KEY = "search"
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 5


def values_of(trial: Trial, search: Search) -> Values:
    """The settings' values that a keras-tuner trial stands for."""
    return {name: values[trial.hyperparameters[name]] for name, values in search.space.items()}


def _walk(search: Search, space: keras_tuner.HyperParameters) -> Iterator[Trial]:
    """The trials of keras-tuner's grid or random search, in its order."""
    kind = keras_tuner.oracles.RandomSearchOracle if search.random else keras_tuner.oracles.GridSearchOracle
    # keras-tuner takes the seed 0 for none.
    stock = kind(OBJECTIVE, search.size, hyperparameters=space, seed=search.settings.training.seed + 1)
    stock.verbose = 0
    stock.save = stock._save_trial = lambda *_: None
    # A random search says that it is over after 20 repeated draws, and goes on if it is asked again.
    while stock.remaining_trials():
        if (trial := stock.create_trial("walk")).status == TrialStatus.RUNNING:
            # The grid steps on once a trial has ended. Neither search looks at scores.
            stock.end_trial(Trial(trial.hyperparameters, trial.trial_id, TrialStatus.STOPPED))
            yield Trial(trial.hyperparameters, trial.trial_id)


class DurableOracle(keras_tuner.Oracle):
    """An oracle whose only lasting state is a `SearchFolder`. One thread at a time may call it."""

    def __init__(self, folder: SearchFolder, search: Search) -> None:
        space = keras_tuner.HyperParameters()
        space.Choice(KEY, [search.key])
        for name, values in search.space.items():
            # By position, since a `Choice` refuses lists, and makes numbers of truth values.
            space.Choice(name, list(range(len(values))))
        super().__init__(OBJECTIVE, hyperparameters=space)
        self._folder, self._search = folder, search
        self._last_heard: dict[str, float] = {}
        self._lent: dict[str, Trial] = {}
        self._has_ended = False
        #: The trials that the folder lacks and that no worker was given.
        self.waiting = filter(self._is_missing, _walk(search, space))

    def _is_missing(self, trial: Trial) -> bool:
        return not self._folder.search.has_run(values_of(trial, self._search))

    def _is_silent(self, tuner_id: str) -> bool:
        return time.monotonic() - self._last_heard.get(tuner_id, -LEASE_SECONDS) >= LEASE_SECONDS

    @property
    def is_over(self) -> bool:
        """Whether every trial has ended, and every worker that is alive has been told."""
        return self._has_ended and all(map(self._is_silent, list(self._last_heard)))

    def create_trial(self, tuner_id: str) -> Trial:
        """The trial that this worker had not finished, else a silent worker's, else the next that is waiting."""
        self._last_heard[tuner_id] = time.monotonic()
        lent = self._lent = {name: trial for name, trial in self._lent.items() if self._is_missing(trial)}
        abandoned = (lent.pop(name) for name in list(lent) if self._is_silent(name))
        if trial := lent.get(tuner_id) or next(chain(abandoned, self.waiting), None):
            lent[tuner_id] = trial
            return trial
        if lent:
            # This worker waits, in case one of those trials needs another.
            return Trial(self.get_space(), status=TrialStatus.IDLE)
        self._has_ended = True
        del self._last_heard[tuner_id]
        return Trial(self.get_space(), status=TrialStatus.STOPPED)

    def get_trial(self, trial_id: str) -> Trial:
        """A worker asks after its own trial to show that it is alive."""
        for tuner_id, trial in self._lent.items():
            if trial.trial_id == trial_id:
                self._last_heard[tuner_id] = time.monotonic()
        return Trial(self.get_space(), trial_id)

    def end_trial(self, trial: Trial) -> None:
        """Record a result by its values, not its id, so that it counts even if a chief before this one asked for it."""
        if trial.hyperparameters[KEY] == self._search.key and self._is_missing(trial):
            # A figure that crosses the network becomes a float32; one that does not must be recorded the same.
            history = {
                name: [float(f"{np.float32(epoch.mean()):.6g}") for epoch in trial.metrics.get_history(name)]
                for name in sorted(trial.metrics.metrics)
            }
            self._folder.add(values_of(trial, self._search), trial.best_step + 1 if history else None, history)


class Chief(OracleServicer):
    """Hands out trials and takes in results. `port` is where it listens."""

    port: int
    _failure: OSError | None = None

    def EndTrial(self, request: Any, context: Any) -> Any:
        try:
            return super().EndTrial(request, context)
        except OSError as error:
            self._failure = error
            context.abort(grpc.StatusCode.ABORTED, f"it could not save a trial: {error}")

    def wait(self) -> None:
        """Serve until the search is over, or until a trial cannot be saved."""
        while not (self._failure or self.oracle.is_over):
            time.sleep(_POLL_SECONDS)
        if self._failure:
            raise self._failure from None


@contextmanager
def serving(oracle: DurableOracle, host: str, port: int) -> Iterator[Chief]:
    """Listen on this address alone. The port 0 stands for any free one."""
    chief = Chief(oracle)
    with ThreadPoolExecutor(max_workers=1) as one_thread:
        server = grpc.server(one_thread, options=[("grpc.so_reuseport", 0)])
        protos.get_service_grpc().add_OracleServicer_to_server(chief, server)
        try:
            chief.port = server.add_insecure_port(f"{host}:{port}")
        except RuntimeError:
            raise SettingsError(f"cannot listen on {host}:{port}: it is taken, or is not this machine's") from None
        server.start()
        try:
            yield chief
        finally:
            server.stop(_GRACE_SECONDS).wait()
