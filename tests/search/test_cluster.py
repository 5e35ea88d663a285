import errno
import os
import signal
import socket
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from keras_tuner.engine.trial import TrialStatus

from casetag.errors import CasetagError, MissingDataError, SettingsError
from casetag.search import oracle as oracles
from casetag.search import tuner
from casetag.search.folder import open_folder
from casetag.search.oracle import serving
from casetag.search.running import chief_address, run_job
from casetag.training import workers
from casetag.training.workers import share_of_machine
from tests.search import support
from tests.search.fakes import BROKEN_RATE, PATIENCE, SENTENCES, wait_for
from tests.search.support import GRID, assert_complete, free_port, make_job, role, run_in_role

pytestmark = pytest.mark.usefixtures("no_chart")
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture
def oracle(tmp_path):
    job = make_job(tmp_path)
    with open_folder(job.out, job.search) as folder:
        yield oracles.DurableOracle(folder, job.search)


@pytest.fixture
def as_worker(monkeypatch):
    def as_worker(job, port):
        for name, value in role("127.0.0.1", port, "here").items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("no_grpc_proxy", "127.0.0.1")
        return run_job(job)

    return as_worker


def exit_codes(*processes):
    for process in processes:
        process.join(PATIENCE)
    return [process.exitcode for process in processes]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_the_grid_has_a_trial_for_every_worker_at_once(oracle):
    trials = [oracle.create_trial(f"worker{number}") for number in range(len(GRID) + 1)]
    assert [trial.status for trial in trials] == [TrialStatus.RUNNING] * len(GRID) + [TrialStatus.IDLE]
    assert len({str(trial.hyperparameters.values) for trial in trials[:-1]}) == len(GRID)


def test_a_trial_stays_with_a_worker_for_as_long_as_it_shows_life(oracle, monkeypatch):
    class Clock:
        now = 0
        monotonic = classmethod(lambda clock: clock.now)

    monkeypatch.setattr(oracles, "time", Clock)
    slow, dead = (oracle.create_trial(name).trial_id for name in ("slow", "dead"))
    Clock.now = 50
    oracle.get_trial(slow)
    Clock.now = 100
    assert oracle.create_trial("new").trial_id == dead
    assert oracle.create_trial("newer").trial_id not in (slow, dead)


def test_a_worker_shows_life_during_a_trial(tmp_path, oracle, as_worker, monkeypatch):
    beats, job = threading.Semaphore(0), make_job(tmp_path)
    monkeypatch.setattr(tuner, "_HEARTBEAT_SECONDS", 0.01)
    get_trial = oracle.get_trial
    monkeypatch.setattr(oracle, "get_trial", lambda trial_id: beats.release() or get_trial(trial_id))

    def fit(*arguments, **options):
        assert beats.acquire(timeout=PATIENCE)
        return job.fit(*arguments, **options)

    with serving(oracle, "127.0.0.1", 0) as chief:
        as_worker(replace(job, fit=fit), chief.port)
    assert_complete(job.out)


def test_a_trial_that_two_workers_report_counts_once(tmp_path, oracle):
    trial = oracle.create_trial("slow")
    trial.status = TrialStatus.FAILED
    oracle.end_trial(trial)
    oracle.end_trial(trial)
    assert len(support.rows_of(tmp_path / "out")) == 1


def test_local_workers_run_side_by_side_and_a_killed_ones_trial_is_run_again(tmp_path):
    job = make_job(tmp_path, fatal=GRID[1], together=2)
    run_job(job, workers=2)
    assert_complete(job.out)
    assert sorted(job.fit.started()) == sorted([*GRID, GRID[1]])
    pids = {call["pid"] for call in job.fit.calls()}
    assert len(pids - {os.getpid()}) == 3
    assert not any(map(is_running, pids))
    assert {call["strategy"] for call in job.fit.calls()} == {"single"}


def test_a_finished_search_starts_no_worker(tmp_path, monkeypatch):
    run_job(job := make_job(tmp_path))
    monkeypatch.setattr(workers, "ProcessPoolExecutor", None)
    assert len(run_job(job, workers=2).trials) == len(GRID)


def test_a_local_workers_error_becomes_the_searchs(tmp_path):
    with pytest.raises(MissingDataError, match="no vectors"):
        run_job(make_job(tmp_path, {"learning_rate": [BROKEN_RATE]}), workers=2)


def test_a_trial_that_kills_every_worker_ends_the_search(tmp_path):
    job = make_job(tmp_path, {"hidden_units": [8], "learning_rate": [0.1]}, fatal=(8, 0.1), kills=9)
    with pytest.raises(CasetagError, match="killed 3 times in the trial hidden_units=8"):
        run_job(job, workers=2)
    assert len(job.fit.calls()) == 3


def test_one_workers_error_ends_the_others(tmp_path):
    job = make_job(tmp_path, {"learning_rate": [0.1, BROKEN_RATE]}, together=2, endless=0.1)
    with pytest.raises(MissingDataError):
        run_job(job, workers=2)
    assert not any(is_running(call["pid"]) for call in job.fit.calls())


@needs_proc
def test_local_workers_end_with_a_killed_chief(tmp_path, start):
    job = make_job(tmp_path, {"hidden_units": [8]}, together=2)
    chief = start(support.run_with_workers, job)
    wait_for(job.fit.calls)
    (call,) = job.fit.calls()
    assert is_running(call["pid"])
    chief.kill()
    wait_for(lambda: not is_running(call["pid"]))
    assert len(run_job(job).trials) == 1


def test_machines_share_a_search_by_keras_tuners_variables_and_need_no_common_folder(tmp_path, start):
    job, port = make_job(tmp_path, together=3), free_port()
    chief = start(run_in_role, job, port, "chief")
    others = [start(run_in_role, replace(job, out=tmp_path / name), port, name) for name in ("one", "two", "three")]
    assert exit_codes(chief, *others) == [0] * 4
    assert sorted(job.fit.started()) == sorted(GRID)
    assert_complete(job.out)


@pytest.mark.parametrize(("successor", "lease"), [("one", 600.0), ("two", 1.0)], ids=["restarted", "never back"])
def test_the_trial_of_a_machine_that_was_killed_is_run_again(tmp_path, start, successor, lease):
    job, port = make_job(tmp_path, fatal=GRID[2]), free_port()
    chief = start(run_in_role, job, port, "chief", lease)
    assert exit_codes(start(run_in_role, job, port, "one")) == [-signal.SIGKILL]
    assert exit_codes(start(run_in_role, job, port, successor), chief) == [0, 0]
    assert sorted(job.fit.started()) == sorted([*GRID, GRID[2]])
    assert_complete(job.out)


def test_a_new_chief_takes_the_result_that_a_killed_one_asked_for(tmp_path, start):
    job, port = make_job(tmp_path, together=2), free_port()
    chief, first = start(run_in_role, job, port, "chief"), start(run_in_role, job, port, "one")
    wait_for(job.fit.calls)
    chief.kill()
    chief.join()
    chief = start(run_in_role, job, port, "chief")
    with job.fit.log.open("a") as log:
        log.write('{"trial": []}\n')  # Lets the worker's trial end.
    assert exit_codes(first, chief) == [0, 0]
    assert [trial for trial in job.fit.started() if trial] == GRID
    assert_complete(job.out)


def test_a_worker_with_other_sentences_gets_no_trial(tmp_path, oracle, as_worker):
    with serving(oracle, "127.0.0.1", 0) as chief, pytest.raises(SettingsError, match="the chief has other"):
        as_worker(make_job(tmp_path, train=SENTENCES[1:]), chief.port)
    assert len(list(oracle.waiting)) == len(GRID)


def test_a_chief_that_cannot_save_stops_and_tells_its_worker(tmp_path, oracle, as_worker, monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    with serving(oracle, "127.0.0.1", 0) as chief:
        with pytest.raises(CasetagError, match=r"could not save a trial.*No space"):
            as_worker(make_job(tmp_path), chief.port)
        with pytest.raises(OSError, match="No space"):
            chief.wait()


@needs_proc
def test_the_chief_listens_only_where_it_is_told_and_alone(oracle):
    with serving(oracle, "127.0.0.1", 0) as chief:
        tables = (table for name in ("tcp", "tcp6") if (table := Path("/proc/net", name)).exists())
        sockets = [line.split()[1] for table in tables for line in table.read_text().splitlines()[1:]]
        (address,) = (name.partition(":")[0] for name in sockets if name.endswith(f":{chief.port:04X}"))
        assert address[-8:] == socket.inet_aton("127.0.0.1")[::-1].hex().upper()
        with pytest.raises(SettingsError, match="cannot listen"), serving(oracle, "127.0.0.1", chief.port):
            pass


@pytest.mark.parametrize(
    ("host", "port", "cause"),
    [("127.0.0.1", "", "needs KERASTUNER_ORACLE_PORT"), ("", "80", "needs KERASTUNER_ORACLE_IP"), ("h", "0", "1 to")],
)
def test_faulty_variables_are_named(monkeypatch, host, port, cause):
    for name, value in role(host, port, "chief").items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError, match=cause):
        chief_address()


@pytest.mark.parametrize(
    ("gpus", "shares"),
    [([], [None, None]), (["4", "5", "6", "7"], ["4,6", "5,7"]), (["0", "1"], ["0", "1", "0"]), (["0"], ["0", "0"])],
)
def test_workers_divide_the_cores_and_gpus(monkeypatch, gpus, shares):
    monkeypatch.delenv("TF_NUM_INTRAOP_THREADS", raising=False)
    found = [share_of_machine(index, len(shares), 12, gpus) for index in range(len(shares))]
    assert [share.get("CUDA_VISIBLE_DEVICES") for share in found] == shares
    assert {share["TF_NUM_INTRAOP_THREADS"] for share in found} == {str(12 // len(shares))}
    assert ("TF_FORCE_GPU_ALLOW_GROWTH" in found[0]) == (len(set(shares)) < len(shares) and bool(gpus))
