"""A fine-tuned BERT without the attention heads and feed-forward units that its answers need least.

The method is Hassibi and Stork's optimal brain surgeon: what stays is refitted to stand in for what goes, with no
training. What goes is set to zero, so the shapes are still keras-hub's, and `casetag.runtime.transformer` skips it.
"""

import heapq
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from casetag.runtime.batching import Batch
from casetag.runtime.model import Model
from casetag.runtime.onnx_writer import Array
from recipes.sensitivity import EMBEDDING_WEIGHTS, LAYER_WEIGHTS, Sensitivity, sensitivities

logger = logging.getLogger(__name__)

_RIDGE = 1e-6
#: Int8 kernels work on so many columns at a time.
_UNITS_AT_ONCE = 16


class _Cut(NamedTuple):
    """Some parts of a block that could go next."""

    block: "_Block"
    parts: list[int]
    #: The multiplications that they take for each piece.
    work: int
    #: The KL that losing them adds, for each of those.
    price: float


class _Block:
    """A block's weights, which it changes in place. Its parts are attention heads or single units.

    Args:
        weights: Kernels and biases by turns. The last two read the units, and the others make them.
        sensitivity: The block's own.
    """

    def __init__(self, weights: Sequence[Array], sensitivity: Sensitivity) -> None:
        *self._makers, self._kernel, self._bias = weights
        self._units = sensitivity.units + _RIDGE * np.eye(len(sensitivity.units))
        self._outputs = sensitivity.outputs
        self._dense = np.vstack([self._kernel.reshape(-1, len(self._bias)), self._bias]).astype(np.float64)
        #: Each part's rows in that.
        self._rows = np.arange(len(self._dense) - 1).reshape(len(self._kernel), -1)
        self.work = sum(kernel.size for kernel in weights[::2])

    def _removals(self) -> Iterator[tuple[int, float]]:
        """Each part and the KL that it adds, always the cheapest that is left."""
        spreads, axes = np.linalg.eigh(self._outputs)
        dense, inverse = self._dense @ axes * np.sqrt(spreads.clip(0)), np.linalg.inv(self._units)
        left = list(range(len(self._rows)))
        while left:
            rows = self._rows[left]
            own = np.linalg.inv(inverse[rows[:, :, None], rows[:, None]])
            costs = (own @ dense[rows] * dense[rows]).sum(axis=(1, 2)) / 2
            best = int(costs.argmin())
            yield left.pop(best), costs[best]
            stand_ins = inverse[:, rows[best]] @ own[best]
            dense -= stand_ins @ dense[rows[best]]
            inverse -= stand_ins @ inverse[rows[best]]

    def cuts(self) -> Iterator[_Cut]:
        """What could go, in order. Something always stays."""
        count, size = self._rows.shape
        at_once, removals = max(1, _UNITS_AT_ONCE // size), self._removals()
        for _ in range(at_once, count, at_once):
            parts, costs = zip(*(next(removals) for _ in range(at_once)), strict=True)
            work = self.work * at_once // count
            yield _Cut(self, list(parts), work, sum(costs) / work)

    def remove(self, parts: list[int]) -> None:
        """Zero the parts, and fit the last layer by least squares to give what it gave with them."""
        kept, dense = np.delete(np.arange(len(self._dense)), self._rows[parts]), np.zeros_like(self._dense)
        dense[kept] = np.linalg.solve(self._units[np.ix_(kept, kept)], self._units[kept] @ self._dense)
        self._kernel[:], self._bias[:] = dense[:-1].reshape(self._kernel.shape), dense[-1]
        for kernel, bias in zip(self._makers[::2], self._makers[1::2], strict=True):
            kernel[:, parts] = bias[parts] = 0


def pruned(model: Model, share: float, text: Batch, importance: Mapping[str, float]) -> Model:
    """The model without a `share` of its encoder's multiplications, those that matter least on some training text.

    `importance` weighs each head's answers, by its column.
    """
    weights = [array.copy() for array in model.weights["bert_encoder"]]
    layers = (weights[start : start + LAYER_WEIGHTS] for start in range(EMBEDDING_WEIGHTS, len(weights), LAYER_WEIGHTS))
    halves = (half for layer in layers for half in (layer[:8], layer[12:]))
    gone: dict[_Block, list[int]] = {block: [] for block in map(_Block, halves, sensitivities(model, text, importance))}
    wanted, cost = share * sum(block.work for block in gone), 0.0
    for cut in heapq.merge(*(block.cuts() for block in gone), key=attrgetter("price")):
        if wanted <= 0:
            break
        gone[cut.block] += cut.parts
        wanted, cost = wanted - cut.work, cost + cut.price * cut.work
    for block, parts in gone.items():
        block.remove(parts)
    logger.info("the blocks lose %s parts, for a KL of about %.4f", list(map(len, gone.values())), cost)
    return replace(model, weights={**model.weights, "bert_encoder": weights})
