"""What `casetag.search.oracle` takes from keras-tuner that is not public, and the faults that it is there for."""

import re
from pathlib import Path

import keras_tuner
import pytest
from keras_tuner.engine.trial import TrialStatus
from keras_tuner.src import protos
from keras_tuner.src.distribute import oracle_chief

from casetag import search
from casetag.search.oracle import OBJECTIVE


def stock_grid(folder):
    space = keras_tuner.HyperParameters()
    space.Choice("units", [1, 2, 3])
    return keras_tuner.GridSearch(lambda _: None, OBJECTIVE, hyperparameters=space, directory=folder)


def finish(oracle, name):
    trial = oracle.create_trial(name)
    if trial.status == TrialStatus.RUNNING:
        oracle.update_trial(trial.trial_id, {OBJECTIVE.name: 1.0})
        trial.status = TrialStatus.COMPLETED
        oracle.end_trial(trial)
    return trial.status


def test_the_private_parts_are_there_and_are_used_in_one_file():
    assert callable(keras_tuner.Oracle._save_trial)
    assert callable(oracle_chief.OracleServicer.EndTrial)
    assert callable(protos.get_service_grpc().add_OracleServicer_to_server)
    private = re.compile(r"keras_tuner\.src|(?<!self)\._[a-z](?!xit)")
    files = Path(search.__file__).parent.glob("*.py")
    assert [file.name for file in files if private.search(file.read_text())] == ["oracle.py"]


def test_the_stock_grid_cannot_be_resumed(tmp_path):
    killed = stock_grid(tmp_path)
    finish(killed.oracle, "one")
    killed.oracle.create_trial("one")
    killed.save()
    oracle = stock_grid(tmp_path).oracle
    assert finish(oracle, "one") == TrialStatus.COMPLETED
    with pytest.raises(KeyError):
        finish(oracle, "one")


def test_the_stock_chief_waits_for_a_dead_worker(tmp_path):
    oracle = stock_grid(tmp_path).oracle
    oracle.create_trial("dead")
    assert [finish(oracle, "alive") for _ in range(3)] == [TrialStatus.COMPLETED] * 2 + [TrialStatus.IDLE]
    assert not oracle_chief.exit_chief(oracle)
