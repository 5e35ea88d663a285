"""A BERT-family encoder as an ONNX graph, from the weights of its keras-hub backbone, in float32 or int8.

The graph reads one window of word pieces at a time. It then needs no padding, and since the int8 kernel scales its
input by that input's range, no sentence can change another's answer.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from casetag.runtime.onnx_writer import Array, Graph, Value

_MICROSOFT = "com.microsoft"
#: Seven bits, because processors without VNNI overflow on the full range, and tags would then differ by machine.
_INT8_LIMIT = 63
_LAYER_WEIGHTS = 16


class _Family(NamedTuple):
    has_segments: bool
    epsilon: float
    activation: str


#: How keras-hub builds each family. ALBERT, whose layers share their weights, is left to Keras.
FAMILIES = {
    "bert": _Family(True, 1e-12, "FastGelu"),
    "distilbert": _Family(False, 1e-12, "Gelu"),
    "roberta": _Family(False, 1e-5, "Gelu"),
    "xlm-roberta": _Family(False, 1e-5, "Gelu"),
}


def _dense(graph: Graph, vectors: str, kernel: Array, bias: Value, int8: bool) -> str:
    if not int8:
        return graph.add("Add", graph.add("MatMul", vectors, kernel), bias)
    scale = np.maximum(np.abs(kernel).max(axis=0), np.float32(1e-12)) / np.float32(_INT8_LIMIT)
    rounded = np.rint(kernel / scale).astype(np.int8)
    return graph.add("DynamicQuantizeMatMul", vectors, rounded, scale, "", bias, domain=_MICROSOFT)


def _feed_forward(graph: Graph, vectors: str, kernel: Array, bias: Array, int8: bool) -> str:
    """As `_dense`. Here a few pieces have values far beyond the others', so each piece is scaled by its own largest."""
    if not int8:
        return _dense(graph, vectors, kernel, bias, int8)
    peaks = graph.add("Add", graph.add("ReduceMax", graph.add("Abs", vectors), axes=[1]), np.array(1e-6, np.float32))
    products = _dense(graph, graph.add("Mul", vectors, graph.add("Reciprocal", peaks)), kernel, "", int8)
    return graph.add("Add", graph.add("Mul", products, peaks), bias)


def _attend(graph: Graph, vectors: str, weights: Sequence[Array], int8: bool) -> str:
    *projections, kernel, bias = weights
    width, heads, size = projections[0].shape
    kernels = np.concatenate([one.reshape(width, -1) for one in projections[::2]], axis=1)
    biases = np.concatenate([one.ravel() for one in projections[1::2]])
    joined = graph.add("Reshape", _dense(graph, vectors, kernels, biases, int8), [-1, 3, heads, size])
    queries, keys, values = (graph.add("Gather", joined, np.array(part), axis=1) for part in range(3))
    queries, values = (graph.add("Transpose", part, perm=[1, 0, 2]) for part in (queries, values))
    keys = graph.add("Transpose", keys, perm=[1, 2, 0])
    scores = graph.add("FusedMatMul", queries, keys, alpha=size**-0.5, domain=_MICROSOFT)
    mixed = graph.add("Transpose", graph.add("MatMul", graph.add("Softmax", scores), values), perm=[1, 0, 2])
    return _dense(graph, graph.add("Flatten", mixed), kernel.reshape(-1, width), bias, int8)


def encode(graph: Graph, pieces: str, family: str, weights: Sequence[Array], *, int8: bool) -> str:
    """From one window's embedded pieces, (pieces, width), to their vectors in context, of the same shape.

    `weights` are the backbone's after the first, which is the table that the pieces were looked up in.
    """
    has_segments, epsilon, activation = FAMILIES[family]
    remaining: Iterator[Array] = iter(weights)

    def normalised(vectors: str, change: str, scale: Array, shift: Array) -> str:
        return graph.add("LayerNormalization", graph.add("Add", vectors, change), scale, shift, epsilon=epsilon)

    places = next(remaining) + (next(remaining)[0] if has_segments else 0)
    used = graph.add("Slice", places, [0], graph.add("Shape", pieces, end=1))
    vectors = normalised(pieces, used, *islice(remaining, 2))
    while layer := list(islice(remaining, _LAYER_WEIGHTS)):
        vectors = normalised(vectors, _attend(graph, vectors, layer[:8], int8), *layer[8:10])
        wide = graph.add(activation, _feed_forward(graph, vectors, layer[12], layer[13], int8), domain=_MICROSOFT)
        vectors = normalised(vectors, _feed_forward(graph, wide, layer[14], layer[15], int8), *layer[10:12])
    return vectors
