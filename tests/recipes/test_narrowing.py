"""Narrowing, on a BiLSTM of two layers with random weights."""

from dataclasses import replace

import numpy as np

from casetag import Tagger
from casetag.runtime.idle_units import without_idle_units
from casetag.runtime.scorer import OnnxScorer
from recipes.narrowing import narrowed
from tests.runtime.support import SENTENCES, WORDS, tiny_model

UNITS, LAYERS = 8, ("bilstm_1", "bilstm_2")
TEXT = np.random.default_rng(0).choice(WORDS, (200, 12)).tolist()


def copied(model):
    return replace(model, weights={name: [array.copy() for array in layer] for name, layer in model.weights.items()})


def error(model, other):
    before, after = (np.hstack(OnnxScorer(one).scores(TEXT, one.outputs)) for one in (model, other))
    return np.square(before - after).mean() / before.var()


def test_a_unit_that_another_repeats_goes_first_and_changes_nothing():
    model = copied(tiny_model("heads"))
    for array in (array for layer in LAYERS for array in model.weights[layer]):
        array[..., 5::UNITS] = array[..., 2::UNITS]
    smaller = narrowed(model, UNITS - 1, TEXT)
    assert [len(without_idle_units(smaller).weights[layer][1]) for layer in LAYERS] == [UNITS - 1] * 2
    assert error(model, smaller) < 1e-6


def test_what_stays_stands_in_for_what_goes():
    smaller, only_cut = narrowed(tiny_model("heads"), 6, TEXT), copied(tiny_model("heads"))
    for layer in LAYERS:
        for array, cut in zip(only_cut.weights[layer], smaller.weights[layer], strict=True):
            array[cut == 0] = 0
    assert error(tiny_model("heads"), smaller) < 0.9 * error(tiny_model("heads"), only_cut)


def test_further_training_leaves_the_units_idle():
    start = Tagger.from_model(narrowed(tiny_model("heads"), 6, TEXT))
    trained = Tagger(preset=start.settings, init=start, epochs=3).fit(SENTENCES, SENTENCES).model
    assert error(start.model, trained) > 0
    assert [len(without_idle_units(trained).weights[layer][1]) for layer in LAYERS] == [6, 6]
