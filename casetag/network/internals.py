"""Every private part of Keras and TensorFlow that casetag relies on. `tests/network/test_internals.py` names each."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import keras
import tensorflow as tf
from tensorflow.python.framework import ops


def read_rows(variable: tf.Variable, rows: tf.Tensor) -> tf.Tensor:
    """`tf.gather`, which on a mirrored variable would first copy the whole table."""
    local = variable._get() if isinstance(variable, tf.distribute.DistributedValues) else variable
    return tf.gather(local, rows)


@contextmanager
def leaving_no_graphs() -> Iterator[None]:
    """Each traced `tf.custom_gradient` enters a global registry, which would keep its graph and weights for good."""
    registry = ops.gradient_registry._registry
    before = set(registry)
    try:
        yield
    finally:
        for name in set(registry) - before:
            if name.startswith("CustomGradient-"):
                del registry[name]


class OpenOptimizer(keras.optimizers.Optimizer):
    """A base that gives public names to what a subclass of a Keras optimizer needs."""

    def after_sum(self, gradients: list[Any]) -> list[Any]:
        """The gradients to apply, from their sums over all replicas."""
        return gradients

    def index_of(self, weight: Any) -> int:
        """A weight's place among those that the optimizer was built for, even from one replica's copy of it."""
        return int(self._get_variable_index(weight))

    def moments_of(self, weight: Any) -> tuple[tf.Variable, tf.Variable]:
        """Adam's running means of a weight's gradient and of its square."""
        return self._momentums[self.index_of(weight)].value, self._velocities[self.index_of(weight)].value

    def _all_reduce_sum_gradients(self, pairs: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        gradients, weights = zip(*super()._all_reduce_sum_gradients(pairs), strict=True)
        return list(zip(self.after_sum(list(gradients)), weights, strict=True))
