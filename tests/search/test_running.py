import errno
import itertools
import json
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.plugins.hparams.metadata import parse_session_start_info_plugin_data
from tensorboard.util.tensor_util import make_ndarray

from casetag.errors import DivergedError, InputError, MissingDataError
from casetag.search import folder
from casetag.search.curves import draw_curves
from casetag.search.record import load_search
from casetag.search.running import run_job
from casetag.search.tuning import embedding_digests
from casetag.zoo.settings import Settings, read_settings
from tests.search import support
from tests.search.fakes import BROKEN_RATE, DIVERGING_RATE, SENTENCES, score_of
from tests.search.support import GRID, SPACE, assert_complete, make_job, rows_of, scores_of

pytestmark = pytest.mark.usefixtures("no_chart")


def contents(out):
    files = (file for file in out.rglob("*") if file.is_file() and ".part" not in str(file) and file.name != ".lock")
    # TensorBoard stamps the time into its files and their names.
    pairs = ((file.parent, True) if "tfevents" in file.name else (file, file.read_bytes()) for file in files)
    return {path.relative_to(out): content for path, content in pairs}


def test_a_grid_runs_each_trial_once_and_reports_it(tmp_path):
    job = make_job(tmp_path)
    search = run_job(job)
    assert job.fit.started() == GRID
    assert {call["strategy"] for call in job.fit.calls()} == {"single"}
    assert_complete(job.out)
    assert {(row["status"], row["best_epoch"], row["epochs_run"]) for row in rows_of(job.out)} == {
        ("completed", "2", "3")
    }
    assert read_settings(job.out / "best.toml") == search.best.values == {"hidden_units": 8, "learning_rate": 0.001}
    ranking = [line.replace("|", "").split() for line in (job.out / "ranking.md").read_text().splitlines()[2:]]
    assert [row[3] for row in ranking] == sorted((f"{score_of(*trial):.2f}" for trial in GRID), reverse=True)
    assert load_search(job.out) == search


def test_tensorboard_reads_each_trials_curve_and_values(tmp_path):
    job = make_job(tmp_path)
    run_job(job)
    assert len(list((job.out / "tensorboard").iterdir())) == len(GRID)
    events = EventAccumulator(str(job.out / "tensorboard" / "trial-001"), {"tensors": 0}).Reload()
    curve = {event.step: make_ndarray(event.tensor_proto).item() for event in events.Tensors("val_score")}
    best = score_of(*GRID[0])
    assert curve == pytest.approx({1: best - 9, 2: best, 3: best - 1})
    (content,) = events.PluginTagToContent("hparams").values()
    assert parse_session_start_info_plugin_data(content).hparams["hidden_units"].number_value == 8


def test_the_curves_show_the_best_trial_with_each_value(tmp_path):
    units, rates = draw_curves(run_job(make_job(tmp_path, SPACE | {"dropout": [0.1]}))).axes
    assert [line.get_ydata()[1] for line in units.lines] == [score_of(size, 0.001) for size in (8, 2, 4)]
    assert [line.get_label() for line in rates.lines] == ["0.1 (82.57)", "0.001 (82.67)"]


def test_a_recorded_search_is_read_and_drawn_without_tensorflow(tmp_path):
    run_job(job := make_job(tmp_path))
    code = "import sys, casetag; casetag.draw_curves(casetag.load_search(sys.argv[1])); print('keras' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, job.out], text=True) == "False\n"


def test_any_kind_of_setting_can_be_searched(tmp_path):
    space = {"highway": [True, False], "decoder": ["crf"], "embeddings": [["words"], ["words", "shape"]]}
    job, seen = make_job(tmp_path, space), []

    def fit(settings, *arguments, **options):
        seen.append((settings.network.highway, settings.features.embeddings))
        return job.fit(settings, *arguments, **options)

    search = run_job(replace(job, fit=fit))
    assert seen == list(itertools.product([True, False], [("words",), ("words", "shape")]))
    assert read_settings(job.out / "best.toml") == {"highway": True, "decoder": "crf", "embeddings": ["words"]}
    assert load_search(job.out).trials == search.trials


@pytest.mark.parametrize("random", [None, 2])
def test_after_a_kill_at_any_write_the_same_search_runs_just_what_is_missing(tmp_path, start, random):
    space = {"hidden_units": [8, 2, 4], "learning_rate": [0.1]}
    run_job(whole := make_job(tmp_path / "whole", space, random=random))
    for rename in itertools.count(1):
        job = make_job(tmp_path / str(rename), space, random=random)
        process = start(support.run_killed, job, rename)
        process.join()
        if process.exitcode == 0:
            break
        assert process.exitcode == -signal.SIGKILL
        kept = len(load_search(job.out).trials) if rename > 1 else 0
        job.fit.log.unlink()
        run_job(job)
        assert job.fit.started() == whole.fit.started()[kept:]
        assert contents(job.out) == contents(whole.out)
    assert rename > 5 * whole.search.size


@pytest.mark.parametrize("fatal", [GRID[0], GRID[2], GRID[-1]])
def test_a_trial_that_was_killed_is_run_again(tmp_path, start, fatal):
    job = make_job(tmp_path, fatal=fatal)
    process = start(support.run_killed, job, None)
    process.join()
    assert process.exitcode == -signal.SIGKILL
    run_job(job)
    assert sorted(job.fit.started()) == sorted([*GRID, fatal])
    assert_complete(job.out)


def test_a_full_disk_leaves_the_earlier_trials_whole(tmp_path, monkeypatch):
    run_job(make_job(tmp_path, SPACE | {"hidden_units": [8]}))
    job = make_job(tmp_path)
    before = contents(job.out)

    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", no_space)
        run_job(job)
    assert contents(job.out) == before
    run_job(job)
    assert_complete(job.out)


def test_diverging_trials_are_recorded_as_failed_and_never_run_again(tmp_path):
    # keras-tuner gives up after three failures in a row.
    job = make_job(tmp_path, {"learning_rate": [DIVERGING_RATE, 0.1], "hidden_units": [1, 2, 3, 4]})
    run_job(job)
    assert run_job(job).best.values == {"learning_rate": 0.1, "hidden_units": 4}
    assert [(row["status"], row["score"] == "") for row in rows_of(job.out)[3:5]] == [
        ("failed", True),
        ("completed", False),
    ]
    assert (job.out / "ranking.md").read_text().count("failed") == 4
    assert len(job.fit.started()) == 8


def test_a_search_in_which_all_diverge_has_no_best_settings(tmp_path):
    run_job(make_job(tmp_path))
    job = make_job(tmp_path, {"dropout": [0.1], "learning_rate": [DIVERGING_RATE]})
    with pytest.raises(DivergedError, match="every trial"):
        run_job(job)
    assert not (job.out / "best.toml").exists()
    assert not draw_curves(load_search(job.out)).axes[0].lines


def test_a_dev_loss_that_is_no_number_fails_the_trial(tmp_path):
    job = replace(make_job(tmp_path), fit=lambda *_, **__: [{"val_score": 1.0, "val_loss": float("nan")}])
    with pytest.raises(DivergedError):
        run_job(job)


def test_any_other_error_stops_the_search_and_is_no_result(tmp_path):
    job = make_job(tmp_path, {"hidden_units": [8], "learning_rate": [0.1, BROKEN_RATE, 0.2]})
    with pytest.raises(MissingDataError):
        run_job(job)
    assert_complete(job.out, [(8, 0.1)])


def test_a_changed_space_runs_only_its_new_trials_and_forgets_none(tmp_path):
    run_job(job := make_job(tmp_path))
    run_job(make_job(tmp_path, {"learning_rate": [0.001], "hidden_units": [16, 4]}))
    assert_complete(job.out, [(16, 0.001), (4, 0.001)])
    run_job(job)
    assert_complete(job.out)
    assert job.fit.started() == [*GRID, (16, 0.001)]


def test_a_setting_can_join_and_leave_the_space(tmp_path):
    job = make_job(tmp_path, SPACE | {"dropout": [0.9, Settings().network.dropout]})
    run_job(make_job(tmp_path))
    run_job(job)
    assert len(rows_of(job.out)) == len(job.fit.started()) == 12
    assert [trial.number for trial in run_job(make_job(tmp_path)).trials] == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"train": SENTENCES[1:]}, "sentences differ"),
        ({"settings": {"epochs": 2}}, "epochs was 30 and is now 2"),
        ({"files": {"vectors.txt": "new"}}, "vectors.txt has changed"),
    ],
)
def test_scores_that_cannot_be_compared_are_not_mixed(tmp_path, change, cause):
    run_job(job := make_job(tmp_path, files={"vectors.txt": "old"}))
    before = contents(job.out)
    with pytest.raises(InputError, match=f"holds another search: .*{cause}"):
        run_job(make_job(tmp_path, **change))
    assert contents(job.out) == before


@pytest.mark.parametrize("source", ["glove:{}/a.zip", "glove:{}/a.zip/inner.txt", "elmo:{}", "word2vec:train:{}/a.zip"])
def test_an_embedding_file_is_known_by_its_content(tmp_path, source):
    digests = []
    for content in (b"one", b"two", b"one"):
        (tmp_path / "a.zip").write_bytes(content)
        digests.append(embedding_digests(Settings().with_embeddings(source.format(tmp_path)), {}))
    assert digests[0] == digests[2] != digests[1]


def test_random_search_follows_its_seed_and_can_be_extended(tmp_path):
    space = {"hidden_units": list(range(1, 21)), "learning_rate": [0.1, 0.001]}
    jobs = [make_job(tmp_path / name, space, random=5, settings={"seed": int(name[0])}) for name in ("0", "0b", "1")]
    first, again, other = (run_job(job) and job.fit.started() for job in jobs)
    assert first == again != other
    assert len(set(first)) == 5
    # keras-tuner alone would run out of patience before it had drawn them all.
    run_job(make_job(tmp_path / "0", space, random=99))
    assert len(jobs[0].fit.started()) == len(scores_of(jobs[0].out)) == 40


def test_two_searches_cannot_share_a_folder(tmp_path):
    job = make_job(tmp_path)
    with folder.open_folder(job.out, job.search), pytest.raises(InputError, match="another search is running"):
        run_job(job)


def test_files_of_the_same_names_are_not_overwritten(tmp_path):
    job = make_job(tmp_path)
    job.out.mkdir()
    (job.out / "trials.csv").write_text("mine")
    with pytest.raises(InputError, match=r"holds trials\.csv but no search\.json"):
        run_job(job)
    assert (job.out / "trials.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda saved: json.dumps(saved)[:-9], "not valid JSON"),
        (lambda saved: json.dumps(saved | {"format": 2}), "its format is 2"),
        (lambda saved: json.dumps(saved | {"data": {}}), "lacks 'fingerprint'"),
        (lambda saved: json.dumps(saved | {"finished": [saved["finished"][0] | {"best_epoch": 9}]}), "cannot be read"),
        (lambda saved: "[]", "cannot be read"),
    ],
)
def test_a_damaged_record_is_refused(tmp_path, damage, cause):
    run_job(job := make_job(tmp_path))
    record = job.out / "search.json"
    record.write_text(damage(json.loads(record.read_text())))
    with pytest.raises(InputError, match=f"search.json.*{cause}"):
        run_job(job)
