import gzip
import io
import os
import sys
import tracemalloc
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag import limits
from casetag.errors import InputError, LimitError, SettingsError
from casetag.lines import encoding_of, iter_lines


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "file"

    return save


class Trickle(io.RawIOBase):
    """A pipe that gives a few bytes at a time."""

    def __init__(self, content, size):
        self.content, self.size = io.BytesIO(content), size

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.content.readinto(memoryview(buffer)[: self.size])


def from_pipe(content, size, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Trickle(content, size))))
        return [line for _, line in iter_lines("-", **options)]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("final_end", [True, False])
def test_every_line_end_gives_the_same_lines(saved, end, final_end):
    text = end.join(["a", "", "", "b"]) + end * final_end
    assert list(iter_lines(saved(text))) == [(1, "a"), (2, ""), (3, ""), (4, "b")]


def test_unicode_separators_do_not_end_a_line(saved):
    assert list(iter_lines(saved("a\u2028b\x85c\x0cd"))) == [(1, "a\u2028b\x85c\x0cd")]


@given(st.text("ab é😀\r\n\t"), st.integers(1, 9), st.sampled_from(["utf-8", "utf-16", "utf-32"]), st.booleans())
def test_kept_ends_join_up_to_the_text_however_it_arrives(text, size, encoding, packed):
    content = gzip.compress(text.encode(encoding)) if packed else text.encode(encoding)
    lines = from_pipe(content, size, keep_ends=True)
    assert "".join(lines) == (text if encoding == "utf-8" else "\ufeff" + text)
    bare = [line.rstrip("\r\n").removeprefix("\ufeff") for line in lines]
    assert from_pipe(content, size) == bare == from_pipe(content, 4096)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_byte_order_marks_name_the_encoding_and_are_dropped_where_files_were_joined(saved, encoding):
    path = saved("\ufeffZürich\n\ufeffOslo\n\ufeffBern".encode(encoding))
    assert [line for _, line in iter_lines(path, encoding="cp1252")] == ["Zürich", "Oslo", "Bern"]
    assert encoding_of(path) == encoding


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "utf-16-le", "utf-16-be"])
def test_an_unmarked_encoding_is_asked_for_and_then_read(saved, encoding):
    path = saved("Oslo\nZürich\n".encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        list(iter_lines(path))
    assert list(iter_lines(path, encoding=encoding)) == [(1, "Oslo"), (2, "Zürich")]


@pytest.mark.parametrize("end", [b"\n", b"\r"])
@pytest.mark.parametrize("fault", [b"\xfc rest", b"\0", b"\xc3"])
def test_a_bad_byte_is_placed_on_its_line(saved, end, fault):
    with pytest.raises(InputError) as error:
        list(iter_lines(saved(("é".encode() + end) * 30_000 + fault)))
    assert error.value.line == 30_001


@pytest.mark.parametrize("content", [b"PK\x03\x04\x14\0\0\0", b"\x89PNG\r\n\x1a\n\0\0"])
def test_a_binary_file_is_called_one(saved, content):
    with pytest.raises(InputError, match="binary"):
        list(iter_lines(saved(content)))


@pytest.mark.parametrize("encoding", ["klingon", "rot13", "hex"])
def test_an_unknown_encoding_is_refused(saved, encoding):
    with pytest.raises(SettingsError, match=encoding):
        iter_lines(saved("a"), encoding=encoding)


def test_joined_gzip_files_are_read_to_the_end(saved):
    assert list(iter_lines(saved(gzip.compress(b"a\n") + gzip.compress(b"b\n")))) == [(1, "a"), (2, "b")]


@pytest.mark.parametrize(
    ("damage", "cause"), [(lambda data: data[:-6], "cut off"), (lambda data: data + b"xx", "damaged")]
)
def test_broken_gzip_is_an_error(saved, damage, cause):
    with pytest.raises(InputError, match=cause):
        list(iter_lines(saved(damage(gzip.compress(b"a\n" * 100)))))


def test_an_endless_line_is_refused_in_bounded_memory(saved, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 100_000)
    path = saved(gzip.compress(b"short\n" + b"a" * 20_000_000, 1))
    tracemalloc.start()
    with pytest.raises(LimitError, match="line 2: a line may have at most 100,000"):
        list(iter_lines(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


@pytest.mark.parametrize("packed", [False, True])
def test_a_line_of_a_pipe_is_yielded_before_the_next_is_written(monkeypatch, packed):
    reading, writing = os.pipe()
    # Reading ahead would then see an empty pipe, and fail rather than hang.
    os.set_blocking(reading, False)
    packer = zlib.compressobj(wbits=31)
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        lines = iter_lines("-")
        for number, line in enumerate([b"a\n", b"b\r\n"], start=1):
            pipe.write(packer.compress(line) + packer.flush(zlib.Z_SYNC_FLUSH) if packed else line)
            assert next(lines) == (number, line.decode().strip())
