"""GloVe and word2vec files, read a row at a time: text or binary, with or without a header, plain, gzip or zip.

gensim's reader holds the whole matrix in memory, fails on GloVe's word `. .`, and is not in casetag-lite.
"""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
from numpy.typing import NDArray

from casetag import limits
from casetag.errors import InputError, LimitError

Row = tuple[str, NDArray[np.float32]]

_HEADER = re.compile(rb"\s*(\d{1,18})\s+(\d{1,18})\s*")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_SAMPLE_BYTES = 1 << 20
# The original word2vec cuts a word near 100 bytes, even inside a character.
_CUT_WORD_BYTES = 90


def containing_file(path: Path) -> Path | None:
    """The file on disk: `path` itself, or the zip in `glove.6B.zip/glove.6B.50d.txt`. None if there is neither."""
    if path.is_file():
        return path
    return next((parent for parent in path.parents if parent.is_file() and zipfile.is_zipfile(parent)), None)


def read_rows(path: Path) -> Iterator[Row]:
    """Yield each word and its vector, of shape (width,), in the file's order. The format is found from the content."""
    reader = _Reader(path)
    try:
        with ExitStack() as stack:
            yield from reader.rows(_open(path, stack))
    except EOFError:
        raise reader.error("the compressed file is cut off") from None
    # zipfile raises RuntimeError for a password or an unknown compression, and ValueError for a broken offset.
    except (OSError, zlib.error, zipfile.BadZipFile, RuntimeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise reader.error(f"cannot be read: {error}") from None


def _open(path: Path, stack: ExitStack) -> IO[bytes]:
    file = containing_file(path) or path
    stream: IO[bytes] = stack.enter_context(file.open("rb"))
    if _starts_with(stream, b"PK\x03\x04"):
        archive = stack.enter_context(zipfile.ZipFile(stream))
        stream = stack.enter_context(archive.open(_member(archive, file, path)))
    if _starts_with(stream, b"\x1f\x8b"):
        stream = stack.enter_context(io.BufferedReader(gzip.GzipFile(fileobj=stream)))
    return stream


def _starts_with(stream: IO[bytes], magic: bytes) -> bool:
    start = stream.read(len(magic))
    stream.seek(0)
    return start == magic


def _member(archive: zipfile.ZipFile, file: Path, path: Path) -> str:
    names = [item.filename for item in archive.infolist() if not item.filename.endswith("/")]
    if path != file:
        chosen = [name for name in names if name == path.relative_to(file).as_posix()]
    else:
        chosen = names = [name for name in names if not _is_side_file(name)]
    if not names:
        raise InputError("this zip holds no vector file", file)
    if len(chosen) != 1:
        raise InputError(f"name one file of this zip, as in {file / names[0]}; it holds {', '.join(names)}", file)
    return chosen[0]


def _is_side_file(name: str) -> bool:
    return PurePosixPath(name).name.lower().startswith((".", "readme", "licen", "meta.json"))


class _Reader:
    """Reads rows, and knows which line it is on. In a binary file each row counts as a line."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._line = 0

    def error(self, cause: str) -> InputError:
        return InputError(cause, self._path, self._line or None)

    def rows(self, stream: IO[bytes]) -> Iterator[Row]:
        first = next(self._lines(stream), None)
        if first is None:
            raise InputError("the file holds no vectors", self._path)
        if header := _HEADER.fullmatch(first):
            yield from self._counted_rows(stream, count=int(header[1]), width=int(header[2]))
            return
        width = len(list(takewhile(_is_value, reversed(first.split()[1:]))))
        if not width:
            raise self.error("not a vector file: expected a word and its numbers, or a header `COUNT WIDTH`")
        yield self._text_row(first, width)
        for line in self._lines(stream):
            yield self._text_row(line, width)

    def _counted_rows(self, stream: IO[bytes], *, count: int, width: int) -> Iterator[Row]:
        if not count or not width:
            raise self.error(f"the header promises no vectors: {count} words of width {width}")
        if 4 * width > limits.LINE_CHARACTERS:
            raise LimitError(f"the header's width of {width:,} is too large", self._path, self._line)
        if _is_binary(stream, width):
            rows = self._binary_rows(stream, width)
        else:
            rows = (self._text_row(line, width) for line in self._lines(stream))
        seen = 0
        for seen, row in enumerate(rows, 1):
            if seen > count:
                raise self.error(f"the header promises {count:,} words, but there are more")
            yield row
        if seen < count:
            raise self.error(f"the file is cut off after {seen:,} of the {count:,} words that its header promises")

    def _lines(self, stream: IO[bytes]) -> Iterator[bytes]:
        while line := stream.readline(limits.LINE_CHARACTERS + 1):
            self._line += 1
            if len(line) > limits.LINE_CHARACTERS:
                raise LimitError(f"a line of over {limits.LINE_CHARACTERS:,} bytes", self._path, self._line)
            if self._line == 1:
                line = line.removeprefix(codecs.BOM_UTF8)
            if line.strip():
                yield line

    def _text_row(self, line: bytes, width: int) -> Row:
        # Split as bytes and from the right: a word may be a no-break space, or hold spaces, as `. .` does.
        word, *values = line.rsplit(None, width)
        if len(values) < width or (len(parts := word.split()) > 1 and _NUMBER.fullmatch(parts[-1])):
            raise self.error(f"expected a word and {width} numbers, but found {len(line.split()) - 1}")
        if b"\r" in word:
            raise self.error("lines end in a bare carriage return; convert them to line feeds")
        try:
            with np.errstate(over="ignore"):
                vector = np.array(values, np.float32)
        except ValueError:
            bad = next(value for value in values if not _is_value(value)).decode(errors="replace")
            raise self.error(f"expected a word and {width} numbers, but {bad[:40]!r} is not a number") from None
        return self._checked(word, vector)

    def _binary_rows(self, stream: IO[bytes], width: int) -> Iterator[Row]:
        while True:
            word = bytearray()
            while (byte := stream.read(1)) not in (b" ", b""):
                word += byte
                if len(word) > limits.TOKEN_CHARACTERS:
                    raise LimitError(f"a word of over {limits.TOKEN_CHARACTERS:,} bytes", self._path, self._line + 1)
            if not byte and not word.strip():
                return
            self._line += 1
            values = stream.read(4 * width)
            if len(values) < 4 * width:
                raise self.error("the binary file is cut off inside a row")
            # Some writers end each row with a line feed, and some do not.
            yield self._checked(bytes(word.lstrip(b"\n")), np.frombuffer(values, "<f4"))

    def _checked(self, word: bytes, vector: NDArray[np.float32]) -> Row:
        try:
            text = word.decode(errors="replace" if len(word) >= _CUT_WORD_BYTES else "strict")
        except UnicodeDecodeError:
            raise self.error(f"the word {word!r} is not UTF-8") from None
        if not np.isfinite(vector).all():
            raise self.error(f"the vector of {text[:40]!r} holds a number that is not finite")
        return text, vector


def _is_value(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _is_binary(stream: IO[bytes], width: int) -> bool:
    """Whether the rows after a header are binary: the first is no row of text, and what follows its word is no text."""
    start = stream.tell()
    sample = stream.read(_SAMPLE_BYTES)
    stream.seek(start)
    values = sample.lstrip().partition(b"\n")[0].split()[1:]
    if len(values) >= width and all(map(_is_value, values[-width:])):
        return False
    after_word = sample.partition(b" ")[2][: max(4 * width, 64)]
    # An incremental decoder does not mind that the last character may be cut.
    return bool(_NOT_TEXT.search(codecs.getincrementaldecoder("utf-8")("replace").decode(after_word)))
