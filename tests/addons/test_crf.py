"""The CRF against tensorflow-addons, which cannot be imported beside Keras 3. `make test-addons` runs this."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from casetag.runtime.decoding import viterbi
from casetag.runtime.labels import Chain
from tests.network.chains import problem

PYTHON = os.environ.get("CASETAG_ADDONS_PYTHON")
LENGTHS = [60, 1, 2, 17, 33, 60, 5, 41]

pytestmark = pytest.mark.skipif(not PYTHON, reason="run `make test-addons`, which sets CASETAG_ADDONS_PYTHON")


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("addons")
    head, scores, gold, mask = problem(LENGTHS, 45, scale=2.0)
    weights = dict(zip(Chain._fields, head.get_weights(), strict=True))
    np.savez(folder / "in.npz", scores=scores, gold=gold, lengths=np.array(LENGTHS, np.int32), **weights)
    subprocess.run(
        [PYTHON, Path(__file__).with_name("reference.py"), folder / "in.npz", folder / "out.npz"], check=True
    )
    return head, scores, gold, mask, dict(np.load(folder / "out.npz"))


def test_loss_and_gradients(case):
    head, scores, gold, mask, expected = case
    with tf.GradientTape() as tape:
        tape.watch(scores)
        loss = head.loss(scores, gold, mask)
    np.testing.assert_allclose(loss, expected["loss"], rtol=1e-5)
    for name, gradient in zip(("scores", *Chain._fields), tape.gradient(loss, [scores, *head.weights]), strict=True):
        np.testing.assert_allclose(gradient, expected[f"d_{name}"], atol=2e-4)


def test_best_paths_in_tensorflow_and_in_numpy(case):
    head, scores, _, mask, expected = case
    path = expected["path"][mask.numpy()]
    np.testing.assert_array_equal(head.decode(scores, mask)[0][mask], path)
    np.testing.assert_array_equal(viterbi(scores[mask].numpy(), LENGTHS, Chain(*head.get_weights())), path)
