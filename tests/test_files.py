import errno
import os
import resource
import signal
import subprocess
import sys

import pytest

from casetag.errors import InputError
from casetag.files import atomic_file, atomic_folder, read_json, recover_folder, write_json, write_text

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
        with pytest.raises(OSError, match=os.strerror(errno.EFBIG)):
            write(tmp_path / "result", "new" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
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
