"""`casetag train` and `casetag evaluate`."""

import json
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

import casetag
from casetag.cli.assignments import parse_assignment
from casetag.corpora.registry import CORPORA
from casetag.zoo.settings import Head
from tests.api.support import SENTENCES, labelled

SETTINGS = """
[settings]
embeddings = ["words"]
encoder = "window"
decoder = "softmax"
word_size = 4
epochs = 9
batch_size = 1
"""
NETWORK = "train corpus.conllu --task pos --settings best.toml --set word_size=5 --epochs 3 --strategy single"


@pytest.fixture
def run(zoo, casetag_command):
    casetag.write(SENTENCES, "corpus.conllu", "conllu")
    Path("best.toml").write_text(SETTINGS)
    return casetag_command


@pytest.fixture
def fits(monkeypatch):
    """Records what each training is given, and trains a baseline in its place."""
    from casetag.api import fitting

    calls, original = [], fitting.fit_model

    def fit_model(settings, train, dev, **options):
        calls.append({"settings": settings, "train": train, "dev": dev, **options})
        return original(replace(settings, method="memo"), train, dev)

    monkeypatch.setattr(fitting, "fit_model", fit_model)
    return calls


def test_an_interrupted_run_goes_on_and_leaves_only_the_model(run, monkeypatch):
    from casetag.training.checkpoint import Checkpoint

    def write_then_stop(self, progress, write=Checkpoint.write):
        write(self, progress)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "write", write_then_stop)
        assert run(f"{NETWORK} --out model").status == 130
    assert [path.name for path in Path().glob("model*")] == ["model.casetag-checkpoint"]
    monkeypatch.setenv("TERM", "xterm")
    status, out, err, _ = run(f"{NETWORK} --out model", terminal=True)
    assert (status, out) == (0, "")
    assert "resuming after epoch 1" in err and "epoch 3 of at most 3" in err and "epoch 1:" not in err
    assert [path.name for path in Path().glob("model*")] == ["model"]
    tagger = casetag.load("model")
    assert (len(tagger.history), tagger.columns, tagger.settings.network.word_size) == (3, ["upos"], 5)
    assert tagger.settings.features.embeddings == ("words",)


def test_training_further_keeps_what_the_model_knew(run):
    casetag.write(labelled("ner")[:2], "few.conll", "conll")
    assert run("train few.conll --init en-ner --epochs 1 --strategy single --out model").status == 0
    tagger = casetag.load("model")
    assert (tagger.columns, tagger.evaluate(labelled("ner"))["lowercased"]["f1"]) == (["ner"], 100)


def test_training_further_keeps_every_head_with_the_trained_one_first(run):
    Path("fixed.txt").write_text("We met Sarah in Oslo. Call McAllister now. " * 9)
    assert run("train fixed.txt --input text --init en --task punctuate --epochs 1 --out model").status == 0
    tagger = casetag.load("model")
    assert tagger.columns == ["marks", "truecased", "xpos", "upos", "ner"]
    assert [entity.text for entity in tagger("we met sarah").entities] == ["sarah"]
    assert tagger.settings.training.casing == casetag.load("en").settings.training.casing == "random"


@pytest.mark.parametrize("flags", ["punctuate", "punctuate --init en", "punctuate --preset memo", "truecase"])
def test_text_with_nothing_to_learn_from_is_refused(run, flags):
    Path("raw.txt").write_text("so we met sarah in oslo and then we left\n" * 9)
    status, _, err, _ = run(f"train raw.txt --input text --out model --task {flags}")
    assert status == 1 and "to learn from" in err and not Path("model").exists()


def test_the_column_follows_from_the_starting_model(run, fits):
    tagger = casetag.load("en-pos")
    casetag.Tagger.from_model(tagger.model.with_outputs(*tagger.outputs("xpos"))).save("penn")
    for flags in ("--init penn", "--init penn --column upos", "--init en-pos"):
        run(f"train corpus.conllu --out model {flags}")
    assert [call["train"][0].column for call in fits] == ["xpos", "upos", "upos"]


def test_a_named_corpus_brings_its_task_and_its_dev_split(run, fits, monkeypatch):
    train, dev, test = labelled("ner")[:3], labelled("ner")[3:5], labelled("ner")[5:]
    monkeypatch.setitem(CORPORA, "btc", replace(CORPORA["btc"], split=lambda _: (train, dev, test)))
    run("train btc --out model --casing both --seed 7")
    run("train btc:dev --out model")
    assert [(call["train"], call["dev"]) for call in fits] == [(train, dev), (dev, None)]
    settings = fits[0]["settings"]
    assert (settings.heads[0].task, settings.training.casing, settings.training.seed) == ("ner", "both", 7)
    assert run("evaluate model btc").out.startswith("ner: 1 sentences, 5 tokens")


@pytest.mark.parametrize("is_chief", [True, False])
def test_only_the_chief_writes(run, fits, monkeypatch, is_chief):
    monkeypatch.setattr("casetag.cli.train._join_cluster", lambda: ("the cluster", is_chief))
    assert run("train corpus.conllu --task pos --strategy multi-worker --out model").status == 0
    assert (fits[0]["strategy"], Path("model").exists()) == ("the cluster", is_chief)


def test_a_truecaser_learns_from_raw_text(run):
    assert run("train - --task truecase --input text --preset memo --out model", "we saw (eBay), twice.").status == 0
    assert run("truecase -m model", "saw ebay").out == "Saw eBay"


def test_further_heads_come_with_their_corpora(run, monkeypatch):
    calls = []
    monkeypatch.setattr(casetag.Tagger, "fit", lambda tagger, *splits, **_: calls.append((tagger.settings, *splits)))
    monkeypatch.setattr("casetag.cli.train._save", lambda *_: None)
    casetag.write(labelled("ner")[:3], "names.conll", "conll")
    heads = "--head pos,column=xpos,depth=1 --head ner,corpus=names.conll,weight=2 --head truecase --head punctuate"
    assert run(f"train corpus.conllu --task pos {heads} --language en --out model").status == 0
    ((settings, train, dev),) = calls
    expected = Head("pos", "upos"), Head("pos", "xpos", depth=1), Head("ner", "ner", weight=2), Head("truecase")
    assert (settings.heads, settings.language) == ((*expected, Head("punctuate")), "english")
    counts = [Counter(name for sentence in split for name in sentence.columns) for split in (train, dev)]
    assert [[count[name] for name in ("upos", "xpos", "ner")] for count in counts] == [[5, 5, 2], [1, 1, 1]]
    assert all(count["marks"] for count in counts)


def test_a_teacher_labels_raw_text(run):
    Path("raw.txt").write_text("Sarah likes the walrus.\n" * 3)
    status, _, err, _ = run(f"{NETWORK} --head ner --teacher en --unlabelled raw.txt --epochs 1 --out model")
    assert status == 0 and "the teacher fills in the missing labels of upos, ner" in err
    tagger = casetag.load("model")
    assert tagger.columns == ["upos", "ner"] and "walrus" in tagger.model.featurizer.vocabularies["words"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--head ner,2", "--head takes TASK,NAME=VALUE"),
        ("--head ner,file=a", "unknown part of --head 'file'"),
        ("--head pos", "heads with different names"),
        ("--head ner --folds 2", "neither --head nor --teacher"),
        ("--unlabelled corpus.conllu", "needs a --teacher"),
        ("--head truecase --teacher en --unlabelled corpus.conllu", "as well written"),
    ],
)
def test_a_mistake_about_heads_is_explained(run, flags, message):
    status, _, err, _ = run(f"train corpus.conllu --task pos --out model {flags}")
    assert status == 1 and message in err


def test_a_model_is_not_saved_over_what_it_is_made_from(run, fits):
    casetag.load("en-pos").save("old")
    status, _, err, _ = run("train corpus.conllu --task pos --teacher old --out old")
    assert (status, fits) == (1, []) and "old" in err
    assert run("train corpus.conllu --init old --out old").status == 0


def test_a_settings_file_may_name_the_task_and_the_preset(run):
    Path("won.toml").write_text('task = "ner"\npreset = "memo"\n[settings]\nseed = 3\n')
    assert run("train corpus.conllu --settings won.toml --out model").status == 0
    tagger = casetag.load("model")
    assert (tagger.task, tagger.settings.method, tagger.settings.training.seed) == ("ner", "memo", 3)


def test_the_rules_need_no_corpus(run):
    assert "--model ./en" in run("train --preset id-rules --out en").err
    assert run("tag -m ./en", "rumahnya").out == "rumah\tNN\nnya\tPRP\n\n"


def test_cross_validation_prints_the_mean_and_the_deviation(run):
    command = "train corpus.conllu --task ner --preset memo --folds 3 --no-shuffle"
    result = json.loads(run(f"{command} --json").out)
    mean, std = (result[name]["lowercased"]["f1"] for name in ("mean", "std"))
    assert [fold["as_written"]["tokens"] for fold in result["folds"]] == [9, 9, 10]
    assert f"{mean:.2f} ({std:.2f})" in run(command).out


def test_a_killed_cross_validation_goes_on_from_its_last_fold(run, monkeypatch, tmp_path):
    monkeypatch.setenv("CASETAG_CACHE", str(tmp_path / "cache"))
    command, fit, calls = "train corpus.conllu --task ner --preset memo --folds 3 --json", casetag.Tagger.fit, count(1)

    def killed_in_the_third_fold(*arguments, **options):
        if next(calls) == 3:
            raise KeyboardInterrupt
        return fit(*arguments, **options)

    whole = run(command).out
    monkeypatch.setattr(casetag.Tagger, "fit", killed_in_the_third_fold)
    assert run(command).status != 0
    assert run(command).out == whole
    assert next(calls) == 5
    assert not list((tmp_path / "cache" / "folds").iterdir())


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a=3", 3),
        ("a=1e-3", 0.001),
        ("a=True", True),
        ("a=2,3", [2, 3]),
        ('a=["x", "y:z"]', ["x", "y:z"]),
        ("a=b", "b"),
    ],
)
def test_set_reads_values_as_people_type_them(text, value):
    assert repr(parse_assignment(text)) == repr(("a", value))


@pytest.mark.parametrize(
    ("flags", "heading"),
    [("", "upos"), ("--column xpos", "xpos"), ("--task ner", "ner"), ("--column truecased", "truecased")],
)
def test_evaluate_scores_the_head_that_is_asked_for(run, flags, heading):
    lines = run(f"evaluate en corpus.conllu {flags}").out.splitlines()
    assert lines[0] == f"{heading}: 6 sentences, 28 tokens, 0 out of vocabulary (OOV)"
    assert "OOV accuracy" in lines[2] and lines[4].split()[:2] == ["lowercased", "100.00"]


def test_evaluate_scores_each_entity_label_and_draws_them(run):
    out = run("evaluate en-ner corpus.conllu --ignore ORG --strict --confusion pictures/ner.png").out
    assert "LOC    lowercased     100.00  100.00  100.00         4" in out and "ORG" not in out
    assert Path("pictures/ner.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train corpus.conllu --task pos", "--out"),
        ("train corpus.conllu --out model", "--task pos|ner|truecase"),
        ("train --task pos --out model", "name the training corpus"),
        ("train missing --task pos --out model", "missing is neither a file"),
        ("train corpus.conllu --task pos --out best.toml", "is not a casetag model, so it is left alone"),
        ("train corpus.conllu --task pos --out .", "is not a casetag model, so it is left alone"),
        ("train corpus.conllu --task pos --out best.toml/model", "cannot write best.toml/model"),
        ("train corpus.conllu --task chunk --out model", "choose from pos"),
        ("train corpus.conllu --task pos --out model --epochs 0", "epochs must be at least 1"),
        ("train corpus.conllu --task pos --out model --set task=ner", "unknown setting 'task'"),
        ("train corpus.conllu --task pos --out model --set dropout", "NAME=VALUE"),
        ("train corpus.conllu --task pos --out model --settings corpus.conllu", "not valid TOML"),
        ("train corpus.conllu --task pos --out model --input text", "needs --task truecase"),
        ("train corpus.conllu --task pos --out model --truecaser en-pos", "does not truecase"),
        ("evaluate en-pos corpus.conllu --task ner", "cannot do the task ner"),
        ("evaluate en-pos corpus.conllu --strict", "are for entities"),
        ("evaluate en-pos corpus.conllu --confusion a.txt", "choose from .png"),
    ],
)
def test_a_mistake_gets_one_line_before_any_training(run, fits, command, message):
    status, out, err, _ = run(command)
    assert (status, out, err.count("\n"), fits) == (1, "", 1, [])
    assert message in err
