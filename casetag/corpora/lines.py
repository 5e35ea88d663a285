"""Turn a file or standard input into numbered lines of text, in bounded memory."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from casetag import limits
from casetag.errors import InputError, LimitError, SettingsError
from casetag.files import PathLike

Line = tuple[int, str]

STANDARD_INPUT = "-"
BYTE_ORDER_MARK = "\ufeff"

_CHUNK_BYTES = 1 << 16
_GZIP = b"\x1f\x8b"
# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = {BYTE_ORDER_MARK.encode(name): name for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")}
# A strict decoder fails a whole block early, so a bad byte becomes a surrogate, which is found on its own line.
_BAD_BYTE = re.compile("\udc80")
codecs.register_error(__name__, lambda error: (_BAD_BYTE.pattern, error.end))
_BINARY = (
    "this is a binary file, not text. Unpack an archive, save a spreadsheet as CSV, "
    "or pass --encoding utf-16-le for UTF-16 with no byte-order mark"
)
_NOT_VALID = (
    "the text is not valid {}. Name its encoding with --encoding, unless it is a binary file; "
    "cp1252 reads Windows-1252 and Latin-1"
)


def source_name(source: PathLike) -> str:
    """What messages call a source."""
    return "standard input" if source == STANDARD_INPUT else os.fspath(source)


def iter_lines(
    source: PathLike,
    *,
    encoding: str | None = None,
    keep_ends: bool = False,
    before_read: Callable[[], None] = lambda: None,
) -> Iterator[Line]:
    """Yield `(number, line)` for a path, or for standard input if `source` is "-". Numbers start at 1.

    Gzip is unpacked. A byte-order mark decides the encoding and is dropped; without one the text must be in
    `encoding`, by default UTF-8. With `keep_ends` the lines join up to the exact text, that mark included.
    A line of a pipe is yielded as soon as it has ended, and `before_read` is called before each wait for more.
    """
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise SettingsError(f"unknown encoding {encoding!r}; try utf-8, cp1252, latin-1 or utf-16-le") from None
    lines = _lines(source, encoding, before_read)
    return lines if keep_ends else without_ends(lines)


def without_ends(lines: Iterator[Line]) -> Iterator[Line]:
    """The lines with no line ends or byte-order marks."""
    return ((number, line.rstrip("\r\n").lstrip(BYTE_ORDER_MARK)) for number, line in lines)


def encoding_of(path: PathLike, encoding: str | None = None) -> str:
    """The codec with which `iter_lines` reads a file. It adds no byte-order mark to text that has its own."""
    with _open(path, encoding, lambda: None) as text:
        return text.encoding


class _Arrivals(io.RawIOBase):
    """Bytes as they arrive, the first of which are `start`. On a buffered pipe, gzip would wait for a full block."""

    def __init__(self, read: Callable[[int], bytes], before_read: Callable[[], None] = lambda: None) -> None:
        self._read_bytes, self._before_read = read, before_read
        self.start = b""
        while any(mark.startswith(self.start) for mark in (_GZIP, *_MARKS)) and (chunk := self._read()):
            self.start += chunk
        self._held = self.start

    def _read(self) -> bytes:
        self._before_read()
        return self._read_bytes(_CHUNK_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        held = self._held or self._read()
        size = min(len(buffer), len(held))
        buffer[:size], self._held = held[:size], held[size:]
        return size


@contextmanager
def _open(source: PathLike, encoding: str | None, before_read: Callable[[], None]) -> Iterator[io.TextIOWrapper]:
    with nullcontext(sys.stdin.buffer) if source == STANDARD_INPUT else Path(source).open("rb") as file:
        # Neither `open` nor `gzip` reads a signature, and a pipe has no name to go by. Nothing else is guessed.
        stream = _Arrivals(file.read1, before_read)  # type: ignore[union-attr]
        if stream.start.startswith(_GZIP):
            stream = _Arrivals(gzip.GzipFile(fileobj=stream).read1)
        marked = next((name for mark, name in _MARKS.items() if stream.start.startswith(mark)), None)
        yield io.TextIOWrapper(io.BufferedReader(stream), marked or encoding or "utf-8", __name__, newline="")


def _lines(source: PathLike, encoding: str | None, before_read: Callable[[], None]) -> Iterator[Line]:
    name, number, held = source_name(source), 1, ""
    try:
        with _open(source, encoding, before_read) as text:
            while line := text.readline(limits.LINE_CHARACTERS + 2):
                # CR CR LF is one line end: Windows writes it when CRLF passes through a text-mode file.
                if held and line == "\r\n":
                    line, held = held + line, ""
                elif held:
                    yield number, held
                    number, held = number + 1, ""
                if "\0" in line:
                    raise InputError(_BINARY, name, number)
                if not line.isascii() and _BAD_BYTE.search(line):
                    raise InputError(_NOT_VALID.format(text.encoding.upper()), name, number)
                if len(line) > limits.LINE_CHARACTERS and len(line.rstrip("\r\n")) > limits.LINE_CHARACTERS:
                    raise LimitError(f"a line may have at most {limits.LINE_CHARACTERS:,} characters", name, number)
                if line[-1] == "\r":
                    held = line
                else:
                    yield number, line
                    number += 1
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError("the gzip data is damaged or cut off", name, number) from None
    except UnicodeError as error:
        raise InputError(f"{error}; name the byte order, as in --encoding utf-16-le", name, number) from None
    if held:
        yield number, held
