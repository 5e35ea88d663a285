"""`tag`, `truecase` and `punctuate` on transcripts, with `--out` and `--jobs`."""

import csv
import json
from pathlib import Path

import pytest

from casetag import limits
from casetag.api.transcripts import parse_transcript, restore_transcript
from casetag.cli import stream
from tests.api.test_punctuation import SPEECH, WRITTEN, tagger
from tests.api.test_transcripts import TALK
from tests.transcripts.support import CSV, FILES, SRT
from tests.transcripts.test_subtitles import cues

__all__ = ["tagger"]


@pytest.fixture
def run(casetag_command, tagger, monkeypatch):
    """Every model is the stand-in that labels by a word list."""
    monkeypatch.setattr("casetag.api.tagger.load", lambda _, entities="names": tagger.with_entities(entities))
    return casetag_command


@pytest.mark.parametrize("command", ["truecase", "punctuate"])
@pytest.mark.parametrize("name", FILES)
def test_a_file_a_pipe_and_a_string_get_the_same_answer(run, tagger, command, name):
    content, _, field = FILES[name]
    content, command = "\n" + content.replace("\n", "\r\n"), command + f" --field {field}" * bool(field)
    transcript = parse_transcript(content, field=field)
    expected = restore_transcript(tagger, transcript, punctuate="punctuate" in command).content
    Path("file").write_bytes(content.encode())
    assert run(f"{command} file")[:3] == run(command, list(content))[:3] == (0, expected, "")
    assert "Sarah" in expected


def test_punctuate_takes_words_and_gives_readable_text(run):
    Path("words").write_text("SaRah\n")
    assert run("punctuate --words words", f"{SPEECH}\n").out == WRITTEN.replace("Sarah", "SaRah") + "\n"
    assert run("punctuate --readable", TALK).out == (
        "[0:00:01.0] maria: Well, I met Sarah in Austin. Did you see her?\n\n[0:00:05.0] tom: I did.\n\n"
    )
    assert run("punctuate", "we met\nsarah\n").out == "We met.\nSarah.\n"
    assert run("punctuate --paragraphs", "we met\nsarah\n").out == "We met\nSarah.\n"


def test_punctuate_answers_a_passage_that_has_not_ended(run, tagger):
    lines = [f"{SPEECH} and then we left again and so on\n"] * 600
    result = run("punctuate", ["".join(lines[:550]), "".join(lines[550:])])
    assert result.out == tagger.punctuate("".join(lines)) and len(result.waits[1]) > 16_000


@pytest.mark.parametrize(
    ("command", "first", "piece"),
    [
        ("punctuate", "", "we met\n"),
        ("truecase", "", "maria: we met\n"),
        ("truecase --field text", "id,text\n", "1,we met\n"),
        ("tag --field text --format csv", "", '{"text": "sarah", "id": 1}\n'),
    ],
)
def test_each_row_of_a_pipe_is_answered_before_the_next_is_awaited(run, command, first, piece):
    assert run(command, [first + piece, piece]).waits[1] == run(command, first + piece).out != ""


def test_a_pipe_that_shows_late_that_it_is_a_transcript_gets_a_warning(run):
    content = "weekly call\n[00:01] ann: we met\n[00:02] ann: and left\n"
    assert "line 2 looks like part of a transcript, but is read as text; pass --input turns" in run("tag", content).err
    Path("file").write_text(content)
    assert run("truecase file")[:3] == run("truecase --input turns", content)[:3]
    assert run("truecase file").out.endswith("Ann: and left\n")


def test_tag_gives_each_entity_its_cue_speaker_and_times(run):
    first = json.loads(run("tag", TALK).out.splitlines()[0])
    assert (first["text"], first["speaker"], first["line"]) == ("Well, I met Sarah in Austin.", "maria", 4)
    entity, rest = first["entities"][1], TALK[TALK.index("<v maria") :]
    assert rest[entity["start"] : entity["end"]] == entity["text"] == "austin"
    assert [entity[key] for key in ("truecased", "cue", "speaker", "start_time", "end_time")] == [
        *("Austin", 2, "maria", 4.0, 5.0)
    ]
    assert [row[:6] for row in csv.reader(run("tag --format csv", TALK).out.splitlines())] == [
        ["text", "label", "cue", "speaker", "start_time", "end_time"],
        ["Sarah", "PER", "1", "maria", "1.0", "3.0"],
        ["Austin", "LOC", "2", "maria", "4.0", "5.0"],
    ]
    assert run("tag", TALK, terminal=True).out.splitlines()[:3] == [
        "[0:00:01.0] maria: Well, I met Sarah in Austin. Did you see her?",
        "    0:00:01.0-0:00:03.0  PER  Sarah",
        "    0:00:04.0-0:00:05.0  LOC  Austin",
    ]


def test_the_options_of_tag_apply_to_a_transcript(run):
    Path("words").write_text("New Relic\tORG\n")
    content = "id,speaker,text\n7,=ann,new relic on monday\n"
    rows = run("tag --field text --words words --entities all --format csv", content).out.splitlines()[1:]
    assert [row.split(",")[:4] for row in rows] == [
        ["New Relic", "ORG", "1", "'=ann"],
        ["monday", "DATE", "1", "'=ann"],
    ]
    assert run("tag --column ner --format conll", cues("<i>SARAH</i>")).out == "SARAH\tB-PER\n\n"
    ids = run("tag --format conllu", FILES["amazon.json"][0].replace("\n", "")).out.splitlines()
    assert [line for line in ids if "sent_id" in line] == ["# sent_id = 1-1", "# sent_id = 1-2"]


def test_plain_text_keeps_its_columns_and_gains_speakers_in_json(run):
    Path("file").write_text("ann: met sarah\n")
    assert (
        run("tag file --column ner").out
        == run("tag --column ner", "ann: met sarah\n").out
        == "met\tO\nsarah\tB-PER\n\n"
    )
    for source in ("file", "-"):
        (entity,) = json.loads(run(f"tag {source} --format jsonl", "ann: met sarah\n").out)["entities"]
        assert (entity["speaker"], entity["start"], entity["end"]) == ("ann", 9, 14)


def test_a_huge_line_is_tagged_in_parts_with_the_same_answer(run, monkeypatch):
    text = "we met sarah. " * 700
    whole = run("tag --format conllu", text).out
    monkeypatch.setattr("casetag.cli.tagging._LONG_TEXT", 10)
    assert run("tag --format conllu", text).out == whole


def test_out_writes_the_file_in_its_own_encoding_or_not_at_all(run):
    Path("a.srt").write_bytes(cues("émile met sarah").encode("utf-16"))
    assert run("truecase a.srt --out b.srt")[:3] == (0, "", "")
    assert run("truecase --field text --out b.srt", CSV + '5,"cut').status == 1
    assert Path("b.srt").read_bytes() == cues("Émile met Sarah").encode("utf-16")
    assert sorted(file.name for file in Path().iterdir()) == ["a.srt", "b.srt"]


def test_a_folder_is_answered_file_by_file_and_a_bad_one_stops_no_other(run):
    files = {"a.srt": SRT, "deep/b.txt": "met sarah\n", "bad.srt": SRT + "\n8\n", "a.mp3": "\0", ".hidden": "\0"}
    for name, content in files.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text(content)
    result = run("truecase in --out in/out", terminal=True)
    assert result.status == 1 and "3/3" in result.err and "bad.srt, line 15" in result.err
    assert sorted(file.name for file in Path("in/out").rglob("*.*")) == ["a.srt", "b.txt"]
    assert Path("in/out/deep/b.txt").read_text() == "Met Sarah\n"
    Path("in/bad.srt").unlink()
    assert run("tag in --format csv --out in/out").err.endswith("(the output folder).\nWrote 2 files to in/out.\n")
    assert "Sarah,PER,1,,1.0,2.5" in Path("in/out/a.srt.csv").read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("truecase in/a.csv", "in/a.csv: name the field to read with --field; these hold text: text"),
        ("tag in/a.csv --field body", "no field 'body' holds text"),
        ("punctuate in/a.srt --field text", "is read as srt"),
        ("truecase in/a.srt --out ./in/a.srt", "both the output and an input"),
        ("truecase in/a.srt --out in", "both the output and an input"),
        ("truecase in/a.srt --words words --out words", "both the output and an input"),
        ("truecase in --out in", "both the output and an input"),
        ("truecase in --out words", "--out must be one too"),
        ("truecase in", "name a folder for the answers with --out"),
        ("truecase missing.csv --field text", "missing.csv: No such file"),
        ("punctuate words --input tokens", "this is read as a corpus"),
        ("tag words --input tokens --format text", "this is read as a corpus"),
        ("tag words --entities some", "choose from names, all"),
    ],
)
def test_a_mistake_gets_one_line_and_harms_no_file(run, command, message):
    Path("in").mkdir()
    files = {"in/a.csv": CSV, "in/a.srt": SRT, "words": "gRPC\n"}
    for name, content in files.items():
        Path(name).write_text(content)
    status, out, err, _ = run(command)
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err
    assert {name: Path(name).read_text() for name in files} == files


@pytest.mark.parametrize(
    ("command", "content"),
    [
        ("tag --format conllu --words words", "we met new relic in oslo\nand {}\n"),
        ("truecase --field text", '{{"id": {0}, "text": "met sarah {0}"}}\n'),
    ],
)
def test_jobs_keep_the_order_and_the_bytes_up_to_a_bad_line(casetag_command, monkeypatch, command, content):
    monkeypatch.setattr(stream, "_BATCH_CHARACTERS", 100)
    Path("words").write_text("New Relic\tORG\n")
    Path("file").write_bytes("".join(map(content.format, range(60))).encode() + b"\xff\n")
    alone = casetag_command(f"{command} file")
    assert casetag_command(f"{command} file --jobs 2")[:3] == alone[:3]
    assert "59" in alone.out and "not valid UTF-8" in alone.err


def test_a_workers_error_names_its_line_and_nothing_follows_it(casetag_command):
    result = casetag_command("truecase -j 2", "we met\n" + "x" * (limits.TOKEN_CHARACTERS + 1) + "\nmore\n")
    assert result[:2] == (1, "We met\n") and "line 2: a token may have" in result.err


def test_jobs_share_a_folders_files(casetag_command):
    Path("in").mkdir()
    for name in ("a.srt", "a.ctm", "vosk.json"):
        Path("in", name).write_text(FILES[name][0])
    assert casetag_command("truecase in --out out --jobs 2").status == 0
    assert all(
        Path("out", file.name).read_text() == casetag_command(f"truecase {file}").out for file in Path("in").iterdir()
    )
