"""The whole graph, and the silent faults of Keras 3 that it steps round."""

from dataclasses import replace

import keras
import numpy as np
import pytest
import tensorflow as tf

from casetag import Tagger
from casetag.features.settings import LEARNED
from casetag.network.build import build_network, get_weights
from casetag.network.layers import CharacterCnn, CharacterLstm
from casetag.network.scorer import KerasScorer, tensor_specs
from tests.training.support import TINY, corpus, prepared, with_heads

SHORT, LONG = ["Anna", "saw"], ["the", "x" * 40] * 30
EVERYTHING = with_heads(TINY, ("pos", "xpos", "softmax", 1), ("ner", "ner")).change(
    embeddings=LEARNED, layers=2, highway=True, dense_units=3
)


@pytest.fixture(scope="module", params=[EVERYTHING, TINY.change(encoder="window")], ids=["bilstm", "window"])
def tagger(request):
    _, model = prepared(request.param, corpus(20))
    random = np.random.default_rng(0)
    # Random biases too: with zeros, padding that leaked would go unnoticed.
    weights = {
        layer: [random.normal(0, 0.5, array.shape).astype(np.float32) for array in arrays]
        for layer, arrays in get_weights(build_network(model)).items()
    }
    return Tagger.from_model(replace(model, weights=weights))


def inputs_of(tagger, *sentences):
    return tagger.model.featurizer.inputs(sentences)


def test_no_mask_is_lost_so_a_sentence_scores_the_same_beside_a_long_one(tagger):
    alone, beside = tagger.network(inputs_of(tagger, SHORT)), tagger.network(inputs_of(tagger, LONG[:8], SHORT, []))
    for head in alone:
        np.testing.assert_allclose(beside[head][1, :2], alone[head][0], atol=1e-5)


def test_a_graph_with_an_open_time_axis_gives_a_score_for_each_token(tagger):
    # Where `TimeDistributed` gives a wrong shape.
    model = tagger.model
    traced = tf.function(tagger.network, [tensor_specs(model.featurizer.input_shapes())], autograph=False)
    scores = traced(inputs_of(tagger, SHORT, LONG))
    for output in model.outputs:
        assert scores[output.head.name].shape == (2, 60, len(output.labels))


def test_the_back_end_returns_scores_in_the_order_given(tagger):
    model, batch = tagger.model, [LONG, SHORT, *[LONG[::-1]] * 30]
    inputs, output = inputs_of(tagger, *batch), model.outputs[0]
    (found,) = KerasScorer(tagger.network, model.featurizer).scores(batch, [output])
    np.testing.assert_allclose(found, tagger.network(inputs)[output.head.name][inputs["mask"]], atol=1e-5)


def test_the_network_is_a_functional_model_that_keras_can_show_cut_and_save(tagger, tmp_path):
    network, inputs, lines = tagger.network, inputs_of(tagger, SHORT), []
    head = tagger.settings.heads[0].name
    network.summary(print_fn=lines.append, line_length=160)
    assert "char-cnn_encoder" in "".join(lines)
    cut = keras.Model(network.input, network.get_layer(f"{head}_scores").output)
    network.save(tmp_path / "network.keras")
    loaded = keras.saving.load_model(tmp_path / "network.keras")
    np.testing.assert_allclose(loaded(inputs)[head], cut(inputs), atol=1e-6)


@pytest.mark.parametrize("make", [lambda: CharacterCnn(8, 3), lambda: CharacterLstm(3)], ids=["cnn", "lstm"])
def test_a_word_s_vector_owes_nothing_to_padded_characters(make):
    layer, vectors = make(), tf.random.stateless_normal((1, 2, 4), (0, 0))
    exact = layer(vectors, tf.constant([[5, 6]]))
    padded = layer(tf.pad(vectors, [(0, 0), (0, 3), (0, 0)]), tf.constant([[5, 6, 0, 0, 0]]))
    np.testing.assert_allclose(padded, exact, atol=1e-6)
