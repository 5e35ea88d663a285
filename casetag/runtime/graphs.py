"""The network as ONNX graphs, built from its weights. `casetag.network.build` is the definition that this follows.

Converting from Keras gives a slow `Loop` for each LSTM; here they are ONNX Runtime's fused kernels.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from casetag.features.featurizer import own_rows
from casetag.features.vocabulary import PADDING
from casetag.runtime.labels import Output
from casetag.runtime.model import NeuralModel, layer_name
from casetag.runtime.onnx_writer import TYPES, Array, Graph

#: Not `vectors`, which is the name of an input.
VECTORS = "word_vectors"
#: Seven bits, because processors without VNNI overflow on the full range, and tags would then differ by machine.
_INT8_LIMIT = 63


def _lstm_weights(weights: Sequence[Array]) -> tuple[Array, Array, Array]:
    """Both directions' kernels, recurrent kernels and biases, with Keras's gates (i, f, c, o) in ONNX's order."""
    order = np.arange(len(weights[2])).reshape(4, -1)[[0, 3, 1, 2]].ravel()
    kernel, recurrent, bias = (np.stack(weights[part::3]).take(order, axis=-1) for part in range(3))
    return kernel, recurrent, np.concatenate([bias, np.zeros_like(bias)], axis=1)


def _quantised(kernel: Array) -> tuple[Array, Array, Array]:
    scale = np.maximum(np.abs(kernel).max(axis=1), np.float32(1e-12)) / np.float32(_INT8_LIMIT)
    return np.rint(kernel / scale[:, None]).astype(np.int8), scale, np.zeros(scale.shape, np.int8)


def _bilstm(graph: Graph, steps: str, weights: Sequence[Array], *, lengths: str = "", int8: bool = False) -> str:
    """Over (time, batch, width): every output (time, 2, batch, units), or with `lengths` the last (2, batch, units)."""
    kernel, recurrent, bias = _lstm_weights(weights)
    options: dict[str, Any] = {"direction": "bidirectional", "hidden_size": recurrent.shape[1]}
    if not int8:
        kernels = kernel.transpose(0, 2, 1), recurrent.transpose(0, 2, 1)
        return graph.add("LSTM", steps, *kernels, bias, lengths, output=1 if lengths else 0, **options)
    (kernel, *kernel_scale), (recurrent, *recurrent_scale) = _quantised(kernel), _quantised(recurrent)
    inputs = steps, kernel, recurrent, bias, "", "", "", "", *kernel_scale, *recurrent_scale
    return graph.add("DynamicQuantizeLSTM", *inputs, domain="com.microsoft", **options)


def _dense(graph: Graph, rows: str, kernel: Array, bias: Array) -> str:
    return graph.add("Add", graph.add("MatMul", rows, kernel), bias)


def _windows(graph: Graph, steps: str, width: int, *, axis: int) -> str:
    """Each step along `axis`, the last but one, beside its neighbours."""
    before = [0] * axis + [(width - 1) // 2, 0]
    padded = graph.add("Pad", steps, before + [0] * axis + [width // 2, 0])
    ends = [at + 1 - width or 2**62 for at in range(width)]
    return graph.add(
        "Concat", *(graph.add("Slice", padded, [at], [end], [axis]) for at, end in enumerate(ends)), axis=-1
    )


def _lookup(graph: Graph, model: NeuralModel, kind: str, ids: str) -> str:
    table = model.weights[f"{kind}_table"][0].copy()
    table[PADDING] = 0
    return graph.add("Gather", table, ids)


def _embed_word(graph: Graph, model: NeuralModel, kind: str) -> str:
    featurizer = model.blueprint.featurizer
    if kind in featurizer.tables:
        if kind not in featurizer.vocabularies:
            return kind
        return graph.add("Add", kind, graph.add("Flatten", _lookup(graph, model, kind, own_rows(kind))))
    vectors = _lookup(graph, model, kind, kind)
    if kind not in ("char-cnn", "char-lstm"):
        return graph.add("Flatten", vectors)
    weights, is_real = model.weights[f"{kind}_encoder"], graph.add("Greater", kind, np.array(PADDING, np.int32))
    if kind == "char-lstm":
        lengths = graph.add("ReduceSum", graph.add("Cast", is_real, to=TYPES["int32"]), [1], keepdims=0)
        last = _bilstm(graph, graph.add("Transpose", vectors, perm=[1, 0, 2]), weights, lengths=lengths)
        return graph.add("Flatten", graph.add("Transpose", last, perm=[1, 0, 2]))
    responses = _dense(graph, _windows(graph, vectors, model.settings.network.filter_width, axis=1), *weights)
    penalty = graph.add("Where", is_real, np.array(0, np.float32), np.array(-1e9, np.float32))
    responses = graph.add("Add", responses, graph.add("Unsqueeze", penalty, [2]))
    return graph.add("Tanh", graph.add("ReduceMax", responses, axes=[1], keepdims=0))


def embed_words(graph: Graph, model: NeuralModel) -> str:
    """Add the inputs of `Featurizer.word_inputs`, and return the words' vectors, (words, width)."""
    featurizer = model.blueprint.featurizer
    for name, (shape, dtype) in featurizer.word_shapes().items():
        graph.input(name, ["words", shape[1] or 0], dtype)
    return graph.add("Concat", *(_embed_word(graph, model, kind) for kind in featurizer.settings.sources), axis=1)


def _predict(graph: Graph, model: NeuralModel, tokens: str, output: Output) -> str:
    sizes = model.settings.network
    if sizes.highway:
        weights = model.weights[layer_name(output.head, "highway")]
        change = graph.add("Sub", graph.add("Relu", _dense(graph, tokens, *weights[:2])), tokens)
        gate = graph.add("Sigmoid", _dense(graph, tokens, *weights[2:]))
        tokens = graph.add("Add", tokens, graph.add("Mul", gate, change))
    if sizes.dense_units:
        tokens = graph.add("Tanh", _dense(graph, tokens, *model.weights[layer_name(output.head, "dense")]))
    scores = _dense(graph, tokens, *model.weights[layer_name(output.head, "scores")])
    return graph.add("Relu", scores) if sizes.score_activation == "relu" else scores


def score_sentence(graph: Graph, model: NeuralModel, vectors: str, outputs: Sequence[Output]) -> dict[str, str]:
    """From one sentence's vectors, (tokens, width), to each output's scores, (tokens, labels), by head name."""
    sizes, depth = model.settings.network, model.blueprint.depth
    encoded = [_windows(graph, vectors, 2 * sizes.window + 1, axis=0) if sizes.encoder == "window" else vectors]
    for layer in range(1, max(depth(output.head) for output in outputs) + 1):
        steps, weights = graph.add("Unsqueeze", encoded[-1], [1]), model.weights[f"bilstm_{layer}"]
        encoded.append(graph.add("Flatten", _bilstm(graph, steps, weights, int8=model.precision == "int8")))
    return {output.head.name: _predict(graph, model, encoded[depth(output.head)], output) for output in outputs}
