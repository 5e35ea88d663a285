"""Keras's optimizers, changed to give the same update on any number of replicas, and to do it quickly on a CPU."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import keras
import tensorflow as tf

from casetag.network.internals import OpenOptimizer, read_rows
from casetag.training.axes import Axes, matrix_shape
from casetag.zoo.settings import TrainingSettings

_SOAP_BETAS, _SOAP_WEIGHT_DECAY, _STEPS_TO_RENEW = (0.95, 0.99), 0.03, 20


def _merge_repeated_rows(gradient: Any) -> Any:
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, slots = tf.unique(gradient.indices)
    values = tf.math.unsorted_segment_sum(gradient.values, slots, tf.size(rows))
    return tf.IndexedSlices(values, rows, gradient.dense_shape)


class _Optimizer(OpenOptimizer):
    """Clips the gradient of the whole batch, and scales the rate for the step and for pretrained weights.

    `learning_rate` itself is left to the loop and to callbacks.
    """

    #: The steps of the whole run, over which a linear decay is spread.
    total_steps = math.inf

    def configure(self, settings: TrainingSettings, weights: Sequence[Any], pretrained: Sequence[Any]) -> None:
        self.build(weights)
        self._settings = settings
        self._pretrained = frozenset(self.index_of(weight) for weight in pretrained if weight.trainable)

    def after_sum(self, gradients: list[Any]) -> list[Any]:
        # Keras's own `clipnorm` acts before the sum, on each replica's gradient apart.
        merged, limit = list(map(_merge_repeated_rows, gradients)), self._settings.clip_norm
        return list(tf.clip_by_global_norm(merged, limit)[0]) if limit else merged

    def _rate_for(self, weight: Any, learning_rate: Any) -> tf.Tensor:
        settings, done = self._settings, tf.cast(self.iterations, tf.float32)
        share = settings.pretrained_rate if self.index_of(weight) in self._pretrained else 1.0
        if settings.warmup_steps:
            share *= tf.minimum(1.0, (done + 1) / settings.warmup_steps)
        if settings.decay == "linear":
            falling = max(1, self.total_steps - settings.warmup_steps)
            # Epochs of fresh examples may take a few more steps than were planned.
            share *= tf.clip_by_value(1 - (done - settings.warmup_steps) / falling, 0.0, 1.0)
        return share * tf.convert_to_tensor(learning_rate)


class _Sgd(_Optimizer, keras.optimizers.SGD):
    def update_step(self, gradient: Any, weight: Any, learning_rate: Any) -> None:
        super().update_step(tf.convert_to_tensor(gradient), weight, self._rate_for(weight, learning_rate))


class _Adam(_Optimizer, keras.optimizers.Adam):
    """Adam as TensorFlow's one fused kernel. If `lazy`, rows that a sparse gradient lacks are left alone."""

    def __init__(self, learning_rate: float, *, lazy: bool) -> None:
        super().__init__(learning_rate, name="adam")
        self._lazy = lazy

    def update_step(self, gradient: Any, weight: Any, learning_rate: Any) -> None:
        rate, (means, squares) = self._rate_for(weight, learning_rate), self.moments_of(weight)
        step = tf.cast(self.iterations, tf.float32) + 1
        first_power, second_power = self.beta_1**step, self.beta_2**step
        if self._lazy and isinstance(gradient, tf.IndexedSlices):
            rows, values = gradient.indices, gradient.values
            mean = self.beta_1 * read_rows(means, rows) + (1 - self.beta_1) * values
            square = self.beta_2 * read_rows(squares, rows) + (1 - self.beta_2) * tf.square(values)
            rate *= tf.sqrt(1 - second_power) / (1 - first_power)
            means.scatter_update(tf.IndexedSlices(mean, rows))
            squares.scatter_update(tf.IndexedSlices(square, rows))
            weight.scatter_sub(tf.IndexedSlices(rate * mean / (tf.sqrt(square) + self.epsilon), rows))
        else:
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle,
                m=means.handle,
                v=squares.handle,
                beta1_power=first_power,
                beta2_power=second_power,
                lr=rate,
                beta1=self.beta_1,
                beta2=self.beta_2,
                epsilon=self.epsilon,
                grad=tf.convert_to_tensor(gradient),
            )


class _Soap(_Adam):
    """SOAP (Vyas et al. 2024): AdamW in the principal axes of each kernel's gradients. Other weights get lazy Adam."""

    def __init__(self, learning_rate: float) -> None:
        super().__init__(learning_rate, lazy=True)

    def build(self, weights: Sequence[Any]) -> None:
        super().build(weights)
        self._axes = {self.index_of(one): Axes(self, shape) for one in weights if (shape := matrix_shape(one))}

    def update_step(self, gradient: Any, weight: Any, learning_rate: Any) -> None:
        if (axes := self._axes.get(self.index_of(weight))) is None:
            super().update_step(gradient, weight, learning_rate)
            return
        rate, (means, squares) = self._rate_for(weight, learning_rate), self.moments_of(weight)
        step, turned, (first, second) = tf.cast(self.iterations, tf.float32) + 1, axes.along(gradient), _SOAP_BETAS
        mean, square = first * means + (1 - first) * turned, second * squares + (1 - second) * tf.square(turned)
        move = axes.back(mean / (tf.sqrt(square) + self.epsilon)) * (tf.sqrt(1 - second**step) / (1 - first**step))
        weight.assign_sub(rate * (move + _SOAP_WEIGHT_DECAY * weight))
        axes.observe(gradient)

        def in_new_axes() -> tf.Tensor:
            plain = axes.back(mean)
            axes.renew()
            return axes.along(plain)

        means.assign(tf.cond(self.iterations % _STEPS_TO_RENEW == 0, in_new_axes, lambda: mean))
        squares.assign(square)


_OPTIMIZERS: dict[str, Callable[[float], _Optimizer]] = {
    "lazy-adam": partial(_Adam, lazy=True),
    "adam": partial(_Adam, lazy=False),
    "sgd": partial(_Sgd, momentum=0.9, name="sgd"),
    "soap": _Soap,
}


def build_optimizer(settings: TrainingSettings, network: keras.Model) -> keras.optimizers.Optimizer:
    """The optimizer that the settings name, built for the network's weights."""
    optimizer = _OPTIMIZERS[settings.optimizer](settings.learning_rate)
    pretrained = [weight for layer in network.layers for weight in getattr(layer, "pretrained_weights", ())]
    optimizer.configure(settings, network.trainable_weights, pretrained)
    return optimizer
