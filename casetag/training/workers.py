"""Trainings side by side, in processes that divide this machine's cores and GPUs.

A search's `--workers` and a table's `--jobs` both run here. loky starts, watches and ends the processes.
"""

import logging
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, as_completed
from contextlib import ExitStack, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import TypeVar

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from casetag.errors import CasetagError

logger = logging.getLogger(__name__)

_MOST_KILLS = 3

T = TypeVar("T")


def visible_gpus() -> list[str]:
    """The GPUs that TensorFlow can use, as `CUDA_VISIBLE_DEVICES` names them."""
    import tensorflow as tf

    found, named = len(tf.config.list_physical_devices("GPU")), os.environ.get("CUDA_VISIBLE_DEVICES")
    return named.split(",")[:found] if named else list(map(str, range(found)))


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


def side_by_side(calls: Sequence[tuple[str, Callable[[], T]]], count: int) -> Generator[tuple[int, T], None, None]:
    """Make `count` calls at a time, and yield each one's position and result as it ends. Closing this ends them all.

    Each call comes with a name for messages. If its process is killed, it is made again in a new one.
    """
    count, gpus = min(count, len(calls)), visible_gpus()
    waiting, kills = deque(range(len(calls))), Counter[int]()
    # A pool for each worker, so that it has its own GPUs, and its death costs no other worker's training.
    pools: dict[int, ProcessPoolExecutor] = {}
    running: dict[Future[T], tuple[int, int]] = {}

    def start(worker: int, at: int) -> None:
        if worker not in pools:
            share = share_of_machine(worker, count, cpu_count(), gpus)
            pools[worker] = ProcessPoolExecutor(1, initializer=_follow_parent, initargs=(lifeline,), env=share)
            ending.callback(pools[worker].shutdown, kill_workers=True)
        running[pools[worker].submit(calls[at][1])] = worker, at

    with ExitStack() as ending:
        lifeline, _ = map(ending.enter_context, Pipe(duplex=False))
        for worker in range(count):
            start(worker, waiting.popleft())
        while running:
            worker, at = running.pop(ended := next(as_completed(running)))
            if isinstance(ended.exception(), BrokenProcessPool):
                kills[at] += 1
                name = calls[at][0]
                if kills[at] == _MOST_KILLS:
                    raise CasetagError(f"a worker was killed {_MOST_KILLS} times in {name}; it may need more memory")
                logger.warning("a worker was killed in %s; starting it again", name)
                del pools[worker]
                start(worker, at)
                continue
            result = ended.result()
            if waiting:
                start(worker, waiting.popleft())
            yield at, result
