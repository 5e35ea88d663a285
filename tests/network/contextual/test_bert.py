import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from casetag.errors import MissingDataError, ModelError, SettingsError
from casetag.features.pieces import WordPieces
from casetag.network.contextual.bert import Bert, locate_bert
from casetag.network.contextual.registry import contextual_available, open_contextual, restore_contextual


@pytest.fixture(scope="module")
def pieces(tiny_bert):
    return WordPieces.from_folder(Path(tiny_bert))


def test_every_token_has_from_one_to_sixteen_pieces(pieces):
    assert [pieces.split(token) for token in ("The", "dogs", "", "\u200b")] == [(5,), (6, 7), (1,), (1,)]
    assert len(pieces.split("a." * 5000)) == 16
    assert pieces.end not in pieces.split("[SEP]")


@pytest.mark.parametrize("size", [6, 13, 34])
def test_each_token_is_read_at_its_first_piece_with_context_on_both_sides(pieces, size):
    for length in range(60):
        tokens = (["dogs", "the", "cat", "b", "."] * 12)[:length]
        flat = [piece for token in tokens for piece in pieces.split(token)]
        windows, places = pieces.windows(tokens, size)
        assert windows.shape[1] == min(size, len(flat) + 2)
        assert set(windows[:, 0]) == {pieces.start} and set(windows[:, -1]) == {pieces.end}
        first, margin = 0, (size - 2) // 4
        for token, (window, place) in zip(tokens, places, strict=True):
            before, after = min(margin, first), min(margin + 1, len(flat) - first)
            assert windows[window, place - before : place + after].tolist() == flat[first - before : first + after]
            first += len(pieces.split(token))


def test_the_vectors_are_those_of_the_last_kept_layer_in_keras_hub(tiny_bert):
    import keras
    import keras_hub

    backbone = keras_hub.models.BertBackbone.from_preset(tiny_bert)
    first_layer = keras.Model(backbone.input, backbone.transformer_layers[0].output)
    ids = np.array([[2, 6, 7, 5, 3]])
    expected = first_layer({"token_ids": ids, "segment_ids": 0 * ids, "padding_mask": 0 * ids + 1}).numpy()
    bert = Bert.open(tiny_bert, layers=1)
    found = bert.network()(bert.inputs([["dogs", "The"]])).numpy()
    np.testing.assert_allclose(found[:, :, 0], expected[:, [1, 3]], atol=1e-5)


def test_bfloat16_is_close_and_has_a_cache_of_its_own(tiny_bert, tmp_path, monkeypatch):
    vectors = []
    for switch in "01":
        monkeypatch.setenv("CASETAG_BFLOAT16", switch)
        bert = open_contextual("bert", tiny_bert, layers=1)
        bert.prepare([["the", "dogs"]])
        vectors.append(bert.inputs([["the", "dogs"]])["bert_vectors"])
    assert 0 < np.abs(vectors[0] - vectors[1]).max() < 0.1
    assert len(list((tmp_path / "cache" / "contextual").iterdir())) == 2


def test_a_fine_tuned_bert_computes_in_bfloat16_and_keeps_float32_weights(tiny_bert, monkeypatch):
    vectors = []
    for switch in "01":
        monkeypatch.setenv("CASETAG_BFLOAT16", switch)
        bert = open_contextual("bert", tiny_bert, layers=1, fine_tune=True)
        layer = bert.layer("bert")
        vectors.append(layer(bert.inputs([["the", "dogs"]])).numpy())
    assert 0 < np.abs(vectors[0] - vectors[1]).max() < 0.1
    assert {weight.dtype for weight in layer.pretrained_weights} == {"float32"}


def test_what_cannot_be_opened_is_explained(tiny_bert, tmp_path):
    with pytest.raises(SettingsError, match="has 2 layers"):
        open_contextual("bert", tiny_bert, layers=3)
    assert not contextual_available("bert", "nobody/no-such-model")
    with pytest.raises(MissingDataError, match="CASETAG_OFFLINE"):
        open_contextual("bert", "nobody/no-such-model")
    with pytest.raises(MissingDataError, match="neither a folder"):
        open_contextual("bert", str(tmp_path))
    folder = shutil.copytree(tiny_bert, tmp_path / "bert")
    (folder / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(ModelError, match="cannot load"):
        open_contextual("bert", str(folder))
    (folder / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(ModelError, match="'gpt2'; the BERT family"):
        open_contextual("bert", str(folder))


def test_a_saved_folder_cannot_name_a_class_to_load(tiny_bert, tmp_path):
    open_contextual("bert", tiny_bert, fine_tune=True, layers=1).save(tmp_path)
    settings = json.loads((tmp_path / "encoder.json").read_bytes())
    settings["sizes"]["dtype"] = {"module": "builtins", "class_name": "print", "config": {}}
    (tmp_path / "encoder.json").write_text(json.dumps(settings))
    with pytest.raises(ModelError, match="not the settings of a BERT"):
        restore_contextual("bert", tmp_path)


@pytest.mark.hub
@pytest.mark.parametrize(
    "name",
    ["bert-base-cased", "distilbert-base-uncased", "all-MiniLM-L6-v2", "bert-base-multilingual-cased", "roberta-base"],
)
def test_a_published_model_splits_as_its_tokenizer_does_and_knows_like_words(name, tmp_path, monkeypatch):
    import tokenizers

    monkeypatch.setenv("CASETAG_OFFLINE", "0")
    sentence = ["On", "Monday", "Kowalczyk", "slept", "until", "Tuesday"]
    folder = locate_bert(name)
    whole = tokenizers.Tokenizer.from_file(folder / "tokenizer.json").compile()
    expected = whole.encode(" " + " ".join(sentence), padding=None).ids
    assert WordPieces.from_folder(folder).windows(sentence, 512)[0].tolist() == [expected]
    open_contextual("bert", name, layers=2).save(tmp_path / "saved")
    vectors = restore_contextual("bert", tmp_path / "saved").inputs([sentence])["bert_vectors"][0, :, 0].astype(float)
    assert np.argsort(np.linalg.norm(vectors - vectors[1], axis=1))[1] == 5
