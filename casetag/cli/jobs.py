"""`--jobs`: work done in this process or in several, with its answers written in order."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from casetag.errors import CasetagError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")
#: Gives a result, when it is called with the command's work. It must pickle.
Task = Callable[[Any], T]

#: How many tasks may wait for each worker, which bounds the memory.
_QUEUED = 4
_work: Any = None
_busy, _stopped = threading.Event(), threading.Event()


def _start_worker(work: object, stop: Any) -> None:
    from _thread import interrupt_main
    from multiprocessing import connection, parent_process

    from casetag.cli.main import prepare_process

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
    prepare_process()
    signal.signal(signal.SIGINT, drop_task)
    threading.Thread(target=watch_parent, daemon=True).start()


def _in_worker(task: Task[T]) -> T:
    _busy.set()
    try:
        if _stopped.is_set():
            raise KeyboardInterrupt
        return task(_work)
    finally:
        _busy.clear()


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


def each(work: object, jobs: int, tasks: Iterable[Task[T]]) -> Generator[T, None, None]:
    """The result of each task, in order."""
    if jobs == 1:
        yield from (task(work) for task in tasks)
        return
    with _pool(work, jobs) as pool:
        yield from pool.map(_in_worker, tasks)


@contextmanager
def in_order(work: object, jobs: int, receive: Callable[[T], None]) -> Iterator[Callable[[Task[T]], None]]:
    """A function that takes tasks. Each one's result goes to `receive` as soon as it and those before it are done.

    All that was submitted is received, even if the block ends in a bad input; nothing is after `receive` has failed.
    """
    if jobs == 1:
        yield lambda task: receive(task(work))
        return
    from concurrent.futures import ThreadPoolExecutor

    pending: deque[Future[None]] = deque()

    def receive_after(before: "Future[None] | None", result: "Future[T]") -> None:
        if before:
            before.result()
        receive(result.result())

    def wait(left: int = 0) -> None:
        while pending and (pending[0].done() or len(pending) > left):
            pending[0].result()
            pending.popleft()

    def submit(task: Task[T]) -> None:
        pending.append(thread.submit(receive_after, pending[-1] if pending else None, pool.submit(_in_worker, task)))
        wait(_QUEUED * jobs)

    # A thread receives, so that a pipe gets its answers while this one waits for more input.
    with ThreadPoolExecutor(1) as thread, _pool(work, jobs) as pool:
        try:
            yield submit
        except CasetagError:
            wait()
            raise
        wait()
