"""Trials that need no training. A worker imports this, so it imports no TensorFlow."""

import json
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from casetag.errors import DivergedError, MissingDataError
from casetag.text.sentence import Sentence

SENTENCES = [
    Sentence(["The", noun, verb], ["DT", "NN", "VBD"]) for noun in ("dog", "cat", "ship") for verb in ("left", "sank")
]
DIVERGING_RATE, BROKEN_RATE = 9.0, 7.0
PATIENCE = 600


def score_of(hidden_units, learning_rate):
    return round(80 + hidden_units / 3 - learning_rate, 4)


def kill_self():
    os.kill(os.getpid(), signal.SIGKILL)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@dataclass(frozen=True)
class FakeFit:
    """Notes each call in `log`. The second of its three epochs is the best."""

    log: Path
    #: The trial in which the process is killed, the first `kills` times.
    fatal: tuple | None = None
    kills: int = 1
    #: No trial ends until this many have started.
    together: int = 0
    #: The learning rate of a trial that never ends.
    endless: float | None = None

    def calls(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()] if self.log.exists() else []

    def started(self):
        return [tuple(call["trial"]) for call in self.calls()]

    def __call__(self, settings, train, dev, *, init, strategy, checkpoint, dev_casings):
        assert list(train) and list(dev) == SENTENCES
        trial = settings.network.hidden_units, settings.training.learning_rate
        with self.log.open("a") as log:
            log.write(json.dumps({"trial": trial, "pid": os.getpid(), "strategy": strategy}) + "\n")
        wait_for(lambda: len(self.started()) >= self.together and trial[1] != self.endless)
        if trial == self.fatal and self.started().count(trial) <= self.kills:
            kill_self()
        if trial[1] == DIVERGING_RATE:
            raise DivergedError("the loss became nan")
        if trial[1] == BROKEN_RATE:
            raise MissingDataError("there are no vectors")
        return [{"loss": 1.0, "seconds": 0.5, "val_score": score_of(*trial) - gap} for gap in (9, 0, 1)]
