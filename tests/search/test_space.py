import logging
import math

import pytest

from casetag.errors import InputError, SettingsError
from casetag.search.space import SPACES, read_space
from casetag.search.tuning import plan_search
from casetag.tasks import TASKS
from casetag.zoo.presets import preset_settings


def plan(task="pos", preset=None, space=None, profile="cpu", embeddings=(), **settings):
    return plan_search(task, preset, space, profile, settings, embeddings)


def test_the_spaces_that_ship_are_sound():
    assert set(SPACES) == {"default", "quick", "fine-tune", "paper-pos", "paper-ner", "indonesian"}
    assert all(map(read_space, SPACES))


def test_the_default_search_lets_trials_stop_by_themselves_and_tries_the_default_dropout():
    settings, space = plan()
    assert settings.training.epochs > 10 * settings.training.patience > 0
    assert {settings.network.dropout, preset_settings(None, "pos").network.dropout} <= set(space["dropout"])
    assert len(plan(profile="quick")[1]["dropout"]) > 1


def test_the_paper_profile_is_table_3():
    settings, space = plan(profile="paper")
    assert space == {
        "hidden_units": [1, 2, 4, 8, 32, 128, 512],
        "dropout": [0, 0.2, 0.4],
        "recurrent_dropout": [0, 0.2, 0.4],
        "learning_rate": [0.1, 0.001],
    }
    assert math.prod(map(len, space.values())) == 126
    assert settings.features.embeddings == ("elmo",)
    for training in (settings.training, plan(profile="paper", preset="bilstm")[0].training):
        assert (training.epochs, training.patience, training.min_gain / 100, training.casing) == (40, 4, 0.001, "cased")


def test_the_paper_profile_for_entities_is_their_search():
    settings, space = plan("ner", profile="paper")
    assert space == {"character_units": [25, 40], "hidden_units": [200, 300, 400]}
    assert settings.network.highway


def test_flags_win_over_the_profile():
    settings, _ = plan(profile="paper", embeddings=["word2vec:train"], epochs=2)
    assert (settings.training.epochs, settings.features.embeddings) == (2, ("word2vec:train",))


def test_a_preset_with_a_space_keeps_its_own_stopping_rule():
    settings, space = plan(preset="idn-ff-crf", space="indonesian", profile="paper")
    assert set(space) == {"learning_rate", "dropout", "window", "filter_width"}
    assert (settings.training.epochs, settings.training.patience) == (50, 0)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("profile", ["quick", "cpu", "paper"])
def test_every_profile_has_a_search_for_every_task(task, profile):
    settings, space = plan(task, profile=profile)
    assert settings.heads[0].task == task
    assert len(space["hidden_units"]) > 1


def test_values_take_the_type_of_their_setting(tmp_path):
    file = tmp_path / "space.toml"
    file.write_bytes(b"\xef\xbb\xbf[space]\r\ndropout = [0, 0.5]\r\nprefix_lengths = [[2], [2, 3]]\r\n")
    assert repr(read_space(file)) == "{'dropout': [0.0, 0.5], 'prefix_lengths': [(2,), (2, 3)]}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[space]\nhiden_units = [1]", "unknown setting 'hiden_units'; choose from .*hidden_units.*learning_rate"),
        ("[space]\ncrfsuite_iterations = [1]", "unknown setting"),
        ("[space]\ndropout = 0.5", "dropout needs a list"),
        ("[space]\ndecoder = 'crf'", "decoder needs a list"),
        ("[space]\ndropout = []", "dropout needs a list"),
        ("[space]\ndropout = [0, 0.0]", "lists a value twice"),
        ("[space]\ndropout = [1.5]", "dropout must be at least 0 and under 1"),
        ("[space]\ndropout = [nan]", "dropout must be"),
        ("[space]\nhidden_units = ['many']", "must be a whole number"),
        ("[space]", "no settings to search"),
        ("dropout = [0.5]", r"no \[space\] table"),
        ("epochs = [1]\n[space]\ndropout = [0.5]", "epochs must be inside"),
        ("[space]\ndropout = [0.5]]", "line 2"),
    ],
)
def test_a_faulty_space_names_its_file_and_the_cause(tmp_path, text, cause):
    file = tmp_path / "space.toml"
    file.write_text(text)
    with pytest.raises(InputError, match=f"space.toml.*{cause}"):
        read_space(file)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"space": "tabel3"}, "neither a file nor one of the spaces default"),
        ({"preset": "memo"}, "needs a neural preset"),
        ({"space": {"unit": ["word", "character"]}}, "only a truecaser"),
    ],
)
def test_a_search_that_could_not_finish_does_not_start(arguments, cause):
    with pytest.raises(SettingsError, match=cause):
        plan(**arguments)


def test_a_searched_setting_that_was_also_given_gets_a_warning(monkeypatch):
    messages = []
    monkeypatch.setattr(logging.getLogger("casetag.search.tuning"), "warning", lambda *parts: messages.append(parts))
    plan(space={"epochs": [1, 2]}, epochs=3)
    ((text, *values),) = messages
    assert "replace 3" in text % tuple(values)
