"""Searches whose trials need no training, and real processes to run them in."""

import csv
import itertools
import json
import multiprocessing
import os
import signal
import socket
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from casetag.cli.main import main
from casetag.errors import DivergedError, MissingDataError
from casetag.search import folder, oracle, worker
from casetag.search.cluster import Role, role_from_environment
from casetag.search.job import Job
from casetag.search.provenance import describe_data
from casetag.search.record import Search
from casetag.search.running import run_job
from casetag.search.space import checked_space
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings

SPACE = {"hidden_units": [8, 2, 4], "learning_rate": [0.1, 0.001]}
GRID = list(itertools.product(*SPACE.values()))
SENTENCES = [
    Sentence(["The", noun, verb], ["DT", "NN", "VBD"]) for noun in ("dog", "cat", "ship") for verb in ("left", "sank")
]
DIVERGING_RATE, BROKEN_RATE = 9.0, 7.0
PATIENCE = 600

# Forked from one process that has imported TensorFlow, which saves seconds for each.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["pytest", "casetag.search.running", "tensorboard.plugins.hparams.summary_v2"])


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

    def calls(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()] if self.log.exists() else []

    def started(self):
        return [tuple(call["trial"]) for call in self.calls()]

    def __call__(self, settings, train, dev, *, strategy, checkpoint):
        assert list(train) and list(dev) == SENTENCES
        trial = settings.network.hidden_units, settings.training.learning_rate
        with self.log.open("a") as log:
            log.write(json.dumps({"trial": trial, "pid": os.getpid(), "strategy": strategy}) + "\n")
        wait_for(lambda: len(self.started()) >= self.together)
        if trial == self.fatal and self.started().count(trial) <= self.kills:
            kill_self()
        if trial[1] == DIVERGING_RATE:
            raise DivergedError("the loss became nan")
        if trial[1] == BROKEN_RATE:
            raise MissingDataError("there are no vectors")
        return [{"loss": 1.0, "seconds": 0.5, "val_score": score_of(*trial) - gap} for gap in (9, 0, 1)]


def make_job(place, space=SPACE, *, settings=None, train=SENTENCES, random=None, files=None, **fake):
    place.mkdir(exist_ok=True)
    data = describe_data("sample", train, SENTENCES)
    search = Search(Settings().change(**settings or {}), checked_space(space), data, files or {}, random)
    return Job(search, train, SENTENCES, place / "out", "single", FakeFit(place / "log", **fake))


def rows_of(out):
    with (out / "trials.csv").open() as file:
        return list(csv.DictReader(file))


def scores_of(out):
    return {(int(row["hidden_units"]), float(row["learning_rate"])): row["score"] for row in rows_of(out)}


def assert_complete(out, grid=GRID):
    assert len(rows_of(out)) == len(grid)
    assert scores_of(out) == {trial: str(score_of(*trial)) for trial in grid}


class Blank:
    """Stands for the chart, which takes longer to draw than a whole search here."""

    def __init__(self, search):
        pass

    def savefig(self, file, dpi):
        file.write_bytes(b"chart")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def run_killed(job, rename):
    """Run a search, and be killed just before it puts its nth file in place."""
    folder.draw_curves, renames = Blank, itertools.count(1)
    sys.addaudithook(lambda event, _: event == "os.rename" and next(renames) == rename and kill_self())
    run_job(job)


def run_in_role(job, port, tuner_id, lease=60.0):
    """Take part in a search by keras-tuner's variables."""
    os.environ.update(Role("127.0.0.1", port, tuner_id).to_environment(), no_grpc_proxy="127.0.0.1")
    folder.draw_curves, oracle.LEASE_SECONDS = Blank, lease
    run_job(job, role=role_from_environment())


def run_with_workers(job):
    run_job(job, workers=2)


def _run_worker(stdin, stdout, environment):
    os.environ.update(environment)
    os.dup2(stdin.fileno(), 0)
    os.dup2(stdout.fileno(), 1)
    sys.stdin = os.fdopen(0)
    worker.main()


class ForkedWorker:
    """Stands for the `Popen` of a local worker. The process is as real, but need not import TensorFlow again."""

    def __init__(self, command, *, env, **_):
        (its_input, self._input), (self._output, its_output) = (processes.Pipe(duplex=False) for _ in range(2))
        self._process = processes.Process(target=_run_worker, args=(its_input, its_output, env))
        self._process.start()
        its_input.close()
        its_output.close()
        self.stdin, self.kill = os.fdopen(self._input.fileno(), "wb", closefd=False), self._process.kill

    def poll(self):
        return self._process.exitcode

    def communicate(self):
        self._process.join()
        return os.read(self._output.fileno(), 1 << 16), None


def run_command_killed(arguments, out):
    """Run the command, and be killed in the second epoch of its second trial."""

    def watch(event, details):
        replaces_checkpoint = event == "os.rename" and ".unfinished" in str(details[1]) and Path(details[1]).exists()
        if replaces_checkpoint and (out / "trials.csv").exists():
            kill_self()

    sys.addaudithook(watch)
    sys.argv = ["casetag", *arguments]
    main()
