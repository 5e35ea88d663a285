"""Operations on vectors of UTF-8 strings.

Classes of characters are spelled out from Python's tables, since those in TensorFlow's RE2 and ICU are of other
versions of Unicode.
"""

import sys
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
import tensorflow as tf

#: No UTF-8 text holds this byte.
SEPARATOR = b"\xff"
MISSING = -1


@cache
def every_character() -> str:
    """All code points in order, so that a character's index is its code."""
    return np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


@cache
def ranges(belongs: Callable[[str], object]) -> str:
    """The characters that pass a test, as the inside of an RE2 character class."""
    members = np.fromiter(map(belongs, every_character()), bool)
    edges = np.flatnonzero(np.diff(members, prepend=False, append=False)).reshape(-1, 2)
    return "".join(rf"\x{{{first:x}}}-\x{{{after - 1:x}}}" for first, after in edges.tolist())


def matches(strings: tf.Tensor, pattern: str) -> tf.Tensor:
    """Whether the pattern matches the whole of each string."""
    return tf.strings.regex_full_match(strings, f"(?s){pattern}")


def replace(strings: tf.Tensor, *changes: tuple[str, str | bytes]) -> tf.Tensor:
    """Apply each pair of a pattern and its replacement in turn."""
    for pattern, replacement in changes:
        strings = tf.strings.regex_replace(strings, f"(?s){pattern}", replacement)
    return strings


def length(strings: tf.Tensor) -> tf.Tensor:
    """In characters."""
    return tf.strings.length(strings, unit="UTF8_CHAR")


def head(strings: tf.Tensor, count: int) -> tf.Tensor:
    """`string[:count]`."""
    return tf.strings.substr(strings, 0, count, unit="UTF8_CHAR")


def tail(strings: tf.Tensor, count: int | tf.Tensor) -> tf.Tensor:
    """The last `count` characters, or as many as there are."""
    lengths = length(strings)
    return tf.strings.substr(strings, tf.maximum(lengths - count, 0), lengths, unit="UTF8_CHAR")


def join(rows: tf.RaggedTensor) -> tf.Tensor:
    """One string for each row."""
    return tf.strings.unsorted_segment_join(rows.values, rows.value_rowids(), rows.nrows())


def cut(strings: tf.Tensor, pattern: str) -> tf.RaggedTensor:
    """Each string in pieces, one for each match. The matches must cover it."""
    pieces = tf.strings.split(replace(strings, (pattern, rb"\0" + SEPARATOR)), SEPARATOR)
    return keep(pieces, pieces.values != "")


def split(strings: tf.Tensor, is_space: Callable[[str], object] = str.isspace) -> tf.RaggedTensor:
    """`str.split`."""
    words = tf.strings.split(replace(strings, (f"[{ranges(is_space)}]+", SEPARATOR)), SEPARATOR)
    return keep(words, words.values != "")


def keep(rows: tf.RaggedTensor, is_kept: tf.Tensor) -> tf.RaggedTensor:
    """The rows with only the values that a flat mask marks."""
    kept_before = tf.pad(tf.cumsum(tf.cast(is_kept, tf.int64)), [[1, 0]])
    values = tf.gather(rows.values, tf.where(is_kept)[:, 0])
    return tf.RaggedTensor.from_row_splits(values, tf.gather(kept_before, rows.row_splits), validate=False)


def columns(rows: tf.RaggedTensor) -> tf.Tensor:
    """Each value's index in its row."""
    return tf.range(rows.row_splits[-1]) - tf.gather(rows.row_splits, rows.value_rowids())


class Codes(NamedTuple):
    """Strings as their code points, laid end to end, and where each string starts."""

    splits: tf.Tensor
    values: tf.Tensor

    @classmethod
    def of(cls, strings: tf.Tensor) -> "Codes":
        return cls(*tf.raw_ops.UnicodeDecode(input=strings, input_encoding="UTF-8"))

    def strings(self, values: tf.Tensor) -> tf.Tensor:
        """Strings of the same lengths from other code points."""
        return tf.raw_ops.UnicodeEncode(input_values=values, input_splits=self.splits, output_encoding="UTF-8")


def translate(codes: tf.Tensor, table: Mapping[int, int]) -> tf.Tensor:
    """`str.translate` on code points."""
    keys, values = (tf.constant(part) for part in zip(*sorted(table.items()), strict=True))
    rows = tf.minimum(tf.searchsorted(keys, codes), len(table) - 1)
    return tf.where(tf.gather(keys, rows) == codes, tf.gather(values, rows), codes)


def encode(text: str) -> bytes:
    """A model's own string as UTF-8. One with a lone surrogate then equals no input."""
    return text.encode(errors="surrogatepass")


def lookup_table(entries: Mapping[bytes, int], default: int = MISSING) -> tf.lookup.StaticHashTable:
    """A table from strings to numbers."""
    entries = entries or {SEPARATOR: default}  # TensorFlow refuses an empty table.
    keys, values = tf.constant(list(entries), tf.string), tf.constant(list(entries.values()), tf.int32)
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), default)
