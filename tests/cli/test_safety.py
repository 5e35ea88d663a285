"""No command replaces what it reads, or leaves a file out in silence."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from casetag.zoo.shipped import SHIPPED


def make(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    "command",
    [
        "punctuate calls --out calls/2024",
        "punctuate calls --out calls",
        "punctuate calls --words out/call.txt --out out",
        "punctuate calls/call.txt --words out/call.txt --out out/",
        "punctuate calls --out linked",
        "tag calls/call.txt --model model --out model/words.txt",
        "evaluate en gold --errors gold/b.conll",
        "evaluate model gold --errors model/words.txt",
        "convert gold --to conll --out gold/b.conll",
    ],
)
def test_an_input_is_never_replaced_and_nothing_is_written(casetag_command, command):
    make(dict.fromkeys(["calls/a.txt", "calls/call.txt", "calls/2024/call.txt", "out/call.txt"], "we met\n"))
    make(dict.fromkeys(["gold/a.conll", "gold/b.conll"], "Ada\tB-PER\n"))
    Path("linked").mkdir()
    Path("linked/call.txt").hardlink_to("calls/a.txt")
    if "model" in command:
        shutil.copytree(SHIPPED["en-truecase-char"].path, "model")
    before = everything()
    status, out, err, _ = casetag_command(command)
    assert (status, out, everything()) == (1, "", before) and "both the output and an input" in err


def test_two_results_never_share_a_file(casetag_command):
    assert "two results" in casetag_command("evaluate en gold --errors a.png --confusion ./a.png").err


def test_each_file_of_a_folder_is_done_or_named(casetag_command):
    done = ["license-renewal.txt", "licensees/acme.txt", "notes.md", "readme-call.txt"]
    make({f"in/{name}": "we met\n" for name in [*done, "README.md", "a.mp3", ".hidden/a.txt", "../other/a.txt"]})
    Path("in/linked").symlink_to("../other")
    Path("in/broken").symlink_to("nowhere")
    os.mkfifo("in/pipe")
    status, _, err, _ = casetag_command("truecase in --out out")
    assert status == 0 and [Path("out", name).read_text() for name in done] == ["We met\n"] * 4
    assert all(f"passed over {name} (" in err for name in ["README.md", "a.mp3", ".hidden", "linked", "broken", "pipe"])


def test_a_folder_that_may_not_be_read_is_named(casetag_command, monkeypatch):
    make({"in/a.txt": "we met\n", "in/closed/b.txt": "we met\n"})
    # Permissions do not bind a test that runs as root.
    monkeypatch.setattr(os, "access", lambda path, mode: not (mode and Path(path).name == "closed"))
    assert "passed over closed (a folder that may not be read)" in casetag_command("truecase in --out out").err


def test_an_output_is_no_more_readable_than_its_input(casetag_command):
    make({"in/secret.txt": "we met\n", "in/open.txt": "we met\n", "gold": "Ada\tB-PER\n", "old.txt": "", "usual": ""})
    for name, mode in {"in": 0o755, "in/secret.txt": 0o600, "in/open.txt": 0o644, "gold": 0o600}.items():
        Path(name).chmod(mode)
    for command in ("in --out out", "in/secret.txt --out new/", "in/secret.txt --out old.txt"):
        assert casetag_command(f"truecase {command}").status == 0
    assert casetag_command("convert gold --to jsonl --out new/").status == 0
    for name in ("out/secret.txt", "new/secret.txt", "old.txt", "new/gold.jsonl"):
        assert Path(name).stat().st_mode & 0o777 == 0o600
    assert Path("out/open.txt").stat().st_mode == Path("usual").stat().st_mode


def test_a_file_in_another_encoding_is_to_be_run_alone(casetag_command):
    make({"in/a.txt": "the café\n", "in/b.txt": "the café\n".encode("cp1252")})
    status, _, err, _ = casetag_command("truecase in --out out")
    assert status == 1 and "b.txt" in err and "Run this file alone" in err
    assert [file.read_text() for file in Path("out").iterdir()] == ["The café\n"]


@pytest.mark.parametrize("command", ["punctuate --readable", "tag --format csv", "tag --format text"])
def test_no_control_character_is_passed_on(casetag_command, command):
    row = '{"speaker": "Ann\\r=2+2\\u001b[2J", "text": "we met sarah \\u0007 in austin \\u009b"}\n'
    out = casetag_command(f"{command} --field text", row).out
    assert "Sarah" in out and out.replace("\n", "").isprintable()


@pytest.mark.parametrize("flags", ["--model en-pos --format csv", "--column upos --format text"])
def test_entities_that_were_not_looked_for_are_an_error(casetag_command, flags):
    status, out, err, _ = casetag_command(f"tag {flags}", "we met sarah\n")
    assert (status, out) == (1, "") and "entities" in err


def test_unbuffered_output_that_is_cut_short_is_a_failure(tmp_path):
    with (tmp_path / "out").open("wb") as out:
        process = subprocess.run(
            [
                sys.executable,
                "-Buc",
                "from casetag.cli import main; main._run = lambda _: main.sys.stdout.write('a' * 9999); main.main()",
            ],
            stdout=out,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    assert (process.returncode, process.stderr) == (1, b"casetag: File too large\n")


@pytest.mark.slow
def test_ctrl_c_twice_ends_the_workers_and_leaves_no_draft(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make({f"in/{number}.txt": "we met sarah in austin\n" * 400_000 for number in range(4)})
    command = [sys.executable, "-m", "casetag", "punctuate", "in", "--out", "out", "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        while not any(Path("out").glob(".*.part/*/*")) and process.poll() is None:
            time.sleep(0.05)
        for _ in range(2):
            os.killpg(process.pid, signal.SIGINT)
            time.sleep(0.02)
        assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert not any(Path("out").iterdir())
