"""Softmax and CRF heads, behind one `loss` and one `decode`.

Everywhere here `scores` is (batch, time, labels), and `labels` and `mask` are (batch, time). A mask is true up to
each sentence's end; a sentence may be empty.
"""

from typing import Any

import keras
import tensorflow as tf

from casetag.network.layers import register
from casetag.runtime.labels import Chain

_TINY = 1e-30


def _forward(scores: tf.Tensor, mask: tf.Tensor, start: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    """The log of the summed score of all paths to each label, (time, batch, labels), held from a sentence's end."""
    # One matrix product of exponentials for each step, in place of a (batch, labels, labels) log-sum-exp.
    ceiling = tf.stop_gradient(tf.reduce_max(transitions, axis=0))
    moves = tf.exp(transitions - ceiling)

    def step(reached: tf.Tensor, inputs: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        emitted, valid = inputs
        peak = tf.stop_gradient(tf.reduce_max(reached, axis=1, keepdims=True))
        moved = tf.math.log(tf.matmul(tf.exp(reached - peak), moves) + _TINY) + peak + emitted
        return tf.where(valid, moved, reached)

    first = scores[:, 0] + start
    # The first step is scanned too, masked out, because a scan over no steps has no gradient.
    valid = tf.transpose(mask) & (tf.range(tf.shape(mask)[1]) > 0)[:, None]
    return tf.scan(step, (tf.transpose(scores + ceiling, [1, 0, 2]), valid[..., None]), first)


def _lengths(mask: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(mask, tf.int32), axis=1)


def _marginals(scores: tf.Tensor, mask: tf.Tensor, chain: Chain) -> tf.Tensor:
    def reverse(steps: tf.Tensor) -> tf.Tensor:
        return tf.reverse_sequence(steps, _lengths(mask), seq_axis=1)

    forward = tf.transpose(_forward(scores, mask, chain.start, chain.transitions), [1, 0, 2])
    backward = tf.transpose(_forward(reverse(scores), mask, chain.end, tf.transpose(chain.transitions)), [1, 0, 2])
    return tf.nn.softmax(forward + reverse(backward) - scores)


def _viterbi(scores: tf.Tensor, mask: tf.Tensor, chain: Chain) -> tf.Tensor:
    def extend(best: tf.Tensor, inputs: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        time, emitted = inputs
        return tf.where(time > 0, tf.reduce_max(best[:, :, None] + chain.transitions, axis=1), chain.start) + emitted

    def trace_back(following: tf.Tensor, inputs: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        time, best = inputs
        onward = tf.gather(tf.transpose(chain.transitions), following)
        return tf.argmax(best + tf.where((time + 1 < lengths)[:, None], onward, chain.end), axis=1, output_type=tf.int32)

    times, lengths = tf.range(tf.shape(mask)[1]), _lengths(mask)
    best = tf.scan(extend, (times, tf.transpose(scores, [1, 0, 2])), scores[:, 0])
    return tf.transpose(tf.scan(trace_back, (times, best), tf.zeros_like(lengths), reverse=True))


@register
class SoftmaxHead(keras.layers.Layer):
    """Labels each token on its own. As a layer it passes its scores through."""

    def call(self, scores: tf.Tensor) -> tf.Tensor:
        return scores

    def loss(self, scores: tf.Tensor, labels: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        """Each sentence's negative log likelihood, (batch,)."""
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.where(mask, labels, 0), scores)
        return tf.reduce_sum(tf.where(mask, losses, 0.0), axis=1)

    def chain(self, constraints: Chain | None) -> Chain | None:
        """The scores between neighbouring labels that decoding uses."""
        return constraints

    def decode(self, scores: tf.Tensor, mask: tf.Tensor, constraints: Chain | None = None) -> tuple[Any, Any]:
        """The best labels that the constraints allow, and the probability of each; both (batch, time)."""
        if chain := self.chain(constraints):
            labels, probabilities = _viterbi(scores, mask, chain), _marginals(scores, mask, chain)
        else:
            labels, probabilities = tf.argmax(scores, axis=-1, output_type=tf.int32), tf.nn.softmax(scores)
        return tf.where(mask, labels, 0), tf.where(mask, tf.gather(probabilities, labels, batch_dims=2), 0.0)


@register
class CrfHead(SoftmaxHead):
    """A linear-chain conditional random field: a softmax over whole label sequences."""

    def build(self, shape: tuple[int | None, ...]) -> None:
        labels = shape[-1]
        self.start = self.add_weight(shape=(labels,), initializer="zeros", name="start")
        self.transitions = self.add_weight(shape=(labels, labels), initializer="zeros", name="transitions")
        self.end = self.add_weight(shape=(labels,), initializer="zeros", name="end")

    def loss(self, scores: tf.Tensor, labels: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        """Each sentence's negative log likelihood, (batch,)."""
        chain = self.chain(None)
        path = tf.one_hot(tf.where(mask, labels, -1), scores.shape[-1])
        last = tf.gather(path, tf.maximum(_lengths(mask) - 1, 0), batch_dims=1)
        inner = tf.reduce_sum(path * scores, [1, 2])
        inner += tf.reduce_sum(tf.tensordot(path[:, :-1], chain.transitions, 1) * path[:, 1:], [1, 2])
        edges = tf.reduce_sum(path[:, 0] * chain.start + last * chain.end, axis=1)
        all_paths = tf.reduce_logsumexp(_forward(scores, mask, chain.start, chain.transitions)[-1] + chain.end, axis=1)
        return tf.where(mask[:, 0], all_paths - inner - edges, 0.0)

    def chain(self, constraints: Chain | None) -> Chain:
        learned = Chain(*map(tf.convert_to_tensor, (self.start, self.transitions, self.end)))
        return learned + constraints if constraints else learned
