"""A small corpus, and tiny models of the shipped ones' shapes that have learnt it by heart."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import casetag
from casetag.zoo import shipped
from casetag.zoo.settings import Head, Settings

_TAGGED = """
    We/PRON/PRP met/VERB/VBD Sarah/PROPN/NNP/B-PER in/ADP/IN Oslo/PROPN/NNP/B-LOC
    We/PRON/PRP met/VERB/VBD in/ADP/IN Oslo/PROPN/NNP/B-LOC
    Call/VERB/VB McAllister/PROPN/NNP/B-PER now/ADV/RB
    NATO/PROPN/NNP/B-ORG met/VERB/VBD in/ADP/IN New/PROPN/NNP/B-LOC York/PROPN/NNP/I-LOC ./PUNCT/.
    Sarah/PROPN/NNP/B-PER likes/VERB/VBZ the/DET/DT iPhone/NOUN/NN ./PUNCT/.
    The/DET/DT dog/NOUN/NN likes/VERB/VBZ Zürich/PROPN/NNP/B-LOC ./PUNCT/.
"""
TINY = {"word_size": 12, "hidden_units": 12, "dropout": 0.0, "unknown_rate": 0.0, "learning_rate": 0.05}
TINY |= {"min_word_count": 1, "patience": 0, "average_weights": False}
#: The network that is quickest to trace: each word's embedding decides its tag.
LOOKUP = TINY | {"embeddings": ("words",), "encoder": "window", "window": 0, "decoder": "softmax"}


def _sentence(line):
    tokens, upos, xpos, ner = zip(*([*token.split("/"), "O"][:4] for token in line.split()), strict=True)
    return casetag.Sentence(tokens, columns={"upos": upos, "xpos": xpos, "ner": ner})


SENTENCES = [_sentence(line) for line in _TAGGED.strip().splitlines()]


def labelled(column):
    return [casetag.Sentence(sentence.tokens, sentence.columns[column]) for sentence in SENTENCES]


@cache
def _english():
    heads = (
        Head("pos", "xpos", "softmax", depth=1),
        Head("pos", "upos", "softmax", depth=1),
        Head("ner", "ner", "crf"),
        Head("truecase", "truecased", "softmax"),
    )
    train = [sentence.with_tags(sentence.tokens, "truecased") for sentence in SENTENCES]
    with TemporaryDirectory() as folder:
        vectors = Path(folder, "vectors.txt")
        vectors.write_text("oslo 1 0\nbergen 1 0\ndog 0 1\n")
        settings = Settings(heads=heads).change(embeddings=("words", "shape", f"glove:{vectors}"), **TINY)
        tagger = casetag.Tagger(preset=settings, layers=2, fold_shouting=True, epochs=6, monitor="loss")
        return replace(tagger.fit(train * 60, train, strategy="single").model, spellings=("I",))


@cache
def _by_character():
    tagger = casetag.Tagger("truecase", "paper-truecase", layers=1, batch_size=16, epochs=6, monitor="score", **TINY)
    return tagger.fit(SENTENCES * 40, SENTENCES, strategy="single").model


@pytest.fixture(scope="session")
def weights(tmp_path_factory):
    """A folder like the package's own."""
    folder = tmp_path_factory.mktemp("weights")
    for name, model in (("en", _english()), (shipped.CHARACTER_TRUECASER, _by_character())):
        casetag.Tagger.from_model(model).save(folder / name)
        (folder / f"{name}.md").write_text(f"# Card of {name}\n")
    return folder


@pytest.fixture
def zoo(weights, monkeypatch):
    """The zoo's names open the tiny models."""
    monkeypatch.setattr(shipped, "WEIGHTS", weights)


@pytest.fixture(scope="session")
def en(weights):
    return casetag.load(weights / "en")
