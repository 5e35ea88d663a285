"""`Recaser.tokens`: the rules around a truecaser's guesses."""

import re

import tensorflow as tf

from casetag.rewriting.capitals import Recaser
from casetag.serving.graph import casing
from casetag.serving.graph.phrases import GraphPhrases, Phrase
from casetag.serving.graph.strings import Codes, keep, matches, ranges, replace
from casetag.serving.graph.verbatim import is_verbatim


def _case_marks(strings: tf.Tensor) -> tf.Tensor:
    """`A` for each capital, `a` for each small letter, and any other character as it is."""
    return replace(strings, (f"[{ranges(str.isupper)}]", "A"), (f"[{ranges(str.islower)}]", "a"))


def _copy_case(patterns: tf.Tensor, lowercased: tf.Tensor) -> tf.Tensor:
    letters, marks = Codes.of(replace(_case_marks(patterns), ("[^Aa]", ""))), Codes.of(_case_marks(lowercased))
    is_letter = (marks.values == ord("A")) | (marks.values == ord("a"))
    word_of = tf.ragged.row_splits_to_segment_ids(marks.splits)
    letters_before = tf.pad(tf.cumsum(tf.cast(is_letter, tf.int64)), [[1, 0]])
    paired = letters_before[:-1] + tf.gather(letters.splits - tf.gather(letters_before, marks.splits), word_of)
    has_pair = is_letter & (paired < tf.gather(letters.splits, word_of + 1))
    is_capital = tf.gather(tf.pad(letters.values, [[1, 0]]), tf.where(has_pair, paired + 1, 0)) == ord("A")
    return casing.capitalise(lowercased, is_capital)


class GraphRecaser(tf.Module):
    """Merges a model's guesses with what the writer typed, and with fixed spellings."""

    def __init__(self, recaser: Recaser) -> None:
        super().__init__()
        phrases = [Phrase(one, one, recaser.words.spell(one).get(0, one[0])) for one in recaser.words.phrases]
        self._spellings = GraphPhrases(phrases, "", recaser.language) if phrases else None
        self._endings = "|".join(map(re.escape, sorted(recaser.language.number_endings)))

    def __call__(self, sentences: tf.RaggedTensor, guesses: tf.Tensor) -> tf.Tensor:
        typed = sentences.values
        spellings = self._spellings(sentences) if self._spellings else tf.zeros_like(typed)
        guesses = tf.where(spellings != "", spellings, guesses)
        words, rows = tf.unique(typed)
        verbatim = tf.gather(is_verbatim(words), rows)
        is_caseless = casing.is_shouted(keep(sentences, matches(typed, f"[{ranges(str.isalpha)}]+") | ~verbatim))
        keeps_capitals = casing.has_capital(typed) & ~tf.gather(is_caseless, sentences.value_rowids())
        digit, lowercased = ranges(str.isdecimal), casing.lower(typed)
        has_ending = matches(typed, f"[{digit}.,:]*[{digit}](?i:{self._endings})") & bool(self._endings)
        recased = tf.where(has_ending & (spellings == ""), lowercased, _copy_case(guesses, lowercased))
        return tf.where((guesses == typed) | keeps_capitals | verbatim, typed, recased)
