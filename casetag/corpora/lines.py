"""Turn a file or standard input into numbered lines of text, in bounded memory."""

import codecs
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from casetag import limits
from casetag.errors import InputError, LimitError, SettingsError
from casetag.files import PathLike

Line = tuple[int, str]

STANDARD_INPUT = "-"
BYTE_ORDER_MARK = "\ufeff"

_CHUNK_BYTES = 1 << 16
_GZIP = b"\x1f\x8b"
# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
# CR CR LF is one line end: Windows writes it when CRLF passes through a text-mode file.
_LINE_END = re.compile(r"(\r\r?\n|\n|\r)")
_BINARY = (
    "this is a binary file, not text. Unpack an archive, save a spreadsheet as CSV, "
    "or pass --encoding utf-16-le for UTF-16 with no byte-order mark"
)


class _UnreadableError(Exception):
    """Bytes that are not text, met below the level at which lines have numbers."""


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
    texts = _decode(_read_bytes(source, before_read), encoding or "utf-8")
    return enumerate(chain.from_iterable(_split(texts, source_name(source), keep_ends)), start=1)


def _read_bytes(source: PathLike, before_read: Callable[[], None]) -> Iterator[bytes]:
    with nullcontext(sys.stdin.buffer) if source == STANDARD_INPUT else Path(source).open("rb") as stream:

        def read() -> bytes:
            before_read()
            # `read1` returns what a pipe holds, where `read` would wait for a full chunk.
            return stream.read1(_CHUNK_BYTES)  # type: ignore[union-attr, no-any-return]

        chunks = iter(read, b"")
        start = _first_bytes(chunks)
        yield from (_gunzip if start.startswith(_GZIP) else iter)(chain([start], chunks))


def _first_bytes(chunks: Iterator[bytes]) -> bytes:
    """Read just enough to tell whether the stream opens with a signature."""
    start = b""
    for chunk in chunks:
        start += chunk
        if not any(signature.startswith(start) for signature in (_GZIP, *_MARKS)):
            break
    return start


def _gunzip(chunks: Iterator[bytes]) -> Iterator[bytes]:
    # The gzip module would wait for full blocks of a pipe.
    member = zlib.decompressobj(wbits=31)
    try:
        for chunk in chunks:
            while chunk:
                if member.eof:
                    member = zlib.decompressobj(wbits=31)
                yield member.decompress(chunk, _CHUNK_BYTES)
                chunk = member.unused_data if member.eof else member.unconsumed_tail
    except zlib.error:
        raise _UnreadableError("the gzip data is damaged") from None
    if not member.eof:
        raise _UnreadableError("the gzip data is cut off")


def _decode(chunks: Iterator[bytes], encoding: str) -> Iterator[str]:
    start = _first_bytes(chunks)
    mark = next((mark for mark in _MARKS if start.startswith(mark)), b"")
    encoding = _MARKS.get(mark, encoding)
    decoder = codecs.getincrementaldecoder(encoding)()
    chunk = b""
    try:
        for chunk in chain([start], chunks):
            state = decoder.getstate()
            try:
                pieces = iter([decoder.decode(chunk)])
            except UnicodeError:
                # Going over the chunk again byte by byte finds the line at fault.
                decoder.setstate(state)
                pieces = (decoder.decode(bytes([byte])) for byte in chunk)
            for piece in pieces:
                text, null, _ = piece.partition("\0")
                yield text
                if null:
                    raise _UnreadableError(_BINARY)
        yield decoder.decode(b"", final=True)
    except UnicodeError:
        if b"\0" in chunk and not mark:
            raise _UnreadableError(_BINARY) from None
        raise _UnreadableError(
            f"the text is not valid {encoding.upper()}. Name its encoding with --encoding; "
            "cp1252 reads Windows-1252 and Latin-1"
        ) from None


def _whole_line_ends(texts: Iterator[str]) -> Iterator[str]:
    """Hold back carriage returns until it is known whether a line feed follows."""
    held = ""
    try:
        for text in texts:
            text = held + text
            cut = len(text.removesuffix("\r").removesuffix("\r"))
            held = text[cut:]
            yield text[:cut]
    except _UnreadableError:
        yield held
        raise
    yield held


def _split(texts: Iterator[str], name: str, keep_ends: bool) -> Iterator[list[str]]:
    """Yield the lines that each piece of text completes. Lists keep the work for each line out of Python."""
    count, unfinished, length = 0, [], 0
    try:
        for text in _whole_line_ends(texts):
            if keep_ends or "\r" in text:
                parts = _LINE_END.split(text)
                lines, ends = parts[::2], parts[1::2]
            else:
                lines, ends = text.split("\n"), []
            unfinished.append(lines[0])
            length += len(lines[0])
            if length > limits.LINE_CHARACTERS:
                raise LimitError(f"a line may have at most {limits.LINE_CHARACTERS:,} characters", name, count + 1)
            if len(lines) == 1:
                continue
            lines[0] = "".join(unfinished)
            unfinished = [lines.pop()]
            length = len(unfinished[0])
            count += len(lines)
            if keep_ends:
                yield [line + end for line, end in zip(lines, ends, strict=True)]
            elif BYTE_ORDER_MARK in text or BYTE_ORDER_MARK in lines[0]:
                yield [line.lstrip(BYTE_ORDER_MARK) for line in lines]
            else:
                yield lines
    except _UnreadableError as error:
        raise InputError(str(error), name, count + 1) from None
    if last := "".join(unfinished):
        yield [last if keep_ends else last.lstrip(BYTE_ORDER_MARK)]
