"""A Keras layer or model of the user's own in the place of the BiLSTM."""

import json

import keras
import numpy as np
import pytest
import tensorflow as tf

import casetag
from casetag import Sentence, Tagger
from casetag.errors import ModelError, SettingsError
from casetag.network.own_encoder import describe
from casetag.serving.export import export
from tests.training.support import FLAT, corpus, prepared

pytestmark = pytest.mark.slow

#: Each word's tag is the word before it, which only an encoder can know.
TEXT = [Sentence(one.tokens, ["start", *one.tokens[:-1]]) for one in corpus(200)]
SETTINGS = FLAT.change(casing="cased", word_size=8, dropout=0.0, unknown_rate=0.0, epochs=4, batch_size=8)


@keras.saving.register_keras_serializable("tests")
class Previous(keras.layers.Layer):
    def call(self, tokens, mask=None):
        return tf.pad(tokens, [(0, 0), (1, 0), (0, 0)])[:, :-1] * tf.cast(mask, tf.float32)[..., None]


class Unregistered(keras.layers.Layer):
    def call(self, tokens):
        return tokens


def transformer():
    tokens, mask = keras.Input((None, 8)), keras.Input((None,), dtype="bool")
    near = keras.layers.Conv1D(16, 3, padding="same", activation="gelu")(tokens)
    seen = keras.layers.MultiHeadAttention(2, 4, dropout=0.1)(near, near, attention_mask=mask[:, None, :])
    return keras.Model([tokens, mask], keras.layers.LayerNormalization()(near + seen))


def bigru():
    return keras.Sequential([keras.layers.Bidirectional(keras.layers.GRU(12, return_sequences=True))])


@pytest.mark.parametrize(("make", "strategy"), [(bigru, "mirrored"), (transformer, "single"), (Previous, "single")])
def test_it_trains_saves_loads_tags_and_exports(make, strategy, tmp_path):
    Tagger(preset=SETTINGS, encoder=make()).fit(TEXT, TEXT[:20], strategy=strategy).save(tmp_path / "model")
    tagger = casetag.load(tmp_path / "model")
    assert tagger.evaluate(TEXT[:50])["as_written"]["score"] > 95
    alone, padded = (
        tagger.scorer.scores(batch, tagger.outputs())[0][:2] for batch in ([["a", "dog"]], [["a", "dog"], ["in"] * 3])
    )
    np.testing.assert_allclose(alone, padded, atol=1e-4)
    if make is not Previous:
        served = tf.saved_model.load(str(export(tagger, tmp_path / "export")))
        found = served.signatures["serving_default"](tokens=tf.constant([["the", "dog", "saw"]]))
        assert [tag.decode() for tag in found["tags"].numpy()[0]] == ["start", "the", "dog"]
        with pytest.raises(ModelError, match="only a savedmodel"):
            export(tagger, tmp_path / "onnx", format="onnx")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (Unregistered, "holds Unregistered"),
        (lambda: keras.Sequential([keras.layers.Lambda(abs)]), "holds Lambda"),
        (lambda: keras.layers.GRU(3), "return_sequences=True"),
        (lambda: keras.Sequential([keras.Input((None, 5)), keras.layers.Dense(2)]), r"\(batch, time, 8\)"),
        (lambda: len, "or a Keras layer or model"),
        (lambda: "custom", "is given as a Keras layer"),
    ],
)
def test_an_encoder_that_cannot_work_is_explained(make, message):
    with pytest.raises(SettingsError, match=message):
        Tagger(preset=SETTINGS, encoder=make()).fit(TEXT[:4], TEXT[:2], strategy="single")


@pytest.mark.parametrize(
    "part",
    [
        {"module": "planted", "class_name": "Layer", "config": {}, "registered_name": "Layer"},
        {"module": "planted", "class_name": "function", "config": "run", "registered_name": "function"},
        {"module": "planted", "class_name": "Layer", "config": {}, "registered_name": "tests>Previous"},
        {"module": "keras.layers", "class_name": "StringLookup", "config": {"vocabulary": "planted.py"}},
    ],
)
def test_a_description_cannot_have_a_module_imported_or_a_file_read(part, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    description = json.loads(describe(keras.layers.Dense(2)))
    description["config"]["activation"] = part
    _, model = prepared(SETTINGS.change(encoder="custom", encoder_config=json.dumps(description)), TEXT[:4])
    with pytest.raises(SettingsError, match="neither a plain Keras layer nor registered"):
        Tagger.from_model(model).network  # noqa: B018


def test_the_network_cannot_be_replaced_unnoticed():
    with pytest.raises(AttributeError, match="encoder="):
        Tagger().network = None
