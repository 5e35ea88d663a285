"""The axes in which SOAP takes its steps."""

from typing import Any

import keras
import tensorflow as tf

#: How much a gradient still counts after each further step.
_MEMORY = 0.99


class Axes:
    """The principal axes of a matrix's recent gradients: those of its rows, and those of its columns."""

    def __init__(self, optimizer: keras.optimizers.Optimizer, weight: Any) -> None:
        def squares(initializer: str) -> list[tf.Variable]:
            return [optimizer.add_variable((size, size), initializer).value for size in weight.shape]

        self._covariances, self._axes = squares("zeros"), squares("identity")

    def along(self, matrix: tf.Tensor) -> tf.Tensor:
        """The matrix in these axes."""
        return tf.matmul(self._axes[0], matrix, transpose_a=True) @ self._axes[1]

    def back(self, matrix: tf.Tensor) -> tf.Tensor:
        """The reverse of `along`."""
        return tf.matmul(self._axes[0] @ matrix, self._axes[1], transpose_b=True)

    def observe(self, gradient: tf.Tensor) -> None:
        """Count a gradient towards the next `renew`."""
        products = tf.matmul(gradient, gradient, transpose_b=True), tf.matmul(gradient, gradient, transpose_a=True)
        for covariance, product in zip(self._covariances, products, strict=True):
            covariance.assign(_MEMORY * covariance + product)

    def renew(self) -> None:
        """One step of power iteration, which keeps each axis in its place and is much quicker than `eigh`."""
        for covariance, axes in zip(self._covariances, self._axes, strict=True):
            # The second term keeps the axes that no gradient has yet touched, which rounding would choose otherwise.
            floor = 1e-6 * tf.linalg.trace(covariance) + 1e-30
            axes.assign(tf.linalg.qr(covariance @ axes / floor + axes)[0])
