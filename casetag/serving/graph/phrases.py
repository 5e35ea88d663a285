"""`casetag.rewriting.word_list`'s search for a user's words and phrases."""

from collections.abc import Sequence

import tensorflow as tf

from casetag.serving.graph import casing
from casetag.serving.graph.strings import MISSING, SEPARATOR, columns, encode, lookup_table
from casetag.text.casing import fold


def _without_overlaps(rows: tf.Tensor, sizes: tf.Tensor) -> tf.Tensor:
    """Each token's row, from those of the phrases that start at each token. An earlier phrase wins."""

    def step(before: tuple[tf.Tensor, ...], here: tuple[tf.Tensor, ...]) -> tuple[tf.Tensor, ...]:
        row, left = before
        return tf.where(left > 1, row + 1, here[0]), tf.where(left > 1, left - 1, here[1])

    return tf.scan(step, (rows, sizes), (0, 0))[0]


class GraphPhrases(tf.Module):
    """One or more phrases, each as its tokens and a value for each of them. Any other token has `default`."""

    def __init__(self, phrases: Sequence[tuple[list[str], list[str]]], default: str) -> None:
        super().__init__()
        rows: dict[bytes, int] = {}
        values = [default]
        for tokens, more in phrases:
            rows[SEPARATOR.join(encode(fold(token)) for token in tokens)] = len(values)
            values += more
        self._rows, self._values = lookup_table(rows), tuple(map(encode, values))
        self._longest = max(len(tokens) for tokens, _ in phrases)

    def __call__(self, sentences: tf.RaggedTensor) -> tf.Tensor:
        """Each token's value."""
        folded = keys = casing.fold(sentences.values)
        room = tf.gather(sentences.row_lengths(), sentences.value_rowids()) - columns(sentences)
        rows = sizes = tf.zeros_like(keys, tf.int32)
        for size in range(1, self._longest + 1):
            found = self._rows.lookup(keys)
            fits = (found != MISSING) & (room >= size)
            rows, sizes = tf.where(fits, found, rows), tf.where(fits, size, sizes)
            keys += SEPARATOR + tf.pad(folded, [[0, size]], constant_values="")[size:]
        return tf.gather(self._values, _without_overlaps(rows, sizes) if self._longest > 1 else rows)
