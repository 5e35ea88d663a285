"""Random CRF problems."""

import numpy as np
import tensorflow as tf

from casetag.network.heads import CrfHead


def problem(lengths, labels, *, scale=1.0, seed=0):
    """A CRF with random weights, and scores, gold labels and a mask. Padded steps hold noise like the others."""
    random, shape = np.random.default_rng(seed), (len(lengths), max(lengths))
    head = CrfHead()
    head.build((None, None, labels))
    head.set_weights([random.normal(0, scale, weight.shape) for weight in head.weights])
    scores = tf.constant(random.normal(0, scale, (*shape, labels)), tf.float32)
    gold = tf.constant(random.integers(labels, size=shape), tf.int32)
    return head, scores, gold, tf.sequence_mask(lengths)
