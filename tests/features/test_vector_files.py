import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag import limits
from casetag.errors import InputError, LimitError
from casetag.features.vector_files import read_rows

ROWS = [("the", [0.5, -1.25]), ("café", [0.1, 3.0]), ("10", [0.0, 1e-7]), ("the", [7.0, 8.0])]


def as_text(rows, *, header=False, end="\n"):
    lines = [f"{len(rows)} {len(rows[0][1])}"] * header
    return "".join(
        f"{line}{end}" for line in lines + [" ".join([word, *map(repr, row)]) for word, row in rows]
    ).encode()


def as_binary(rows, *, end=b"\n"):
    body = b"".join(word.encode() + b" " + np.array(row, "<f4").tobytes() + end for word, row in rows)
    return f"{len(rows)} {len(rows[0][1])}\n".encode() + body


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def rounded(rows):
    return [(word, np.array(row, np.float32).tolist()) for word, row in rows]


FORMATS = {
    "glove": as_text,
    "header": lambda rows: as_text(rows, header=True),
    "trailing space and CRLF": lambda rows: as_text(rows, header=True, end=" \r\n"),
    "BOM and no final line end": lambda rows: b"\xef\xbb\xbf" + as_text(rows, header=True)[:-1],
    "binary": as_binary,
    "binary without line ends": lambda rows: as_binary(rows, end=b""),
}
PACKINGS = {
    "plain": bytes,
    "gzip": lambda content: gzip.compress(content, mtime=0),
    "zip": lambda content: zipped({"v/README": b"hello", "v/model": content, "__MACOSX/v/._model": b"\0"}),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    file = tmp_path_factory.mktemp("vectors") / "no-extension"

    def read(content, member=""):
        file.write_bytes(content)
        return rounded(read_rows(file / member))

    return read


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("layout", FORMATS)
def test_the_format_is_found_from_the_content(read, layout, packing):
    assert read(PACKINGS[packing](FORMATS[layout](ROWS))) == rounded(ROWS)


@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("word", [". .", "\xa0", "\x85", "\u2028", "at a@b.c", "nan", "1\xa02"])
def test_odd_words_are_kept_whole(read, word, header):
    rows = [(word, [3, 4]), ("a", [1, 2]), (word, [5, 6])]
    assert read(as_text(rows, header=header)) == rows


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (b"a 1 2\nb 3\nc 5 6\n", 2, "2 numbers, but found 1"),
        (b"a 1 2\n\nb 3 4 5\n", 3, "2 numbers, but found 3"),
        (b"2 3\na 1 2\nb 3 4\n", 2, "3 numbers, but found 2"),
        ("2 2\nя 1\nяя 3 4\n".encode(), 2, "2 numbers, but found 1"),
        (b"a 1 2\nb 3 x\n", 2, "'x' is not a number"),
        (b"a 1 2\nb 3 nan\n", 2, "not finite"),
        (b"a 1 1e99\n", 1, "not finite"),
        (b"3 2\na 1 2\nb 3 4\n", 3, "cut off after 2 of the 3"),
        (b"1 2\na 1 2\nb 3 4\n", 3, "there are more"),
        (as_binary(ROWS)[:-4], 5, "cut off inside a row"),
        (b"a 1 2\ncaf\xe9 3 4\n", 2, "not UTF-8"),
        (b"a 1 2\rb 3 4\r", 1, "carriage return"),
        (b"some prose here\n", 1, "not a vector file"),
        (b"0 5\n", 1, "no vectors"),
        (b"", None, "no vectors"),
    ],
)
def test_a_fault_is_reported_with_its_line(read, content, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read(content)
    assert raised.value.line == line
    assert "no-extension" in str(raised.value)


@pytest.mark.parametrize("packing", ["gzip", "zip"])
def test_a_cut_archive_is_an_error(read, packing):
    with pytest.raises(InputError, match=r"cut off|cannot be read"):
        read(PACKINGS[packing](as_text(ROWS))[:-12])


def test_one_file_of_a_zip_is_named_by_a_path_through_it(read):
    archive = zipped({"1d.txt": b"a 1\n", "2d.txt": b"a 1 2\n"})
    assert read(archive, "2d.txt") == [("a", [1, 2])]
    for member in ("", "3d.txt"):
        with pytest.raises(InputError, match=r"holds 1d\.txt, 2d\.txt"):
            read(archive, member)


def test_a_long_word_that_word2vec_cut_inside_a_character_is_no_error(read):
    assert read(("я" * 50).encode()[:99] + b" 1 2\n") == [("я" * 49 + "\ufffd", [1, 2])]


def test_an_endless_line_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 50)
    with pytest.raises(LimitError, match="line 2"):
        read(b"a 1\n" + b"b" * 60 + b" 1\n")


@pytest.mark.filterwarnings("ignore:unclosed file.*test_glove:ResourceWarning")  # gensim leaves it open.
def test_files_that_gensim_ships_read_as_gensim_reads_them():
    from gensim.models import KeyedVectors
    from gensim.test.utils import datapath

    for name, options in {"test_glove.txt": {"no_header": True}, "euclidean_vectors.bin": {"binary": True}}.items():
        expected = KeyedVectors.load_word2vec_format(datapath(name), **options)
        words, vectors = zip(*read_rows(Path(datapath(name))), strict=True)
        assert list(words) == expected.index_to_key
        np.testing.assert_array_equal(vectors, expected.vectors)


words = st.text(st.characters(codec="utf-8", exclude_characters=" \t\n\r\v\f\ufeff"), min_size=1, max_size=8)
numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
tables = st.integers(2, 5).flatmap(
    lambda width: st.lists(st.tuples(words, st.lists(numbers, min_size=width, max_size=width)), min_size=1, max_size=5)
)
layouts, packings = st.sampled_from(list(FORMATS.values())), st.sampled_from(list(PACKINGS.values()))


@given(rows=tables, layout=layouts, packing=packings)
def test_any_table_is_read_back(read, rows, layout, packing):
    # A few floats can spell text by chance, and are then refused as a faulty row; zeros cannot.
    if layout in (FORMATS["binary"], FORMATS["binary without line ends"]):
        rows = [*rows[:1], ("zeros", [0.0] * len(rows[0][1])), *rows[1:]]
    assert read(packing(layout(rows))) == rows


@given(layout=layouts, packing=packings, start=st.integers(0, 500), cut=st.integers(0, 9), noise=st.binary(max_size=9))
def test_a_damaged_file_gives_a_sound_table_or_an_input_error(read, layout, packing, start, cut, noise):
    content = packing(layout(ROWS))
    start %= len(content)
    try:
        rows = read(content[:start] + noise + content[start + cut :])
    except InputError as error:
        assert "no-extension" in str(error)
    else:
        assert len({len(row) for _, row in rows}) == 1
        assert np.isfinite([row for _, row in rows]).all()
