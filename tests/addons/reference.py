"""tensorflow-addons's answers to a CRF problem. It runs in an environment of its own: `python reference.py IN OUT`."""

import sys

import numpy as np
import tensorflow as tf
import tensorflow_addons as tfa

problem = {name: tf.constant(array) for name, array in np.load(sys.argv[1]).items()}
sources = {name: problem[name] for name in ("scores", "start", "transitions", "end")}
lengths = problem["lengths"]
with tf.GradientTape() as tape:
    tape.watch(sources)
    scores, start, transitions, end = sources.values()
    # As addons's CRF layer does, the two edges go into the scores of the first and last steps.
    first, last = (tf.one_hot(step, scores.shape[1])[..., None] for step in (0 * lengths, lengths - 1))
    potentials = scores + first * start + last * end
    loss = -tfa.text.crf_log_likelihood(potentials, problem["gold"], lengths, transitions)[0]
gradients = {f"d_{name}": tf.convert_to_tensor(value) for name, value in tape.gradient(loss, sources).items()}
np.savez(sys.argv[2], loss=loss, path=tfa.text.crf_decode(potentials, transitions, lengths)[0], **gradients)
