"""`tag`, `truecase` and `punctuate` on transcripts, with `--out` and `--jobs`."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from casetag import limits
from tests.api.test_punctuation import SPEECH, WRITTEN, tagger
from tests.api.test_transcripts import TALK
from tests.cli.test_safety import make
from tests.transcripts.support import CSV, FILES, SRT
from tests.transcripts.test_subtitles import cues

__all__ = ["tagger"]


@pytest.fixture
def run(casetag_command, tagger, monkeypatch):
    """Every model is the stand-in that labels by a word list."""
    monkeypatch.setattr("casetag.api.tagger.load", lambda _, entities="names": tagger.with_entities(entities))
    return casetag_command


def test_punctuate_takes_words_and_gives_readable_text(run):
    Path("words").write_text("SaRah\n")
    assert run("punctuate --words words", f"{SPEECH}\n").out == WRITTEN.replace("Sarah", "SaRah") + "\n"
    assert run("punctuate --readable", TALK).out == (
        "[0:00:01.0] maria: Well, I met Sarah in Austin. Did you see her?\n\n[0:00:05.0] tom: I did.\n"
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
        ("truecase --input text", "", "maria: we met\n"),
        ("truecase --field text", "id,text\n", "1,we met\n"),
        ("tag --field text --format csv", "", '{"text": "sarah", "id": 1}\n'),
    ],
)
def test_each_row_of_a_pipe_is_answered_before_the_next_is_awaited(run, command, first, piece):
    assert run(command, [first + piece, piece]).waits[1] == run(command, first + piece).out != ""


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


def test_a_huge_line_is_tagged_in_parts_with_true_offsets_and_ids(run):
    text = "we met sarah. " * 2500
    ids = [line for line in run("tag --format conllu", text).out.splitlines() if "sent_id" in line]
    assert len(set(ids)) == len(ids) == 2500
    records = map(json.loads, run("tag --format jsonl", text).out.splitlines())
    assert [record["entities"][0]["start"] for record in records] == list(range(7, len(text), 14))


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
        ("truecase in/a.csv", "name the field to read with --field; these hold text: text"),
        ("tag in/a.csv --field body", "no field 'body' holds text"),
        ("punctuate in/a.srt --field text", "is read as srt"),
        ("truecase in/a.srt --out ./in/a.srt", "both the output and an input"),
        ("truecase in/a.srt --out in", "both the output and an input"),
        ("truecase in/a.srt --words words --out words", "both the output and an input"),
        ("punctuate in/a.srt --out b.ass", "cannot be written as a .ass file"),
        ("punctuate in/a.srt --out b.scc", "cannot be written as a .scc file"),
        ("tag in/a.srt --out b.srt", "tag cannot write a .srt file"),
        ("punctuate in/a.srt --out b.docx", "cannot be written as a .docx file"),
        ("punctuate in/a.srt --to vtt --out b.srt", "end its name in .vtt"),
        ("punctuate words --out b.srt", "has no times"),
        ("punctuate words --lines --paragraphs", "opposites"),
        ("punctuate words --live --out b", "takes no --out"),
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
@pytest.mark.slow
def test_jobs_keep_the_order_and_the_bytes_up_to_a_bad_line(casetag_command, monkeypatch, command, content):
    monkeypatch.setattr("casetag.cli.inputs._BATCH_CHARACTERS", 100)
    Path("words").write_text("New Relic\tORG\n")
    Path("file").write_bytes("".join(map(content.format, range(60))).encode() + b"\xff\n")
    alone = casetag_command(f"{command} file")
    assert casetag_command(f"{command} file --jobs 2")[:3] == alone[:3]
    assert "59" in alone.out and "not valid UTF-8" in alone.err


@pytest.mark.slow
def test_a_workers_error_names_its_line_and_nothing_follows_it(casetag_command):
    result = casetag_command("truecase -j 2", "we met\n" + "x" * (limits.TOKEN_CHARACTERS + 1) + "\nmore\n")
    assert result[:2] == (1, "We met\n") and "line 2: a token may have" in result.err


@pytest.mark.parametrize(
    ("flags", "name", "start"),
    [("", "b.vtt", "WEBVTT"), ("", "b.SRT", "1\n00:00"), ("", "b.txt", "{"), ("--to srt", "b.txt", "1\n00:00")],
)
def test_the_ending_of_out_can_choose_the_format(run, flags, name, start):
    Path("a.json").write_text(FILES["vosk.json"][0])
    assert run(f"punctuate a.json {flags} --out {name}").status == 0 and Path(name).read_text().startswith(start)


def test_a_folder_is_written_anew_under_names_that_do_not_clash(run):
    make({"in/a.json": FILES["vosk.json"][0], "in/a.ctm": "a 1 0 1 we\na 1 1 1 met\n", "in/b.vtt": TALK})
    assert run("punctuate in --to srt --line-length 12 --cue-lines 1 --out out").status == 0
    assert sorted(file.name for file in Path("out").iterdir()) == ["a.ctm.srt", "a.json.srt", "b.srt"]
    assert all(len(cue.splitlines()) == 3 for cue in Path("out/b.srt").read_text().strip().split("\n\n"))


def test_each_field_that_is_named_is_restored(run):
    table = "subject,id,body\nsarah,a,met sarah\n"
    assert run("truecase --field subject --field body", table).out == "subject,id,body\nSarah,a,Met Sarah\n"


FRENCH = "le soir on va dormir chez nos amis\n"


@pytest.mark.parametrize("command", ["punctuate", "truecase", "tag"])
@pytest.mark.parametrize(
    "content", [FRENCH, FRENCH.replace(" ", "\n", 3), '{"text": "oui", "segments": [], "language": "fr"}']
)
def test_a_file_in_another_language_is_refused(casetag_command, command, content):
    Path("file").write_text(content)
    status, _, err, _ = casetag_command(f"{command} file --out new")
    assert status == 1 and "French" in err and "--model" in err and not Path("new").exists()


def test_foreign_rows_and_files_stay_as_they_are_and_are_counted(casetag_command):
    status, out, err, _ = casetag_command("truecase --field text", f"id,text\n1,{FRENCH}2,we met\n")
    assert (status, out) == (0, f"id,text\n1,{FRENCH}2,We met\n") and "1 in French" in err
    make({"in/a.txt": FRENCH, "in/b.txt": "we met\n"})
    status, _, err, _ = casetag_command("truecase in --out out")
    assert (status, Path("out/a.txt").read_text()) == (0, FRENCH) and "1 of 2 files is in another language" in err


def test_blank_lines_before_subtitles_in_a_pipe_leave_their_usual_format():
    piped = "\n\n1\n00:00:01,000 --> 00:00:02,000\nwe met\n"
    done = subprocess.run([sys.executable, "-m", "casetag", "tag"], input=piped, capture_output=True, text=True)
    assert json.loads(done.stdout)["start_time"] == 1
