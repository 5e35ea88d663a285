"""A local server and empty data folders, for the tests of whatever downloads."""

import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from casetag.corpora import download


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return archive.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path)
        if self.server.refusals:
            status, headers = self.server.refusals.pop(0)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            return
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2])
        if self.server.halfway():
            self.wfile.write(content[len(content) // 2 :])

    def log_message(self, *_):
        pass


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """Hide this machine's corpora behind the empty folders own, cache and nltk."""
    monkeypatch.setenv("CASETAG_DATA", str(tmp_path / "own"))
    monkeypatch.setenv("CASETAG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(download, "nltk_folders", lambda: [tmp_path / "nltk"])
    return tmp_path


@pytest.fixture
def server(folders, monkeypatch):
    """Serves `files`, and lists its `requests`. It hangs up in mid-file unless `halfway()` is true.

    The first requests get the `refusals`, each a status and its headers.
    """
    monkeypatch.setenv("CASETAG_OFFLINE", "0")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.requests, running.halfway = {}, [], lambda: True
        running.refusals = []
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()
