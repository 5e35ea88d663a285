"""Pruning, on a BERT of two layers with random weights."""

import random
from dataclasses import replace

import numpy as np
import pytest

from casetag import load
from casetag.features.bert import FineTunedBert
from casetag.runtime.decoding import softmax
from casetag.runtime.scorer import OnnxScorer
from recipes.pruning import pruned
from recipes.sensitivity import sensitivities

WIDTH, HEADS, UNITS = 16, 4, 64
FIRST_NARROWING, IMPORTANCE = 19, {"upos": 1.0}
DRAW = random.Random(0)
TEXT = [[DRAW.choice("abcdefghijklmnopqrstuvwxyz") for _ in range(DRAW.choice([5, 9]))] for _ in range(900)]


@pytest.fixture(scope="module")
def model():
    """`en-large`'s tokenizer and one of its heads, over a small encoder."""
    large, draw = load("en-large").model, np.random.default_rng(0)
    large = large.with_outputs(*(output for output in large.outputs if output.column == "upos"))
    sizes = {384: WIDTH, 12: HEADS, 32: WIDTH // HEADS, 1536: UNITS}

    def shrunk(arrays):
        shapes = ([sizes.get(size, size) for size in array.shape] for array in arrays)
        return [draw.normal(0, 0.4, shape).astype(np.float32) for shape in shapes]

    weights = {"bert_encoder": shrunk(large.weights["bert_encoder"][:37])}
    weights["upos_scores"] = shrunk(large.weights["upos_scores"])
    described = large.featurizer.contextuals["bert"].settings()
    bert = FineTunedBert(described | {"sizes": described["sizes"] | {"hidden_dim": WIDTH}}, None)
    featurizer = type(large.featurizer)(large.settings.features, {}, {}, {"bert": bert})
    return replace(large, featurizer=featurizer, weights=weights, precision="float32")


def with_encoder(model, change):
    weights = [array.copy() for array in model.weights["bert_encoder"]]
    change(weights)
    return replace(model, weights=model.weights | {"bert_encoder": weights})


def divergence(model, other):
    before, after = (softmax(OnnxScorer(one).scores(TEXT, one.outputs)[0].astype(float)) for one in (model, other))
    return (before * np.log(before / after)).sum(axis=1).mean()


def products(model):
    return sum(np.count_nonzero(array) for array in model.weights["bert_encoder"][5:] if array.size > UNITS)


def test_the_moments_foretell_how_far_a_change_of_weights_moves_the_answers(model):
    units, outputs = sensitivities(model, TEXT, IMPORTANCE)[1]
    change = np.random.default_rng(1).normal(0, 0.01, (UNITS, WIDTH))
    changed = with_encoder(model, lambda weights: weights[FIRST_NARROWING].__iadd__(change))
    foretold = np.trace(change.T @ units[:-1, :-1] @ change @ outputs) / 2
    assert divergence(model, changed) == pytest.approx(foretold, rel=0.25)


def test_units_that_others_repeat_go_first_and_change_nothing(model):
    def repeat_half(weights):
        for array in weights[FIRST_NARROWING - 2 : FIRST_NARROWING]:
            array[..., UNITS // 2 :] = array[..., : UNITS // 2]

    model = with_encoder(model, repeat_half)
    smaller = pruned(model, UNITS * WIDTH / products(model) - 1e-6, TEXT, IMPORTANCE)
    assert products(model) - products(smaller) == UNITS * WIDTH
    assert smaller.weights["bert_encoder"][FIRST_NARROWING].any(axis=1).sum() == UNITS // 2
    assert divergence(model, smaller) < 1e-8


def test_the_share_goes_and_what_stays_stands_in_for_it(model):
    smaller = pruned(model, 0.4, TEXT, IMPORTANCE)
    assert 0.5 < products(smaller) / products(model) <= 0.6

    def only_cut(weights):
        for array, cut in zip(weights, smaller.weights["bert_encoder"], strict=True):
            array[cut == 0] = 0

    assert divergence(model, smaller) < divergence(model, with_encoder(model, only_cut)) / 2
