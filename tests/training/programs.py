"""What tests run in a process of its own: `python -m tests.training.programs NAME PATH`."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from casetag.network.build import get_weights
from casetag.network.own_encoder import describe
from casetag.training import loop
from casetag.training.dataset import Batches
from casetag.training.fit import fit_network
from casetag.training.loop import Trainer
from casetag.training.strategies import get_strategy
from tests.training.support import FLAT, NO_NOISE, TINY, corpus, flattened, prepared


def gru_and_attention():
    tokens, mask = keras.Input((None, 4)), keras.Input((None,), dtype="bool")
    read = keras.layers.GRU(3, return_sequences=True)(tokens, mask=mask)
    seen = keras.layers.MultiHeadAttention(1, 2, use_bias=False)(read, read, attention_mask=mask[:, None, :])
    return keras.Model([tokens, mask], read + seen)


ROOT = Path(__file__).parents[2]
#: Clipping at this norm takes effect in every step.
_CLIPPED = {**NO_NOISE, "clip_norm": 0.1, "batch_size": 3}
#: Two replicas split a batch of three unevenly, and the one sentence left over leaves one of them nothing.
REPLICA_SENTENCES = 10
#: Functions, since a Keras layer starts TensorFlow, after which no device can be added.
REPLICA_CASES = {
    "lazy-adam": lambda: TINY.change(**_CLIPPED),
    "adam": lambda: FLAT.change(**_CLIPPED, optimizer="adam", decoder="crf"),
    "sgd": lambda: FLAT.change(**_CLIPPED, optimizer="sgd", decoder="crf"),
    "soap": lambda: FLAT.change(**_CLIPPED, optimizer="soap"),
    "unclipped-sgd": lambda: FLAT.change(**NO_NOISE, clip_norm=0, batch_size=3, optimizer="sgd"),
    "own-encoder": lambda: FLAT.change(**_CLIPPED, encoder="custom", encoder_config=describe(gru_and_attention())),
}
#: Every source of chance, and all that carries over from one epoch to the next.
RESUMED = TINY.change(embeddings=("words",), decoder="softmax", recurrent_dropout=0.2, epochs=4, patience=0)
RESUMED = RESUMED.change(rate_decay=0.1, warmup_steps=14, decay="linear", monitor="loss")


def run(name, path):
    command = [sys.executable, "-m", "tests.training.programs", name, path]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)


def one_epoch(settings, strategy):
    """How far each weight moves."""
    examples, model = prepared(settings, corpus(REPLICA_SENTENCES))
    trainer = Trainer(model, strategy)
    before = flattened(get_weights(trainer.network))
    list(trainer.steps(Batches(examples, model), 0))
    return flattened(get_weights(trainer.network)) - before


def two_replicas(path):
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_visible_devices([cpu])
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    strategy = get_strategy("mirrored")
    assert strategy.num_replicas_in_sync == 2
    np.savez(path, **{name: one_epoch(settings(), strategy) for name, settings in REPLICA_CASES.items()})


def fit_resumably(checkpoint, **options):
    def later(epoch):
        return corpus(20, seed=epoch)

    return fit_network(RESUMED, corpus(20), corpus(5, seed=1), later=later, checkpoint=checkpoint, **options)


def killed_in_third_epoch(path):
    class Killer(keras.callbacks.Callback):
        def on_epoch_begin(self, epoch, logs=None):
            self.epoch = epoch

        def on_train_batch_begin(self, batch, logs=None):
            if (self.epoch, batch) == (2, 2):
                os.kill(os.getpid(), signal.SIGKILL)

    loop.CHECKPOINT_SECONDS = 0
    fit_resumably(Path(path), callbacks=[Killer()])


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2])
