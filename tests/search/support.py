"""Searches whose trials need no training, and real processes to run them in."""

import csv
import itertools
import multiprocessing
import os
import socket
import sys
from pathlib import Path

from casetag.cli.main import main
from casetag.search import folder, oracle
from casetag.search.job import Job
from casetag.search.record import Search
from casetag.search.running import VARIABLES, run_job
from casetag.search.space import checked_space
from casetag.search.tuning import describe_data
from casetag.zoo.settings import Settings
from tests.search.fakes import SENTENCES, FakeFit, kill_self, score_of

SPACE = {"hidden_units": [8, 2, 4], "learning_rate": [0.1, 0.001]}
GRID = list(itertools.product(*SPACE.values()))

# Forked from one process that has imported TensorFlow, which saves seconds for each.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["pytest", "casetag.search.running", "tensorboard.plugins.hparams.api"])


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


def role(host, port, tuner_id):
    return dict(zip(VARIABLES, (host, str(port), tuner_id), strict=True))


def run_in_role(job, port, tuner_id, lease=60.0):
    """Take part in a search by keras-tuner's variables."""
    os.environ.update(role("127.0.0.1", port, tuner_id), no_grpc_proxy="127.0.0.1")
    folder.draw_curves, oracle.LEASE_SECONDS = Blank, lease
    run_job(job)


def run_with_workers(job):
    run_job(job, workers=2)


def run_command_killed(arguments, out):
    """Run the command, and be killed in the second epoch of its second trial."""

    def watch(event, details):
        replaces_checkpoint = event == "os.rename" and ".unfinished" in str(details[1]) and Path(details[1]).exists()
        if replaces_checkpoint and (out / "trials.csv").exists():
            kill_self()

    sys.addaudithook(watch)
    sys.argv = ["casetag", *arguments]
    main()
