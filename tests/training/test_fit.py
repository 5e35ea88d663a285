import errno
import logging
import os
import random
import signal

import keras
import numpy as np
import pytest

from casetag import Tagger
from casetag.corpora import spool
from casetag.errors import DivergedError, InputError, SettingsError
from casetag.network.build import get_weights
from casetag.text.sentence import Sentence
from casetag.training import preparation
from casetag.training.checkpoint import Checkpoint, Progress
from casetag.training.dataset import Batches
from casetag.training.fit import fit_network
from casetag.training.loop import Trainer
from casetag.training.strategies import get_strategy
from tests.training import programs
from tests.training.support import FLAT, corpus, flattened, prepared, with_heads

pytestmark = pytest.mark.slow

TRAIN, DEV = corpus(40), corpus(10, seed=1)


@pytest.fixture(scope="module")
def trained():
    return fit_network(FLAT, TRAIN, DEV)


def epoch_counter(epochs):
    return keras.callbacks.LambdaCallback(on_epoch_begin=lambda epoch, _: epochs.append(epoch))


def test_it_learns(trained):
    first, last = trained[1]
    assert last["loss"] < first["loss"]
    assert last["val_score"] > first["val_score"] > 50


def test_the_seed_alone_decides_the_result(trained):
    random.seed(123)
    state = random.getstate()
    same, other = (flattened(fit_network(FLAT.change(seed=seed), TRAIN, DEV)[0].weights) for seed in (0, 1))
    np.testing.assert_array_equal(same, flattened(trained[0].weights))
    assert not np.allclose(same, other)
    assert random.getstate() == state


def test_training_from_disk_gives_the_same_weights(trained, monkeypatch):
    monkeypatch.setattr(preparation, "spool", spool.DiskCorpus)
    model, _ = fit_network(FLAT, spool.DiskCorpus(TRAIN), spool.DiskCorpus(DEV))
    np.testing.assert_array_equal(flattened(model.weights), flattened(trained[0].weights))


@pytest.mark.parametrize("average_weights", [True, False])
def test_it_slows_down_stops_early_and_restores_the_best_epoch(average_weights):
    settings = FLAT.change(epochs=9, patience=2, halve_after=1, average_weights=average_weights)
    examples, model = prepared(settings, TRAIN)
    trainer, scores, judged, rates = Trainer(model, get_strategy("single")), iter([50, 70, 60, 65, 99]), [], []

    def validate():
        judged.append(flattened(get_weights(trainer.network)))
        rates.append(float(trainer.optimizer.learning_rate.numpy()))
        return {"val_score": next(scores)}

    trainer.train(lambda _: Batches(examples, model), validate)
    assert rates == pytest.approx([0.05, 0.05, 0.05, 0.025])
    final = flattened(get_weights(trainer.network))
    assert [np.array_equal(final, weights) for weights in judged] == [False, True, False, False]


def test_a_killed_run_goes_on_to_the_same_result(tmp_path):
    result = programs.run("killed_in_third_epoch", tmp_path / "checkpoint")
    assert result.returncode == -signal.SIGKILL, result.stderr
    epochs, batches = [], []
    counter = keras.callbacks.LambdaCallback(on_train_batch_begin=lambda batch, logs: batches.append(batch))
    resumed, history = programs.fit_resumably(tmp_path / "checkpoint", callbacks=[epoch_counter(epochs), counter])
    whole, whole_history = programs.fit_resumably(None)
    assert (epochs, batches[0]) == ([2, 3], 2)
    assert [epoch["loss"] for epoch in history] == [epoch["loss"] for epoch in whole_history]
    np.testing.assert_array_equal(flattened(resumed.weights), flattened(whole.weights))


def test_a_function_gives_each_epoch_fresh_sentences():
    tagger = Tagger(preset=FLAT, epochs=3, decay="linear").fit(lambda epoch: corpus(20 + epoch, seed=epoch), DEV)
    assert [epoch["tokens"] for epoch in tagger.history] == [sum(map(len, corpus(20 + n, seed=n))) for n in range(3)]
    with pytest.raises(SettingsError, match="dev set of its own"):
        tagger.fit(corpus)


def test_a_checkpoint_is_resumed_only_from_the_same_start(trained, tmp_path):
    settings, epochs = FLAT.change(epochs=1), []
    options = {"checkpoint": tmp_path / "checkpoint", "callbacks": [epoch_counter(epochs)]}
    first, again = (
        Tagger(preset=settings, init=Tagger.from_model(trained[0])).fit(TRAIN, DEV, **options) for _ in "ab"
    )
    assert epochs == [0]
    np.testing.assert_array_equal(flattened(again.model.weights), flattened(first.model.weights))
    Tagger(preset=settings, init=first).fit(TRAIN, DEV, **options)
    assert epochs == [0, 0]


def test_another_run_s_checkpoint_or_a_cut_off_one_is_ignored(tmp_path, caplog):
    checkpoint = Checkpoint(tmp_path / "checkpoint", "ours")
    checkpoint.write(Progress([{"loss": 1.0}], [np.array(at) for at in range(12)], [np.ones(2)]))
    assert checkpoint.read().variables == list(range(12))
    with caplog.at_level(logging.WARNING):
        assert Checkpoint(checkpoint.path, "theirs").read() == Progress()
        checkpoint.path.write_bytes(checkpoint.path.read_bytes()[:-3])
        assert checkpoint.read() == Progress()
    assert "other settings or data" in caplog.text
    assert "is damaged" in caplog.text


def test_a_checkpoint_with_any_byte_changed_is_never_resumed_wrongly(tmp_path, caplog):
    checkpoint = Checkpoint(tmp_path / "checkpoint", "ours")
    checkpoint.write(progress := Progress([{"loss": 1.0}], [np.ones(3, np.float32)], [np.ones(2, np.float32)]))
    whole = checkpoint.path.read_bytes()
    for at in range(len(whole)):
        caplog.clear()
        checkpoint.path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        found = checkpoint.read()
        assert found.checksum() == (Progress() if len(caplog.records) == 1 else progress).checksum()


def test_a_full_disk_leaves_the_earlier_checkpoint(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    checkpoint = Checkpoint(tmp_path / "checkpoint", "ours")
    checkpoint.write(Progress([{"loss": 1.0}]))
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space left.*checkpoint"):
        checkpoint.write(Progress([{"loss": 2.0}]))
    assert checkpoint.read().history == [{"loss": 1.0}]


@pytest.mark.parametrize(
    ("known", "warns"), [(["dog", "le"], True), (["the", "a", "dog", "cat", "oslo", "anna", "in"], False)]
)
def test_vectors_that_cover_few_words_get_a_warning(tmp_path, caplog, known, warns):
    (tmp_path / "vectors.txt").write_text("".join(f"{word} 1 2\n" for word in known))
    with caplog.at_level(logging.INFO, "casetag"):
        prepared(FLAT.change(embeddings=f"glove:{tmp_path}/vectors.txt"), TRAIN)
    (record,) = (record for record in caplog.records if "vectors cover" in record.message)
    words = [word.lower() for sentence in TRAIN for word in sentence.tokens]
    assert f"{np.isin(words, known).mean():.0%}" in record.message
    assert (record.levelno == logging.WARNING) == warns


def test_keras_s_own_callbacks_work(tmp_path):
    callbacks = [
        keras.callbacks.CSVLogger(tmp_path / "log.csv"),
        keras.callbacks.TensorBoard(tmp_path / "board"),
        keras.callbacks.EarlyStopping("val_score", min_delta=100, mode="max"),
    ]
    _, history = fit_network(FLAT.change(epochs=9), TRAIN, DEV, callbacks=callbacks)
    assert len(history) == len((tmp_path / "log.csv").read_text().splitlines()) - 1 == 2
    assert list((tmp_path / "board" / "validation").iterdir())


@pytest.mark.parametrize(("sentences", "message"), [(40, "the loss became"), (4, "the weights overflowed")])
def test_divergence_is_an_error_even_in_the_last_step(sentences, message):
    settings = FLAT.change(optimizer="sgd", learning_rate=1e38, clip_norm=0, epochs=1)
    with pytest.raises(DivergedError, match=f"{message}.* in epoch 1; try a learning rate under"):
        fit_network(settings, [Sentence(["a"] * 99 + ["b"], ["A"] * 99 + ["B"])] * sentences, DEV, strategy="single")


@pytest.mark.parametrize(
    ("train", "dev", "message"),
    [
        ([Sentence([], [])], DEV, "no tokens to learn from"),
        ([Sentence(["a", "dog"])], DEV, "'a dog' has no pos labels"),
        (TRAIN, [Sentence(["a"])], "no dev sentence has pos labels"),
    ],
)
def test_text_that_cannot_teach_is_refused(train, dev, message):
    with pytest.raises(InputError, match=message):
        fit_network(FLAT, train, dev)


def test_each_head_has_its_own_dev_score():
    _, history = fit_network(
        with_heads(FLAT, ("pos", "xpos"), ("ner", "ner"), ("truecase",)).change(epochs=5), TRAIN, DEV
    )
    scores = [history[-1][f"val_{name}"] for name in ("xpos", "ner", "truecase")]
    assert min(scores) > 90
    assert history[-1]["val_score"] == pytest.approx(np.mean(scores))
