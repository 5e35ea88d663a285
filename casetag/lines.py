"""Turn a file or standard input into numbered lines of text, in bounded memory."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from casetag import limits
from casetag.errors import InputError, LimitError, SettingsError
from casetag.files import PathLike

Line = tuple[int, str]

STANDARD_INPUT = "-"
BYTE_ORDER_MARK = "\ufeff"
#: CR CR LF is one line end: Windows writes it when CRLF passes through a text-mode file.
LINE_END = re.compile(r"\r\r\n|\r\n?|\n")

_CHUNK_BYTES = 1 << 16
_LINE = re.compile(rf"[^\r\n]*+(?:{LINE_END.pattern})|[^\r\n]++")
_OPENS_JSON = re.compile(r'[\s\ufeff\[]*+\{\s*+"')
_GZIP = b"\x1f\x8b"
# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = {BYTE_ORDER_MARK.encode(name): name for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")}
# A strict decoder fails a whole block early, so a bad byte becomes a surrogate, which is found on its own line.
_BAD_BYTE = "\udc80"
codecs.register_error(__name__, lambda error: (_BAD_BYTE, error.end))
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
    lines = enumerate(chain.from_iterable(_read(source, encoding, before_read)), 1)
    return lines if keep_ends else without_ends(lines)


def lines_of(text: str, name: str | None = None) -> Iterator[Line]:
    """As `iter_lines` with `keep_ends`, for a text that is already in memory."""
    chunks = (text[at : at + _CHUNK_BYTES] for at in range(0, len(text), _CHUNK_BYTES))
    return enumerate(chain.from_iterable(_blocks(chunks, name)), 1)


def without_ends(lines: Iterator[Line]) -> Iterator[Line]:
    """The lines with no line ends or byte-order marks."""
    return ((number, line.rstrip("\r\n").lstrip(BYTE_ORDER_MARK)) for number, line in lines)


def encoding_of(path: PathLike, encoding: str | None = None) -> str:
    """The codec with which `iter_lines` reads a file. It adds no byte-order mark to text that has its own."""
    with _open(path, encoding, lambda: None) as (_, codec):
        return codec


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
def _open(source: PathLike, encoding: str | None, before_read: Callable[[], None]) -> Iterator[tuple[_Arrivals, str]]:
    """The unpacked bytes, and the name of their codec."""
    with nullcontext(sys.stdin.buffer) if source == STANDARD_INPUT else Path(source).open("rb") as file:
        # Neither `open` nor `gzip` reads a signature, and a pipe has no name to go by. Nothing else is guessed.
        stream = _Arrivals(file.read1, before_read)  # type: ignore[union-attr]
        if stream.start.startswith(_GZIP):
            stream = _Arrivals(gzip.GzipFile(fileobj=stream).read1)
        marked = next((name for mark, name in _MARKS.items() if stream.start.startswith(mark)), None)
        yield stream, marked or encoding or "utf-8"


def _read(source: PathLike, encoding: str | None, before_read: Callable[[], None]) -> Iterator[list[str]]:
    """The lines of a file, a block at a time: a million lines of indented JSON then take no step of Python each."""
    name, number = source_name(source), 1
    try:
        with _open(source, encoding, before_read) as (stream, codec):
            chunks = codecs.iterdecode(iter(partial(stream.read, _CHUNK_BYTES), b""), codec, __name__)
            for lines in _blocks(_until_fault(chunks, codec), name):
                yield lines
                number += len(lines)
    except _NotText as error:
        raise InputError(str(error), name, number) from None
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError("the gzip data is damaged or cut off", name, number) from None
    except UnicodeError as error:
        raise InputError(f"{error}; name the byte order, as in --encoding utf-16-le", name, number) from None


class _NotText(Exception):
    """A byte that no text in this encoding has."""


def _until_fault(chunks: Iterable[str], codec: str) -> Iterator[str]:
    for text in chunks:
        if faults := [at for at in (text.find("\0"), text.find(_BAD_BYTE)) if at >= 0]:
            # With the fault itself, so that a carriage return before it ends its line.
            yield text[: min(faults) + 1]
            raise _NotText(_BINARY if "\0" in text else _NOT_VALID.format(codec.upper()))
        yield text


def _split(text: str) -> list[str]:
    # `splitlines` is the faster, but also cuts at form feeds, Unicode's separators and the first CR of CR CR LF.
    lines = text.splitlines(keepends=True)
    return lines if len(lines) == text.count("\n") + (not text.endswith("\n")) else _LINE.findall(text)


def _blocks(chunks: Iterable[str], name: str | None) -> Iterator[list[str]]:
    """For each chunk of a text, the lines that end in it."""
    unfinished: list[str] = []
    number, size, blank, returns = 1, 0, 0, ""
    for chunk in chunks:
        # Carriage returns may be the first part of a line end.
        whole = returns + chunk
        text = whole.removesuffix("\r").removesuffix("\r")
        returns = whole[len(text) :]
        end = max(text.rfind("\n"), text.rfind("\r")) + 1
        lines = _split(text[:end]) if end else []
        size += len(lines[0].rstrip("\r\n") if lines else text)
        if size > limits.LINE_CHARACTERS:
            _check_length(size, unfinished[0] if unfinished else text, name, number)
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished, size = [], len(text) - end
            blank = blank + len(lines) if text.isspace() else 0
            if blank > limits.BLANK_LINES:
                raise LimitError(f"there may be at most {limits.BLANK_LINES:,} blank lines in a row", name, number)
            yield lines
            number += len(lines)
        if end < len(text):
            unfinished.append(text[end:])
    last = "".join([*unfinished, returns[:1]])
    unfinished.clear()
    yield list(filter(None, (last, returns[1:])))


def _check_length(size: int, opening: str, name: str | None, number: int) -> None:
    # A recogniser writes a whole recording on one line.
    limit = limits.FILE_CHARACTERS if _OPENS_JSON.match(opening) else limits.LINE_CHARACTERS
    if size > limit:
        raise LimitError(f"a line may have at most {limit:,} characters", name, number)
