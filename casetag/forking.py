"""Lets a process fork while another of its threads tags.

A child has only the thread that forked it, so a lock that another thread held at that moment stays locked for good.
ONNX Runtime's allocator, Python's imports and our caches all have such locks. So a fork waits until no thread is
inside `delaying_forks`, which is at most the time that one batch takes.
"""

# Hooks run in reverse order of registration. That of `logging` takes a lock that imports need, so it must be older.
import logging  # noqa: F401
import os
import sys
import threading
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from weakref import WeakSet

from casetag.errors import ModelError

#: A lock for each thread, so that threads wait for a fork and never for each other.
_own = threading.local()
_locks: WeakSet[AbstractContextManager[bool]] = WeakSet()
_listing = threading.RLock()
_held_for_fork = ExitStack()
_tensorflow_process: int | None = None


def delaying_forks() -> AbstractContextManager[bool]:
    """A context for brief work that takes locks. It may be nested, and must not hold a `yield`."""
    lock: AbstractContextManager[bool] | None = getattr(_own, "lock", None)
    if lock is None:
        with _listing:
            lock = _own.lock = threading.RLock()
            _locks.add(lock)
    return lock


def claim_tensorflow() -> None:
    """Note that this process runs TensorFlow, or refuse if its parent did: the thread pools are lost in a fork."""
    global _tensorflow_process
    _tensorflow_process = _tensorflow_process or os.getpid()
    if _tensorflow_process != os.getpid():
        raise ModelError(
            "this model runs on TensorFlow, which hangs in a forked process; "
            'start processes with multiprocessing.set_start_method("spawn")'
        )


def _before_fork() -> None:
    _listing.acquire()
    for lock in list(_locks):
        _held_for_fork.enter_context(lock)


def _after_fork() -> None:
    _held_for_fork.close()
    _listing.release()


def _unlock_cached_properties() -> None:
    """Before Python 3.12, each `cached_property` has one lock for all the instances of its class."""
    modules = [module for name, module in list(sys.modules.items()) if module and name.startswith("casetag.")]
    classes = {value for module in modules for value in vars(module).values() if isinstance(value, type)}
    for member in (member for one in classes for member in vars(one).values()):
        if isinstance(member, cached_property) and hasattr(member, "lock"):
            member.lock = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
    os.register_at_fork(after_in_child=_unlock_cached_properties)
