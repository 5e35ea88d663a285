"""The BiLSTM as ONNX Runtime's fused kernels, in float32 or int8.

The int8 kernel scales its input and its state by their ranges over the whole batch, so one sentence would change
another's tags. Two constant inputs and two saturated units, which feed nothing, hold both ranges fixed.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from casetag.runtime.onnx_writer import Array, Graph

GATES = 4
#: Seven bits, because processors without VNNI overflow on the full range, and tags would then differ by machine.
_INT8_LIMIT = 63
_PINS = np.array([1, -1], np.float32)
#: A bias that opens a gate fully.
_SATURATED = 30

#: Names of tensors, and constants whose first axis is the direction.
_Inputs = Sequence[str | Array]


def _by_gate(weights: Sequence[Array]) -> list[Array]:
    """Kernels, recurrent kernels and biases as (directions, ..., gates, units), with Keras's gates in ONNX's order."""
    stacked = (np.stack(weights[part::3]) for part in range(3))
    return [array.reshape(*array.shape[:-1], GATES, -1)[..., [0, 3, 1, 2], :] for array in stacked]


def _merged(array: Array) -> Array:
    return array.reshape(*array.shape[:-2], -1)


def _biases(bias: Array) -> Array:
    """ONNX has a second bias, for the recurrent kernel."""
    return np.pad(_merged(bias), [(0, 0), (0, bias[0].size)])


def _both_ways(graph: Graph, operator: str, inputs: _Inputs, **options: Any) -> str:
    """The two directions' outputs side by side. Two kernels give these with fewer copies than a bidirectional one."""
    halves = [
        graph.add(operator, *(one if isinstance(one, str) else one[[at]] for one in inputs), direction=way, **options)
        for at, way in enumerate(("forward", "reverse"))
    ]
    return graph.add("Squeeze", graph.add("Concat", *halves, axis=-1), [-3])


def bilstm(graph: Graph, steps: str, lengths: str, weights: Sequence[Array], *, last: bool = False) -> str:
    """Over (time, batch, width): all outputs (time, batch, 2 * units), or the `last` of each (batch, 2 * units)."""
    *kernels, bias = _by_gate(weights)
    transposed = (_merged(kernel).transpose(0, 2, 1) for kernel in kernels)
    inputs: _Inputs = [steps, *transposed, _biases(bias), lengths]
    return _both_ways(graph, "LSTM", inputs, hidden_size=bias.shape[-1], output=int(last))


def _quantised(kernel: Array) -> tuple[Array, Array, Array]:
    """With zeros from the pins and to them: the weights, and each column's scale and zero point."""
    kernel = _merged(np.pad(kernel, [(0, 0), (0, len(_PINS)), (0, 0), (0, len(_PINS))]))
    scale = np.maximum(np.abs(kernel).max(axis=1), np.float32(1e-12)) / np.float32(_INT8_LIMIT)
    return np.rint(kernel / scale[:, None]).astype(np.int8), scale, np.zeros(scale.shape, np.int8)


def pinned(graph: Graph, vectors: str) -> str:
    """Vectors within 1 of zero, with the two constant columns that `int8_bilstm` needs."""
    shape = graph.add("Concat", graph.add("Shape", vectors, end=-1), [len(_PINS)], axis=0)
    return graph.add("Concat", vectors, graph.add("Expand", _PINS, shape), axis=-1)


def int8_bilstm(graph: Graph, steps: str, lengths: str, weights: Sequence[Array], divisors: Array | None = None) -> str:
    """As `bilstm`, for `pinned` steps. `divisors` are what their columns were divided by, to bring them within 1.

    The outputs include the pinned units, since cutting them out takes a copy. `past_pins` fits weights to them.
    """
    kernel, recurrent, bias = _by_gate(weights)
    kernel, *kernel_scale = _quantised(kernel if divisors is None else kernel * divisors[:, None, None])
    recurrent, *recurrent_scale = _quantised(recurrent)
    # With every gate open, a pinned unit's cell gains 1 or -1 at each step, which no other unit can outdo.
    pinned_bias = np.full((2, GATES, len(_PINS)), _SATURATED, np.float32)
    pinned_bias[:, -1] *= _PINS
    bias = np.concatenate([bias, pinned_bias], axis=-1)
    inputs: _Inputs = [steps, kernel, recurrent, _biases(bias), lengths, "", "", "", *kernel_scale, *recurrent_scale]
    return _both_ways(graph, "DynamicQuantizeLSTM", inputs, hidden_size=bias.shape[-1], domain="com.microsoft")


def past_pins(weights: Array, axes: Iterable[int] = (0,)) -> Array:
    """Weights for a BiLSTM's outputs, with zeros along these axes where `int8_bilstm` has its pinned units."""
    for axis in axes:
        ends = [weights.shape[axis] // 2, weights.shape[axis]]
        weights = np.insert(weights, np.repeat(ends, len(_PINS)), 0, axis)
    return weights
