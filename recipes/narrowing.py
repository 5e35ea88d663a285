"""A BiLSTM without the units that the others can best stand in for. It needs further training after that.

What goes is set to zero, so the sizes in the settings stay. Such a unit gets no gradient, and
`casetag.runtime.idle_units` skips it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from casetag.runtime.batching import Batch
from casetag.runtime.graphs import embed_words
from casetag.runtime.lstm import GATES, bilstm
from casetag.runtime.model import Model, layer_name
from casetag.runtime.onnx_writer import Array, Graph
from casetag.runtime.scorer import open_session

_RIDGE = 1e-6

#: A kernel's rows for some units, and the bias that is added to their product.
_Reader = tuple[Array, Array]


def _outputs(model: Model, text: Batch) -> Iterator[Array]:
    """Each layer's outputs on the text, (tokens, 2 * units)."""
    graph, names = Graph(), {}
    steps = graph.add("Unsqueeze", embed_words(graph, replace(model, precision="float32")), [1])
    for depth in range(1, model.settings.network.layers + 1):
        steps = bilstm(graph, steps, "", model.weights[f"bilstm_{depth}"])
        names[f"layer_{depth}"] = graph.add("Flatten", steps, axis=2)
    session = open_session(graph.finish(names))
    return map(np.vstack, zip(*(session.run(None, model.featurizer.word_inputs(one)) for one in text), strict=True))


def _least_needed(outputs: Array, readers: Sequence[_Reader], count: int) -> tuple[list[int], Array]:
    """Units, each the one whose loss changes the readers' products least once the others are refitted.

    With them comes that fit, a matrix which turns a kernel over its bias into one that ignores those units.
    """
    outputs = np.pad(outputs, [(0, 0), (0, 1)], constant_values=1).astype(np.float64)
    fit, kernels = np.eye(outputs.shape[1]), np.hstack([np.vstack(reader) for reader in readers])
    inverse, gone = np.linalg.inv(outputs.T @ outputs / len(outputs) + _RIDGE * fit), list[int]()
    for _ in range(count):
        left, sizes = np.delete(np.arange(len(fit) - 1), gone), np.square(fit @ kernels).sum(axis=1)
        gone.append(unit := left[np.argmin(sizes[left] / inverse[left, left])])
        shares = inverse[:, [unit]] / inverse[unit, unit]
        fit, inverse = fit - shares * fit[unit], inverse - shares * inverse[unit]
    fit[gone] = 0
    return gone, fit


def narrowed(model: Model, units: int, text: Batch) -> Model:
    """The model with so many units at work in each direction of each layer. Its heads must read the layers directly."""
    weights = {name: [array.copy() for array in layer] for name, layer in model.weights.items()}
    sizes = model.settings.network
    for depth, outputs in enumerate(_outputs(model, text), 1):
        own, next_layer = weights[f"bilstm_{depth}"], weights.get(f"bilstm_{depth + 1}", [])
        above = [weights[layer_name(head, "scores")] for head in model.settings.heads if model.depth(head) == depth]
        above += [[kernel, bias] for kernel, bias in zip(next_layer[::3], next_layer[2::3], strict=True)]
        for direction, half in (own[:3], slice(sizes.hidden_units)), (own[3:], slice(sizes.hidden_units, None)):
            readers = [(direction[1], direction[2]), *((kernel[half], bias) for kernel, bias in above)]
            gone, fit = _least_needed(outputs[:, half], readers, sizes.hidden_units - units)
            for kernel, bias in readers:
                kernel[:], bias[:] = np.vsplit(fit @ np.vstack([kernel, bias]), [-1])
            for array in direction:
                array[..., np.arange(array.shape[-1]).reshape(GATES, -1)[:, gone]] = 0
    return replace(model, weights=weights)
