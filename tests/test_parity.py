"""The same text or file, with the same options, gets one answer from every way of running casetag."""

import json
import textwrap
from pathlib import Path

import pytest
from starlette.testclient import TestClient

import casetag
from casetag.serving.server import create_app
from tests.cli.conftest import casetag_command
from tests.transcripts.support import FILES

__all__ = ["casetag_command"]

_TALK = (
    "so i met sarah in austin last week and um she told me that revenue grew twelve percent in twenty twenty one "
    "which is more than anyone at the company had hoped for did you see her at the conference in new york "
)
TEXTS = {
    "line": _TALK,
    "requests": "what is the weather going to be like in chicago tomorrow morning\r\nplay the new album by queen\r\n",
    "wrapped": "\ufeff" + textwrap.fill(_TALK * 2, 48) + "\n\nwe left\n",
    "turns": "maria: we met sarah in\naustin last week\ntom: I SAW HER THERE\nmaria: did you\n",
    "titled": "weekly call\n\n[00:01] ann: we met sarah in\n[00:03] ann: austin <b>last</b> week [laughter]\n",
    "mixed": _TALK + "\nle soir on va dormir chez nos amis\n" + _TALK,
    "long": _TALK * 90,
}
#: Each case's content, and the field that holds its text.
CASES = {name: (text, None) for name, text in TEXTS.items()} | {name: (one[0], one[2]) for name, one in FILES.items()}
CALLS = {"truecase": "restore", "punctuate": "punctuate", "polish": "polish"}
RUNS = [("truecase", "lines"), ("truecase", "paragraphs"), ("punctuate", ""), ("punctuate", "lines"), ("polish", "")]


@pytest.fixture(scope="module")
def en():
    return casetag.load("en")


@pytest.fixture(scope="module")
def server(en):
    with TestClient(create_app(en, "en")) as client:
        yield client


@pytest.fixture
def run(casetag_command, en, monkeypatch):
    """The command, with the model opened only once."""
    monkeypatch.setattr("casetag.api.tagger.load", lambda *_, **__: en)
    return casetag_command


def pieces(text):
    return [text[at : at + 37] for at in range(0, len(text), 37)]


@pytest.mark.parametrize(("command", "line_ends"), RUNS)
@pytest.mark.parametrize("name", CASES)
def test_a_file_a_pipe_python_and_the_server_agree(run, en, server, name, command, line_ends):
    (content, field), options = CASES[name], {line_ends: True} if line_ends else {}
    line = f"{command} --model en" + f" --{line_ends}" * bool(line_ends) + f" --field {field}" * bool(field)
    Path("file").write_bytes(content.encode())
    status, expected, *_ = run(f"{line} file")
    assert status == 0 and expected != content
    work = options | ({} if command == "truecase" else {command: True})
    request = {"text": content, **work, **({"field": field} if field else {})}
    answers = {
        "pipe": run(line, pieces(content)).out,
        "read": casetag.restore_transcript(en, casetag.read_transcript("file", field=field), **work).content,
        "parsed": casetag.restore_transcript(en, casetag.parse_transcript(content, field=field), **work).content,
        "server": server.post("/restore", json=request).json().get("content"),
    }
    if not field:
        answers["call"] = getattr(en, CALLS[command])(content, **options)
    if not field and command == "punctuate":
        answers["stream"] = "".join(en.punctuate_stream(pieces(content), **options))
    if not field and command == "truecase":
        (answers["many"],) = en.restore_all([content], **options)
    assert answers == dict.fromkeys(answers, expected)


@pytest.mark.parametrize("line_ends", ["lines", "paragraphs"])
@pytest.mark.parametrize("name", TEXTS)
def test_tags_agree(run, en, server, name, line_ends):
    content, options = TEXTS[name], {line_ends: True}
    Path("file").write_bytes(content.encode())
    for format in ("jsonl", "conllu", "conll"):
        expected = run(f"tag file --{line_ends} --format {format}").out
        assert run(f"tag --{line_ends} --format {format}", pieces(content)).out == expected != ""
    rows = [line.split("\t") for line in expected.splitlines() if line]
    served = server.post("/tag", json={"text": content, **options}).json()
    for document in (en(content, **options).to_json(), next(en.pipe([content], **options)).to_json(), served):
        assert [[token[key] for key in ("text", *en.columns)] for token in document["tokens"]] == rows


@pytest.mark.slow
@pytest.mark.parametrize("command", ["polish", "polish --to text", "tag --format conllu"])
def test_two_jobs_agree_with_one(casetag_command, monkeypatch, command):
    monkeypatch.setattr("casetag.cli.inputs._BATCH_CHARACTERS", 100)
    Path("file").write_bytes("\n\n".join(TEXTS.values()).encode())
    assert casetag_command(f"{command} file --input text --jobs 2") == casetag_command(f"{command} file --input text")


@pytest.mark.slow
def test_two_jobs_share_a_folder_of_every_format(casetag_command, en):
    contents = {name: content for name, (content, field) in CASES.items() if not field}
    Path("in").mkdir()
    for name, content in contents.items():
        Path("in", name).write_bytes(content.encode())
    assert casetag_command("polish in --out out --jobs 2").status == 0
    assert {name: Path("out", name).read_bytes().decode() for name in contents} == {
        name: en.polish(content) for name, content in contents.items()
    }


@pytest.mark.parametrize("to", ["srt", "vtt", "json", "text"])
def test_a_file_written_anew_agrees(run, en, to):
    content, name = CASES["whisper.json"][0], f"new.{to}"
    expected = casetag.restore_transcript(en, casetag.parse_transcript(content), polish=True).to(to)
    assert run(f"polish --to {to} --out {name}", content).status == 0
    assert run(f"polish --to {to}", content).out == Path(name).read_text() == expected != ""
    assert to != "json" or json.loads(expected)["segments"]
