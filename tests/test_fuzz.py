"""Any damage to a file of settings or results gives casetag's own error. The corpus readers have their own tests."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import casetag
from casetag.experiments import Table
from casetag.files import checksum
from casetag.search.space import read_space
from casetag.zoo.settings import SETTING_NAMES, read_settings

STORED = Path(__file__).parent / "compatibility" / "format-1"
VALUES = [
    "1",
    "-1",
    "1e999",
    "nan",
    "true",
    '"x"',
    '"glove:"',
    "[]",
    "[[]]",
    "[1, 2]",
    '[["words"]]',
    "{}",
    "1979-05-27",
]
json_values = st.sampled_from([None, -1, 1.5, "", "x", [], [[]], [None], {}, {"x": 1}, True])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def damaged(data, value):
    """The JSON value with one part of it dropped or replaced."""
    if not (isinstance(value, dict | list) and value) or data.draw(st.integers(0, 5)) == 0:
        return data.draw(json_values)
    copy = value.copy()
    key = data.draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    copy[key] = damaged(data, copy[key])
    if data.draw(st.integers(0, 5)) == 0:
        del copy[key]
    return copy


@pytest.mark.parametrize(("table", "read"), [("settings", read_settings), ("space", read_space)])
@given(name=st.sampled_from(SETTING_NAMES), value=st.sampled_from(VALUES), noise=st.just(b"") | st.binary(max_size=6))
def test_a_toml_file_is_read_or_refused_by_name(folder, table, read, name, value, noise):
    (folder / "file.toml").write_bytes(f"[{table}]\n{name} = {value}\n".encode() + noise)
    try:
        assert name in read(folder / "file.toml")
    except casetag.CasetagError as error:
        assert "file.toml" in str(error)


@pytest.mark.parametrize("name", ["four-heads", "memo", "character-truecaser"])
@given(data=st.data())
def test_a_model_that_was_altered_along_with_its_checksums_tags_or_is_refused(folder, name, data):
    model = shutil.copytree(STORED / "models" / name, folder / name, dirs_exist_ok=True)
    manifest = json.loads((model / "casetag.json").read_text())
    file = data.draw(st.sampled_from([file for file in manifest["sha256"] if file.endswith(".json")]))
    (model / file).write_text(json.dumps(damaged(data, json.loads((model / file).read_text()))))
    manifest["sha256"][file] = checksum(model / file)
    (model / "casetag.json").write_text(json.dumps(manifest))
    try:
        recased = casetag.load(model)("We met Ada in oslo.").truecased
    except casetag.CasetagError:
        # It was the damage that was refused, and not the new checksum.
        (model / file).write_text(json.dumps(json.loads((STORED / "models" / name / file).read_text())))
        manifest["sha256"][file] = checksum(model / file)
        (model / "casetag.json").write_text(json.dumps(manifest))
        recased = casetag.load(model)("We met Ada in oslo.").truecased
    assert recased.lower() == "we met ada in oslo."


@pytest.mark.parametrize(
    ("file", "load"),
    [("idn-table2.json", Table.load), ("search/search.json", lambda file: casetag.load_search(file.parent))],
)
@given(data=st.data())
def test_a_damaged_record_opens_or_is_refused_by_name(folder, file, load, data):
    copy = folder / Path(file).name
    copy.write_text(json.dumps(damaged(data, json.loads((STORED / file).read_text()))))
    try:
        load(copy)
    except casetag.CasetagError as error:
        assert copy.name in str(error)
