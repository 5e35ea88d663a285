"""Taggers in other processes, and in pandas."""

import pickle
import re
import shutil
import subprocess
import sys
from copy import copy
from pathlib import Path

import pandas as pd
import pytest

import casetag
from casetag.errors import ModelError


def test_a_pickle_is_a_small_reference_that_keeps_the_options():
    tagger = casetag.load("en", precision="float32").with_words(["gRPC"])
    pickled = pickle.dumps(tagger)
    assert len(pickled) < 1000
    first, second = pickle.loads(pickled), pickle.loads(pickled)
    assert (first.restore("we use grpc"), first.model.precision) == ("We use gRPC", "float32")
    assert first.scorer is second.scorer


def test_a_pickle_refuses_another_model_in_its_folder(tmp_path):
    tagger = casetag.Tagger(preset="memo").fit([casetag.Sentence(["a"], ["X"])])
    assert copy(tagger).predict([["a"]]) == [["X"]]
    tagger.save(tmp_path / "model")
    pickled = pickle.dumps(tagger)
    casetag.Tagger(preset="memo").fit([casetag.Sentence(["a"], ["Y"])]).save(tmp_path / "model")
    with pytest.raises(ModelError, match="not the one"):
        pickle.loads(pickled)
    shutil.rmtree(tmp_path / "model")
    with pytest.raises(ModelError, match="there is no model"):
        pickle.loads(pickled)


def test_an_untrained_tagger_pickles_as_its_settings():
    assert pickle.loads(pickle.dumps(casetag.Tagger("ner", epochs=2))).settings.training.epochs == 2


def test_the_manual_s_dask_job_loads_one_model_in_each_worker(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "integrations.md").read_text()
    check = """
        from casetag.api.tagger import _open_once
        client.gather(client.map(en.punctuate, [f"call {number} went well" for number in range(40)]))
        print(sorted(client.run(lambda: _open_once.cache_info().misses).values()))
    """
    (tmp_path / "job.py").write_text(re.search(r"```python manual\n(.*?)```", manual, re.DOTALL)[1] + check)
    done = subprocess.run([sys.executable, "job.py"], cwd=tmp_path, capture_output=True, text=True, check=True)
    calls = ["so i met sarah in austin did you see her", "thanks for joining us"]
    assert done.stdout.splitlines() == [str(list(map(casetag.load("en").punctuate, calls))), "[1, 1]"]


def test_missing_values_go_through():
    en, column = casetag.load("en"), [None, "met sarah", float("nan"), pd.NA, ""]
    assert [len(document) for document in en.pipe(column)] == [0, 2, 0, 0, 0]
    assert list(map(str, en.restore_all(column))) == ["None", "Met Sarah", "nan", "<NA>", ""]


def test_tokens_and_entities_become_a_frame():
    document = casetag.load("en")("it rained. we met sarah")
    assert document.to_frame()[["sentence", "truecased"]].values.tolist()[-2:] == [[1, "met"], [1, "Sarah"]]
    assert document.to_frame("entities")[["sentence", "text", "label"]].values.tolist() == [[1, "sarah", "PER"]]
    assert list(casetag.load("en")("").to_frame("entities")) == list(document.to_frame("entities"))
