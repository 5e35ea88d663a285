"""Keras's optimizers, changed to give the same update on any number of replicas, and to do it quickly on a CPU."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from casetag.network.layers import read_rows
from casetag.zoo.settings import TrainingSettings


def _merge_repeated_rows(gradient: Any) -> Any:
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, slots = tf.unique(gradient.indices)
    values = tf.math.unsorted_segment_sum(gradient.values, slots, tf.size(rows))
    return tf.IndexedSlices(values, rows, gradient.dense_shape)


class _Optimizer(keras.optimizers.Optimizer):
    """Clips the gradient of the whole batch, and gives pretrained weights a lower rate."""

    def configure(self, settings: TrainingSettings, weights: Sequence[Any], pretrained: Sequence[Any]) -> None:
        self.build(weights)
        self._clip_norm, self._pretrained_rate = settings.clip_norm, settings.pretrained_rate
        self._pretrained = frozenset(self._get_variable_index(weight) for weight in pretrained if weight.trainable)

    def _all_reduce_sum_gradients(self, pairs: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        # Keras's own `clipnorm` acts before this sum, on each replica's gradient apart.
        gradients, weights = zip(*super()._all_reduce_sum_gradients(pairs), strict=True)
        merged = [_merge_repeated_rows(gradient) for gradient in gradients]
        clipped = tf.clip_by_global_norm(merged, self._clip_norm)[0] if self._clip_norm else merged
        return list(zip(clipped, weights, strict=True))

    def _rate_for(self, weight: Any, learning_rate: Any) -> tf.Tensor:
        share = self._pretrained_rate if self._get_variable_index(weight) in self._pretrained else 1.0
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
        at, rate = self._get_variable_index(weight), self._rate_for(weight, learning_rate)
        means, squares = self._momentums[at].value, self._velocities[at].value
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


def build_optimizer(settings: TrainingSettings, network: keras.Model) -> keras.optimizers.Optimizer:
    """The optimizer that the settings name, built for the network's weights."""
    rate, lazy = settings.learning_rate, settings.optimizer == "lazy-adam"
    optimizer = _Sgd(rate, momentum=0.9, name="sgd") if settings.optimizer == "sgd" else _Adam(rate, lazy=lazy)
    pretrained = [weight for layer in network.layers for weight in getattr(layer, "pretrained_weights", ())]
    optimizer.configure(settings, network.trainable_weights, pretrained)
    return optimizer
