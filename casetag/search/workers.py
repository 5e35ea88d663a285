"""`--workers N`: a chief on loopback, and worker processes that it starts again if they are killed."""

import logging
import os
import pickle
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import tensorflow as tf
from keras_tuner.engine.trial import TrialStatus

from casetag.errors import CasetagError
from casetag.search.chief import serving
from casetag.search.cluster import Role
from casetag.search.job import Job
from casetag.search.oracle import DurableOracle, values_of
from casetag.search.space import describe

logger = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_MOST_KILLS = 3


def share_of_machine(index: int, workers: int, cores: int, gpus: Sequence[str]) -> dict[str, str]:
    """The variables that give one worker its part of the cores and GPUs. A thread count that the user set stays."""
    threads = str(max(1, cores // workers))
    names = ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS")
    share = {name: os.environ.get(name, threads) for name in names}
    if gpus:
        share["CUDA_VISIBLE_DEVICES"] = ",".join(gpus[index % len(gpus) :: workers])
    if 0 < len(gpus) < workers:
        share["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"
    return share


def _visible_gpus() -> list[str]:
    count, named = len(tf.config.list_physical_devices("GPU")), os.environ.get("CUDA_VISIBLE_DEVICES")
    return named.split(",")[:count] if named else [str(number) for number in range(count)]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    """One place in the pool. Each process in it has the same name, so the oracle gives it the last one's trial."""

    def __init__(self, job: Job, role: Role, share: dict[str, str]) -> None:
        self._job, self._name, self._kills = job, role.tuner_id, Counter[str]()
        # The worker imports the same casetag as this process, and gRPC must not send loopback through a proxy.
        own = {"PYTHONPATH": os.pathsep.join(sys.path), "no_grpc_proxy": _LOOPBACK}
        self._environment = {**os.environ, **own, **share, **role.to_environment()}
        self._process: subprocess.Popen[bytes] | None = None

    def keep_running(self, oracle: DurableOracle) -> None:
        """Start the process if there is none or it was killed, and raise its error if it had one."""
        if self._process:
            status = self._process.poll()
            if status in (None, 0):
                return
            trial = oracle.ongoing_trials.get(self._name)
            place = f"in the trial {describe(values_of(trial, self._job.search))}" if trial else "between trials"
            if report := self.stop():
                raise pickle.loads(report)
            if status and status > 0:
                raise CasetagError(f"{self._name} ended with the error above, {place}")
            self._kills[place] += 1
            if self._kills[place] == _MOST_KILLS:
                raise CasetagError(f"{self._name} was killed {_MOST_KILLS} times {place}; it may need more memory")
            logger.warning("%s was killed %s; starting it again", self._name, place)
        # In a session of its own, so that Ctrl-C reaches only this process, which ends the workers quietly.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "casetag.search.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
            start_new_session=True,
        )
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._job.send(self._process.stdin)

    def stop(self) -> bytes:
        """End the process, and return what it reported."""
        process, self._process = self._process, None
        if process is None:
            return b""
        process.kill()
        return process.communicate()[0]


def run_workers(job: Job, oracle: DurableOracle, count: int) -> None:
    """Run the missing trials, `count` at a time."""
    # Each worker's first trial is set aside now, so that none is started for nothing.
    names = [f"worker{index}" for index in range(count)]
    names = [name for name in names if oracle.create_trial(name).status == TrialStatus.RUNNING]
    with serving(oracle, _LOOPBACK, 0) as chief:
        workers = [
            _Worker(job, Role(_LOOPBACK, chief.port, name), share_of_machine(at, len(names), _cores(), _visible_gpus()))
            for at, name in enumerate(names)
        ]

        def supervise() -> bool:
            for worker in workers:
                worker.keep_running(oracle)
            return oracle.is_over

        try:
            chief.wait_until(supervise)
        finally:
            for worker in workers:
                worker.stop()
