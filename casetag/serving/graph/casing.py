"""`casetag.text.casing`, on vectors of strings."""

from collections.abc import Callable
from functools import cache

import tensorflow as tf

from casetag.serving.graph.strings import Codes, every_character, head, join, length, ranges, replace, tail, translate
from casetag.text import casing


@cache
def _table(change: Callable[[str], str]) -> dict[int, int]:
    cased = (character for character in every_character() if character.swapcase() != character)
    return {ord(character): ord(change(character)) for character in cased if change(character) != character}


def is_capital(character: str) -> bool:
    """`has_capital` of one character, for `ranges`. It leaves the library's own tables small."""
    return ord(character) in _table(casing.lower)


def _is_letter(character: str) -> bool:
    return character.isalnum() and not character.isdecimal()


def _change(strings: tf.Tensor, change: Callable[[str], str]) -> tf.Tensor:
    codes = Codes.of(strings)
    return codes.strings(translate(codes.values, _table(change)))


def fold(strings: tf.Tensor) -> tf.Tensor:
    return _change(strings, casing.fold)


def lower(strings: tf.Tensor) -> tf.Tensor:
    letters = ranges(_is_letter)
    return _change(replace(strings, (f"([{letters}])Σ($|[^{letters}])", r"\1ς\2")), casing.lower)


def upper(strings: tf.Tensor) -> tf.Tensor:
    return _change(strings, casing.upper)


def title(strings: tf.Tensor, lowercased: tf.Tensor) -> tf.Tensor:
    """A capital first character, and the rest from `lowercased`: the same strings after `lower` or `fold`."""
    return upper(head(strings, 1)) + tail(lowercased, tf.maximum(length(strings) - 1, 0))


def capitalise(strings: tf.Tensor, marks: tf.Tensor) -> tf.Tensor:
    """The strings with capitals where `marks`, one for each character of each string, is true."""
    codes = Codes.of(strings)
    return codes.strings(tf.where(marks, translate(codes.values, _table(casing.upper)), codes.values))


def has_capital(strings: tf.Tensor) -> tf.Tensor:
    return _change(strings, casing.lower) != strings


def is_shouted(sentences: tf.RaggedTensor) -> tf.Tensor:
    """Whether each sentence has capitals and no small letter."""
    texts = join(sentences)
    return (upper(texts) == texts) & has_capital(texts)
