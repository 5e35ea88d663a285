"""Runs a job: in this process, with local workers, or as one machine's part of a search."""

import logging

from casetag.errors import DivergedError
from casetag.search.chief import serving
from casetag.search.cluster import Role
from casetag.search.folder import open_folder
from casetag.search.job import Job
from casetag.search.oracle import build_oracle
from casetag.search.record import Search
from casetag.search.tuner import Tuner, work_for_chief
from casetag.search.workers import run_workers

logger = logging.getLogger(__name__)


def run_job(job: Job, *, workers: int = 1, role: Role | None = None) -> Search:
    """Run the trials that the job's folder lacks. A worker's results go to its chief, so it returns none."""
    if role and not role.is_chief:
        logger.info("asking the chief at %s:%d for trials", role.host, role.port)
        work_for_chief(job)
        return job.search
    with open_folder(job.out, job.search) as folder:
        oracle = build_oracle(folder, job.search)
        logger.info("a search of %d trials; %s holds %d", job.search.size, job.out, len(folder.search.trials))
        if role:
            with serving(oracle, role.host, role.port) as chief:
                logger.info("waiting for workers at %s:%d", role.host, role.port)
                chief.wait_until(lambda: oracle.is_over and not oracle.live_workers())
        elif workers > 1:
            run_workers(job, oracle, workers)
        else:
            Tuner(job, oracle).search()
        folder.finish()
    if folder.search.best is None:
        raise DivergedError(f"every trial in {job.out} diverged; try lower learning rates")
    return folder.search
