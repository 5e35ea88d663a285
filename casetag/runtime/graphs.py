"""The network as ONNX graphs, built from its weights. `casetag.network.build` is the definition that this follows.

Converting from Keras gives a slow `Loop` for each LSTM; here they are ONNX Runtime's fused kernels.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np

from casetag.features.featurizer import own_rows
from casetag.features.vocabulary import PADDING
from casetag.runtime.labels import Output
from casetag.runtime.lstm import bilstm, int8_bilstm, past_pins, pinned
from casetag.runtime.model import Model, layer_name
from casetag.runtime.onnx_writer import TYPES, Array, Graph

#: Not `vectors`, which is the name of an input.
VECTORS = "word_vectors"
LENGTHS = "lengths"
#: The range of a static vector's columns is taken from this many rows, since reading them all can take minutes.
_SAMPLED_VECTORS = 8192


def _dense(graph: Graph, rows: str, kernel: Array, bias: Array) -> str:
    return graph.add("Add", graph.add("MatMul", rows, kernel), bias)


def _windows(graph: Graph, steps: str, width: int, *, axis: int) -> str:
    """Each step along one of the first two of three axes, beside its neighbours."""
    padding = np.zeros((2, 3), np.int64)
    padding[:, axis] = (width - 1) // 2, width // 2
    padded = graph.add("Pad", steps, padding.ravel())
    ends = [at + 1 - width or 2**62 for at in range(width)]
    return graph.add(
        "Concat", *(graph.add("Slice", padded, [at], [end], [axis]) for at, end in enumerate(ends)), axis=-1
    )


def _lookup(graph: Graph, model: Model, kind: str, ids: str) -> str:
    table = model.weights[f"{kind}_table"][0].copy()
    table[PADDING] = 0
    return graph.add("Gather", table, ids)


def _embed_word(graph: Graph, model: Model, kind: str) -> str:
    featurizer = model.featurizer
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
        return bilstm(graph, graph.add("Transpose", vectors, perm=[1, 0, 2]), lengths, weights, last=True)
    responses = _dense(graph, _windows(graph, vectors, model.settings.network.filter_width, axis=1), *weights)
    penalty = graph.add("Where", is_real, np.array(0, np.float32), np.array(-1e9, np.float32))
    responses = graph.add("Add", responses, graph.add("Unsqueeze", penalty, [2]))
    return graph.add("Tanh", graph.add("ReduceMax", responses, axes=[1], keepdims=0))


def _has_pins(model: Model) -> bool:
    return model.precision == "int8" and model.settings.network.encoder == "bilstm"


def _bounds(model: Model, kind: str) -> Array:
    """How far from zero each column of an embedding gets."""
    featurizer, sizes = model.featurizer, model.settings.network
    if kind in ("char-cnn", "char-lstm"):
        return np.ones(sizes.character_filters if kind == "char-cnn" else 2 * sizes.character_units)
    learned = np.abs(model.weights[f"{kind}_table"][0]).max(axis=0) if kind in featurizer.vocabularies else 0
    if table := featurizer.tables.get(kind):
        return np.array(learned + np.abs(table.matrix[:_SAMPLED_VECTORS] * np.float32(table.scale)).max(axis=0))
    return np.tile(learned, featurizer.columns[kind])


def _divisors(model: Model) -> Array:
    bounds = np.concatenate([_bounds(model, kind) for kind in model.settings.features.sources])
    return np.array(np.maximum(bounds, 1e-6), np.float32)


def embed_words(graph: Graph, model: Model) -> str:
    """Add the inputs of `Featurizer.word_inputs`, and return the vectors that the encoder reads, (words, width)."""
    featurizer = model.featurizer
    for name, (shape, dtype) in featurizer.word_shapes().items():
        graph.input(name, ["words", shape[1] or 0], dtype)
    kinds = (kind for kind in featurizer.settings.sources if kind not in featurizer.contextuals)
    vectors = graph.add("Concat", *(_embed_word(graph, model, kind) for kind in kinds), axis=1)
    if not _has_pins(model):
        return vectors
    scaled = graph.add("Div", vectors, _divisors(model))
    return pinned(graph, graph.add("Clip", scaled, np.array(-1, np.float32), np.array(1, np.float32)))


def _encode(graph: Graph, model: Model, steps: str, lengths: str, layer: int) -> str:
    weights = model.weights[f"bilstm_{layer}"]
    if not _has_pins(model):
        return bilstm(graph, steps, lengths, weights)
    if layer == 1:
        return int8_bilstm(graph, steps, lengths, weights, _divisors(model))
    # Each direction has a kernel, a recurrent kernel and a bias.
    weights = [array if at % 3 else past_pins(array) for at, array in enumerate(weights)]
    return int8_bilstm(graph, pinned(graph, steps), lengths, weights)


def _highway(graph: Graph, model: Model, tokens: str, output: Output) -> str:
    weights = model.weights[layer_name(output.head, "highway")]
    if _has_pins(model):
        weights = [past_pins(array, range(array.ndim)) for array in weights]
    change = graph.add("Sub", graph.add("Relu", _dense(graph, tokens, *weights[:2])), tokens)
    gate = graph.add("Sigmoid", _dense(graph, tokens, *weights[2:]))
    return graph.add("Add", tokens, graph.add("Mul", gate, change))


def _predict(graph: Graph, model: Model, tokens: str, outputs: Sequence[Output]) -> Iterator[tuple[str, str]]:
    """The name and scores of each head. Their first layers are one product, which is quicker than several thin ones."""
    sizes = model.settings.network
    layers = [model.weights[layer_name(output.head, "dense" if sizes.dense_units else "scores")] for output in outputs]
    kernel, bias = map(np.hstack, zip(*layers, strict=True))
    product = _dense(graph, tokens, past_pins(kernel) if _has_pins(model) else kernel, bias)
    columns = pairwise(accumulate((len(bias) for _, bias in layers), initial=0))
    for output, (start, end) in zip(outputs, columns, strict=True):
        scores = graph.add("Slice", product, [start], [end], [1])
        if sizes.dense_units:
            scores = _dense(graph, graph.add("Tanh", scores), *model.weights[layer_name(output.head, "scores")])
        yield output.head.name, graph.add("Relu", scores) if sizes.score_activation == "relu" else scores


def score_batch(graph: Graph, model: Model, steps: str, lengths: str, outputs: Sequence[Output]) -> dict[str, str]:
    """From vectors (time, batch, width), with zeros for padding, to scores (time * batch, labels) by head name."""
    sizes, depth = model.settings.network, model.depth
    encoded = [_windows(graph, steps, 2 * sizes.window + 1, axis=0) if sizes.encoder == "window" else steps]
    for layer in range(1, max(depth(output.head) for output in outputs) + 1):
        encoded.append(_encode(graph, model, encoded[-1], lengths, layer))
    scores: dict[str, str] = {}
    for layer, neighbours in groupby(outputs, lambda output: depth(output.head)):
        tokens = graph.add("Flatten", encoded[layer], axis=2)
        if sizes.highway:
            for output in neighbours:
                scores.update(_predict(graph, model, _highway(graph, model, tokens, output), [output]))
        else:
            scores.update(_predict(graph, model, tokens, list(neighbours)))
    return scores


def sentence_graph(model: Model) -> bytes:
    """The whole network, from `Featurizer.word_inputs` for one sentence's tokens to each head's scores."""
    graph = Graph()
    steps = graph.add("Unsqueeze", embed_words(graph, model), [1])
    return graph.finish(score_batch(graph, model, steps, "", model.outputs))
