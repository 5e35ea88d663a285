"""Runs a job: in this process, with local workers, or as one machine's part of a search."""

import logging
import os
from contextlib import closing

import grpc
import keras_tuner

from casetag.errors import CasetagError, DivergedError, SettingsError
from casetag.search.folder import open_folder
from casetag.search.job import Job
from casetag.search.oracle import OBJECTIVE, DurableOracle, serving, values_of
from casetag.search.record import Search
from casetag.search.tuner import Tuner
from casetag.search.workers import run_in_workers

logger = logging.getLogger(__name__)

#: How keras-tuner gives a process its part in a search on several machines.
VARIABLES = _HOST, _PORT, _NAME = "KERASTUNER_ORACLE_IP", "KERASTUNER_ORACLE_PORT", "KERASTUNER_TUNER_ID"


def chief_address() -> tuple[str, int] | None:
    """The host and port that keras-tuner's variables name, if they are set."""
    if _HOST not in os.environ:
        return None
    if missing := [name for name in VARIABLES if not os.environ.get(name)]:
        raise SettingsError(f"a search across machines also needs {' and '.join(missing)}")
    port = os.environ[_PORT]
    if not (port.isdecimal() and 0 < int(port) < 2**16):
        raise SettingsError(f"{_PORT} must be a number from 1 to 65535, not {port!r}")
    return os.environ[_HOST], int(port)


def run_job(job: Job, *, workers: int = 1) -> Search:
    """Run the trials that the job's folder lacks. A worker's results go to its chief, so it returns none."""
    address = chief_address()
    if address and workers > 1:
        raise SettingsError(f"with {_HOST} set, each process is one worker; start one for each instead")
    if address and "chief" not in os.environ[_NAME]:
        logger.info("asking the chief at %s:%d for trials", *address)
        try:
            Tuner(job, keras_tuner.Oracle(OBJECTIVE)).search()
        except grpc.RpcError as error:
            raise CasetagError(f"lost the chief ({error.details()}); run the same command again to go on") from None
        return job.search
    with open_folder(job.out, job.search) as folder:
        oracle = DurableOracle(folder, job.search)
        logger.info("a search of %d trials; %s holds %d", job.search.size, job.out, len(folder.search.trials))
        if address:
            with serving(oracle, *address) as chief:
                logger.info("waiting for workers at %s:%d", *address)
                chief.wait()
        elif workers > 1:
            tuner, trials = Tuner(job, oracle), list(oracle.waiting)
            with closing(run_in_workers(job, [values_of(one, job.search) for one in trials], workers)) as results:
                for at, history in results:
                    tuner.report(trials[at], history)
        else:
            Tuner(job, oracle).search()
        folder.finish()
    if folder.search.best is None:
        raise DivergedError(f"every trial in {job.out} diverged; try lower learning rates")
    return folder.search
