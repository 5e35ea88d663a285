"""Embedding and encoder layers.

Keras loses its implicit masks at `Concatenate` and `Conv1D`, so each layer that needs one is handed it.
"""

from typing import Any

import keras
import tensorflow as tf

from casetag.features.vocabulary import PADDING
from casetag.network.internals import read_rows
from casetag.network.recurrent import BiLstm, merge_steps
from casetag.runtime import pauses

register = keras.saving.register_keras_serializable("casetag")


def number_steps(valid: tf.Tensor) -> tf.Tensor:
    """The row that each step of a (batch, time) tensor has once its first two axes are merged."""
    return tf.reshape(tf.range(tf.size(valid)), tf.shape(valid))


def _windows(steps: tf.Tensor, width: int) -> tf.Tensor:
    """(batch, time, size) to (batch, time, width * size): each step beside its neighbours, zeros past the ends."""
    time, size = tf.shape(steps)[1], steps.shape[2]
    padded = tf.pad(steps, [(0, 0), ((width - 1) // 2, width // 2), (0, 0)])
    return tf.concat([tf.slice(padded, (0, at, 0), (-1, time, size)) for at in range(width)], axis=-1)


@register
class Lookup(keras.layers.Layer):
    """Ids (words, columns) to their vectors (words, columns, size). Padding gives zeros."""

    def __init__(self, entries: int, size: int, *, spread: float | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        limit = (3 / size) ** 0.5 if spread is None else spread
        initializer = keras.initializers.RandomUniform(-limit, limit)
        self.table = self.add_weight(shape=(entries, size), initializer=initializer, name="table")

    def call(self, ids: tf.Tensor) -> tf.Tensor:
        return read_rows(self.table.value, ids) * tf.cast(ids != PADDING, tf.float32)[..., None]

    def compute_output_shape(self, ids_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*ids_shape, self.table.shape[1])


@register
class CharacterCnn(keras.layers.Layer):
    """Character vectors (words, characters, size) and their ids to (words, filters), max-pooled over real ones."""

    def __init__(self, filters: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # A Dense layer over each window is the convolution, with a gradient three times as quick as Conv1D's.
        self.width, self.convolution = width, keras.layers.Dense(filters, name="convolution")

    def build(self, vectors_shape: tuple[int | None, ...]) -> None:
        self.convolution.build((None, self.width * (vectors_shape[-1] or 0)))

    def call(self, vectors: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        responses = self.convolution(_windows(vectors, self.width))
        responses -= 1e9 * tf.cast(ids == PADDING, tf.float32)[..., None]
        return tf.tanh(tf.reduce_max(responses, axis=1))


@register
class CharacterLstm(keras.layers.Layer):
    """Character vectors (words, characters, size) and their ids to a BiLSTM's last states, (words, 2 * units)."""

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.bilstm = BiLstm(units, name="bilstm")

    def build(self, vectors_shape: tuple[int | None, ...]) -> None:
        self.bilstm.build(vectors_shape)

    def compute_output_spec(self, vectors: Any, ids: Any, training: bool = False) -> keras.KerasTensor:
        return keras.KerasTensor((None, 2 * self.bilstm.units))

    def call(self, vectors: tf.Tensor, ids: tf.Tensor, training: bool = False) -> tf.Tensor:
        valid = ids != PADDING
        rows = merge_steps(vectors)
        forward, backward = tf.split(self.bilstm(rows, number_steps(valid), valid, training=training), 2, axis=-1)
        last = tf.reduce_sum(tf.cast(valid, tf.int32), axis=1) - 1
        return tf.concat([tf.gather(forward, last, batch_dims=1), backward[:, 0]], axis=-1)


@register
class Place(keras.layers.Layer):
    """Word vectors (words, width) and positions (batch, time) to token vectors (batch, time, width)."""

    def call(self, vectors: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        return tf.gather(vectors, positions)


@register
class Rows(keras.layers.Layer):
    """The reverse of `Place`, with a row for each token: (batch * time, width) and (batch, time)."""

    def call(self, tokens: tf.Tensor, valid: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return merge_steps(tokens), number_steps(valid)


@register
class Window(keras.layers.Layer):
    """Each token beside `reach` neighbours on each side, zeros past the ends: (batch, time, (2 reach + 1) width)."""

    def __init__(self, reach: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.reach = reach

    def call(self, tokens: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
        return _windows(tokens * tf.cast(valid, tf.float32)[..., None], 2 * self.reach + 1)


@register
class Highway(keras.layers.Layer):
    """A learned gate between a ReLU layer and its own input. The shape does not change."""

    def build(self, shape: tuple[int | None, ...]) -> None:
        self.transform = keras.layers.Dense(shape[-1], activation="relu", name="transform")
        self.gate = keras.layers.Dense(shape[-1], activation="sigmoid", name="gate")
        self.transform.build(shape)
        self.gate.build(shape)

    def call(self, tokens: tf.Tensor) -> tf.Tensor:
        return tokens + self.gate(tokens) * (self.transform(tokens) - tokens)


@register
class Pauses(keras.layers.Layer):
    """Corrects the scores of the marks, (batch, time, labels), by the `timing_features` of the tokens around each.

    Given no `timing`, or zeros, it changes nothing. `casetag.runtime.pauses` runs the same weights in NumPy.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.parts = [
            self.add_weight(shape=values.shape, initializer=keras.initializers.Constant(values), name=name)
            for name, values in zip(
                ("kernel", "bias", "output_kernel", "output_bias"), pauses.untrained_weights(0), strict=True
            )
        ]

    def call(self, scores: tf.Tensor, valid: tf.Tensor, timing: tf.Tensor | None = None) -> tf.Tensor:
        if timing is None:
            return scores
        kernel, biases, output_kernel, output_biases = self.parts
        logs = tf.minimum(tf.nn.log_softmax(scores) / pauses.LEAST_LOG_PROBABILITY, 1)
        evidence = tf.concat([logs, timing], axis=-1) * tf.cast(valid, tf.float32)[..., None]
        hidden = tf.nn.relu(tf.matmul(_windows(evidence, 2 * pauses.REACH + 1), kernel) + biases)
        return scores + timing[..., :1] * (tf.matmul(hidden, output_kernel) + output_biases)
