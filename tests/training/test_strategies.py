import json
import logging
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf

from casetag.errors import SettingsError
from casetag.process import prepare_for_tensorflow
from casetag.training.dataset import Batches
from casetag.training.strategies import get_strategy, report_devices
from tests.training import devices, programs
from tests.training.support import corpus, prepared


@pytest.fixture(scope="module")
def on_two_replicas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replicas")
    command = [sys.executable, "-m", "tests.training.devices", folder]
    result = subprocess.run(command, cwd=programs.ROOT, capture_output=True, text=True, timeout=1800)
    assert result.returncode == 0, result.stderr
    return dict(np.load(folder / "updates.npz")) | {"scores": json.loads((folder / "scores.json").read_text())}


@pytest.mark.slow
def test_commands_that_train_many_times_score_on_two_devices_as_on_one(on_two_replicas, tmp_path):
    on_one = devices.scores(tmp_path)
    assert all(len(figures) > 1 for figures in on_one.values())
    assert on_two_replicas["scores"] == {name: pytest.approx(figures, rel=1e-4) for name, figures in on_one.items()}


@pytest.mark.slow
@pytest.mark.parametrize("name", programs.REPLICA_CASES)
def test_two_replicas_give_the_update_of_one(on_two_replicas, name):
    # Keras's own loop would weigh uneven and empty parts wrongly, and clip each replica apart.
    settings = programs.REPLICA_CASES[name]()
    pipeline = Batches(*prepared(settings, corpus(programs.REPLICA_SENTENCES)))
    assert sorted(int(batch["sentences"]) for batch in pipeline.dataset(0)) == [1, 3, 3, 3]
    expected = programs.one_epoch(settings, get_strategy("single"))
    assert np.abs(expected).max() > 5e-3
    np.testing.assert_allclose(on_two_replicas[name], expected, atol=1e-5)


@pytest.mark.parametrize(
    "config", [None, "{", "[]", '{"cluster": {"worker": []}, "task": {"type": "worker", "index": 0}}']
)
def test_workers_need_a_cluster(config, monkeypatch):
    monkeypatch.delenv("TF_CONFIG", raising=False)
    if config:
        monkeypatch.setenv("TF_CONFIG", config)
    with pytest.raises(SettingsError, match="needs TF_CONFIG"):
        get_strategy("multi-worker")


def test_an_unknown_strategy_lists_the_known_ones():
    with pytest.raises(SettingsError, match="mirrored, multi-worker, single"):
        get_strategy("tpu")


@pytest.mark.parametrize("name", ["mirrored", "single"])
@pytest.mark.parametrize(
    ("driver", "visible", "warns"), [("GPU 0: A", None, True), ("GPU 0: A", "", False), ("No devices", None, False)]
)
def test_devices_are_logged_and_an_unusable_gpu_gets_a_warning(monkeypatch, caplog, name, driver, visible, warns):
    if tf.config.list_physical_devices("GPU"):
        pytest.skip("TensorFlow can use this machine's GPU")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: SimpleNamespace(stdout=driver.encode()))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    with caplog.at_level(logging.INFO, "casetag"):
        report_devices(get_strategy(name))
    assert "training on CPU:0" in caplog.messages
    assert ("[gpu]" in caplog.text) == warns


@pytest.mark.parametrize(("given", "expected"), [({}, "true"), ({"TF_FORCE_GPU_ALLOW_GROWTH": "false"}, "false")])
def test_gpu_memory_grows_unless_the_user_says_otherwise(monkeypatch, given, expected):
    monkeypatch.setattr(os, "environ", dict(given))
    prepare_for_tensorflow()
    assert os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] == expected
