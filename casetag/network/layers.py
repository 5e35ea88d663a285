"""Embedding and encoder layers.

Keras loses its implicit masks at `Concatenate` and `Conv1D`, so each layer that needs one is handed it.
"""

from typing import Any

import keras
import tensorflow as tf

from casetag.features.vocabulary import PADDING
from casetag.network.recurrent import BiLstm

register = keras.saving.register_keras_serializable("casetag")


def number_steps(valid: tf.Tensor) -> tf.Tensor:
    """The row that each step of a (batch, time) tensor has once its first two axes are merged."""
    return tf.reshape(tf.range(tf.size(valid)), tf.shape(valid))


@register
class Lookup(keras.layers.Layer):
    """Ids (words, columns) to their vectors (words, columns, size). Padding gives zeros."""

    def __init__(self, entries: int, size: int, *, spread: float | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        limit = (3 / size) ** 0.5 if spread is None else spread
        initializer = keras.initializers.RandomUniform(-limit, limit)
        self.table = self.add_weight(shape=(entries, size), initializer=initializer, name="table")

    def call(self, ids: tf.Tensor) -> tf.Tensor:
        # Gathering from the variable itself keeps the gradient sparse.
        return tf.gather(self.table.value, ids) * tf.cast(ids != PADDING, tf.float32)[..., None]

    def compute_output_shape(self, ids_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*ids_shape, self.table.shape[1])


@register
class CharacterCnn(keras.layers.Layer):
    """Character vectors (words, characters, size) and their ids to (words, filters), max-pooled over real ones."""

    def __init__(self, filters: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.convolution = keras.layers.Conv1D(filters, width, padding="same", name="convolution")

    def build(self, vectors_shape: tuple[int | None, ...]) -> None:
        self.convolution.build(vectors_shape)

    def call(self, vectors: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        responses = self.convolution(vectors) - 1e9 * tf.cast(ids == PADDING, tf.float32)[..., None]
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
        rows = tf.reshape(vectors, (-1, vectors.shape[-1]))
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
        return tf.reshape(tokens, (-1, tokens.shape[-1])), number_steps(valid)


@register
class Window(keras.layers.Layer):
    """Each token beside `reach` neighbours on each side, zeros past the ends: (batch, time, (2 reach + 1) width)."""

    def __init__(self, reach: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.reach = reach

    def call(self, tokens: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
        steps, reach = tf.shape(tokens)[1], self.reach
        padded = tf.pad(tokens * tf.cast(valid, tf.float32)[..., None], [(0, 0), (reach, reach), (0, 0)])
        return tf.concat([padded[:, shift : shift + steps] for shift in range(2 * reach + 1)], axis=-1)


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
