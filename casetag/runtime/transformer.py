"""A BERT-family encoder as an ONNX graph, from the weights of its keras-hub backbone, in float32 or int8.

The graph reads windows of word pieces that all have one length. It then needs no padding, and since each piece is
rounded to int8 by its own range, no sentence can change another's answer.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from casetag.runtime.onnx_writer import Array, Graph

_MICROSOFT = "com.microsoft"
#: Seven bits, because processors without VNNI overflow on the full range, and tags would then differ by machine.
_INT8_LIMIT = 63
#: A piece's values are rounded to this many levels on each side of `_ZERO`.
_LEVELS, _ZERO = np.array(127, np.float32), np.array(128, np.uint8)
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


def _dense(graph: Graph, rows: str, kernel: Array, bias: Array, int8: bool) -> str:
    """A few pieces have values far beyond the others', so in int8 each is scaled by its own largest."""
    if not int8:
        return graph.add("Add", graph.add("MatMul", rows, kernel), bias)
    scale = np.maximum(np.abs(kernel).max(axis=0), np.float32(1e-12)) / np.float32(_INT8_LIMIT)
    rounded = np.rint(kernel / scale).astype(np.int8)
    peaks = graph.add("Add", graph.add("ReduceMax", graph.add("Abs", rows), axes=[1]), np.array(1e-6, np.float32))
    steps = graph.add("Div", graph.add("Squeeze", peaks, [1]), _LEVELS)
    levels = graph.add("QuantizeLinear", rows, steps, graph.add("Expand", _ZERO, graph.add("Shape", steps)), axis=0)
    products = graph.add(
        "MatMulIntegerToFloat", levels, rounded, np.array(1 / _LEVELS), scale, _ZERO, domain=_MICROSOFT
    )
    return graph.add("Add", graph.add("Mul", products, peaks), bias)


def _attend(graph: Graph, rows: str, windows: str, weights: Sequence[Array], int8: bool) -> str:
    """`windows` holds how many there are, and their length."""
    *projections, kernel, bias = weights
    width, heads, size = projections[0].shape
    kernels = np.concatenate([one.reshape(width, -1) for one in projections[::2]], axis=1)
    biases = np.concatenate([one.ravel() for one in projections[1::2]])
    shape = graph.add("Concat", windows, [3, heads, size], axis=0)
    joined = graph.add("Reshape", _dense(graph, rows, kernels, biases, int8), shape)
    joined = graph.add("Transpose", joined, perm=[2, 0, 3, 1, 4])
    queries, keys, values = (graph.add("Gather", joined, np.array(part)) for part in range(3))
    scores = graph.add("FusedMatMul", queries, keys, alpha=size**-0.5, transB=1, domain=_MICROSOFT)
    mixed = graph.add("Transpose", graph.add("MatMul", graph.add("Softmax", scores), values), perm=[0, 2, 1, 3])
    return _dense(graph, graph.add("Reshape", mixed, [-1, heads * size]), kernel.reshape(-1, width), bias, int8)


def encode(graph: Graph, pieces: str, family: str, weights: Sequence[Array], *, int8: bool) -> str:
    """From embedded pieces, (windows, pieces, width), to their vectors in context, (windows * pieces, width).

    `weights` are the backbone's after the first, which is the table that the pieces were looked up in.
    """
    has_segments, epsilon, activation = FAMILIES[family]
    remaining: Iterator[Array] = iter(weights)

    def normalised(vectors: str, change: str, scale: Array, shift: Array) -> str:
        return graph.add("LayerNormalization", graph.add("Add", vectors, change), scale, shift, epsilon=epsilon)

    places = next(remaining) + (next(remaining)[0] if has_segments else 0)
    used = graph.add("Slice", places, [0], graph.add("Shape", pieces, start=1, end=2))
    windows = graph.add("Shape", pieces, end=2)
    vectors = graph.add("Flatten", normalised(pieces, used, *islice(remaining, 2)), axis=2)
    while layer := list(islice(remaining, _LAYER_WEIGHTS)):
        vectors = normalised(vectors, _attend(graph, vectors, windows, layer[:8], int8), *layer[8:10])
        wide = graph.add(activation, _dense(graph, vectors, layer[12], layer[13], int8), domain=_MICROSOFT)
        vectors = normalised(vectors, _dense(graph, wide, layer[14], layer[15], int8), *layer[10:12])
    return vectors
