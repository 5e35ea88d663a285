import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import casetag
from tests.training.support import corpus, flattened

# Workers listen on every interface, whatever TF_CONFIG says, so they get a network that has only loopback.
IN_NAMESPACE = ["unshare", "--map-root-user", "--net", sys.executable, Path(__file__).with_name("cluster.py")]
# Batches of three split unevenly, and the one sentence left over leaves a worker nothing.
SETTINGS = {"embeddings": "words", "word_size": 4, "hidden_units": 4, "batch_size": 3, "epochs": 2, "clip_norm": 0.1}
SETTINGS |= {"dropout": 0, "unknown_rate": 0, "learning_rate": 0.05, "monitor": "loss"}
#: A fit of an encoder of our own comes first, and then the command, each under the strategy that it asks for by name.
PROGRAM = """
import casetag, casetag.cli.main, keras
own = keras.layers.Conv1D(3, 2, padding="same")
first = casetag.Tagger("pos", embeddings="words", encoder=own, decoder="softmax", word_size=3, epochs=1)
first.fit(casetag.read("train.conll"), casetag.read("dev.conll"), strategy="multi-worker")
casetag.cli.main.main()
"""


@pytest.mark.slow
def test_two_processes_end_a_second_fit_with_the_weights_of_one_and_only_the_chief_writes(tmp_path):
    if not shutil.which("unshare"):
        pytest.skip("there is no `unshare` to make a network namespace with")
    if (probe := subprocess.run(IN_NAMESPACE, capture_output=True, text=True)).returncode:
        pytest.skip(f"no network namespace can be made here: {probe.stderr.strip()}")
    train, dev = ([casetag.Sentence(one.tokens, one.tags) for one in corpus(count)] for count in (10, 4))
    casetag.write(train, tmp_path / "train.conll", "conll")
    casetag.write(dev, tmp_path / "dev.conll", "conll")
    command = [sys.executable, "-c", PROGRAM, "train", "train.conll", "--dev", "dev.conll", "--task", "pos"]
    command += ["--out", "worker-{index}", "--strategy", "multi-worker"]
    command += [f"--set={name}={value}" for name, value in SETTINGS.items()]
    result = subprocess.run([*IN_NAMESPACE, *command], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert [path.name for path in tmp_path.glob("*worker*")] == ["worker-0"]

    together = casetag.load(tmp_path / "worker-0")
    alone = casetag.Tagger(preset=together.settings).fit(train, dev, strategy="single")
    assert together.settings.network.decoder == "crf"
    assert [epoch["loss"] for epoch in together.history] == pytest.approx([one["loss"] for one in alone.history], 1e-5)
    np.testing.assert_allclose(*(flattened(tagger.model.weights) for tagger in (together, alone)), atol=1e-5)
