"""`--workers N`: trials in other processes of this machine, which read the job from a file."""

import pickle
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path

from casetag.corpora.spool import spool
from casetag.files import atomic_file
from casetag.search.job import Job
from casetag.search.record import CHECKPOINTS
from casetag.search.space import Values, describe
from casetag.training.schedule import Epoch
from casetag.training.workers import side_by_side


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
    file = job.out / CHECKPOINTS / ".job"
    _write_job(job, file)
    return side_by_side([(f"the trial {describe(values)}", partial(_run, file, values)) for values in trials], count)
