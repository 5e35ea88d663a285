import errno
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

import casetag
from casetag.errors import ModelError
from casetag.runtime.folder import FORMAT, MANIFEST, save_model
from casetag.runtime.model import Model
from tests.runtime.support import ARCHITECTURES, BATCH, tiny_model

FILES = ["model.json", "vocabularies.json", "weights.safetensors", "vectors/vectors.npy", "vectors/words.json"]


def tags(model):
    tagger = casetag.Tagger.from_model(model) if isinstance(model, Model) else casetag.load(model)
    return [tagger.predict(BATCH, column=column) for column in tagger.columns]


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)


def edit_json(file, change):
    file.write_text(json.dumps(change(json.loads(file.read_text()))))


def sign(folder, name):
    """Make the manifest agree with a changed file."""
    checksum = hashlib.sha256((folder / name).read_bytes()).hexdigest()
    edit_json(folder / MANIFEST, lambda manifest: manifest | {"sha256": manifest["sha256"] | {name: checksum}})


@pytest.fixture
def whole():
    return replace(tiny_model("heads"), spellings=("macOS",), known_words="a\nb")


@pytest.fixture
def saved(whole, tmp_path):
    save_model(whole, tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_loaded_model_gives_the_same_tags(architecture, tmp_path):
    whole = tiny_model(architecture)
    save_model(whole, tmp_path)
    assert tags(tmp_path) == tags(whole)


def test_a_new_process_tags_with_a_crf_and_imports_nothing_heavy(whole, saved):
    code = """
import json, sys, casetag
tagger = casetag.load(sys.argv[1])
tagger("some raw text")
print(json.dumps([tagger.predict(json.loads(sys.argv[2]), column="ner"), list(sys.modules)]))
"""
    found, modules = json.loads(python(code, saved, json.dumps(BATCH)).stdout)
    assert found == casetag.Tagger.from_model(whole).predict(BATCH, column="ner")
    assert not {"tensorflow", "keras", "onnx", "scipy", "sklearn", "gensim", "nltk"}.intersection(modules)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-1] + bytes([data[-1] ^ 1])])
def test_a_cut_off_or_altered_file_is_named(saved, name, damage):
    (saved / name).write_bytes(damage((saved / name).read_bytes()))
    with pytest.raises(ModelError, match=f"{name} is cut off or altered"):
        casetag.load(saved)


@pytest.mark.parametrize("name", [*FILES, MANIFEST])
def test_a_missing_file_is_named(saved, name):
    (saved / name).unlink()
    with pytest.raises(ModelError, match=name):
        casetag.load(saved)


@pytest.mark.parametrize("text", ["", "{", "[]", '{"format": "1"}', '{"format": 1, "sha256": 3}', "\udcff"])
def test_a_broken_manifest_is_a_model_error(saved, text):
    (saved / MANIFEST).write_text(text, errors="surrogateescape")
    with pytest.raises(ModelError, match="damaged"):
        casetag.load(saved)


def test_a_newer_format_asks_for_an_upgrade(saved):
    edit_json(saved / MANIFEST, lambda manifest: {"format": FORMAT + 1})
    with pytest.raises(ModelError, match="upgrade casetag"):
        casetag.load(saved)


@pytest.mark.parametrize("name", FILES)
def test_nonsense_with_the_right_checksum_is_a_model_error(saved, name):
    (saved / name).write_text("[1]")
    sign(saved, name)
    with pytest.raises(ModelError, match="damaged"):
        casetag.load(saved)


@pytest.mark.parametrize("name", ["weights.safetensors", "vocabularies.json"])
def test_a_file_of_another_model_with_the_right_checksum_is_a_model_error(saved, tmp_path, name):
    save_model(tiny_model("paper-ner"), tmp_path / "other")
    shutil.copy(tmp_path / "other" / name, saved)
    sign(saved, name)
    with pytest.raises(ModelError, match="damaged"):
        tags(saved)


@pytest.mark.parametrize("change", [lambda labels: labels[:-1], lambda labels: [[], *labels[1:]], lambda _: ""])
def test_labels_that_do_not_fit_their_head_are_refused_on_loading(whole, saved, change):
    described = json.loads((saved / "model.json").read_text())
    for at, output in enumerate(whole.outputs):
        labels = described["labels"].copy()
        labels[at] = change(labels[at])
        (saved / "model.json").write_text(json.dumps(described | {"labels": labels}))
        sign(saved, "model.json")
        with pytest.raises(ModelError, match=f"damaged: model.json: the {output.head.name} labels"):
            casetag.load(saved)


@pytest.mark.parametrize("use", [tags, lambda folder: casetag.load(folder).network], ids=["onnx", "keras"])
def test_settings_that_do_not_fit_the_weights_are_a_model_error(saved, use):
    edit_json(saved / "model.json", lambda old: old | {"settings": old["settings"] | {"embeddings": ["words"]}})
    sign(saved, "model.json")
    with pytest.raises(ModelError, match="do not fit"):
        use(saved)


def test_saving_replaces_a_model_even_the_one_in_use(saved):
    tagger = casetag.load(saved)
    expected = tags(saved)
    tagger.save(saved)
    assert tags(saved) == expected
    save_model(tiny_model("crf"), saved)
    assert casetag.load(saved).columns == ["upos"]
    assert not (saved / "vectors").exists()


@pytest.mark.parametrize("destination", [".", "notes.txt", "model"])
def test_saving_never_deletes_what_is_not_a_model(whole, saved, tmp_path, destination):
    for folder in (tmp_path, saved):
        (folder / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(ModelError, match="another folder"):
        save_model(whole, tmp_path / destination)
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_the_earlier_model_whole(whole, saved, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before, changed = contents(tmp_path), replace(whole, spellings=("iOS",))
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        save_model(changed, saved)
    assert contents(tmp_path) == before
    save_model(changed, saved)
    assert casetag.load(saved).model.spellings == ("iOS",)


@pytest.mark.parametrize("renames", [0, 1], ids=["before the swap", "in the middle of it"])
def test_a_kill_leaves_the_earlier_model_whole(whole, saved, renames):
    code = """
import os, signal, sys, casetag
left, rename = int(sys.argv[2]), os.rename
def dying(*paths):
    global left
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)
    left -= 1
    rename(*paths)
os.rename = dying
casetag.load(sys.argv[1]).with_words(["iOS"]).save(sys.argv[1])
"""
    assert python(code, saved, renames).returncode == -signal.SIGKILL
    assert casetag.load(saved).model.spellings == ("macOS",)
    save_model(replace(whole, spellings=("iOS",)), saved)
    assert casetag.load(saved).model.spellings == ("iOS",)


def test_loading_and_tagging_write_nothing(whole, saved, tmp_path):
    paths = [tmp_path, *tmp_path.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    # Root may write anyway, so the times show that nothing tried to.
    before = [path.stat().st_mtime_ns for path in paths]
    assert tags(saved) == tags(whole)
    assert [path.stat().st_mtime_ns for path in paths] == before
