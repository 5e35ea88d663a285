"""How much a fine-tuned BERT's answers depend on each of its blocks, measured on text with no labels.

A block is a layer's attention or its feed-forward part. Each ends in a dense layer, whose inputs are its units.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from casetag.features.bert import FineTunedBert
from casetag.runtime.batching import Batch, like_sized
from casetag.runtime.model import Model, layer_name
from casetag.runtime.onnx_writer import Array

#: A keras-hub `BertBackbone` has so many weights before its first layer, and so many in each.
EMBEDDING_WEIGHTS, LAYER_WEIGHTS = 5, 16
_PIECES_AT_ONCE = 600


class Sensitivity(NamedTuple):
    """A block's two moments. Adding D to its last kernel moves the answers by a KL of tr(D' units D outputs) / 2."""

    #: That of its units, followed by a constant for the bias.
    units: Array
    #: That of the gradient at its outputs.
    outputs: Array


def _normalised(vectors: Any, scale: Any, shift: Any) -> Any:
    mean, variance = tf.nn.moments(vectors, -1, keepdims=True)
    return (vectors - mean) * tf.math.rsqrt(variance + 1e-12) * scale + shift


def _attention_units(vectors: Any, weights: Sequence[Any]) -> Any:
    pairs = zip(weights[::2], weights[1::2], strict=True)
    queries, keys, values = (tf.einsum("btd,dhs->bths", vectors, kernel) + bias for kernel, bias in pairs)
    shares = tf.nn.softmax(tf.einsum("bqhs,bkhs->bhqk", queries, keys) * queries.shape[-1] ** -0.5)
    return tf.reshape(tf.einsum("bhqk,bkhs->bqhs", shares, values), tf.shape(vectors))


def forward(weights: Sequence[Any], windows: Any) -> tuple[Any, list[tuple[Any, Any]]]:
    """The vectors of windows of one length, and each block's units and outputs, which keras-hub does not show."""
    blocks = []

    def block(vectors: Any, units: Any, kernel: Any, bias: Any, *norm: Any) -> Any:
        blocks.append((units, tf.tensordot(units, tf.reshape(kernel, [-1, len(bias)]), 1) + bias))
        return _normalised(vectors + blocks[-1][1], *norm)

    pieces, places, segments, *norm = weights[:EMBEDDING_WEIGHTS]
    vectors = _normalised(tf.gather(pieces, windows) + places[: tf.shape(windows)[1]] + segments[0], *norm)
    for start in range(EMBEDDING_WEIGHTS, len(weights), LAYER_WEIGHTS):
        layer = weights[start : start + LAYER_WEIGHTS]
        vectors = block(vectors, _attention_units(vectors, layer[:6]), *layer[6:10])
        wide = tf.nn.gelu(tf.tensordot(vectors, layer[12], 1) + layer[13], approximate=True)
        vectors = block(vectors, wide, *layer[14:], *layer[10:12])
    return vectors, blocks


def _probe(scores: Any, noise: Any) -> Any:
    """A random sum of the scores, whose gradient has the softmax's Fisher information as its covariance."""
    shares = tf.nn.softmax(scores)
    draws = noise.normal(tf.shape(scores)) * tf.sqrt(shares)
    return tf.reduce_sum(scores * tf.stop_gradient(draws - shares * tf.reduce_sum(draws, 1, keepdims=True)))


def _moments(units: Any, gradients: Any) -> tuple[Any, Any]:
    """Sums over pieces. The units of a piece count for more if its gradient is large."""
    units, gradients = (tf.reshape(one, [-1, tf.shape(one)[-1]]) for one in (units, gradients))
    units = tf.pad(units, [[0, 0], [0, 1]], constant_values=1.0) * tf.sqrt(tf.norm(gradients, axis=1, keepdims=True))
    return tf.matmul(units, units, transpose_a=True), tf.matmul(gradients, gradients, transpose_a=True)


def _batches(model: Model, text: Batch) -> Iterator[tuple[Array, Array]]:
    """Windows of one length, and each token's window and place among them."""
    bert = model.featurizer.contextuals["bert"]
    assert isinstance(bert, FineTunedBert)
    text = [tokens for tokens in text if bert.steps(tokens) <= bert.window]
    for chosen in like_sized(list(map(bert.steps, text)), _PIECES_AT_ONCE, share=1.0):
        cuts = [bert.pieces.windows(text[at], bert.window) for at in chosen]
        places = [places + np.array([row, 0], np.int32) for row, (_, places) in enumerate(cuts)]
        yield np.vstack([windows for windows, _ in cuts]), np.vstack(places)


def sensitivities(model: Model, text: Batch, importance: Mapping[str, float]) -> list[Sensitivity]:
    """Each block's, in their order, for a token's KL summed over the heads whose `importance` is given by column."""
    weights, noise = list(map(tf.constant, model.weights["bert_encoder"])), tf.random.Generator.from_seed(0)
    heads = [(importance[one.column], model.weights[layer_name(one.head, "scores")]) for one in model.outputs]

    def measure(windows: Any, places: Any) -> list[tuple[Any, Any]]:
        with tf.GradientTape() as tape:
            tape.watch(weights[1])
            vectors, blocks = forward(weights, windows)
            tokens = tf.gather_nd(vectors, places)
            total = sum(share**0.5 * _probe(tokens @ kernel + bias, noise) for share, (kernel, bias) in heads)
        units, outputs = zip(*blocks, strict=True)
        return list(map(_moments, units, tape.gradient(total, outputs)))

    shapes = [None, None], [None, 2]
    traced = tf.function(measure, input_signature=[tf.TensorSpec(shape, tf.int32) for shape in shapes])
    sums: list[Any] = []
    count = 0
    for windows, places in _batches(model, text):
        found = [np.asarray(moment, np.float64) for moment in tf.nest.flatten(traced(windows, places))]
        sums, count = list(map(np.add, sums, found)) if sums else found, count + len(places)
    pairs = zip(sums[::2], sums[1::2], strict=True)
    return [Sensitivity(units / units[-1, -1], outputs / count) for units, outputs in pairs]
