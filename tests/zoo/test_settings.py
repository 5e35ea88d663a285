import json
import re
from pathlib import Path

import numpy as np
import pytest

from casetag.errors import InputError, SettingsError
from casetag.zoo.presets import PRESETS, PROFILES, preset_settings
from casetag.zoo.settings import Head, Settings, read_settings


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"hiden_units": 3}, "unknown setting 'hiden_units'; choose from .*hidden_units"),
        ({"hidden_units": 0}, "hidden_units must be at least 1, not 0"),
        ({"hidden_units": 2.5}, "must be a whole number, not 2.5"),
        ({"hidden_units": True}, "must be a whole number, not True"),
        ({"hidden_units": np.arange(2)}, "must be a whole number"),
        ({"dropout": 1}, "at least 0 and under 1"),
        ({"learning_rate": float("nan")}, "not nan"),
        ({"highway": "yes"}, "true or false"),
        ({"decoder": "hmm"}, "choose from softmax, crf"),
        ({"embeddings": []}, "one or more embeddings"),
        ({"embeddings": ["glove:a", "glove:b"]}, "each of a different kind"),
        ({"embeddings": "words:file"}, "takes no source"),
        ({"embeddings": "fasttext"}, "unknown embedding"),
        ({"suffix_lengths": []}, "at least one length"),
        ({"crfsuite_l2": []}, "at least one value"),
        ({"casing_shares": [0, 0, 0, 0]}, "not all zero"),
    ],
)
def test_a_bad_value_is_named(values, message):
    with pytest.raises(SettingsError, match=message):
        Settings().change(**values)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (Settings().change(unit="character"), "only a truecaser"),
        (Settings(heads=(Head("truecase"),)), "its casing is uncased"),
        (Settings(heads=(Head(depth=2),)), "deeper than"),
        (Settings("memo", (Head("pos"), Head("ner"))), "only a network can have several heads"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(settings, message):
    with pytest.raises(SettingsError, match=message):
        settings.check()


def test_values_from_files_and_numpy_become_plain_ones():
    settings = Settings().change(dropout=0, epochs=np.int64(3), prefix_lengths=[1], suffix_lengths=2)
    assert settings == Settings().change(dropout=0.0, epochs=3, prefix_lengths=(1,), suffix_lengths=(2,))
    assert json.dumps([settings.network.dropout, settings.training.epochs]) == "[0.0, 3]"


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_is_valid_and_survives_json(name):
    for profile in PROFILES:
        settings = preset_settings(name, "truecase" if "truecase" in name else "pos", profile)
        settings.check()
        assert Settings.from_json(json.loads(json.dumps(settings.to_json()))) == settings


def test_a_new_embedding_replaces_only_the_pretrained_ones():
    settings = Settings().change(embeddings=("glove", "char-lstm")).with_embeddings("bert:tiny")
    assert settings.features.sources == {"char-lstm": None, "bert": "tiny"}


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"epochs = 3", r"no \[settings\]"), (b"[settings\n", "line 1"), (b"\xff", "UTF-8"), (b"[settings]\na=1", "'a'")],
)
def test_a_bad_settings_file_is_named(tmp_path, content, message):
    (file := tmp_path / "best.toml").write_bytes(content)
    with pytest.raises(InputError, match=rf"best\.toml: .*{message}"):
        read_settings(file)


def test_the_manual_lists_every_setting_with_its_default():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    listed = {name: json.loads(value) for name, value in re.findall(r"^\| `(\w+)` \| `(.+?)` \|", page, re.MULTILINE)}
    assert listed == json.loads(json.dumps(preset_settings(None, "pos").flat()))


def test_the_manual_describes_every_preset():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    assert [name for name, preset in PRESETS.items() if f"| `{name}` | {preset.description} |" not in page] == []


def test_heads_may_be_given_as_objects_tables_or_task_names():
    settings = Settings().change(heads=[Head("pos", "upos"), {"task": "ner", "weight": 2}, "truecase"])
    assert settings.heads == (Head("pos", "upos"), Head("ner", weight=2.0), Head("truecase"))
    assert Settings.from_json(json.loads(json.dumps(settings.to_json()))) == settings
    with pytest.raises(SettingsError, match="unknown setting of a head 'wieght'"):
        settings.change(heads=[{"wieght": 2}])


def test_stored_settings_are_written_back_as_they_were_so_that_their_digests_hold():
    files = list((Path(__file__).parents[1] / "compatibility").rglob("model.json"))
    stored = [json.loads(file.read_text())["settings"] for file in files]
    assert stored and [json.dumps(Settings.from_json(one).to_json()) for one in stored] == list(map(json.dumps, stored))


def test_a_language_is_recorded_under_its_name():
    assert Settings().language is None
    assert Settings.from_json(Settings().change(language="id").to_json()).language == "indonesian"
    with pytest.raises(SettingsError, match="unknown language 'klingon'; choose from"):
        Settings().change(language="klingon")
