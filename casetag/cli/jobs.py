"""`--jobs`: work done in this process or in several, with its answers written in order."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TextIO, TypeVar

from casetag.errors import CasetagError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future
    from multiprocessing.connection import Connection

T = TypeVar("T")
#: Gives some output, when it is called with the command's work. It must pickle.
Task = Callable[[Any], Iterable[str]]

#: How many tasks may wait for each worker, which bounds the memory.
_QUEUED = 4
_work: Any = None
_busy, _stopped = threading.Event(), threading.Event()


def _start_worker(work: object, stop: "Connection") -> None:
    from _thread import interrupt_main
    from multiprocessing import connection, parent_process

    from casetag.cli.main import prepare_streams

    def drop_task(*_: object) -> None:
        # An exception lets a task remove its half-written file. At any other time it would break the pool.
        if _busy.is_set():
            _busy.clear()
            raise KeyboardInterrupt

    def watch_parent() -> None:
        connection.wait([stop])
        _stopped.set()
        interrupt_main(signal.SIGINT)
        # A pool's workers would wait for ever for a parent that was killed.
        parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    global _work
    _work = work
    prepare_streams()
    signal.signal(signal.SIGINT, drop_task)
    threading.Thread(target=watch_parent, daemon=True).start()


def _in_worker(task: Callable[[Any], T]) -> T:
    _busy.set()
    try:
        if _stopped.is_set():
            raise KeyboardInterrupt
        return task(_work)
    finally:
        _busy.clear()


def _joined(task: Task, work: object) -> tuple[str, CasetagError | None]:
    """What a task gives before any error is written, as it is with one job."""
    pieces: list[str] = []
    try:
        pieces.extend(task(work))
    except CasetagError as error:
        return "".join(pieces), error
    return "".join(pieces), None


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def _pool(work: object, jobs: int) -> Iterator["Executor"]:
    """Worker processes. However the block ends, they drop what they are doing and end with it."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import Pipe, get_context

    stop, keep_going = Pipe(duplex=False)
    # Spawned, since Windows cannot fork, and ONNX Runtime is not safe to.
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker, (work, stop))
    try:
        # A worker inherits this, so that Ctrl-C gets no traceback from one that is still starting.
        with _ignoring_ctrl_c():
            for _ in range(jobs):
                pool.submit(int)
        yield pool
    except BrokenExecutor:
        raise CasetagError("a worker process died, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        # A shutdown that is interrupted leaves the pool's threads waiting for one another.
        with _ignoring_ctrl_c(), stop:
            keep_going.close()
            pool.shutdown(cancel_futures=True)


def each(work: object, jobs: int, tasks: Iterable[Callable[[Any], T]]) -> Generator[T, None, None]:
    """The result of each task, in order."""
    if jobs == 1:
        yield from (task(work) for task in tasks)
        return
    with _pool(work, jobs) as pool:
        yield from pool.map(_in_worker, tasks)


class Writer:
    """Does tasks in this process, and writes their output."""

    def __init__(self, work: object, out: TextIO) -> None:
        self._work, self._out = work, out

    def write(self, pieces: Iterable[str]) -> None:
        """Write output that needs no task, after all that came before it."""
        self._out.writelines(pieces)
        self._out.flush()

    def submit(self, task: Task) -> None:
        """Write a task's output, as soon as it and those before it are done."""
        self.write(task(self._work))


class _PoolWriter(Writer):
    """Workers do the tasks. A thread writes, so that a pipe gets its answers while this one waits for more input."""

    def __init__(self, out: TextIO, pool: "Executor", thread: "Executor", most_waiting: int) -> None:
        super().__init__(None, out)
        self._pool, self._thread, self._most_waiting = pool, thread, most_waiting
        self._writes: deque[Future[None]] = deque()

    def _write_after(self, before: "Future[None] | None", answer: "Future[tuple[str, CasetagError | None]]") -> None:
        if before:
            before.result()  # Nothing is written after an error.
        text, error = answer.result()
        super().write([text])
        if error:
            raise error

    def wait(self, left: int = 0) -> None:
        while self._writes and (self._writes[0].done() or len(self._writes) > left):
            self._writes[0].result()
            self._writes.popleft()

    def write(self, pieces: Iterable[str]) -> None:
        self.wait()
        super().write(pieces)

    def submit(self, task: Task) -> None:
        answer = self._pool.submit(_in_worker, partial(_joined, task))
        self._writes.append(self._thread.submit(self._write_after, self._writes[-1] if self._writes else None, answer))
        self.wait(self._most_waiting)


@contextmanager
def open_writer(work: object, jobs: int, out: TextIO) -> Iterator[Writer]:
    """A writer with this many workers. All that was submitted is written, even if the block ends in a bad input."""
    if jobs == 1:
        yield Writer(work, out)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as thread, _pool(work, jobs) as pool:
        writer = _PoolWriter(out, pool, thread, _QUEUED * jobs)
        try:
            yield writer
        except CasetagError:
            writer.wait()
            raise
        writer.wait()
