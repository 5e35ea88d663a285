import errno
import json
import os
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
import pytest

import casetag
from casetag.errors import ModelError, SettingsError
from casetag.features.featurizer import Featurizer
from casetag.features.keys import key_function
from casetag.features.vectors import VectorTable
from casetag.runtime.decoding import viterbi
from casetag.runtime.labels import Chain
from casetag.serving.export import FORMATS, export
from casetag.text import casing, spans
from casetag.zoo.settings import Settings
from tests.runtime.support import SENTENCES, WORDS, tiny_model
from tests.serving.support import CASETAG

pytestmark = pytest.mark.slow


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def test_the_onnx_folder_holds_all_that_tagging_takes(tagger, tmp_path):
    quick = casetag.Tagger.from_model(replace(tagger.model, precision="int8"))
    folder = export(quick, tmp_path, format="onnx")
    assert [opset.domain for opset in onnx.load(folder / "model.onnx").opset_import] == [""]
    described = json.loads((folder / "model.json").read_text())
    inputs = {"vectors": VectorTable.load(folder / "vectors").lookup(WORDS)}
    for kind, vocabulary in described["vocabularies"].items():
        keys, width = key_function(kind, Settings.from_json(described["settings"]).features)
        ids = [[vocabulary.index(key) + 2 if key in vocabulary else 1 for key in found] for found in keys(WORDS)]
        inputs[kind] = np.array([row + [0] * (width - len(row)) for row in ids], np.int32)
    xpos, ner = onnxruntime.InferenceSession(folder / "model.onnx").run(["xpos", "ner"], inputs)
    outputs = described["outputs"]
    assert list(outputs) == ["xpos", "upos", "ner", "truecase", "marks", "entities"]
    path = viterbi(ner, [len(WORDS)], Chain(**{k: np.float32(v) for k, v in outputs["ner"]["chain"].items()}))
    assert [[outputs["xpos"]["labels"][at] for at in xpos.argmax(axis=1)]] == tagger.predict([WORDS], column="xpos")
    assert [spans.convert([outputs["ner"]["labels"][at] for at in path])] == tagger.predict([WORDS], column="ner")


def test_a_punctuator_s_onnx_graph_gives_its_marks(tagger, tmp_path):
    model, words = tagger.model, list(map(casing.fold, WORDS))
    punctuator = casetag.Tagger.from_model(model.with_outputs(model.marks_output, tagger.truecasing_output()))
    folder = export(punctuator, tmp_path, format="onnx")
    (scores,) = onnxruntime.InferenceSession(folder / "model.onnx").run(["marks"], model.featurizer.word_inputs(words))
    labels = json.loads((folder / "model.json").read_text())["outputs"]["marks"]["labels"]
    assert [[labels[at] for at in scores.argmax(axis=1)]] == punctuator.predict([words])


def test_each_export_is_the_next_version(tagger, tmp_path):
    assert export(tagger, tmp_path / "new" / "out", format="onnx") == tmp_path / "new/out/1"
    (tmp_path / "new/out/1").rename(tmp_path / "new/out/9")
    assert [export(tagger, tmp_path / "new/out", format="onnx").name for _ in range(2)] == ["10", "11"]
    assert names(tmp_path / "new/out/9") == names(tmp_path / "new/out/11")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("mine", ["out", "out/notes.txt", "out/1/notes.txt", "out/1"])
def test_a_folder_of_something_else_is_left_alone(tagger, tmp_path, mine, format):
    (tmp_path / mine).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / mine).write_text("mine")
    before = names(tmp_path)
    with pytest.raises(ModelError, match="choose another folder"):
        export(tagger, tmp_path / "out", format=format)
    assert names(tmp_path) == before


@pytest.mark.parametrize("format", FORMATS)
def test_a_model_is_not_exported_over_itself(tagger, model_folder, format):
    before = names(model_folder)
    with pytest.raises(ModelError, match="is a model's own folder"):
        export(tagger, model_folder, format=format)
    assert names(model_folder) == before


def test_formats_do_not_share_a_folder(tagger, tmp_path):
    export(tagger, tmp_path, format="onnx")
    with pytest.raises(ModelError, match="1, which is no savedmodel export"):
        export(tagger, tmp_path)


def test_a_full_disk_leaves_no_version(tagger, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space") as raised:
        patch.setattr(os, "fsync", full)
        export(tagger, tmp_path, format="onnx")
    assert (raised.value.errno, raised.value.filename) == (errno.ENOSPC, str(tmp_path / "1"))
    assert names(tmp_path) == []
    assert export(tagger, tmp_path, format="onnx").name == "1"


def with_embedding(kind, *, exportable):
    model = tiny_model("truecaser")
    old = model.featurizer
    featurizer = Featurizer(old.settings, old.vocabularies, {}, {kind: SimpleNamespace(exportable=exportable)})
    return replace(model, featurizer=featurizer)


def memo():
    return casetag.Tagger("truecase", "memo").fit(SENTENCES).model


@pytest.mark.parametrize(
    ("model", "format", "message"),
    [
        (memo, "savedmodel", "a memo tagger, with no network"),
        (lambda: with_embedding("bert", exportable=False), "savedmodel", "the bert embedding of this model cannot"),
        (lambda: with_embedding("elmo", exportable=True), "onnx", "the elmo embedding"),
        (lambda: replace(tiny_model("crf"), truecaser=memo()), "savedmodel", "truecaser is a memo tagger"),
        (lambda: replace(tiny_model("crf"), truecaser=tiny_model("truecaser")), "onnx", "only a savedmodel"),
    ],
)
def test_what_cannot_be_exported_is_refused_before_anything_is_written(tmp_path, model, format, message):
    with pytest.raises(ModelError, match=message):
        export(casetag.Tagger.from_model(model()), tmp_path / "out", format=format)
    assert names(tmp_path) == []


def test_a_bert_whose_tokenizer_is_not_wordpiece_is_refused(tmp_path):
    large = casetag.load("en-large")
    pieces = large.model.featurizer.contextuals["bert"].pieces
    pieces.definition = json.dumps(json.loads(pieces.definition) | {"pre_tokenizer": {"type": "ByteLevel"}})
    with pytest.raises(ModelError, match="not BERT's WordPiece"):
        export(large, tmp_path / "out")
    assert names(tmp_path) == []


def test_an_unknown_format_lists_the_known_ones(tagger, tmp_path):
    with pytest.raises(SettingsError, match="savedmodel, onnx"):
        export(tagger, tmp_path, format="tflite")


def test_the_command_prints_the_version_that_it_wrote(model_folder, tmp_path):
    done = subprocess.run(
        [*CASETAG, "export", model_folder, tmp_path, "--format", "onnx"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{tmp_path / '1'}\n", "")
