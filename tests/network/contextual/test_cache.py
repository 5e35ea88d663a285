import logging
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from casetag.network.contextual import embeddings
from casetag.network.contextual.cache import VectorCache
from casetag.network.contextual.registry import open_contextual, restore_contextual

SENTENCES = [["a", "b"], ["a b"], ["A", "b"], [], ["a", "b"], ["c"] * 30]


@pytest.fixture
def computed(monkeypatch):
    """Every sentence that an encoder is run on."""
    sentences, compute = [], embeddings.Frozen.compute
    monkeypatch.setattr(
        embeddings.Frozen, "compute", lambda self, batch: sentences.extend(map(list, batch)) or compute(self, batch)
    )
    return sentences


def test_each_distinct_sentence_is_computed_once_and_agrees_with_the_spot(tiny_elmo, tmp_path, monkeypatch, computed):
    monkeypatch.setattr("casetag.network.contextual.cache._SHARD_BYTES", 400)
    elmo = open_contextual("elmo", tiny_elmo)
    on_the_spot = elmo.inputs(SENTENCES)["elmo_vectors"]
    assert not (tmp_path / "cache").exists()
    computed.clear()
    elmo.prepare(SENTENCES)
    elmo.save(tmp_path / "saved")
    restored = restore_contextual("elmo", tmp_path / "saved")
    restored.prepare(SENTENCES)
    np.testing.assert_allclose(restored.inputs(SENTENCES)["elmo_vectors"], on_the_spot, atol=2e-3)
    assert sorted(computed) == [["A", "b"], ["a", "b"], ["a b"], ["c"] * 30]
    assert len(list(tmp_path.rglob("*.index"))) > 1


def test_other_weights_do_not_share_a_cache(tiny_elmo, computed):
    from casetag.network.contextual.elmo import Elmo

    encoder = Elmo.open(tiny_elmo)
    embeddings.Frozen(encoder).prepare([["a"]])
    encoder.weights[-1] += 1
    embeddings.Frozen(encoder).prepare([["a"]])
    assert computed == [["a"], ["a"]]


def test_two_writers_see_each_others_shards(tmp_path):
    first, second = VectorCache(tmp_path), VectorCache(tmp_path)
    first.add([["a"], ["b", "c"]], [np.full((1, 1, 2), 1, np.float16), np.full((2, 1, 2), 2, np.float16)])
    second.add([["d"]], [np.full((1, 1, 2), 3, np.float16)])
    assert second.get(["a"]) is None
    second.refresh()
    assert [second.get(sentence).ravel().tolist() for sentence in (["b", "c"], ["d"])] == [[2] * 4, [3] * 2]


@pytest.mark.parametrize(
    "damage",
    [
        lambda index: index.unlink(),
        lambda index: index.write_bytes(b""),
        lambda index: index.with_suffix(".vectors").unlink(),
        lambda index: os.truncate(index.with_suffix(".vectors"), 130),
    ],
)
def test_an_unfinished_or_damaged_shard_is_a_miss_and_can_be_written_again(tmp_path, damage):
    vectors = [np.ones((1, 1, 4), np.float16)]
    VectorCache(tmp_path).add([["a"]], vectors)
    damage(*tmp_path.glob("*.index"))
    cache = VectorCache(tmp_path)
    assert cache.get(["a"]) is None
    cache.add([["a"]], vectors)
    assert VectorCache(tmp_path).get(["a"]).sum() == 4


def test_a_miss_inside_a_pipeline_does_not_deadlock_one_thread(tiny_elmo):
    program = f"""
import tensorflow as tf
tf.config.threading.set_inter_op_parallelism_threads(1)
from casetag.network.contextual.registry import open_contextual
elmo = open_contextual("elmo", {tiny_elmo!r})
load = lambda _: tf.numpy_function(lambda: elmo.inputs([["a", "b"]])["elmo_vectors"], [], tf.float16)
batches = iter(tf.data.Dataset.range(2).map(load, num_parallel_calls=2).prefetch(1))
print(tuple(tf.function(lambda: next(batches))().shape), tuple(tf.function(load)(0).shape))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120, check=True)
    assert done.stdout == "(1, 2, 3, 6) (1, 2, 3, 6)\n"


def test_the_size_is_said_first_and_a_disk_too_small_is_refused(tiny_elmo, tmp_path, monkeypatch, computed, caplog):
    elmo, sentences = open_contextual("elmo", tiny_elmo), [["a"] * 100]
    with monkeypatch.context() as patch:
        patch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=3599))
        with pytest.raises(OSError, match=r"needs 3\.6 kB more.*set CASETAG_CACHE"):
            elmo.prepare(sentences)
    assert computed == []
    with caplog.at_level(logging.INFO, "casetag"):
        elmo.prepare(sentences)
    assert "needs 3.6 kB" in caplog.messages[0]
    assert np.load(*tmp_path.rglob("*.vectors")).nbytes == 3600
