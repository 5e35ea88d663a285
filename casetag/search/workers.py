"""`--workers N`: trials in other processes of this machine, which loky starts, watches and ends."""

import logging
import os
import pickle
import signal
import threading
from collections import Counter, deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, as_completed
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from casetag.corpora.spool import spool
from casetag.errors import CasetagError
from casetag.files import atomic_file
from casetag.search.job import Job
from casetag.search.record import CHECKPOINTS
from casetag.search.space import Values, describe
from casetag.training.schedule import Epoch

logger = logging.getLogger(__name__)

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


def _follow_parent(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and end when it does. loky's workers would outlive a parent that is killed."""

    def watch() -> None:
        with suppress(EOFError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _write_job(job: Job, file: Path) -> None:
    """A sentence at a time, so that a corpus on disk stays out of memory."""
    with atomic_file(file) as draft, draft.open("wb") as handle:
        for part in chain([replace(job, train=(), dev=())], job.train, [None], job.dev, [None]):
            pickle.dump(part, handle)


@cache
def _read_job(file: Path) -> Job:
    with file.open("rb") as handle:
        job: Job = pickle.load(handle)
        train, dev = (spool(iter(partial(pickle.load, handle), None)) for _ in range(2))
    return replace(job, train=train, dev=dev)


def _run(file: Path, values: Values) -> list[Epoch]:
    return _read_job(file).run(values)


def run_in_workers(job: Job, trials: Sequence[Values], count: int) -> Generator[tuple[int, list[Epoch]], None, None]:
    """Run `count` trials at a time, and yield each one's position and history as it ends."""
    file, count = job.out / CHECKPOINTS / ".job", min(count, len(trials))
    found, named = job.search.environment.get("gpus", 0), os.environ.get("CUDA_VISIBLE_DEVICES")
    gpus = named.split(",")[:found] if named else list(map(str, range(found)))
    waiting, kills = deque(range(len(trials))), Counter[int]()
    # A pool for each worker, so that it has its own GPUs, and its death costs no other worker's trial.
    pools: dict[int, ProcessPoolExecutor] = {}
    running: dict[Future[list[Epoch]], tuple[int, int]] = {}

    def start(worker: int, at: int) -> None:
        if worker not in pools:
            share = share_of_machine(worker, count, cpu_count(), gpus)
            pools[worker] = ProcessPoolExecutor(1, initializer=_follow_parent, initargs=(lifeline,), env=share)
            ending.callback(pools[worker].shutdown, kill_workers=True)
        running[pools[worker].submit(_run, file, trials[at])] = worker, at

    _write_job(job, file)
    with ExitStack() as ending:
        lifeline, _ = map(ending.enter_context, Pipe(duplex=False))
        for worker in range(count):
            start(worker, waiting.popleft())
        while running:
            worker, at = running.pop(ended := next(as_completed(running)))
            if isinstance(ended.exception(), BrokenProcessPool):
                kills[at] += 1
                place = f"in the trial {describe(trials[at])}"
                if kills[at] == _MOST_KILLS:
                    raise CasetagError(f"a worker was killed {_MOST_KILLS} times {place}; it may need more memory")
                logger.warning("a worker was killed %s; starting it again", place)
                del pools[worker]
                start(worker, at)
                continue
            history = ended.result()
            if waiting:
                start(worker, waiting.popleft())
            yield at, history
