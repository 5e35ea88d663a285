import functools
import http.server
import json
import os
import shutil
import threading
from pathlib import Path

import h5py
import numpy as np
import pytest

from casetag.errors import MissingDataError, ModelError, SettingsError
from casetag.network.contextual import elmo
from casetag.network.contextual.registry import contextual_available, open_contextual, restore_contextual


def vectors_of(source, sentences):
    encoder = elmo.Elmo.open(str(source))
    return encoder.network()(encoder.inputs(sentences)).numpy()


def sigmoid(values):
    return 1 / (1 + np.exp(-values))


def plain_word(file, spelling):
    embedded = file["char_embed"][()][[258, *spelling, 259] + [260] * (8 - len(spelling))]
    pooled = []
    for index, width in enumerate((1, 3)):
        kernel = file[f"CNN/W_cnn_{index}"][0]
        windows = [np.tensordot(embedded[start : start + width], kernel) for start in range(11 - width)]
        pooled.extend(np.max(windows, axis=0) + file[f"CNN/b_cnn_{index}"])
    word, highway = np.maximum(pooled, 0), file["CNN_high_0"]
    gate = sigmoid(word @ highway["W_carry"] + highway["b_carry"])
    word = gate * np.maximum(word @ highway["W_transform"] + highway["b_transform"], 0) + (1 - gate) * word
    return word @ file["CNN_proj/W_proj"] + file["CNN_proj/b_proj"]


def plain_layers(file, direction, words):
    layers = [words]
    for index in range(2):
        weights = file[f"RNN_{direction}/RNN/MultiRNNCell/Cell{index}/LSTMCell"]
        cell, output, outputs = np.zeros(6), np.zeros(3), []
        for word in layers[-1]:
            i, j, f, o = np.split(np.concatenate([word, output]) @ weights["W_0"] + weights["B"], 4)
            cell = np.clip(sigmoid(f + 1) * cell + sigmoid(i) * np.tanh(j), -0.7, 0.7)
            output = np.clip((sigmoid(o) * np.tanh(cell)) @ weights["W_P_0"], -0.4, 0.4)
            outputs.append(output + word * index)
        layers.append(np.array(outputs))
    return np.stack(layers, axis=1)


def test_all_three_layers_equal_the_formulas_worked_a_word_at_a_time(tiny_elmo):
    sentence = ["Åsa", "ran", "", "extraordinarily", "ran"]
    with h5py.File(Path(tiny_elmo, "lm_weights.hdf5")) as file:
        spellings = [[256], *(token.encode()[:8] for token in sentence), [257]]
        words = np.array([plain_word(file, spelling) for spelling in spellings])
        expected = np.concatenate([plain_layers(file, 0, words), plain_layers(file, 1, words[::-1])[::-1]], axis=-1)
    np.testing.assert_allclose(vectors_of(tiny_elmo, [sentence, ["longer"] * 9])[0, :5], expected[1:-1], atol=1e-5)


@pytest.mark.real_data
def test_the_top_layer_equals_the_original_implementation():
    folder = Path(os.environ["CASETAG_DATA"], "elmo-reference")
    # The original carries its state from one sentence to the next, so only each stream's first is comparable.
    sentences = [stream[0].split() for stream in json.loads((folder / "sentences.json").read_bytes())]
    assert len(sentences) == 3
    for stream, vectors in enumerate(vectors_of(folder, sentences)):
        with h5py.File(folder / f"lm_embeddings_{stream}.hdf5") as file:
            expected = np.concatenate(file["0"][()], axis=-1)
        np.testing.assert_allclose(vectors[: len(expected), -1], expected, atol=1e-5, rtol=0)


def test_a_name_is_looked_for_in_the_data_folder(tiny_elmo, tmp_path, monkeypatch):
    monkeypatch.setenv("CASETAG_DATA", str(tmp_path))
    assert not contextual_available("elmo", None)
    with pytest.raises(MissingDataError, match=r"CASETAG_OFFLINE.*2x4096_512_2048cnn_2xhighway_options\.json"):
        open_contextual("elmo", None)
    shutil.copytree(tiny_elmo, tmp_path / "elmo" / "original")
    assert contextual_available("elmo", None)
    assert open_contextual("elmo", None).width == 6
    with pytest.raises(MissingDataError, match="small, medium, original"):
        open_contextual("elmo", "large")


def test_a_name_is_downloaded_under_the_makers_file_names(tiny_elmo, tmp_path, monkeypatch):
    name = elmo.ELMO_NAMES["small"]
    (tmp_path / name).mkdir()
    shutil.copy(Path(tiny_elmo, "options.json"), tmp_path / name / f"elmo_{name}_options.json")
    shutil.copy(Path(tiny_elmo, "lm_weights.hdf5"), tmp_path / name / f"elmo_{name}_weights.hdf5")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(elmo, "ELMO_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("CASETAG_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("CASETAG_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            assert open_contextual("elmo", "small").width == 6
        finally:
            server.shutdown()
    assert contextual_available("elmo", "small")


@pytest.mark.parametrize(
    ("old", "new", "message"), [('"dim": 6', '"dim": 7', "does not fit"), ('"lstm"', '"gru"', "does not describe")]
)
def test_options_that_do_not_fit_are_a_model_error(tiny_elmo, tmp_path, old, new, message):
    options = shutil.copytree(tiny_elmo, tmp_path / "elmo") / "options.json"
    options.write_text(options.read_text().replace(old, new))
    with pytest.raises(ModelError, match=message):
        open_contextual("elmo", str(options.parent))


def test_a_hub_module_gives_its_three_layers_and_is_never_tuned(tiny_hub_elmo):
    vectors = open_contextual("elmo", tiny_hub_elmo).inputs([["a", "dog"]])["elmo_vectors"]
    assert vectors.tolist() == [[[[length * layer] * 4 for layer in (1, 2, 3)] for length in (1, 3)]]
    with pytest.raises(SettingsError, match="cannot be fine-tuned"):
        open_contextual("elmo", tiny_hub_elmo, fine_tune=True)
    with pytest.raises(MissingDataError, match="CASETAG_OFFLINE"):
        open_contextual("elmo", "https://hub.invalid/elmo/3")


def test_a_saved_hub_reference_must_lead_to_the_same_module_outside_the_folder(tiny_hub_elmo, tmp_path):
    saved = tmp_path / "saved"
    open_contextual("elmo", tiny_hub_elmo).save(saved)
    assert [file.name for file in saved.iterdir()] == ["encoder.json"]
    settings = json.loads((saved / "encoder.json").read_bytes())
    inside = shutil.copytree(tiny_hub_elmo, saved / "module")
    for change, message in [
        ({"fingerprint": "other"}, "not the one"),
        ({"handle": str(inside)}, "may not bring"),
        ({"handle": "saved/module"}, "may not bring"),
    ]:
        (saved / "encoder.json").write_text(json.dumps(settings | change))
        with pytest.raises(ModelError, match=message):
            restore_contextual("elmo", saved)


def test_a_hub_module_is_downloaded_into_the_cache(tiny_hub_elmo, tmp_path, monkeypatch):
    from tensorflow_hub import resolver

    def download(handle, folder):
        shutil.copytree(tiny_hub_elmo, folder, dirs_exist_ok=True)

    # tensorflow-hub chooses the folder; only its fetching is stood in for.
    monkeypatch.setattr(resolver, "atomic_download", lambda handle, _, folder, *__: download(handle, folder) or folder)
    monkeypatch.setenv("TFHUB_CACHE_DIR", "")
    with monkeypatch.context() as online:
        online.delenv("CASETAG_OFFLINE")
        open_contextual("elmo", "https://hub.invalid/elmo/3")
    assert len(list((tmp_path / "cache" / "hub").glob("*/saved_model.pb"))) == 1
    assert open_contextual("elmo", "https://hub.invalid/elmo/3").width == 4
