"""A BERT-family encoder as an ONNX graph, from the weights of its keras-hub backbone, in float32 or int8.

The graph reads windows of word pieces that all have one length. It then needs no padding, and since each piece is
rounded to int8 by its own range, no sentence can change another's answer.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from casetag.runtime.onnx_writer import Array, Graph

_MICROSOFT = "com.microsoft"
#: Seven bits, because processors without VNNI overflow on the full range, and tags would then differ by machine.
_INT8_LIMIT = 63
#: A piece's values are rounded to this many levels on each side of `_ZERO`.
_LEVELS, _ZERO = np.array(127, np.float32), np.array(128, np.uint8)
_LEAST_PEAK, _ONE = np.array(1e-6, np.float32), np.array(1, np.float32)
#: GELU goes no further below zero.
_GELU_DIP = np.array(0.171, np.float32)
_LAYER_WEIGHTS = 16


class _Family(NamedTuple):
    has_segments: bool
    epsilon: float
    activation: str


#: How keras-hub builds each family. ALBERT, whose layers share their weights, is left to Keras.
FAMILIES = {
    "bert": _Family(True, 1e-12, "FastGelu"),
    "distilbert": _Family(False, 1e-12, "BiasGelu"),
    "roberta": _Family(False, 1e-5, "BiasGelu"),
    "xlm-roberta": _Family(False, 1e-5, "BiasGelu"),
}


class _Rows(NamedTuple):
    """A vector for each piece, ready to be multiplied. In int8 they are levels, and `steps` has each row's unit."""

    values: str
    steps: str | None = None


def _in_use(weights: Sequence[Array]) -> Iterator[Array]:
    """A block's kernels and biases, without the heads or units that its last kernel ignores, as after pruning."""
    *makers, kernel, bias = weights
    is_read = kernel.reshape(len(kernel), -1).any(axis=1)
    # An empty product is an error, so a block that reads nothing keeps one.
    used = np.flatnonzero(is_read) if is_read.any() else [0]
    for maker, its_bias in zip(makers[::2], makers[1::2], strict=True):
        yield from (maker.take(used, axis=1), its_bias[used])
    yield from (kernel[used], bias)


class _Encoder:
    """Writes the layers. A piece's row comes before those of later places, whichever window it is in.

    In that order attention reads its operands where they lie. Copies and additions would take as long as the products.
    """

    def __init__(self, graph: Graph, family: _Family, pieces: str, *, int8: bool) -> None:
        self._graph, self._family, self._int8 = graph, family, int8
        self._length = graph.add("Shape", pieces, end=1)
        count = graph.add("ReduceProd", graph.add("Shape", pieces, end=2))
        self._zeros = graph.add("Expand", _ZERO, count) if int8 else ""

    def _rows(self, vectors: str, *, least: Array | None = None) -> _Rows:
        """A few pieces have values far beyond the others', so in int8 each is scaled by its own largest.

        `least` is how far below zero the values go, if that is known.
        """
        if not self._int8:
            return _Rows(vectors)
        add = self._graph.add
        peaks = add("ReduceMax", add("Abs", vectors) if least is None else vectors, axes=[1])
        steps = add("Div", add("Max", peaks, _LEAST_PEAK if least is None else least), _LEVELS)
        return _Rows(add("QuantizeLinear", vectors, add("Squeeze", steps, [1]), self._zeros, axis=0), steps)

    def _times(self, rows: _Rows, kernel: Array) -> str:
        if not rows.steps:
            return self._graph.add("MatMul", rows.values, kernel)
        scale = np.maximum(np.abs(kernel).max(axis=0), np.float32(1e-12)) / np.float32(_INT8_LIMIT)
        rounded = np.rint(kernel / scale).astype(np.int8)
        # The operator's schema has no scale for each row, so the rows get theirs afterwards.
        product = self._graph.add("MatMulIntegerToFloat", rows.values, rounded, _ONE, scale, _ZERO, domain=_MICROSOFT)
        return self._graph.add("Mul", product, rows.steps)

    def normalised(self, vectors: str, change: str, scale: Array, shift: Array) -> str:
        summed = self._graph.add("Add", vectors, change)
        return self._graph.add("LayerNormalization", summed, scale, shift, epsilon=self._family.epsilon)

    def attend(self, vectors: str, weights: Sequence[Array]) -> str:
        """The keys' bias cannot change a softmax, and that of the values passes through it to join the last one."""
        to_query, query_bias, to_key, _, to_value, value_bias, kernel, bias = _in_use(weights)
        (width, _, size), add, rows = to_query.shape, self._graph.add, self._rows(vectors)
        queries, keys, values = (self._times(rows, one.reshape(width, -1)) for one in (to_query, to_key, to_value))
        queries = add("Add", queries, query_bias.ravel())
        by_head = add("Concat", self._length, [-1, size], axis=0)
        queries, keys, values = (add("Reshape", one, by_head) for one in (queries, keys, values))
        product = partial(add, "FusedMatMul", transBatchB=1, domain=_MICROSOFT)
        scores = product(queries, keys, alpha=size**-0.5, transBatchA=1, transB=1)
        mixed = add("Transpose", product(add("Softmax", scores), values), perm=[1, 0, 2])
        kernel = kernel.reshape(-1, width)
        change = self._times(self._rows(add("Reshape", mixed, [-1, len(kernel)])), kernel)
        return add("Add", change, bias + value_bias.ravel() @ kernel)

    def feed_forward(self, vectors: str, weights: Sequence[Array]) -> str:
        widen, wide_bias, narrow, bias = _in_use(weights)
        wide = self._times(self._rows(vectors), widen)
        wide = self._graph.add(self._family.activation, wide, wide_bias, domain=_MICROSOFT)
        return self._graph.add("Add", self._times(self._rows(wide, least=_GELU_DIP), narrow), bias)


def encode(graph: Graph, pieces: str, family: str, weights: Sequence[Array], *, int8: bool) -> str:
    """From embedded pieces, (pieces, windows, width), to their vectors in context, (pieces * windows, width).

    `weights` are the backbone's after the first, which is the table that the pieces were looked up in.
    """
    encoder, remaining = _Encoder(graph, FAMILIES[family], pieces, int8=int8), iter(weights)
    places = next(remaining) + (next(remaining)[0] if FAMILIES[family].has_segments else 0)
    used = graph.add("Slice", places[:, None], [0], graph.add("Shape", pieces, end=1))
    vectors = graph.add("Flatten", encoder.normalised(pieces, used, *islice(remaining, 2)), axis=2)
    while layer := list(islice(remaining, _LAYER_WEIGHTS)):
        vectors = encoder.normalised(vectors, encoder.attend(vectors, layer[:8]), *layer[8:10])
        vectors = encoder.normalised(vectors, encoder.feed_forward(vectors, layer[12:]), *layer[10:12])
    return vectors
