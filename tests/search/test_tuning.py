import gc
import signal
import subprocess
import sys
import weakref

import pytest
import tensorflow as tf

import casetag
from casetag.cli.guard import until_exit
from casetag.cli.main import build_app
from casetag.errors import InputError, SettingsError
from casetag.search import running
from casetag.search.record import Trial
from casetag.search.reports import best_settings
from casetag.training import loop
from casetag.zoo.choices import read_choices
from casetag.zoo.settings import Settings, read_settings
from tests.search import support
from tests.search.fakes import SENTENCES
from tests.search.support import rows_of

SMALL = {"embeddings": ["words"], "word_size": 4, "epochs": 2, "batch_size": 2}


@pytest.fixture
def planned(monkeypatch, tmp_path):
    """`tune`, returning the job that it would run."""
    monkeypatch.setattr(running, "run_job", lambda job, **_: job)
    return lambda *splits, **options: casetag.tune(*splits, out=tmp_path, **options)


def numbered(count):
    return (casetag.Sentence([str(number)], ["CD"]) for number in range(count))


def test_without_dev_a_tenth_is_held_out_before_the_sample_is_drawn(planned):
    whole, job = planned(numbered(200)), planned(numbered(200), sample=(50, 5))
    assert [len(split) for split in (whole.train, whole.dev, job.train, job.dev)] == [180, 20, 50, 5]
    assert all(sentence in whole.dev and sentence not in whole.train for sentence in job.dev)
    assert all(sentence in whole.train for sentence in job.train)
    assert job.search.key == planned(numbered(200), sample=(50, 5)).search.key != whole.search.key


def test_the_quick_profile_takes_a_sample(planned):
    job = planned(numbered(900), numbered(300), profile="quick")
    assert (len(job.train), len(job.dev), job.search.size) == (500, 200, 4)


@pytest.mark.parametrize("option", [{"workers": 0}, {"random": 0}, {"sample": (None, 0)}, {"strategy": "multi-worker"}])
def test_a_faulty_option_is_named(planned, option):
    with pytest.raises(SettingsError, match=next(iter(option))):
        planned(SENTENCES, **option)


@pytest.mark.slow
def test_a_trial_trains_under_the_strategy_and_leaves_nothing_in_memory(tmp_path, monkeypatch, no_chart):
    strategies, leftovers = [], []
    train = loop.Trainer.train

    def watched(trainer, *arguments, **options):
        history = train(trainer, *arguments, **options)
        weight = trainer.network.trainable_weights[0].value
        strategies.append(type(weight.distribute_strategy))
        leftovers.extend(map(weakref.ref, (trainer.network, weight)))
        return history

    def graphs():
        return sum(issubclass(type(thing), tf.__internal__.FuncGraph) for thing in gc.get_objects())

    monkeypatch.setattr(loop.Trainer, "train", watched)
    before = graphs()
    search = casetag.tune(SENTENCES, SENTENCES, out=tmp_path, space={"hidden_units": [2]}, settings=SMALL)
    assert len(search.best.history["val_score"]) == 2
    assert strategies == [tf.distribute.MirroredStrategy]
    assert [leftover() for leftover in leftovers] == [None, None]
    assert graphs() <= before


@pytest.mark.parametrize(
    "options",
    [
        {"task": "ner", "preset": "bilstm", "profile": "quick", "settings": {"casing": "half", "seed": 3}},
        {"task": "pos", "profile": "paper", "embeddings": ["word2vec:train"]},
        {"preset": Settings().change(heads=["pos", "truecase"], highway=True)},
        {"task": "punctuate"},
        {"init": "en-pos"},
    ],
)
def test_the_best_file_alone_gives_the_winners_settings(planned, tmp_path, options):
    search = planned(SENTENCES, SENTENCES, **options).search
    winner = Trial(1, {name: values[-1] for name, values in search.space.items()}, 1, {"val_score": [90.0]})
    (tmp_path / "best.toml").write_text(best_settings(winner, search.origin))
    assert read_settings(tmp_path / "best.toml") == winner.values
    rebuilt = casetag.Tagger(**vars(read_choices(tmp_path / "best.toml")))
    assert rebuilt.settings == search.settings.change(**winner.values)
    assert (rebuilt.start is not None) == ("init" in options)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('preset = "bilstm"', r"no \[settings\] table"),
        ('preset = "big"\n[settings]', "unknown preset 'big'"),
        ("profile = 2\n[settings]", "each a string"),
        ("[shared]\nunits = 2\n[settings]", "unknown setting 'units'"),
    ],
)
def test_a_faulty_best_file_is_named(tmp_path, text, cause):
    (tmp_path / "best.toml").write_text(text)
    with pytest.raises(InputError, match=f"best.toml.*{cause}"):
        read_choices(tmp_path / "best.toml")


@pytest.mark.slow
def test_a_search_over_casings_scores_every_trial_on_the_same_text(tmp_path, no_chart):
    # On dev in its own casing, `cased` would be always right, and win.
    text = [casetag.Sentence(["Ann", "met", "Bob"], ["NNP", "VBD", "NNP"])] * 8 + SENTENCES * 2
    values = SMALL | {"encoder": "window", "window": 0, "decoder": "softmax", "fold_words": False, "dropout": 0}
    values |= {"unknown_rate": 0, "learning_rate": 0.1, "epochs": 3}
    options = {"out": tmp_path, "settings": values, "strategy": "single"}
    search = casetag.tune(text, text, space={"casing": ["cased", "both"]}, **options)
    cased, both = search.trials
    assert max(cased.history["val_score"]) == both.score == 100 > cased.score
    assert casetag.load_search(tmp_path).best == both
    with pytest.raises(InputError, match="other dev text"):
        casetag.tune(text, text, space={"casing": ["cased"]}, **options)


def test_every_trial_starts_from_the_model_given(planned):
    job = planned(SENTENCES, init="en-pos")
    start = casetag.load("en-pos")
    assert job.search.settings.features == start.settings.features
    assert set(job.search.space) == {"learning_rate", "dropout"}
    assert job.search.data["init"] == start.model.digest
    with pytest.raises(SettingsError, match="hidden_units is fixed"):
        planned(SENTENCES, init="en-pos", space="default")


@pytest.mark.slow
def test_a_search_from_a_model_keeps_what_it_knew_and_refuses_another(tmp_path, no_chart):
    # At this rate nothing is learned, so a right tag comes from the model.
    options = {"out": tmp_path, "space": {"learning_rate": [1e-9]}, "settings": {"epochs": 1}, "strategy": "single"}
    search = casetag.tune(SENTENCES, SENTENCES, init="en-pos", **options)
    assert search.best.score > 90
    with pytest.raises(InputError, match="the starting model differs"):
        casetag.tune(SENTENCES, SENTENCES, preset=search.settings, **options)


@pytest.mark.slow
def test_the_command_is_killed_and_then_finished_by_workers(tmp_path, start):
    corpus, space, out = tmp_path / "train.conll", tmp_path / "space.toml", tmp_path / "out"
    casetag.write(SENTENCES * 2, corpus, "conll")
    space.write_text("[space]\nlearning_rate = [0.001, 0.2, 1e38]\nhidden_units = [4]\n")
    arguments = ["tune", corpus, "--task", "pos", "--out", out, "--space", space, "--dev", corpus, "--epochs", "2"]
    arguments += ["--strategy", "single", "--preset", "bilstm", "--set", "embeddings=words", "--set", "batch_size=2"]
    # With no loop in its graph, a network is traced several times as quickly.
    arguments += ["--set", "encoder=window"]
    arguments = list(map(str, arguments))

    killed = start(support.run_command_killed, arguments, out)
    killed.join()
    assert killed.exitcode == -signal.SIGKILL
    (first,) = rows_of(out)
    assert len(list(out.glob(".unfinished/[!.]*"))) == 1

    command = [sys.executable, "-m", "casetag", *arguments, "--workers", "2"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert [line.split()[0] for line in result.stderr.splitlines()] == ["a", "trial", "trial"], result.stderr
    assert result.stdout == (out / "ranking.md").read_text()
    rows = rows_of(out)
    assert rows[0] == first
    assert [(row["status"], row["epochs_run"]) for row in rows] == [("completed", "2")] * 2 + [("failed", "")]
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert not (out / ".unfinished").exists()

    # The best settings, trained in one go, give the curve of the trial that was killed half way.
    best = read_settings(out / "best.toml")
    assert best == {"learning_rate": 0.2, "hidden_units": 4}
    search = casetag.load_search(out)
    train = ["train", corpus, "--dev", corpus, "--settings", out / "best.toml", "--out", tmp_path / "winner"]
    with until_exit:
        build_app(("train",))(list(map(str, train)), standalone_mode=False)
    tagger = casetag.load(tmp_path / "winner")
    assert tagger.settings == search.settings.change(**best)
    for name in ("loss", "val_score"):
        assert [epoch[name] for epoch in tagger.history] == pytest.approx(search.best.history[name], rel=1e-4)
