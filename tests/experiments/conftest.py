from dataclasses import replace

import pytest

from casetag import Sentence, Tagger
from casetag.corpora.registry import Splits
from casetag.experiments import lab
from casetag.experiments.kuster import ner, pos, truecasing

# `Bill` and `bill` differ only in case, so a model without capitals gets one of them wrong.
LINES = ["We/PRP met/VBD Bill/NNP", "They/PRP paid/VBD the/DT bill/NN", "We/PRP paid/VBD Ann/NNP"]


def small_corpus(name, task=None, column=None):
    sentences = [Sentence(*zip(*(pair.split("/") for pair in line.split()), strict=True)) for line in LINES]
    if task == "ner":
        sentences = [one.with_tags("B-PER" if tag == "NNP" else "O" for tag in one.tags) for one in sentences]
    return Splits(name, sentences * 8, sentences * 2, sentences * 10)


@pytest.fixture
def small_corpora(monkeypatch):
    """Every named corpus is three sentences, and no licensed one is here."""
    for module in (lab, truecasing):
        monkeypatch.setattr(module, "load_corpus", small_corpus)
    for module in (pos, ner, truecasing):
        monkeypatch.setattr(module, "is_available", lambda name: False)


@pytest.fixture
def trainings(monkeypatch, small_corpora):
    """What each table asks to have trained. A look-up table stands in for each model, to spare the time."""
    asked = {}

    def stand_in(label, settings, corpus):
        asked[label] = settings, corpus.train
        tagger = Tagger(preset=replace(settings, method="memo-frequent")).fit(corpus.train, corpus.dev)
        epoch = {"seconds": 1.0, "cpu_seconds": 1.0, "val_score": 1.0}
        return Tagger.from_model(replace(tagger.model, history=(epoch,)))

    def trained(trainings, folder, jobs):
        return {label: stand_in(label, *training) for label, training in trainings.items()}

    monkeypatch.setattr(lab, "trained", trained)
    monkeypatch.setattr(lab.Lab, "truecase", lambda self, batch: [[word.title() for word in one] for one in batch])
    return asked
