"""A fine-tuned BERT on ONNX Runtime, held to Keras."""

import json
import random
import sys
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tokenizers

from casetag.api.loading import scorer_for
from casetag.features.bert import FineTunedBert
from casetag.features.featurizer import Featurizer
from casetag.features.pieces import WordPieces
from casetag.network.build import build_network, get_weights
from casetag.network.contextual.bert import Bert
from casetag.network.contextual.embeddings import FineTuned
from casetag.network.scorer import KerasScorer
from casetag.runtime.labels import Output
from casetag.runtime.model import Model
from casetag.runtime.scorer import OnnxScorer
from casetag.zoo.settings import Settings

SENTENCES = [["The", "dogs", "."], ["the", "cat"] * 20, ["b"], ["The", "dogs", "."], ["dogs", "The", "."], ["a"]]


def untrained(tiny_bert, family, **values):
    pieces = WordPieces.from_folder(Path(tiny_bert))
    sizes = {"num_layers": 2, "num_heads": 2, "hidden_dim": 16, "intermediate_dim": 24, "max_sequence_length": 34}
    described = {"family": family, "sizes": {**sizes, "vocabulary_size": 120}, "tokenizer": pieces.definition}
    bert = FineTunedBert(described, FineTuned(Bert(described, None)).layer)
    settings = Settings().change(fine_tune=True, hidden_units=4, decoder="softmax", **values)
    featurizer = Featurizer.fit(settings.features, [{"The": 5, "dogs": 5}], {}, {"bert": bert})
    model = Model(settings, featurizer, (Output(settings.heads[0], ("A", "B", "C"), "iob2"),))
    network, draw = build_network(model), np.random.default_rng(0)
    network.set_weights([draw.normal(0, 0.4, weight.shape) for weight in network.weights])
    return replace(model, weights=get_weights(network)), KerasScorer(network, featurizer)


@pytest.mark.parametrize(
    ("family", "values"),
    [
        ("bert", {"embeddings": ("bert", "shape", "words")}),
        ("distilbert", {"embeddings": ("bert",), "encoder": "window", "window": 1}),
        ("roberta", {"embeddings": ("bert",), "encoder": "window", "window": 0}),
    ],
)
def test_it_scores_as_keras_does_and_the_same_in_any_batch(tiny_bert, family, values):
    model, in_keras = untrained(tiny_bert, family, **values)
    (expected,) = in_keras.scores(SENTENCES, model.outputs)
    exact = scorer_for(model)
    assert isinstance(exact, OnnxScorer)
    np.testing.assert_allclose(exact.scores(SENTENCES, model.outputs)[0], expected, atol=1e-4)
    rounded = replace(model, precision="int8")
    (together,) = OnnxScorer(rounded).scores(SENTENCES, model.outputs)
    assert 1e-4 < np.abs(together - expected).max() < 0.1 * np.abs(expected).max()
    alone = [OnnxScorer(rounded).scores([sentence], model.outputs)[0] for sentence in SENTENCES]
    np.testing.assert_allclose(np.concatenate(alone), together, atol=1e-5)


@pytest.mark.parametrize(("heads", "units"), [([0], range(3, 20)), ([0, 1], range(24))])
def test_heads_and_units_that_nothing_reads_are_not_computed(tiny_bert, heads, units):
    model, _ = untrained(tiny_bert, "bert", embeddings=("bert",), encoder="window", window=0)
    layer = model.weights["bert_encoder"][5:]
    layer[6][heads], layer[14][units] = 0, 0
    (expected,) = KerasScorer(build_network(model, model.weights), model.featurizer).scores(SENTENCES, model.outputs)
    # These would spread to every score. The first of each stays if all go.
    layer[4][:, heads[-1]] = layer[12][:, units[-1]] = np.nan
    np.testing.assert_allclose(OnnxScorer(model).scores(SENTENCES, model.outputs)[0], expected, atol=1e-4)


@pytest.mark.parametrize("lowercase", [False, True])
def test_our_word_pieces_are_those_of_the_tokenizers_package(tiny_bert, lowercase):
    described = json.loads(WordPieces.from_folder(Path(tiny_bert)).definition)
    described["normalizer"]["lowercase"] = lowercase
    draw = random.Random(0)
    # The package's tables are of an old Unicode, so characters that were added or changed since are left out.
    old = unicodedata.ucd_3_2_0.category
    characters = (chr(code) for code in draw.sample(range(sys.maxunicode // 5), 8000))
    odd = [one for one in characters if old(one) == unicodedata.category(one) not in ("Cn", "Cs")][:1500]
    odd += "İΣßéÅǅ\u200b\u00a0\ufffd\x00\t中$^`“—"
    for character in odd[::2]:
        described["model"]["vocab"].setdefault(character, len(described["model"]["vocab"]))
    ours = WordPieces(json.dumps(described))
    theirs = tokenizers.Tokenizer.from_str(ours.definition).compile()
    words = ["".join(draw.choices([*"Thedogs'.", draw.choice(odd)], k=draw.randint(1, 8))) for _ in range(3000)]
    for word in [*words, *odd, *(f"a{character}B" for character in odd), "a" * 100, "a" * 101]:
        expected = theirs.encode(word, add_special_tokens=False, padding=None).ids
        assert list(ours.split(word)) == (expected[:16] or [1]), ascii(word)
