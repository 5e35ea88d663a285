"""`casetag mentions` and `casetag.find_mentions`, with the shipped model."""

import csv
import json
from pathlib import Path

import pytest

import casetag
from casetag import limits
from tests.cli.test_safety import make

CALLS = {
    "calls/a.vtt": "WEBVTT\n\n00:01.000 --> 00:04.000\n<v Tom>we met sarah harrison in austin\n\n"
    "00:05.000 --> 00:08.000\n<v Ann>sarah paid twelve hundred dollars\n",
    "calls/2024/b.txt": "our office in austin is closed\n",
}


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def test_a_folder_gives_one_table_in_each_form(casetag_command):
    make(CALLS)
    assert casetag_command("mentions calls --out m.jsonl")[:3] == (0, "", "")
    found = list(map(json.loads, Path("m.jsonl").read_text().splitlines()))
    assert [(row["text"], row["label"], row["speaker"], row["start_time"]) for row in found] == [
        ("Austin", "LOC", None, None),
        ("Sarah Harrison", "PER", "Tom", 1.0),
        ("Austin", "LOC", "Tom", 1.0),
        ("Sarah", "PER", "Ann", 5.0),
        ("twelve hundred dollars", "MONEY", "Ann", 5.0),
    ]
    assert found[-1]["value"] == "1200 USD"
    assert found[1]["sentence"] == "We met Sarah Harrison in Austin."
    for row in found:
        assert CALLS[row["file"]].splitlines()[row["line"] - 1][row["start"] : row["end"]] == row["text"].lower()
    table = casetag_command("mentions calls calls/a.vtt").out
    assert rows(table) == [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in found]
    assert casetag.find_mentions(casetag.load("en", entities="all"), "calls")["text"].tolist() == [
        row["text"] for row in found
    ]


def test_the_summary_counts_each_name_once(casetag_command):
    make(CALLS)
    assert [list(row.values())[:5] for row in rows(casetag_command("mentions calls --summary").out)] == [
        ["Austin", "LOC", "2", "calls/2024/b.txt; calls/a.vtt", ""],
        ["Sarah Harrison", "PER", "2", "calls/a.vtt", "1.0"],
    ]


def test_a_rows_other_columns_come_along_as_text_and_its_names_stay_its_own(casetag_command):
    table = "id,label,text\n7,=2+2,we met sarah harrison today\n8,ok,i paid sarah last\n"
    first, _ = rows(casetag_command("mentions --field text --entities names", table).out)
    assert (first["label"], first["id"], first["row_label"]) == ("PER", "7", "'=2+2")
    assert len(rows(casetag_command("mentions --field text --summary", table).out)) == 2


@pytest.mark.parametrize(("call", "counts"), [("A", ["2"]), ("B", ["1", "1"])])
def test_names_join_only_within_a_recording(casetag_command, call, counts):
    table = f"call_id,start,end,text\nA,0,3,ask for sarah harrison\n{call},40,46,we called sarah today\n"
    assert [row["count"] for row in rows(casetag_command("mentions --field text --summary", table).out)] == counts


def test_a_bad_or_foreign_file_stops_no_other(casetag_command, monkeypatch):
    make(CALLS)
    expected = casetag_command("mentions calls").out
    monkeypatch.setattr(limits, "TOKEN_CHARACTERS", 100)
    make(
        {
            "calls/0.txt": b"we met ann\n\xff",
            "calls/1.txt": "le soir on va dormir chez nos amis",
            "calls/3.txt": "x" * 200,
        }
    )
    status, out, err, _ = casetag_command("mentions calls")
    assert (status, out) == (1, expected)
    assert all(text in err for text in ("0.txt, line 2", "1.txt: this is in French", "3.txt", "2 of 5 files could not"))


@pytest.mark.slow
def test_jobs_give_the_same_table(casetag_command, monkeypatch):
    make(CALLS)
    monkeypatch.setattr("casetag.cli.mentions._GROUP_BYTES", 1)
    assert casetag_command("mentions calls --jobs 2") == casetag_command("mentions calls")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("mentions calls --model en-pos", "finds no entities"),
        ("mentions calls --out m.xlsx", "end its name in .csv"),
        ("mentions calls --out calls/2024/b.txt", "both the output and an input"),
        ("mentions missing.srt --out m.csv", "missing.srt: No such file"),
        ("tag calls --out m.csv", "run casetag mentions"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(casetag_command, command, message):
    make(CALLS)
    status, out, err, _ = casetag_command(command)
    assert (status, out, err.count("\n"), list(Path().glob("m.*"))) == (1, "", 1, []) and message in err
