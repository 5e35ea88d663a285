"""The BiLSTM: Keras's own on a GPU, where it gets cuDNN, and a quicker loop over the same weights on a CPU."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf


def merge_steps(steps: tf.Tensor) -> tf.Tensor:
    """A tensor of three axes with the first two merged."""
    return tf.reshape(steps, (-1, steps.shape[-1]))


def _run_forward(projected: tf.Tensor, recurrent: tf.Tensor, keep: tf.Tensor) -> list[tf.Tensor]:
    """Outputs, cell states and gates at every step. Axes are (time, batch, units or 4 * units)."""
    steps, zeros = tf.shape(projected)[0], tf.zeros_like(keep)

    def step(time: tf.Tensor, output: tf.Tensor, cell: tf.Tensor, trace: list[Any]) -> tuple[Any, ...]:
        gates = tf.sigmoid(projected[time] + tf.matmul(output * keep, recurrent))
        write, forget, candidate, read = tf.split(gates, 4, axis=-1)
        cell = forget * cell + write * (2 * candidate - 1)
        output = read * tf.tanh(cell)
        written = [array.write(time, value) for array, value in zip(trace, (output, cell, gates), strict=True)]
        return time + 1, output, cell, written

    trace = [tf.TensorArray(tf.float32, steps) for _ in range(3)]
    trace = tf.while_loop(lambda time, *_: time < steps, step, (0, zeros, zeros, trace))[-1]
    return [array.stack() for array in trace]


@tf.custom_gradient  # type: ignore[untyped-decorator]
def _run(projected: tf.Tensor, recurrent: tf.Tensor, keep: tf.Tensor) -> tuple[tf.Tensor, Callable[..., Any]]:
    """`_run_forward`'s outputs, with a gradient that sums the weights' part in one product after its loop."""
    outputs, cells, gates = _run_forward(projected, recurrent, keep)

    def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, None]:
        steps, zeros = tf.shape(projected)[0], tf.zeros_like(keep)
        upstream = tf.convert_to_tensor(upstream)
        earlier_cells, transposed = tf.concat([zeros[None], cells[:-1]], 0), tf.transpose(recurrent)

        def step(time: tf.Tensor, d_output: tf.Tensor, d_cell: tf.Tensor, trace: Any) -> tuple[Any, ...]:
            active, squashed = gates[time], tf.tanh(cells[time])
            write, forget, candidate, read = tf.split(active, 4, axis=-1)
            d_output += upstream[time]
            d_cell += tf.raw_ops.TanhGrad(y=squashed, dy=d_output * read)
            parts = [
                d_cell * (2 * candidate - 1),
                d_cell * earlier_cells[time],
                2 * d_cell * write,
                d_output * squashed,
            ]
            d_gates = tf.raw_ops.SigmoidGrad(y=active, dy=tf.concat(parts, axis=-1))
            return time - 1, tf.matmul(d_gates, transposed) * keep, d_cell * forget, trace.write(time, d_gates)

        start = (steps - 1, zeros, zeros, tf.TensorArray(tf.float32, steps))
        d_projected = tf.while_loop(lambda time, *_: time >= 0, step, start)[-1].stack()
        d_recurrent = tf.matmul(merge_steps(outputs[:-1] * keep), merge_steps(d_projected[1:]), transpose_a=True)
        return d_projected, d_recurrent, None

    return outputs, gradient


@keras.saving.register_keras_serializable("casetag")
class BiLstm(keras.layers.Layer):
    """A bidirectional LSTM over `vectors[positions]`, so that a word is projected once however often it occurs.

    Takes `vectors` (rows, width), `positions` (batch, time) and `valid` (batch, time), true up to each sentence's
    end. Gives (batch, time, 2 * units); what stands at padded steps is meaningless.
    """

    def __init__(self, units: int, *, recurrent_dropout: float = 0.0, stock: bool | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.recurrent_dropout = units, recurrent_dropout
        self.stock = bool(tf.config.list_logical_devices("GPU")) if stock is None else stock
        self.directions = [
            keras.layers.LSTM(units, return_sequences=True, recurrent_dropout=recurrent_dropout, name=name)
            for name in ("forward", "backward")
        ]
        self.dropout = keras.layers.Dropout(recurrent_dropout, name="recurrent_dropout")

    def build(self, vectors_shape: tuple[int | None, ...]) -> None:
        for lstm in self.directions:
            lstm.build((None, None, vectors_shape[-1]))

    def compute_output_spec(
        self, vectors: Any, positions: Any, valid: Any, training: bool = False
    ) -> keras.KerasTensor:
        return keras.KerasTensor((*positions.shape, 2 * self.units))

    def call(self, vectors: tf.Tensor, positions: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        lengths = tf.reduce_sum(tf.cast(valid, tf.int32), axis=1)
        # Reversing each sentence within its length leaves all padding at the end, where it can affect nothing.
        reversed_positions = tf.reverse_sequence(positions, lengths, seq_axis=1)
        forward = self._one_way(self.directions[0], vectors, positions, training)
        backward = self._one_way(self.directions[1], vectors, reversed_positions, training)
        outputs = tf.concat([forward, tf.reverse_sequence(backward, lengths, seq_axis=1)], axis=-1)
        return tf.ensure_shape(outputs, (None, None, 2 * self.units))

    def _one_way(self, lstm: keras.layers.LSTM, vectors: tf.Tensor, positions: tf.Tensor, training: bool) -> tf.Tensor:
        if self.stock:
            return lstm(tf.gather(vectors, positions), training=training)
        # tanh(x) = 2 * sigmoid(2x) - 1, so with the candidate's weights doubled one sigmoid serves all four gates.
        doubled = tf.repeat([1.0, 1.0, 2.0, 1.0], self.units)
        kernel, recurrent, bias = (weight * doubled for weight in lstm.weights)
        projected = tf.gather(tf.nn.bias_add(tf.matmul(vectors, kernel), bias), tf.transpose(positions))
        keep = self.dropout(tf.ones((tf.shape(positions)[0], self.units)), training=training)
        outputs = _run(projected, recurrent, keep) if training else _run_forward(projected, recurrent, keep)[0]
        return tf.transpose(outputs, [1, 0, 2])
