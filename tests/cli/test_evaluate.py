"""`casetag evaluate --errors` and `--map`."""

import json
from pathlib import Path

import pytest

TEST = "Ann\tB-PERSON\nsaw\tO\nOslo\tB-GPE\n"


@pytest.fixture
def run(casetag_command):
    Path("train.conll").write_text("Ann\tB-PER\nsaw\tO\nOslo\tB-ORG\n")
    Path("test.conll").write_text(TEST)
    assert casetag_command("train train.conll --task ner --preset memo --out model").status == 0
    return casetag_command


def test_the_errors_are_those_of_the_mapped_labels(run):
    result = run("evaluate model test.conll --map PERSON=PER --map GPE=LOC --errors out/errors.csv --json")
    assert json.loads(result.out)["as_written"]["f1"] == 50
    assert Path("out/errors.csv").read_text(encoding="utf-8-sig").splitlines() == [
        "sentence,token,text,gold,predicted,error,confidence,context",
        "1,3,Oslo,LOC,ORG,label,,Ann saw [[Oslo]]",
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--errors test.conll", "both the output and an input"),
        ("--errors errors.xlsx", "end its name in .csv"),
        ("--map PERSON", "one FROM=TO"),
        ("--map PERSON=PER,GPE=LOC", "one FROM=TO"),
        ("--map GPE=LOC --map GPE=ORG", "two names, LOC and ORG"),
    ],
)
def test_a_mistake_gets_one_line_and_harms_nothing(run, flags, message):
    status, out, err, _ = run(f"evaluate model test.conll {flags}")
    assert (status, out, err.count("\n"), Path("test.conll").read_text()) == (1, "", 1, TEST)
    assert message in err


def test_the_marks_of_a_model_with_several_heads_can_be_scored(casetag_command):
    Path("text").write_text("So I met Sarah in Austin. Did you see her?\n")
    result = casetag_command("evaluate en text --task punctuate --input text --json")
    assert json.loads(result.out)["lowercased"]["score"] == 100
