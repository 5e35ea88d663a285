"""`casetag.rewriting.word_list`'s search for a user's words and phrases."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import tensorflow as tf

from casetag.languages import Language
from casetag.serving.graph import casing
from casetag.serving.graph.strings import MISSING, SEPARATOR, columns, encode, lookup_table
from casetag.text.casing import fold


class Phrase(NamedTuple):
    """Tokens, a value for each, and the first one's value where it opens a sentence."""

    tokens: list[str]
    values: list[str]
    opening: str


def _without_overlaps(rows: tf.Tensor, sizes: tf.Tensor) -> tf.Tensor:
    """Each token's row, from those of the phrases that start at each token. An earlier phrase wins."""
    # A loop is slow, so it visits only the tokens where a phrase starts, and the first, since it needs one.
    starts = tf.cast(tf.where((sizes > 0) | (tf.range(tf.size(sizes)) == 0))[:, 0], tf.int32)
    ends = tf.scan(lambda end, one: tf.where(one[0] < end, end, one[1]), (starts, starts + tf.gather(sizes, starts)), 0)
    is_taken = starts >= tf.pad(ends, [[1, 0]])[:-1]
    places = tf.ragged.range(starts, tf.where(is_taken, ends, starts))
    firsts = tf.gather(starts, places.value_rowids())
    return tf.scatter_nd(places.values[:, None], tf.gather(rows, firsts) + places.values - firsts, tf.shape(rows))


def _is_among(strings: tf.Tensor, words: Collection[str]) -> tf.Tensor:
    return tf.reduce_any(strings[:, None] == tf.constant(sorted(words), tf.string), axis=1)


class GraphPhrases(tf.Module):
    """One or more phrases. A token outside them has `default`, and so has a name that is an ordinary word there."""

    def __init__(self, phrases: Sequence[Phrase], default: str, language: Language) -> None:
        super().__init__()
        rows: dict[bytes, int] = {}
        values, openings = [default], [default]
        for phrase in phrases:
            rows[SEPARATOR.join(encode(fold(token)) for token in phrase.tokens)] = len(values)
            values += phrase.values
            openings += [phrase.opening, *phrase.values[1:]]
        self._rows, self._language = lookup_table(rows), language
        self._values, self._openings = tuple(map(encode, values)), tuple(map(encode, openings))
        self._longest = max(len(phrase.tokens) for phrase in phrases)
        self._has_names = any(encode(name) in rows for name in language.common_names | language.rare_names)

    def _is_ordinary(self, folded: tf.Tensor, is_first: tf.Tensor, is_last: tf.Tensor) -> tf.Tensor:
        language, padded = self._language, tf.pad(folded, [[1, 1]], constant_values="")
        before, after = tf.where(is_first, "", padded[:-2]), tf.where(is_last, "", padded[2:])
        has_cue = _is_among(before, language.ordinary_cues) | _is_among(before + " _ " + after, language.ordinary_cues)
        is_named = _is_among(before, language.before_names) | _is_among(after, language.after_names)
        is_rare = _is_among(folded, language.rare_names)
        return tf.where(_is_among(folded, language.common_names), has_cue, is_rare & ~is_named)

    def __call__(self, sentences: tf.RaggedTensor) -> tf.Tensor:
        """Each token's value."""
        folded = keys = casing.fold(sentences.values)
        is_first = columns(sentences) == 0
        room = tf.gather(sentences.row_lengths(), sentences.value_rowids()) - columns(sentences)
        rows = sizes = tf.zeros_like(keys, tf.int32)
        for size in range(1, self._longest + 1):
            found = self._rows.lookup(keys)
            fits = (found != MISSING) & (room >= size)
            if size == 1 and self._has_names:
                fits &= ~self._is_ordinary(folded, is_first, room == 1)
            rows, sizes = tf.where(fits, found, rows), tf.where(fits, size, sizes)
            keys += SEPARATOR + tf.pad(folded, [[0, size]], constant_values="")[size:]
        rows = _without_overlaps(rows, sizes)
        return tf.where(is_first, tf.gather(self._openings, rows), tf.gather(self._values, rows))
