"""What works with `keras.Model.fit` works here."""

import subprocess
import sys

import keras
import numpy as np
import pytest

from casetag import Tagger
from casetag.network import CrfHead, Lookup, Network, Place
from casetag.network.build import build_network, get_weights
from tests.network.contextual.conftest import tiny_bert, tiny_elmo
from tests.training.support import FLAT, TINY, corpus, flattened, prepared, with_heads

__all__ = ["tiny_bert", "tiny_elmo"]

pytestmark = pytest.mark.slow

TRAIN, DEV = corpus(16), corpus(10, seed=1)
LOAD = """
import sys, keras, numpy, casetag.network
for name in sys.argv[1:]:
    arrays = dict(numpy.load(f"{name}.npz"))
    expected = arrays.pop("expected")
    numpy.testing.assert_allclose(keras.saving.load_model(f"{name}.keras")(arrays)["xpos"], expected, atol=1e-5)
"""


def fit(*callbacks, **values):
    return Tagger(preset=FLAT, patience=0, **values).fit(TRAIN, DEV, strategy="single", callbacks=callbacks)


def rates(tagger):
    return [epoch["learning_rate"] for epoch in tagger.history]


@pytest.fixture(scope="module")
def tagger():
    return fit(casing="cased", epochs=6)


def test_a_scheduler_sets_the_rate_over_our_own_warm_up_and_decay():
    weights = []
    watch = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: weights.append(flattened(get_weights(watch.model))))
    scheduler = keras.callbacks.LearningRateScheduler(lambda epoch: [0.03, 0.0, 0.01][epoch])
    assert rates(fit(scheduler, watch, epochs=3, rate_decay=1, warmup_steps=9, average_weights=False)) == [
        0.03,
        0,
        0.01,
    ]
    assert np.array_equal(weights[0], weights[1]) and not np.array_equal(weights[1], weights[2])


def test_a_rate_reduced_on_a_plateau_stays_reduced_under_our_decay():
    plateau = keras.callbacks.ReduceLROnPlateau(factor=0.1, patience=1, min_delta=100)
    assert rates(fit(plateau, epochs=4, rate_decay=1)) == pytest.approx([0.05, 0.05 / 2, 0.005 / 3, 0.0005 / 4])


def test_early_stopping_and_checkpoints_work_with_their_defaults(tmp_path):
    losses = []
    callbacks = [
        keras.callbacks.LearningRateScheduler(lambda epoch: [0.05, 0.05, 50.0][epoch]),
        keras.callbacks.EarlyStopping(),
        keras.callbacks.ModelCheckpoint(tmp_path / "best.keras", save_best_only=True),
        keras.callbacks.LambdaCallback(on_train_batch_end=lambda _, logs: losses.append(logs["loss"])),
    ]
    tagger = fit(*callbacks, epochs=9, monitor="loss")
    first, second, third = tagger.history
    assert first["val_loss"] > second["val_loss"] < third["val_loss"]
    # As in Keras, a batch's loss is the mean so far.
    assert (len(set(losses)), losses[-1]) == (len(losses), third["loss"])
    saved = keras.saving.load_model(tmp_path / "best.keras")
    np.testing.assert_array_equal(flattened(get_weights(saved)), flattened(tagger.model.weights))


def test_a_callback_can_stop_training_after_any_batch():
    batches = []

    def stop(batch, logs):
        batches.append(batch)
        callback.model.stop_training = batch == 1

    callback = keras.callbacks.LambdaCallback(on_train_batch_end=stop)
    assert (len(fit(callback).history), batches) == (1, [0, 1])


def test_a_saved_network_loads_in_a_new_process(tmp_path, tiny_bert, tiny_elmo):
    contextual = FLAT.change(embeddings=(f"elmo:{tiny_elmo}", f"bert:{tiny_bert}"), bert_layers=1)
    cases = {
        "learned": TINY.change(embeddings=("words", "char-cnn", "char-lstm"), layers=2, highway=True),
        "frozen": FLAT.change(embeddings=f"elmo:{tiny_elmo}"),
        "tuned": contextual.change(fine_tune=True, freeze_pieces=True),
    }
    for name, settings in cases.items():
        _, model = prepared(with_heads(settings, ("pos", "xpos")), TRAIN)
        network, inputs = build_network(model), model.featurizer.inputs([["the", "dog"], ["Anna"]])
        network.save(tmp_path / f"{name}.keras")
        np.savez(tmp_path / name, expected=network(inputs)["xpos"], **inputs)
    assert [weight.path for weight in network.non_trainable_weights] == ["token_embedding/embeddings"]
    result = subprocess.run([sys.executable, "-c", LOAD, *(tmp_path / name for name in cases)], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


def test_the_network_predicts_a_dataset_in_order_with_or_without_labels(tagger):
    for sentences in DEV, [sentence.tokens for sentence in DEV]:
        best = tagger.network.predict(tagger.dataset(sentences), verbose=0)["pos"].argmax(axis=-1)
        found = [[tagger.labels[at] for at in row[: len(one)]] for row, one in zip(best, DEV, strict=True)]
        assert found == tagger.predict(DEV)


def test_the_network_evaluates_to_the_recorded_loss_and_fits_further(tagger):
    network, dev = build_network(tagger.model, tagger.model.weights), tagger.dataset(DEV, batch_size=len(DEV))
    before = network.evaluate(dev, verbose=0)
    assert before == pytest.approx(max(tagger.history, key=lambda epoch: epoch["val_score"])["val_loss"], rel=1e-4)
    history = network.fit(tagger.dataset(TRAIN, training=True), validation_data=dev, epochs=2, shuffle=False, verbose=0)
    assert history.history["val_loss"][-1] < before


def test_a_training_dataset_is_drawn_afresh_on_each_pass(tagger):
    dataset = tagger.dataset(TRAIN, training=True)
    first, second = ([labels["pos"].tolist() for _, labels in dataset.as_numpy_iterator()] for _ in range(2))
    assert first != second and len(first) == len(second) == len(dataset)


@pytest.mark.parametrize("loss", [None, "own"])
def test_a_changed_architecture_learns_with_its_head_s_loss_or_a_compiled_one(tagger, loss):
    inputs = tagger.network.input
    words = keras.layers.Flatten()(Lookup(20, 8)(inputs["words"]))
    scores = keras.layers.Dense(len(tagger.labels))(Place()(words, inputs["positions"]))
    network = Network(inputs, {"pos": scores if loss else CrfHead()(scores)})
    own = {"pos": keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=-1)}
    network.compile(keras.optimizers.Adam(0.1), loss=loss and own)
    losses = network.fit(tagger.dataset(TRAIN, training=True), epochs=3, shuffle=False, verbose=0).history["loss"]
    assert losses[-1] < losses[0] / 2
