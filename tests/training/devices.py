"""Every command that trains more than once, as tiny as can be: `python -m tests.training.devices FOLDER`.

That runs them on two logical devices, which can be made only before TensorFlow starts. Each trains networks of
different shapes, under its default strategy.
"""

import io
import json
import sys
from contextlib import redirect_stdout
from functools import partialmethod
from pathlib import Path

import pytest
import tomli_w

import casetag
from casetag.cli.guard import until_exit
from casetag.cli.main import build_app
from casetag.experiments import Table
from casetag.network.recurrent import BiLstm
from tests.experiments.support import use_small_corpora
from tests.training import programs
from tests.training.support import NO_NOISE, corpus

VALUES = {"embeddings": ["words"], "word_size": 4, "encoder": "window", "window": 0, "decoder": "softmax"}
VALUES |= {"epochs": 2, "batch_size": 5, "learning_rate": 0.05, "dense_units": 0, "highway": False, **NO_NOISE}
#: A table of each kind: POS, NER, truecasing and folds.
ROWS = {"table4": "both", "table6": "uncased", "table1": "wiki:test", "idn-table1": "idn-ff"}


def _command(*arguments):
    with until_exit, redirect_stdout(io.StringIO()) as printed:
        build_app(arguments[:1])(list(map(str, arguments)), standalone_mode=False)
    return printed.getvalue()


def _tune(folder, train):
    (folder / "space.toml").write_text("[space]\nword_size = [3, 4]\n")
    shared = [f"--set={name}={value}" for name, value in (VALUES | {"embeddings": "words"}).items()]
    _command("tune", train, "--task", "pos", "--space", folder / "space.toml", "--out", folder / "tune", *shared)
    return [trial.history["val_loss"][-1] for trial in casetag.load_search(folder / "tune").trials]


def _folds(folder, train):
    printed = _command("train", train, "--task", "pos", "--folds", 2, "--json", "--settings", folder / "tiny.toml")
    return [fold["as_written"]["score"] for fold in json.loads(printed)["folds"]]


def _table(folder, name):
    options = "--only", ROWS[name], "--settings", folder / "tiny.toml", "--profile", "quick", "--out", folder
    _command("reproduce", name, *options, *(["--embedding", "words"] if name == "table6" else []))
    table = Table.load(folder / f"{name}.json")
    figures = [value for column in table.columns if column.key for value in column.values.values()]
    return [*figures, *(score for run in table.record["runs"].values() for score in run["dev_scores"])]


def _two_fits(sentences):
    values = VALUES | {"encoder": "bilstm", "epochs": 1}
    taggers = [casetag.Tagger("pos", values=values, hidden_units=units).fit(sentences, sentences) for units in (2, 3)]
    return [tagger.history[-1]["val_loss"] for tagger in taggers]


def scores(folder):
    """By command, the figures that it gives."""
    sentences, train = [casetag.Sentence(one.tokens, one.tags) for one in corpus(20)], folder / "train.conll"
    casetag.write(sentences, train, "conll")
    (folder / "tiny.toml").write_text(tomli_w.dumps({"settings": VALUES}))
    with pytest.MonkeyPatch.context() as patch:
        use_small_corpora(patch)
        # The layer that a GPU gets.
        patch.setattr(BiLstm, "__init__", partialmethod(BiLstm.__init__, stock=True))
        patch.setattr("casetag.experiments.catalog.save_chart", lambda table, file: file.write_bytes(b""))
        found = {"tune": _tune(folder, train), "folds": _folds(folder, train), "fit": _two_fits(sentences)}
        return found | {name: _table(folder, name) for name in ROWS}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    programs.two_replicas(folder / "updates.npz")
    (folder / "scores.json").write_text(json.dumps(scores(folder)))
