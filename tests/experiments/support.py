"""Corpora of three sentences in place of the named ones."""

from casetag import Sentence
from casetag.corpora.registry import Splits
from casetag.experiments import lab
from casetag.experiments.kuster import ner, pos, truecasing
from casetag.features.vectors import SAMPLE

# `Bill` and `bill` differ only in case, so a model without capitals gets one of them wrong.
LINES = ["We/PRP met/VBD Bill/NNP", "They/PRP paid/VBD the/DT bill/NN", "We/PRP paid/VBD Ann/NNP"]


def small_corpus(name, task=None, column=None):
    sentences = [Sentence(*zip(*(pair.split("/") for pair in line.split()), strict=True)) for line in LINES]
    if task == "ner":
        sentences = [one.with_tags("B-PER" if tag == "NNP" else "O" for tag in one.tags) for one in sentences]
    return Splits(name, sentences * 8, sentences * 2, sentences * 10)


def use_small_corpora(monkeypatch):
    """Every named corpus is three sentences, and no licensed one is here."""
    for module in (lab, truecasing):
        monkeypatch.setattr(module, "load_corpus", small_corpus)
    for module in (pos, ner, truecasing):
        monkeypatch.setattr(module, "is_available", lambda name: False)
    # Otherwise a table would depend on the vectors that this machine happens to have.
    for module in (pos, ner):
        monkeypatch.setattr(module, "vectors_available", lambda kind, source: source == SAMPLE)
