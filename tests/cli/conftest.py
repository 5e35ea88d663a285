import gc
import io
import logging
import sys
from typing import NamedTuple

import pytest

from casetag.cli.main import main
from tests.api.support import weights, zoo

__all__ = ["weights", "zoo"]


class Result(NamedTuple):
    status: int
    out: str
    err: str
    #: What had been written each time the command waited for input.
    waits: list[str]


class Pipe(io.RawIOBase):
    """Gives one chunk for each read, or raises it."""

    def __init__(self, chunks, on_read):
        self.buffer, self._chunks, self._on_read = self, iter(chunks), on_read

    def read1(self, _):
        self._on_read()
        chunk = next(self._chunks, b"")
        if isinstance(chunk, BaseException):
            raise chunk
        return chunk.encode() if isinstance(chunk, str) else chunk


@pytest.fixture
def casetag_command(monkeypatch, tmp_path):
    """Run a command line as the installed command does, in an empty folder. `stdin` is text, or a list of chunks."""
    monkeypatch.chdir(tmp_path)
    logger = logging.getLogger("casetag")
    level, thresholds = logger.level, gc.get_threshold()
    for name in ("handlers", "propagate"):
        monkeypatch.setattr(logger, name, getattr(logger, name))

    def run(line, stdin="", *, terminal=False):
        out, err, waits, status = io.BytesIO(), io.BytesIO(), [], 0
        streams = {"stdout": io.TextIOWrapper(out, "ascii"), "stderr": io.TextIOWrapper(err, "ascii")}
        out.isatty = err.isatty = lambda: terminal
        pipe = Pipe(stdin if isinstance(stdin, list) else [stdin], lambda: waits.append(out.getvalue().decode()))
        with monkeypatch.context() as patch:
            for name, value in {**streams, "stdin": pipe, "argv": ["casetag", *line.split()]}.items():
                patch.setattr(sys, name, value)
            try:
                main()
            except SystemExit as ending:
                status = ending.code
            if isinstance(status, str):
                print(status, file=sys.stderr)
                status = 1
            sys.stderr.flush()
        return Result(status, out.getvalue().decode(), err.getvalue().decode(), waits)

    yield run
    logger.setLevel(level)
    gc.set_threshold(*thresholds)
