"""What the command does as a process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import casetag
from casetag.cli.main import COMMANDS


def start(*arguments, python=(), **options):
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, *python, "-m", "casetag", *map(str, arguments)], **streams | options)


def test_version_and_help(casetag_command):
    assert casetag_command("--version")[:2] == (0, f"casetag {casetag.__version__}\n")
    assert all(f"\n  {name} " in casetag_command("--help").out for name in COMMANDS)
    assert casetag_command("tag --colour").status == 2


def test_ctrl_c_ends_quietly(zoo, casetag_command):
    assert casetag_command("truecase", ["we met in oslo\n", KeyboardInterrupt()])[:3] == (130, "We met in Oslo\n", "")


def test_a_pipe_is_answered_in_utf8_line_by_line_until_it_closes(weights):
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUNBUFFERED": ""}
    with start("truecase", "-m", weights / "en", env=environment, bufsize=0) as process:
        process.stdin.write("the dog likes zürich.\n".encode())
        assert process.stdout.readline().decode() == "The dog likes Zürich.\n"
        process.stdout.close()
        process.stdin.write(b"more\n")
        assert (process.wait(), process.stderr.read()) == (0, b"")


def test_a_new_process_tags_with_a_saved_crf_and_imports_nothing_heavy(weights):
    process = start("tag", "-m", weights / "en", "--column", "ner", python=["-X", "importtime"], text=True)
    out, err = process.communicate("call mcallister now")
    assert out == "call\tO\nmcallister\tB-PER\nnow\tO\n\n"
    imported = {line.split("|")[-1].strip() for line in err.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"tensorflow", "keras", "sklearn", "rich", "matplotlib", "nltk", "gensim", "pooch"}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_gets_one_line():
    with Path("/dev/full").open("wb") as full:
        process = start("models", stdout=full)
        assert (process.communicate()[1], process.returncode) == (b"casetag: No space left on device\n", 1)


def test_a_missing_package_gets_one_line_that_says_what_to_install(casetag_command, monkeypatch):
    def load(*_, **__):
        raise ModuleNotFoundError("No module named 'tensorflow'", name="tensorflow")

    monkeypatch.setattr("casetag.api.tagger.load", load)
    assert casetag_command("tag").err.startswith("casetag: this needs tensorflow, which is not installed; run pip")


def test_workers_answer_a_pipe_at_once_and_end_with_a_parent_that_is_killed():
    with start("truecase", "--jobs", 2, bufsize=0) as process:
        process.stdin.write(b"we met\n")
        assert process.stdout.readline() == b"We met\n"
        process.kill()
        # The workers hold the pipe too, so it ends only when they have.
        assert process.stdout.read() == b""
