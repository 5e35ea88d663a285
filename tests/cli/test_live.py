"""`--live`, with the shipped model."""

import json
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
SPEECH = "so i met sarah in austin did you see her"
WRITTEN = "So I met Sarah in Austin. Did you see her?\n"


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_words_are_answered_while_more_are_awaited(casetag_command, gap):
    result = casetag_command("punctuate --live", [word + gap for word in SPEECH.split()])
    assert result[:3] == (0, WRITTEN, "") and result.waits[-1].startswith("So I met")


def test_a_blank_line_finishes_the_text_and_with_lines_any_line_end_does(casetag_command):
    assert casetag_command("punctuate --live", f"{SPEECH}\n\n{SPEECH}").out == WRITTEN * 2
    assert casetag_command("punctuate --live --lines", [f"{SPEECH}\n"] * 2).waits[1] == WRITTEN


@pytest.mark.parametrize(("ending", "status"), [(KeyboardInterrupt(), 130), (b"\xff", 1)])
def test_the_last_words_are_written_however_the_stream_ends(casetag_command, ending, status):
    assert casetag_command("punctuate --live", [f"{SPEECH} ", ending])[:2] == (status, WRITTEN)


def test_another_language_is_refused(casetag_command):
    status, out, err, _ = casetag_command("punctuate --live", "le soir on va dormir chez nos amis\n")
    assert (status, out) == (1, "") and "French" in err


def test_partial_results_are_tentative(casetag_command):
    results = [json.dumps(one, indent=2) for one in ({"partial": "so i bet"}, {"text": SPEECH}, {"text": ""})]
    updates = list(map(json.loads, casetag_command("punctuate --live --to json", results).out.splitlines()))
    assert updates[0] == {"settled": "", "tentative": "So I bet"}
    assert (
        "".join(update["settled"] for update in updates) == casetag_command("punctuate --live", results).out == WRITTEN
    )
    screen = casetag_command("punctuate --live", results, terminal=True).out
    assert "\x1b[2mSo I bet" in screen and f"\r\x1b[K{WRITTEN}" in screen


def test_the_example_ends_with_the_commands_text(casetag_command, monkeypatch, capsys):
    expected = casetag_command("polish --live", (EXAMPLES / "vosk.jsonl").read_text()).out
    monkeypatch.setattr("sys.argv", ["captions.py", str(EXAMPLES / "vosk.jsonl")])
    runpy.run_path(str(EXAMPLES / "captions.py"))
    assert capsys.readouterr().out.endswith(expected) and "12% in 2021" in expected
