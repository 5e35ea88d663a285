import errno
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from casetag import limits
from casetag.corpora import download
from casetag.corpora.download import RESOURCES, Resource, find, locate
from casetag.corpora.registry import CORPORA
from casetag.errors import InputError, LimitError, MissingDataError
from tests.corpora.support import sha256, zipped

CONTENT = b"Ada\tNNP\n" * 50_000


@pytest.fixture
def file(server):
    server.files["/a.txt"] = CONTENT
    return Resource("nltk_data/a.txt", f"{server.url}/a.txt", sha256(CONTENT))


def package(server, files):
    server.files["/toy.zip"] = archive = zipped(files)
    return Resource("nltk_data/corpora/toy", f"{server.url}/toy.zip", sha256(archive), members=("train.txt",))


def files_under(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file() and path.suffix not in (".lock", ".sha256"))


def test_a_file_is_downloaded_once_and_only_the_cache_is_written(file, server, folders):
    assert find(file) is None
    assert locate(file) == locate(file) == folders / "cache/data/nltk_data/a.txt"
    assert locate(file).read_bytes() == CONTENT
    assert server.requests == ["/a.txt"]
    assert files_under(folders) == ["a.txt"]


def test_the_own_folder_comes_before_the_cache_and_that_before_nltk(file, server, saved):
    for place in ("nltk/a.txt", "cache/data/nltk_data/a.txt", "own/nltk_data/a.txt"):
        assert saved("mine", place) == locate(file)
    assert not server.requests


@pytest.mark.slow
def test_the_folders_are_those_that_nltk_searches(monkeypatch):
    monkeypatch.setenv("NLTK_DATA", "~/elsewhere")
    script = (
        "from casetag.corpora.download import nltk_folders; spelled_out = nltk_folders(); "
        "import nltk; assert spelled_out == nltk_folders() and spelled_out[0].name == 'elsewhere', nltk.data.path"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_offline_the_error_says_which_file_to_put_where(file, server, folders, monkeypatch):
    monkeypatch.setenv("CASETAG_OFFLINE", "1")
    with pytest.raises(MissingDataError) as error:
        locate(file)
    assert f"Get {file.url} and save it as {folders / 'own/nltk_data/a.txt'}" in str(error.value)
    assert not server.requests


def test_a_wrong_checksum_keeps_nothing(file, folders):
    with pytest.raises(MissingDataError, match="checksum"):
        locate(replace(file, sha256=sha256(b"other")))
    assert not files_under(folders)


def test_a_file_that_the_server_lacks_is_an_error(file):
    with pytest.raises(MissingDataError, match="HTTP 404"):
        locate(replace(file, url=file.url + ".old"))


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=slept.append))
    return slept


def test_a_busy_server_is_asked_again_when_it_says(file, server, pauses):
    server.refusals += [(429, {"Retry-After": "7"}), (503, {}), (502, {"Retry-After": "soon"})]
    assert locate(file).read_bytes() == CONTENT
    assert pauses == [7, 2, 4]


@pytest.mark.parametrize(
    ("refusal", "tries"), [((503, {}), 6), ((429, {"Retry-After": "3600"}), 1), ((403, {"Retry-After": "1"}), 1)]
)
def test_a_server_that_stays_busy_or_forbids_is_given_up_on(file, server, pauses, refusal, tries):
    server.refusals += [refusal] * 9
    with pytest.raises(MissingDataError, match=f"HTTP {refusal[0]}"):
        locate(file)
    assert (len(server.requests), len(pauses)) == (tries, tries - 1)


def test_a_silent_server_is_given_up_on(file, server, monkeypatch):
    monkeypatch.setattr(download, "_READ_SECONDS", 0.1)
    given_up = threading.Event()
    server.halfway = lambda: not given_up.wait(30)
    with pytest.raises(MissingDataError, match="the download failed"):
        locate(file)
    given_up.set()


def test_a_cut_connection_keeps_nothing_even_without_a_checksum(file, server, folders):
    server.halfway = lambda: False
    with pytest.raises(MissingDataError, match="the download failed"):
        locate(replace(file, sha256=None))
    assert not files_under(folders)


def test_after_a_kill_the_same_call_finishes_and_tidies_up(file, server, folders):
    started, killed = threading.Event(), threading.Event()
    server.halfway = lambda: started.set() or not killed.wait(60)
    script = f"from casetag.corpora.download import *; locate({file!r})"
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        assert started.wait(60)
        process.kill()
    killed.set()
    assert find(file) is None
    server.halfway = lambda: True
    assert locate(file).read_bytes() == CONTENT
    assert files_under(folders) == ["a.txt"]


def test_callers_at_the_same_time_share_one_download(file, server):
    with ThreadPoolExecutor() as pool:
        assert {path.read_bytes() for path in pool.map(locate, [file] * 3)} == {CONTENT}
    assert server.requests == ["/a.txt"]


def test_a_package_is_unpacked(server, folders):
    resource = package(server, {"toy/train.txt": "Ada", "toy/more/b.txt": "Bo"})
    assert (locate(resource) / "more/b.txt").read_text() == "Bo"
    assert files_under(folders) == ["b.txt", "train.txt"]


def test_an_archive_in_the_own_folder_is_unpacked_into_the_cache(server, folders, saved, monkeypatch):
    monkeypatch.setenv("CASETAG_OFFLINE", "1")
    resource = package(server, {"toy/train.txt": "Ada"})
    saved(server.files["/toy.zip"], "own/nltk_data/corpora/toy.zip")
    saved("a folder that lacks the corpus", "own/nltk_data/corpora/toy/README")
    before = sorted((folders / "own").rglob("*"))
    assert locate(resource) == folders / "cache/data/nltk_data/corpora/toy"
    assert sorted((folders / "own").rglob("*")) == before


@pytest.mark.parametrize("name", ["../out.txt", "toy/../../out.txt", "toy\\..\\..\\out.txt", "{folders}/out.txt"])
def test_an_archive_cannot_write_outside_its_folder(server, folders, name):
    with pytest.raises(InputError, match="outside"):
        locate(package(server, {"toy/train.txt": "Ada", name.format(folders=folders): "x"}))
    assert not files_under(folders)


def test_an_oversized_archive_is_refused(server, folders, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 1_000)
    with pytest.raises(LimitError, match="1,000 bytes"):
        locate(package(server, {"toy/train.txt": "a" * 1_001}))
    assert not files_under(folders)


def test_a_cut_off_or_wrong_archive_is_an_error(server, saved):
    resource = package(server, {"toy/other.txt": "Ada"})
    with pytest.raises(InputError, match=r"has no toy/train.txt"):
        locate(resource)
    saved(server.files["/toy.zip"][:-30], "nltk/corpora/toy.zip")
    with pytest.raises(InputError, match=r"toy.zip: the zip archive cannot be unpacked"):
        locate(resource)


def test_the_unpacked_word2vec_sample_stands_in_for_its_archive(folders, saved):
    sample = RESOURCES["word2vec-sample"]
    assert find(sample) is None
    assert saved("0 300", "nltk/models/word2vec_sample/pruned.word2vec.txt") == locate(sample)


def test_a_damaged_download_is_an_error_until_it_is_deleted(file, server):
    locate(file).write_bytes(CONTENT[:-8])
    with pytest.raises(InputError, match=r"a.txt: this download has been damaged; delete it"):
        locate(file)
    find(file).unlink()
    assert locate(file).read_bytes() == CONTENT
    folder = package(server, {"toy/train.txt": "Ada"})
    (locate(folder) / "train.txt").write_text("A")
    with pytest.raises(InputError, match="toy: this download has been damaged"):
        locate(folder)


def test_a_full_disk_names_the_download_and_keeps_nothing(file, folders, monkeypatch):
    def fill(self, url, output, pooch):
        Path(output).write_bytes(CONTENT[:9])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pooch.HTTPDownloader.__call__", fill)
    with pytest.raises(OSError, match="No space left") as error:
        locate(file)
    assert error.value.filename == folders / "cache/data/nltk_data/a.txt"
    assert not files_under(folders)


def test_every_address_names_a_commit():
    resources = [*RESOURCES.values(), *(resource for corpus in CORPORA.values() for resource in corpus.resources)]
    assert [resource.url for resource in resources if not re.search("/[0-9a-f]{40}/", resource.url)] == []
