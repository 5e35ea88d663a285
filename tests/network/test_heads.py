from itertools import product

import numpy as np
import pytest
import tensorflow as tf

from casetag.network.heads import SoftmaxHead
from casetag.runtime.labels import Output
from casetag.text import spans
from casetag.zoo.settings import Head
from tests.network.chains import problem

LABELS = 3
CASES = pytest.mark.parametrize(("lengths", "scale"), [([4, 1, 0, 2], 1.0), ([1, 1], 1.0), ([5, 3], 8.0)])


def enumerate_paths(scores, chain):
    """Every path through one sentence's (time, labels) scores, and each one's log probability."""
    paths = np.array(list(product(range(scores.shape[1]), repeat=len(scores))))
    start, moves, end = (tf.cast(part, tf.float64) for part in chain)
    totals = tf.einsum("ptl,tl->p", np.eye(scores.shape[1])[paths], tf.cast(scores, tf.float64))
    totals += tf.gather(start, paths[:, 0]) + tf.gather(end, paths[:, -1])
    totals += tf.reduce_sum(tf.gather(tf.reshape(moves, [-1]), paths[:, :-1] * len(start) + paths[:, 1:]), axis=1)
    return paths, tf.nn.log_softmax(totals)


def enumerated_loss(scores, gold, chain):
    if not len(gold):
        return 0.0
    paths, log_probabilities = enumerate_paths(scores, chain)
    return -tf.cast(log_probabilities[paths.tolist().index(gold.numpy().tolist())], tf.float32)


@CASES
def test_the_crf_s_loss_and_gradient_are_those_of_enumeration(lengths, scale):
    head, scores, gold, mask = problem(lengths, LABELS, scale=scale)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(scores)
        found, chain = head.loss(scores, gold, mask), head.chain(None)
        expected = tf.stack([enumerated_loss(scores[at, :n], gold[at, :n], chain) for at, n in enumerate(lengths)])
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5)
    shares = tf.range(1.0, len(lengths) + 1)
    gradients = (tape.gradient(loss, [scores, *head.weights], shares) for loss in (found, expected))
    for ours, theirs in zip(*gradients, strict=True):
        np.testing.assert_allclose(ours, tf.convert_to_tensor(theirs), atol=1e-5)


def test_the_crf_takes_every_path_through_the_known_labels_as_right():
    head, scores, gold, _ = problem([4, 4, 4, 4], LABELS, scale=3.0)
    known = np.array([[1, 0, 0, 1], [0, 1, 1, 0], [1, 1, 1, 1], [0, 0, 0, 0]], bool)

    def enumerated(at, length):
        paths, log_probabilities = enumerate_paths(scores[at, :length], head.chain(None))
        is_right = ((paths == gold.numpy()[at, :length]) | ~known[at, :length]).all(axis=1)
        return -tf.cast(tf.reduce_logsumexp(log_probabilities[is_right]), tf.float32)

    with tf.GradientTape(persistent=True) as tape:
        tape.watch(scores)
        found = head.loss(scores, tf.where(known, gold, -1), tf.constant(known))
        expected = tf.stack([enumerated(0, 4), enumerated(1, 3), enumerated(2, 4), 0.0])
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5)
    for ours, theirs in zip(*(tape.gradient(loss, [scores, *head.weights]) for loss in (found, expected)), strict=True):
        np.testing.assert_allclose(ours, tf.convert_to_tensor(theirs), atol=1e-5)


@CASES
def test_the_crf_s_path_and_probabilities_are_those_of_enumeration(lengths, scale):
    head, scores, _, mask = problem(lengths, LABELS, scale=scale)
    labels, probabilities = head.decode(scores, mask)
    assert not np.any(probabilities[~mask])
    for at, length in enumerate(lengths):
        if length:
            paths, log_probabilities = enumerate_paths(scores[at, :length], head.chain(None))
            best = paths[np.argmax(log_probabilities)]
            np.testing.assert_array_equal(labels[at, :length], best)
            np.testing.assert_allclose(probabilities[at, :length], np.exp(log_probabilities) @ (paths == best), 1e-5)


def test_a_crf_with_no_weights_is_a_softmax_even_on_a_long_sentence():
    head, scores, gold, mask = problem([500, 7], 40, scale=10.0)
    head.set_weights([np.zeros(weight.shape) for weight in head.weights])
    np.testing.assert_allclose(head.loss(scores, gold, mask), SoftmaxHead().loss(scores, gold, mask), rtol=1e-5)


@pytest.mark.parametrize("has_crf", [True, False])
def test_padding_never_counts_in_a_loss(has_crf):
    crf, scores, gold, mask = problem([4, 2], LABELS)
    head = crf if has_crf else SoftmaxHead()
    with tf.GradientTape() as tape:
        tape.watch(scores)
        padded = head.loss(scores, tf.where(mask, gold, -1), mask)
    assert not np.any(tape.gradient(padded, scores)[~mask])
    np.testing.assert_allclose(padded[1:], head.loss(scores[1:, :2], gold[1:, :2], mask[1:, :2]), rtol=1e-5)


@pytest.mark.parametrize(("scheme", "has_crf"), list(product(["iob2", "iobes"], [True, False])))
def test_decoding_never_gives_an_invalid_sequence(scheme, has_crf):
    output, lengths = Output(Head("ner"), tuple(spans.all_tags("XY", scheme)), scheme), [*range(1, 9)] * 20
    crf, scores, _, mask = problem(lengths, len(output.labels), scale=20.0)
    head = crf if has_crf else SoftmaxHead()

    def invalid(labels):
        sentences = [[output.labels[at] for at in row[:n]] for row, n in zip(labels.numpy(), lengths, strict=True)]
        return [tags for tags in sentences if spans.convert(tags, scheme) != tags]

    labels, probabilities = head.decode(scores, mask, output.constraints())
    assert np.all(probabilities[mask] > 0)
    assert invalid(head.decode(scores, mask)[0])
    assert not invalid(labels)


@pytest.mark.parametrize("has_crf", [True, False])
def test_the_loss_of_soft_labels_is_the_mean_loss_of_the_paths_drawn_from_them(has_crf):
    crf, scores, _, mask = problem([3], LABELS)
    head, soft = crf if has_crf else SoftmaxHead(), np.random.default_rng(0).dirichlet(np.ones(LABELS), 3)
    paths = np.array(list(product(range(LABELS), repeat=3)), np.int32)
    losses = head.loss(tf.repeat(scores, len(paths), 0), tf.constant(paths), tf.repeat(mask, len(paths), 0))
    expected = soft[range(3), paths].prod(axis=1) @ losses.numpy()
    np.testing.assert_allclose(head.loss(scores, tf.constant(soft[None], tf.float32), mask), [expected], rtol=1e-5)
