"""The keras-tuner `Tuner` that runs trials, alone or as a chief's worker."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import grpc
import keras_tuner
from keras_tuner.engine.trial import Trial, TrialStatus

from casetag.errors import CasetagError, DivergedError, SettingsError
from casetag.search.folder import CHECKPOINTS
from casetag.search.job import Job
from casetag.search.oracle import KEY, LEASE_SECONDS, OBJECTIVE, values_of
from casetag.search.record import digest_of
from casetag.training.schedule import Epoch, schedule_after
from casetag.zoo.settings import Settings

logger = logging.getLogger(__name__)

_HEARTBEAT_SECONDS = LEASE_SECONDS / 12
_IDLE_SECONDS = 0.5


class Tuner(keras_tuner.Tuner):
    """Runs a job's trials. If keras-tuner's variables name a chief, it puts that chief in the place of `oracle`."""

    def __init__(self, job: Job, oracle: keras_tuner.Oracle) -> None:
        super().__init__(oracle, directory=job.out, project_name=CHECKPOINTS)
        self._job, self._was_idle = job, False

    def _settings_of(self, trial: Trial) -> Settings:
        return self._job.search.settings.change(**values_of(trial, self._job.search))

    def _checkpoint_of(self, trial: Trial) -> Path:
        name = digest_of(self._settings_of(trial).to_json(), self._job.search.embedding_files)
        return self._job.out / CHECKPOINTS / name

    def pre_create_trial(self) -> None:
        # The stock loop asks again at once when there is nothing to do, which takes a core from the others.
        if self._was_idle:
            time.sleep(_IDLE_SECONDS)
        self._was_idle = True
        if self.oracle.get_space()[KEY] != self._job.search.key:
            raise SettingsError("the chief has other settings, sentences or another space; give both the same command")

    def on_trial_begin(self, trial: Trial) -> None:
        self._was_idle = False

    @contextmanager
    def _heartbeat(self, trial: Trial) -> Iterator[None]:
        ended = threading.Event()

        def beat() -> None:
            while not ended.wait(_HEARTBEAT_SECONDS):
                # The chief may be back by the end of the trial.
                with suppress(grpc.RpcError):
                    self.oracle.get_trial(trial.trial_id)

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def run_trial(self, trial: Trial) -> list[Epoch]:
        job, settings = self._job, self._settings_of(trial)
        with self._heartbeat(trial):
            history = job.fit(
                settings, job.train, job.dev, strategy=job.strategy, checkpoint=self._checkpoint_of(trial)
            )
        if not all(math.isfinite(figure) for epoch in history for figure in epoch.values()):
            raise DivergedError("a dev figure is no longer a finite number")
        return history

    def _try_run_and_update_trial(self, trial: Trial) -> None:
        # The stock method takes any error for a failed trial. A missing file or a full disk is no result.
        try:
            history = self.run_trial(trial)
        except DivergedError as error:
            logger.info("%s", error)
            trial.status = TrialStatus.FAILED
            return
        # The whole history travels with the trial's end, so no trial is ever half reported.
        for name in history[0].keys() - {"tokens"}:
            trial.metrics.register(name, "max" if name == OBJECTIVE.name else "min")
            for step, epoch in enumerate(history):
                trial.metrics.update(name, epoch[name], step)
        trial.best_step = schedule_after(history, self._settings_of(trial).training).best_epoch
        trial.score, trial.status = history[trial.best_step][OBJECTIVE.name], TrialStatus.COMPLETED

    def on_trial_end(self, trial: Trial) -> None:
        self.oracle.end_trial(trial)
        self._checkpoint_of(trial).unlink(missing_ok=True)


def work_for_chief(job: Job) -> None:
    """Run the trials that the chief of keras-tuner's variables hands out, until there are no more."""
    try:
        Tuner(job, keras_tuner.Oracle(OBJECTIVE)).search()
    except grpc.RpcError as error:
        raise CasetagError(f"lost the chief ({error.details()}); run the same command again to go on") from None
