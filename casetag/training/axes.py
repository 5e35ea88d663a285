"""The axes in which SOAP takes its steps."""

import math
from typing import Any

import keras
import tensorflow as tf

#: How much a gradient still counts after each further step.
_MEMORY = 0.99
#: Renewing axes takes time with the cube of their number, so a longer side of a matrix keeps the plain ones.
_LONGEST_SIDE = 1024


def matrix_shape(weight: Any) -> tuple[int, int] | None:
    """A kernel's inputs and outputs, or None for any other weight."""
    if not weight.name.endswith("kernel"):
        return None
    # Attention splits one side into heads: the outputs of the queries, keys and values, or the inputs of the result.
    split = 1 if weight.shape[0] > weight.shape[-1] else weight.ndim - 1
    return math.prod(weight.shape[:split]), math.prod(weight.shape[split:])


class Axes:
    """The principal axes of a matrix's recent gradients: those of its rows (side 0), and those of its columns."""

    def __init__(self, optimizer: keras.optimizers.Optimizer, shape: tuple[int, int]) -> None:
        def squares(initializer: str) -> dict[int, tf.Variable]:
            sizes = {side: size for side, size in enumerate(shape) if size <= _LONGEST_SIDE}
            return {side: optimizer.add_variable((size, size), initializer).value for side, size in sizes.items()}

        self._shape, self._covariances, self._axes = shape, squares("zeros"), squares("identity")

    def _turned(self, kernel: tf.Tensor, *, back: bool) -> tf.Tensor:
        matrix = tf.reshape(kernel, self._shape)
        if 0 in self._axes:
            matrix = tf.matmul(self._axes[0], matrix, transpose_a=not back)
        if 1 in self._axes:
            matrix = tf.matmul(matrix, self._axes[1], transpose_b=back)
        return tf.reshape(matrix, tf.shape(kernel))

    def along(self, kernel: tf.Tensor) -> tf.Tensor:
        """The kernel in these axes."""
        return self._turned(kernel, back=False)

    def back(self, kernel: tf.Tensor) -> tf.Tensor:
        """The reverse of `along`."""
        return self._turned(kernel, back=True)

    def observe(self, gradient: tf.Tensor) -> None:
        """Count a gradient towards the next `renew`."""
        matrix = tf.reshape(gradient, self._shape)
        for side, covariance in self._covariances.items():
            product = tf.matmul(matrix, matrix, transpose_a=side == 1, transpose_b=side == 0)
            covariance.assign(_MEMORY * covariance + product)

    def renew(self) -> None:
        """One step of power iteration, which keeps each axis in its place and is much quicker than `eigh`."""
        for covariance, axes in zip(self._covariances.values(), self._axes.values(), strict=True):
            # The second term keeps the axes that no gradient has yet touched, which rounding would choose otherwise.
            floor = 1e-6 * tf.linalg.trace(covariance) + 1e-30
            axes.assign(tf.linalg.qr(covariance @ axes / floor + axes)[0])
