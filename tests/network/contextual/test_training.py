import keras
import numpy as np
import pytest

from casetag import Tagger, load
from casetag.network.build import build_network
from casetag.training.preparation import new_model
from tests.training.support import FLAT, corpus, prepared

pytestmark = pytest.mark.slow


def test_a_frozen_bert_trains_with_no_buckets_and_tags_the_same_when_loaded(tiny_bert, tmp_path):
    options = {"embeddings": f"bert:{tiny_bert}", "bert_layers": 1, "buckets": False}
    tagger = Tagger(preset=FLAT, **options).fit(corpus(20), corpus(5, seed=1))
    first, last = (epoch["loss"] for epoch in tagger.history)
    assert np.isfinite(first) and last < first
    tagger.save(tmp_path / "model")
    assert load(tmp_path / "model").predict(corpus(9, seed=2)) == tagger.predict(corpus(9, seed=2))


def test_a_bert_s_dropout_is_a_setting_also_when_it_is_trained_further(tiny_bert):
    def rates(model):
        network = build_network(model)
        layers = network.get_layer("bert_encoder")._flatten_layers()
        return {layer.rate for layer in layers if isinstance(layer, keras.layers.Dropout)}

    settings = FLAT.change(embeddings=f"bert:{tiny_bert}", fine_tune=True, bert_dropout=0.25)
    examples, model = prepared(settings, corpus(4))
    assert rates(model) == {0.25}
    assert rates(new_model(settings.change(bert_dropout=0), corpus(4), examples, start=model)) == {0}


def test_soap_fine_tunes_a_bert(tiny_bert):
    options = {"embeddings": f"bert:{tiny_bert}", "bert_layers": 1, "fine_tune": True, "optimizer": "soap"}
    first, last = (epoch["loss"] for epoch in Tagger(preset=FLAT, **options).fit(corpus(20), corpus(5, seed=1)).history)
    assert np.isfinite(first) and last < first
