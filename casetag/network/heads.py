"""Softmax and CRF heads, behind one `loss` and one `decode`.

Everywhere here `scores` is (batch, time, labels), and `labels` and `mask` are (batch, time). A mask is true up to
each sentence's end; a sentence may be empty. A loss also takes soft labels: probabilities, (batch, time, labels).
"""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from casetag.network.layers import register
from casetag.network.recurrent import merge_steps
from casetag.runtime.labels import Chain

#: The label id of padding, and of a token that a head learns nothing from. As a soft label, that is all zeros.
NO_LABEL = -1
_TINY = 1e-30
_BARRED = -1e4


def is_labelled(labels: tf.Tensor) -> tf.Tensor:
    """The mask of the tokens that have a label."""
    return labels != NO_LABEL if len(labels.shape) == 2 else tf.reduce_any(labels > 0, axis=-1)


def _lengths(mask: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(mask, tf.int32), axis=1)


def _normalised(values: tf.Tensor) -> tf.Tensor:
    return values / tf.reduce_sum(values, axis=-1, keepdims=True)


def _arrivals(emissions: tf.Tensor, start: tf.Tensor, moves: tf.Tensor) -> tf.Tensor:
    """The weight of all paths into each label of each step, (batch, time, labels), rescaled at every step."""

    def step(arriving: tf.Tensor, emitted: tf.Tensor) -> tf.Tensor:
        return tf.matmul(_normalised(arriving * emitted), moves)

    first = tf.zeros_like(emissions[:, 0]) + start
    onward = tf.scan(step, tf.transpose(emissions, [1, 0, 2]), first)
    return tf.concat([first[:, None], tf.transpose(onward[:-1], [1, 0, 2])], axis=1)


def _forward_backward(scores: tf.Tensor, mask: tf.Tensor, chain: Chain) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """The log of the summed weight of all paths, (batch,), and the two sides of every step, (batch, time, labels).

    The first side is the weight of the paths up to a step, with it; the second, of those that go on from it.
    Products of exponentials take one small matrix product for each step, where logarithms take a cube.
    """
    lengths, peaks = _lengths(mask), tf.reduce_max(scores, axis=-1)
    tops = [tf.reduce_max(part) for part in chain]
    start, moves, end = (tf.exp(part - top) for part, top in zip(chain, tops, strict=True))
    emissions = tf.exp(scores - peaks[..., None]) + _TINY
    before = _arrivals(emissions, start, moves) * emissions
    reversed_after = _arrivals(tf.reverse_sequence(emissions, lengths, seq_axis=1), end, tf.transpose(moves))
    scales = tf.math.log(tf.reduce_sum(before, axis=-1)) + peaks + tops[1]
    before = _normalised(before)
    ending = tf.math.log(tf.reduce_sum(_last(before, mask) * end, axis=1)) + tops[0] - tops[1] + tops[2]
    log_total = tf.reduce_sum(tf.where(mask, scales, tf.zeros_like(scales)), axis=1) + ending
    return log_total, before, tf.reverse_sequence(reversed_after, lengths, seq_axis=1)


def _last(steps: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    return tf.gather(steps, tf.maximum(_lengths(mask) - 1, 0), batch_dims=1)


def _marginals(scores: tf.Tensor, mask: tf.Tensor, chain: Chain) -> tf.Tensor:
    # Constraints can leave a step only labels of tiny weight, which float32 would round to nothing.
    precise = Chain(*(tf.cast(part, tf.float64) for part in chain))
    _, before, after = _forward_backward(tf.cast(scores, tf.float64), mask, precise)
    return tf.cast(_normalised(before * after), tf.float32)


def _log_partition(scores: tf.Tensor, mask: tf.Tensor, chain: Chain) -> tf.Tensor:
    """The log of the summed weight of all paths, (batch,). Its gradient is the marginals, so no loop is unwound."""

    @tf.custom_gradient  # type: ignore[untyped-decorator]
    def compute(scores: tf.Tensor, *parts: tf.Tensor) -> tuple[tf.Tensor, Callable[..., Any]]:
        log_total, before, after = _forward_backward(scores, mask, Chain(*parts))

        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, ...]:
            d_scores = _normalised(before * after) * tf.where(mask, upstream[:, None], 0.0)[..., None]
            moves, earlier = tf.exp(parts[1] - tf.reduce_max(parts[1])), merge_steps(before[:, :-1])
            later = tf.math.divide_no_nan(merge_steps(d_scores[:, 1:]), tf.matmul(earlier, moves))
            d_moves = moves * tf.matmul(earlier, later, transpose_a=True)
            return d_scores, tf.reduce_sum(d_scores[:, 0], 0), d_moves, tf.reduce_sum(_last(d_scores, mask), 0)

        return log_total, gradient

    return compute(scores, *chain)


def _viterbi(scores: tf.Tensor, mask: tf.Tensor, chain: Chain) -> tf.Tensor:
    def extend(best: tf.Tensor, inputs: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        time, emitted = inputs
        return tf.where(time > 0, tf.reduce_max(best[:, :, None] + chain.transitions, axis=1), chain.start) + emitted

    def trace_back(following: tf.Tensor, inputs: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        time, best = inputs
        onward = tf.gather(tf.transpose(chain.transitions), following)
        return tf.argmax(
            best + tf.where((time + 1 < lengths)[:, None], onward, chain.end), axis=1, output_type=tf.int32
        )

    times, lengths = tf.range(tf.shape(mask)[1]), _lengths(mask)
    best = tf.scan(extend, (times, tf.transpose(scores, [1, 0, 2])), scores[:, 0])
    return tf.transpose(tf.scan(trace_back, (times, best), tf.zeros_like(lengths), reverse=True))


@register
class SoftmaxHead(keras.layers.Layer):
    """Labels each token on its own. As a layer it passes its scores through.

    Args:
        loss_weight: What its loss counts for in a `Network` with several heads.
    """

    def __init__(self, *, loss_weight: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # XLA would compile again for every shape of batch.
        self.loss_weight, self.supports_jit = loss_weight, False

    def call(self, scores: tf.Tensor) -> tf.Tensor:
        return scores

    def loss(self, scores: tf.Tensor, labels: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        """Each sentence's negative log likelihood, (batch,). The mask may have holes."""
        if len(labels.shape) == 2:
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.where(mask, labels, 0), scores)
        else:
            losses = tf.nn.softmax_cross_entropy_with_logits(labels, scores)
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
        """Each sentence's negative log likelihood, (batch,). With soft labels, its mean over paths drawn from them.

        A sentence ends at its last known label. Where the mask has a hole before that, any label counts as right.
        """
        chain, extent = self.chain(None), tf.cumsum(tf.cast(mask, tf.int32), axis=1, reverse=True) > 0
        path = tf.one_hot(labels, scores.shape[-1]) if len(labels.shape) == 2 else labels
        path *= tf.cast(mask, tf.float32)[..., None]
        right = tf.reduce_sum(path * scores, [1, 2])
        right += tf.reduce_sum(tf.tensordot(path[:, :-1], chain.transitions, 1) * path[:, 1:], [1, 2])
        right += tf.reduce_sum(path[:, 0] * chain.start + _last(path, mask) * chain.end, axis=1)
        has_holes = tf.reduce_any(mask != extent, axis=1)
        # A batch with no holes has no use for this second pass, and takes only one step of it.
        steps = tf.where(tf.reduce_any(has_holes), tf.shape(mask)[1], 1)
        allowed = tf.where(mask[..., None] & (path == 0), _BARRED, scores)
        right = tf.where(has_holes, _log_partition(allowed[:, :steps], extent[:, :steps], chain), right)
        return tf.where(extent[:, 0], _log_partition(scores, extent, chain) - right, 0.0)

    def chain(self, constraints: Chain | None) -> Chain:
        learned = Chain(*map(tf.convert_to_tensor, (self.start, self.transitions, self.end)))
        return learned.within(constraints)
