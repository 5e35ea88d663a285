"""All that a process needs to run trials."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from casetag.corpora.spool import spool
from casetag.search.record import Search
from casetag.search.training import train_trial
from casetag.text.sentence import Sentence
from casetag.training.schedule import Epoch


@dataclass(frozen=True)
class Job:
    """A search, its sentences and its folder. `fit` takes the arguments of `train_trial`."""

    search: Search
    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    out: Path
    strategy: str = "mirrored"
    fit: Callable[..., list[Epoch]] = train_trial

    def send(self, pipe: IO[bytes]) -> None:
        """Pass the job to a child process, a sentence at a time, so that a corpus on disk stays out of memory."""
        for part in chain([replace(self, train=(), dev=())], self.train, [None], self.dev, [None]):
            pickle.dump(part, pipe)
        pipe.flush()

    @staticmethod
    def receive(pipe: IO[bytes]) -> "Job":
        """The job that the parent process sends."""
        job: Job = pickle.load(pipe)
        train, dev = (spool(iter(partial(pickle.load, pipe), None)) for _ in range(2))
        return replace(job, train=train, dev=dev)
