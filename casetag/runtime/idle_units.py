"""An LSTM unit whose weights are all zero, as after pruning, gives only zeros. The graphs leave such units out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from casetag.runtime.lstm import GATES
from casetag.runtime.model import Model, layer_name
from casetag.runtime.onnx_writer import Array


def _at_work(direction: Sequence[Array]) -> Array:
    """Whether each unit has a weight in the kernel, the recurrent kernel or the bias."""
    return np.array(np.vstack(direction).any(axis=0).reshape(GATES, -1).any(axis=0))


def _with_units(direction: Sequence[Array], units: Array) -> list[Array]:
    kernel, recurrent, bias = direction
    columns = np.arange(len(bias)).reshape(GATES, -1)[:, units].ravel()
    return [array.take(columns, axis=-1) for array in (kernel, recurrent[units], bias)]


def without_idle_units(model: Model) -> Model:
    """A model that gives the same scores, from weights that may be smaller than its settings say."""
    sizes, weights = model.settings.network, {name: list(layer) for name, layer in model.weights.items()}
    # A highway layer turns those zeros into other values.
    if sizes.encoder != "bilstm" or sizes.highway:
        return model
    for depth in range(1, sizes.layers + 1):
        layer = weights[f"bilstm_{depth}"]
        at_work = np.stack([_at_work(layer[:3]), _at_work(layer[3:])])
        # The two directions must be of one size.
        count = max(1, at_work.sum(axis=1).max())
        if count == sizes.hidden_units:
            continue
        forward, backward = np.argsort(~at_work, kind="stable")[:, :count]
        layer[:] = _with_units(layer[:3], forward) + _with_units(layer[3:], backward)
        heads = (head for head in model.settings.heads if model.depth(head) == depth)
        readers = [(layer_name(head, "dense" if sizes.dense_units else "scores"), 0) for head in heads]
        readers += [(f"bilstm_{depth + 1}", at) for at in (0, 3) if depth < sizes.layers]
        for name, at in readers:
            weights[name][at] = weights[name][at][np.concatenate([forward, sizes.hidden_units + backward])]
    return replace(model, weights=weights)
