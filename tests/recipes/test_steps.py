"""The whole recipe at a tiny size: a few sentences stand in for every corpus, and random weights for the release."""

import logging
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

import casetag
from casetag.corpora import registry, speech
from casetag.corpora.speech import Word
from casetag.errors import ModelError
from casetag.network.build import build_network, get_weights
from casetag.runtime.folder import save_model
from casetag.runtime.prediction import Prediction
from casetag.text.marks import mark_label
from recipes import general_text, labelling, labels, pauses, scoring, speech_scores, steps, text, training, vectors
from recipes.__main__ import main
from recipes.cache import cached
from tests.network.contextual.conftest import tiny_bert
from tests.recipes.test_vectors import model
from tests.training.support import FLAT, prepared

__all__ = ["model", "tiny_bert"]

SAID = "We met Ada in Oslo. Well, did you see the dog? We met the dog today. " * 4
HEADS = [replace(head, decoder="softmax", depth=0) for head in training.SMALL.heads]


def recordings(*_):
    ends = [0.3 * at + 0.02 * (at * at % 7) for at in range(1, 99)]
    words = zip(SAID.split(), ends, strict=False)
    yield [Word(word.strip(".,?"), mark_label(word[-1]), start=end - 0.1 - end % 0.1, end=end) for word, end in words]


def load_corpus(name, **_):
    def split(extra):
        tokens = ["Ada", "saw", extra, "Oslo", "."]
        columns = {"xpos": ["NNP", "VBD", "RB", "NNP", "."], "upos": ["PROPN", "VERB", "ADV", "PROPN", "PUNCT"]}
        return [casetag.Sentence(tokens, ["B-PER", "O", "O", "B-LOC", "O"], columns=columns, column="ner")] * 8

    return SimpleNamespace(train=split("only"), dev=split("even"), test=[])


class Capitals:
    def names(self, batch):
        return [Prediction(["B-PER" if word == "Ada" else "O" for word in one], [1.0] * len(one)) for one in batch]


@pytest.fixture
def folders(tmp_path, monkeypatch, model, tiny_bert):
    for module in registry, labelling, labels, text, scoring:
        monkeypatch.setattr(module, "load_corpus", load_corpus)
    monkeypatch.setattr(text, "held_out", lambda: load_corpus("").dev)
    for name in text.WRITTEN:
        monkeypatch.setitem(text.WRITTEN, name, lambda: load_corpus("").train)
    for name in "recordings", "recognised":
        monkeypatch.setattr(speech, name, recordings)
    monkeypatch.setattr(registry, "fetch", registry.CORPORA.__getitem__)
    monkeypatch.setattr(labelling, "Teacher", Capitals)
    monkeypatch.setattr(vectors, "SHIPPED", {"width": 7})
    monkeypatch.setattr(general_text, "general_text", lambda: "We met .\n")
    monkeypatch.setattr(speech_scores, "_SHIFTS", [0.0, 0.5])
    monkeypatch.setattr(pauses, "_EPOCHS", 1)
    flat = {"encoder": "window", "decoder": "softmax", "epochs": 2, "warmup_steps": 0, "learning_rate": 0.02}
    monkeypatch.setattr(training, "SMALL", training.SMALL.change(heads=HEADS, min_word_count=1, **flat))
    monkeypatch.setitem(training.LARGE, "epochs", 1)
    monkeypatch.setattr(steps, "_TRUECASER", steps._TRUECASER.change(encoder="window", epochs=1))
    (model / "meta.json").write_text("{}")

    sentences = [labels.with_inherent_case(one, {}.fromkeys(["ada", "Ada"], 0)) for one in labels.treebank("train")]
    sentences = [one.with_tags(["O", "O", "B-DATE", "O", "O"], "entities") for one in sentences]
    for name, embedding in ("en", "words"), ("en-large", f"bert:{tiny_bert}"):
        settings = FLAT.change(heads=HEADS, embeddings=embedding, fine_tune=True, bert_layers=1, casing="uncased")
        _, untrained = prepared(settings, sentences)
        weights = get_weights(build_network(untrained))
        # Sure of one label everywhere, since only sure guesses become labels.
        for head in "xpos", "upos", "ner", "entities":
            weights[f"{head}_scores"][1][1] = 30
        save_model(replace(untrained, weights=weights), tmp_path / "release" / name)
    return {
        "release": tmp_path / "release",
        "spacy_model": model,
        "weights": tmp_path / "weights",
        "work": tmp_path / "work",
    }


@pytest.mark.slow
def test_the_recipe_makes_every_model_and_a_second_run_only_installs(folders, caplog, monkeypatch):
    main(scale=1e-3, **folders)
    assert sorted(path.name for path in folders["weights"].iterdir()) == [
        "en",
        "en-large",
        "en-truecase-char",
        "general-english.txt",
    ]
    for name in "en", "en-large":
        tagger = casetag.load(folders["weights"] / name)
        assert tagger.columns == ["xpos", "upos", "ner", "truecased"] and tagger.model.reads_pauses
        assert re.fullmatch(r"W(?i:e\W+met\W+ada)[.?]", tagger.punctuate("we met ada"))
    assert str(folders["work"]) not in (folders["weights"] / "en" / "model.json").read_text()

    with caplog.at_level(logging.INFO, "recipes"):
        main(scale=1e-3, only=["en"], **folders)
    assert {message.split("/")[-1].split("-")[0] for message in caplog.messages if "making" in message} == {"score"}

    installed = casetag.load(folders["weights"] / "en").model
    upside_down = {
        layer: [-array for array in arrays] if layer.endswith("_scores") else arrays
        for layer, arrays in installed.weights.items()
    }
    save_model(replace(installed, weights=upside_down), folders["work"] / "worse")
    recipe = steps.Recipe(folders["work"], folders["release"], folders["spacy_model"])
    with pytest.raises(ModelError, match="worse on dev"):
        recipe.install(folders["work"] / "worse", folders["weights"] / "en")
    assert casetag.load(folders["weights"] / "en").model.digest == installed.digest


def test_a_step_is_made_again_only_for_other_inputs_or_code_or_after_a_failure(tmp_path):
    made = []

    def make(folder, progress):
        made.append(progress.exists())
        progress.touch()
        if len(made) == 1:
            raise KeyboardInterrupt
        (folder / "result").touch()

    with pytest.raises(KeyboardInterrupt):
        cached(tmp_path, "step", make, inputs=[1], code=[text])
    runs = ([1], [text]), ([1], [text]), ([2], [text]), ([1], [labels])
    folders = [cached(tmp_path, "step", make, inputs=inputs, code=code) for inputs, code in runs]
    assert made == [False, True, False, False]
    assert set(folders) == {path for path in tmp_path.iterdir() if not path.name.startswith(".")}
    assert len(set(folders)) == 3
