import errno
import os
import resource
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from casetag.errors import InputError
from casetag.files import (
    atomic_file,
    atomic_folder,
    cache_folder,
    check_not_input,
    guarded,
    read_json,
    recover_folder,
    write_json,
    write_text,
)

KILLED_WRITER = """
import os, signal, sys
from pathlib import Path
from casetag.files import atomic_file, atomic_folder

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

target, moment = sys.argv[1:]
if moment == "file":
    with atomic_file(target) as draft:
        draft.write_text("new")
        die()
renames, rename = [], Path.rename
Path.rename = lambda *paths: die() if len(renames) == int(moment) else renames.append(rename(*paths))
with atomic_folder(target) as draft:
    (draft / "a").write_text("new")
"""


def kill_writer(target, moment):
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER, target, str(moment)]).returncode == -signal.SIGKILL


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def write_folder(target, text):
    with atomic_folder(target) as draft:
        (draft / "a").write_text(text)


def test_a_kill_leaves_the_old_file_and_drafts_do_not_pile_up(tmp_path):
    target = tmp_path / "table [1].csv"
    write_text(target, "old")
    for _ in range(2):
        kill_writer(target, "file")
        assert target.read_text() == "old"
        assert len(names_in(tmp_path)) == 2
    write_text(tmp_path / "other", "new")
    assert names_in(tmp_path) == ["other", target.name]


@pytest.mark.parametrize(("renames_done", "survivor"), [(0, "old"), (1, "old"), (2, "new")])
def test_a_kill_between_any_two_steps_leaves_a_whole_folder(tmp_path, renames_done, survivor):
    target = tmp_path / "model"
    write_folder(target, "old")
    kill_writer(target, renames_done)
    recover_folder(target)
    assert (target / "a").read_text() == survivor
    write_folder(target, "newest")
    assert names_in(tmp_path) == ["model"]
    assert (target / "a").read_text() == "newest"


def test_a_draft_in_use_and_a_stranger_s_folder_are_left_alone(tmp_path):
    (tmp_path / ".file.x.part").mkdir()
    with atomic_file(tmp_path / "file") as draft:
        draft.write_text("slow")
        write_text(tmp_path / "file", "quick")
    assert (tmp_path / "file").read_text() == "slow"
    assert names_in(tmp_path) == [".file.x.part", "file"]


@pytest.mark.parametrize(("write", "inside"), [(write_text, ""), (write_folder, "a")])
def test_running_out_of_room_changes_nothing(tmp_path, write, inside):
    write(tmp_path / "result", "old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(OSError, match=f"{os.strerror(errno.EFBIG)}; nothing was written") as raised:
            write(tmp_path / "result", "new" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert raised.value.filename == str(tmp_path / "result")
    assert names_in(tmp_path) == ["result"]
    assert (tmp_path / "result" / inside).read_text() == "old"


def test_a_full_disk_that_shows_only_on_flushing_changes_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "full")

    write_text(tmp_path / "result", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="full"):
        write_text(tmp_path / "result", "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_link_and_a_file_s_permissions_outlast_a_write(tmp_path):
    real, link = tmp_path / ("long" * 62), tmp_path / "link"
    real.touch(mode=0o600)
    link.symlink_to(real)
    write_text(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "through")
        assert reader.read() == "through"
    assert pipe.is_fifo()


def test_json_comes_back_or_names_the_broken_line(tmp_path):
    write_json(file := tmp_path / "new" / "a.json", {"a": [1]})
    assert read_json(file) == {"a": [1]}
    file.write_text('{\n"a": oops}')
    with pytest.raises(InputError, match=r"a\.json, line 2: not valid JSON"):
        read_json(file)


@pytest.mark.parametrize(
    ("free", "error", "message"),
    [
        (0, OSError("9000 requested and 4096 written"), "No space left on device; nothing was written: .*result'"),
        (
            10**9,
            RuntimeError("I/O error: No space left on device"),
            "No space left on device; nothing was written: .*result'",
        ),
        (0, InputError("a bad line"), "^a bad line$"),
        (0, FileNotFoundError(errno.ENOENT, "no such file", "input"), "no such file: 'input'"),
        (10**9, RuntimeError("a library's own error"), "^a library's own error$"),
    ],
)
def test_an_error_with_no_number_on_a_full_disk_is_a_full_disk(tmp_path, monkeypatch, free, error, message):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    with pytest.raises(Exception, match=message), atomic_file(tmp_path / "result"):
        raise error
    assert names_in(tmp_path) == []


def test_an_input_is_refused_as_the_output_by_any_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (talk := tmp_path / "talk.vtt").touch()
    (tmp_path / "other").touch()
    (tmp_path / "soft").symlink_to(talk)
    (tmp_path / "hard").hardlink_to(talk)
    for output in (talk, "talk.vtt", f"../{tmp_path.name}/talk.vtt", "soft", "hard"):
        with pytest.raises(InputError, match="both the output and an input"):
            check_not_input(output, None, "conll2000", "other", talk)
    with pytest.raises(InputError, match="both the output and an input"):
        check_not_input(".", tmp_path)
    for output in (None, "new", "other", ".", os.devnull):
        check_not_input(output, talk, os.devnull, None, "new")


@pytest.mark.parametrize(
    ("variables", "folder"),
    [
        ({}, ".cache/casetag"),
        ({"XDG_CACHE_HOME": "{}/xdg"}, "xdg/casetag"),
        ({"XDG_CACHE_HOME": "{}/xdg", "CASETAG_CACHE": "{}/own"}, "own"),
        ({"CASETAG_CACHE": "~/own"}, "own"),
    ],
)
def test_the_cache_is_where_users_have_it(tmp_path, monkeypatch, variables, folder):
    for name, value in ({"HOME": "{}", "XDG_CACHE_HOME": "", "CASETAG_CACHE": ""} | variables).items():
        monkeypatch.setenv(name, value.format(tmp_path))
    assert cache_folder("data") == tmp_path / folder / "data"
    assert names_in(tmp_path) == []


def test_a_guard_stops_writes_that_were_not_announced(tmp_path):
    write_folder(tmp_path / "model", "old")
    with guarded([], None, tmp_path / "model" / "a"):
        for write, target in ((write_text, "model/a"), (write_folder, "model")):
            with pytest.raises(InputError, match="both the output and an input"):
                write(tmp_path / target, "new")
        write_text(tmp_path / "model" / "b", "new")
    assert (tmp_path / "model" / "a").read_text() == "old"
    write_text(tmp_path / "model" / "a", "new")
