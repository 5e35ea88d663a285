from dataclasses import replace

import pytest
from typer.testing import CliRunner

from casetag.cli.data import app
from casetag.corpora import sources
from casetag.corpora.registry import CORPORA
from casetag.errors import MissingDataError, SettingsError
from tests.corpora.support import folders, server, sha256

__all__ = ["folders", "server"]


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def statuses():
    return {line.split()[0]: line.split()[2] for line in run("list").splitlines()[1:]}


def test_get_downloads_a_corpus_and_list_then_shows_it(server, monkeypatch):
    server.files["/gold"] = content = b"Ada I-PER"
    resource = replace(*sources.WIKIGOLD, url=f"{server.url}/gold", sha256=sha256(content))
    monkeypatch.setitem(CORPORA, "wikigold", replace(CORPORA["wikigold"], resources=(resource,)))
    assert list(statuses()) == list(CORPORA)
    assert (statuses()["wikigold"], statuses()["ptb"], server.requests) == ("download", "licensed", [])
    assert "CC BY 4.0" in run("get", "wikigold")
    assert statuses()["wikigold"] == "here"


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [("ptb", MissingDataError, "licensed"), ("pbt", SettingsError, "choose from conll2000")],
)
def test_get_explains_what_it_cannot_download(folders, name, error, message):
    with pytest.raises(error, match=message):
        run("get", name)
