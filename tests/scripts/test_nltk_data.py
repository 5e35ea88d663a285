import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from casetag.corpora import sources
from casetag.corpora.registry import CORPORA, is_available
from scripts import nltk_data
from tests.corpora.support import sha256, zipped

INSTALLER = """\
#!{python}
import pathlib, sys
pathlib.Path(__file__).with_name("calls").open("a").write(" ".join(sys.argv[1:]) + "\\n")
package = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1], "lib/nltk_data")
for name in {files!r}:
    (package / name).parent.mkdir(parents=True, exist_ok=True)
    (package / name).write_text("Ada NNP O")
sys.exit({status})
"""
NEEDED = [
    "corpora/conll2000/test.txt",
    "corpora/conll2000/train.txt",
    "corpora/treebank/combined/wsj_0001.mrg",
    "corpora/treebank/combined/wsj_0199.mrg",
    "models/word2vec_sample/pruned.word2vec.txt",
]
NOT_NEEDED = ["corpora/wordnet/data.noun", "corpora/treebank/raw/wsj_0001"]


@pytest.fixture
def install(server, folders, monkeypatch):
    """Point conll2000 at the local server, and give a function that puts a fake installer on an empty PATH."""
    archive = zipped({"conll2000/train.txt": "Ada NNP O", "conll2000/test.txt": "Bo NNP O"})
    server.files["/c.zip"] = archive
    resource = replace(sources.CONLL2000, url=f"{server.url}/c.zip", sha256=sha256(archive))
    monkeypatch.setitem(CORPORA, "conll2000", replace(CORPORA["conll2000"], resources=(resource,)))
    (folders / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folders / "bin"))

    def install(name="micromamba", status=0):
        program = folders / "bin" / name
        program.write_text(INSTALLER.format(python=sys.executable, files=NEEDED + NOT_NEEDED, status=status))
        program.chmod(0o755)
        return folders / "bin/calls"

    return install


def test_the_usual_download_comes_first_and_happens_once(install, server, capsys):
    calls = install()
    for _ in range(2):
        nltk_data.main(["conll2000"])
    assert is_available("conll2000")
    assert (server.requests, calls.exists(), capsys.readouterr().err) == (["/c.zip"], False, "")


@pytest.mark.parametrize("name", nltk_data.INSTALLERS)
def test_a_failed_download_leads_to_conda_forge_and_keeps_only_what_is_needed(install, server, folders, capsys, name):
    server.halfway = lambda: False
    calls = install(name)
    nltk_data.main(["conll2000"])
    assert server.requests == ["/c.zip"]
    assert f"conda-forge's nltk_data package with {name}" in capsys.readouterr().err
    assert "--channel conda-forge" in calls.read_text()
    cache = folders / "cache/data/nltk_data"
    kept = [file.relative_to(cache).as_posix() for file in cache.rglob("[!.]*") if file.is_file()]
    assert sorted(kept) == NEEDED


def test_offline_the_server_is_not_asked_and_one_install_serves_every_name(install, server, monkeypatch):
    monkeypatch.setenv("CASETAG_OFFLINE", "1")
    calls = install()
    nltk_data.main(["conll2000", "treebank-sample:test", "word2vec-sample"])
    assert is_available("treebank-sample")
    assert (server.requests, len(calls.read_text().splitlines())) == ([], 1)


def test_without_a_working_installer_the_error_says_what_to_do(install, server):
    server.files.clear()
    with pytest.raises(SystemExit, match=r"save it as .*conll2000.zip.*install micromamba"):
        nltk_data.main(["conll2000"])
    install(status=1)
    with pytest.raises(SystemExit, match="micromamba could not supply it either"):
        nltk_data.main(["conll2000"])
    assert not is_available("conll2000")


def test_the_shell_script_passes_over_names_that_need_nothing_from_nltk(folders):
    script = Path(nltk_data.__file__).with_suffix(".sh")
    done = subprocess.run([script, sys.executable, "ptb", "wnut17", os.devnull], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
