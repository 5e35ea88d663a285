"""The keras-tuner `Tuner` that runs trials, alone or as a chief's worker."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import grpc
import keras_tuner
from keras_tuner.engine.trial import Trial, TrialStatus

from casetag.errors import SettingsError
from casetag.search.job import Job
from casetag.search.oracle import KEY, LEASE_SECONDS, OBJECTIVE, values_of
from casetag.search.record import CHECKPOINTS, COMMON_SCORE
from casetag.training.schedule import Epoch, schedule_after

_HEARTBEAT_SECONDS = LEASE_SECONDS / 12
_IDLE_SECONDS = 0.5

T = TypeVar("T")


def ask(call: Callable[..., T], *arguments: object) -> T:
    """Call the oracle. A call that went down a killed chief's connection is made again, and so waits for the next."""
    try:
        return call(*arguments)
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.UNAVAILABLE:
            raise
    time.sleep(_IDLE_SECONDS)
    return call(*arguments)


class Tuner(keras_tuner.Tuner):
    """Runs a job's trials. If keras-tuner's variables name a chief, it puts that chief in the place of `oracle`."""

    def __init__(self, job: Job, oracle: keras_tuner.Oracle) -> None:
        super().__init__(oracle, directory=job.out, project_name=CHECKPOINTS)
        self.job = job

    def search(self) -> None:
        """Run trials until there are no more. The stock loop takes any error for a failed trial, and never rests."""
        while ask(self.oracle.get_space)[KEY] == self.job.search.key:
            trial = ask(self.oracle.create_trial, self.tuner_id)
            if trial.status == TrialStatus.STOPPED:
                return
            if trial.status == TrialStatus.IDLE:
                time.sleep(_IDLE_SECONDS)
            else:
                self.report(trial, self.run_trial(trial))
        raise SettingsError("the chief has other settings, sentences or another space; give both the same command")

    def run_trial(self, trial: Trial) -> list[Epoch]:
        """Train, and meanwhile show the oracle that this process is alive."""
        ended = threading.Event()

        def beat() -> None:
            while not ended.wait(_HEARTBEAT_SECONDS):
                # The chief may be back by the end of the trial.
                with suppress(grpc.RpcError):
                    self.oracle.get_trial(trial.trial_id)

        threading.Thread(target=beat, daemon=True).start()
        try:
            return self.job.run(values_of(trial, self.job.search))
        finally:
            ended.set()

    def report(self, trial: Trial, history: list[Epoch]) -> None:
        """End a trial. Its whole history travels with it, so no trial is ever half reported."""
        values = values_of(trial, self.job.search)
        trial.status = TrialStatus.COMPLETED if history else TrialStatus.FAILED
        if history:
            for name in history[-1].keys() - {"tokens"}:
                trial.metrics.register(name, "max" if name in (OBJECTIVE.name, COMMON_SCORE) else "min")
                for step, figure in enumerate(epoch[name] for epoch in history if name in epoch):
                    trial.metrics.update(name, figure, step)
            trial.best_step = schedule_after(history, self.job.search.settings.change(**values).training).best_epoch
            trial.score = history[-1].get(COMMON_SCORE, history[trial.best_step][OBJECTIVE.name])
        ask(self.oracle.end_trial, trial)
        self.job.checkpoint(values).unlink(missing_ok=True)
