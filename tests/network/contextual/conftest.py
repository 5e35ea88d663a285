"""Tiny models with random weights, in the formats in which the real ones are published."""

import json
import string

import h5py
import numpy as np
import pytest
from safetensors.numpy import save_file

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "the", "The", "dog", "##s", *"[]'."]
PIECES += [prefix + letter for prefix in ("", "##") for letter in string.ascii_letters if prefix + letter != "##s"]


@pytest.fixture(autouse=True)
def _fresh_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CASETAG_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CASETAG_BFLOAT16", raising=False)


def random_arrays(shapes, deviation):
    random = np.random.default_rng(0)
    return {name: random.normal(0, deviation, shape).astype(np.float32) for name, shape in shapes.items()}


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """Two layers of width 8, with windows of 34 pieces."""
    pytest.importorskip("keras_hub")
    folder = tmp_path_factory.mktemp("bert")
    sizes = {"hidden_size": 8, "intermediate_size": 12, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = {"model_type": "bert", "vocab_size": len(PIECES), "max_position_embeddings": 34, **sizes}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    (folder / "vocab.txt").write_text("\n".join(PIECES) + "\n")
    tables = {"word": len(PIECES), "position": 34, "token_type": 2}
    layers = {"embeddings.LayerNorm": (8,), "pooler.dense": (8, 8)}
    for index in range(2):
        block = {f"attention.{name}": (8, 8) for name in ("self.query", "self.key", "self.value", "output.dense")}
        block |= {"attention.output.LayerNorm": (8,), "output.LayerNorm": (8,)}
        block |= {"intermediate.dense": (12, 8), "output.dense": (8, 12)}
        layers |= {f"encoder.layer.{index}.{name}": shape for name, shape in block.items()}
    shapes = {f"embeddings.{name}_embeddings.weight": (rows, 8) for name, rows in tables.items()}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    save_file(random_arrays(shapes, 0.5), folder / "model.safetensors")
    return str(folder)


@pytest.fixture(scope="session")
def tiny_elmo(tmp_path_factory):
    """Two LSTM layers projected to 3, with limits so low that both clips take effect."""
    folder = tmp_path_factory.mktemp("elmo")
    lstm = {"dim": 6, "projection_dim": 3, "n_layers": 2, "cell_clip": 0.7, "proj_clip": 0.4}
    cnn = {"embedding": {"dim": 4}, "filters": [[1, 2], [3, 3]], "n_highway": 1, "activation": "relu"}
    options = {"lstm": {**lstm, "use_skip_connections": True}, "char_cnn": {**cnn, "max_characters_per_token": 10}}
    (folder / "options.json").write_text(json.dumps(options))
    shapes = {"char_embed": (261, 4), "CNN_proj/W_proj": (5, 3), "CNN_proj/b_proj": (3,)}
    for index, (width, count) in enumerate(cnn["filters"]):
        shapes |= {f"CNN/W_cnn_{index}": (1, width, 4, count), f"CNN/b_cnn_{index}": (count,)}
    for name in ("carry", "transform"):
        shapes |= {f"CNN_high_0/W_{name}": (5, 5), f"CNN_high_0/b_{name}": (5,)}
    for direction, layer in np.ndindex(2, 2):
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
        shapes |= {f"{cell}/W_0": (6, 24), f"{cell}/B": (24,), f"{cell}/W_P_0": (6, 3)}
    with h5py.File(folder / "lm_weights.hdf5", "w") as file:
        file.update(random_arrays(shapes, 0.6))
    return str(folder)


@pytest.fixture(scope="session")
def tiny_hub_elmo(tmp_path_factory):
    """A SavedModel with the signature of Hub's ELMo. Its three layers are 1, 2 and 3 times a token's length."""
    pytest.importorskip("tensorflow_hub")
    import tensorflow as tf

    module = tf.Module()
    module.unit = tf.Variable([1.0, 1.0])

    @tf.function(input_signature=[tf.TensorSpec((None, None), tf.string), tf.TensorSpec((None,), tf.int32)])
    def embed(tokens, sequence_len):
        words = tf.cast(tf.minimum(tf.strings.length(tokens), 48), tf.float32)[:, :, None] * module.unit
        both = tf.concat([words, words], axis=-1)
        return {"word_emb": words, "lstm_outputs1": 2 * both, "lstm_outputs2": 3 * both, "sequence_len": sequence_len}

    folder = str(tmp_path_factory.mktemp("hub"))
    tf.saved_model.save(module, folder, signatures={"tokens": embed})
    return folder
