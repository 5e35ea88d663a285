"""`Tagger.punctuate` for plain words: the marks, and a capital at the start of each sentence."""

import tensorflow as tf

from casetag.runtime.labels import Output
from casetag.serving.graph import casing
from casetag.serving.graph.strings import columns, join, matches, ranges
from casetag.text.mark_style import MarkStyle
from casetag.text.marks import COMMAS, ENDS, MARKS


def run_on_labels(output: Output, scores: tf.Tensor, texts: tf.RaggedTensor) -> tf.Tensor:
    """The best label for each word of some texts. That of a text's last word is one that ends a sentence."""
    is_last = columns(texts) + 1 == tf.gather(texts.row_lengths(), texts.value_rowids())
    goes_on = [MARKS[label] in ("", ",") for label in output.labels]
    return tf.argmax(tf.where(is_last[:, None] & goes_on, scores.dtype.min, scores), axis=1, output_type=tf.int32)


def readable(texts: tf.RaggedTensor, labels: tf.Tensor, style: MarkStyle) -> tf.Tensor:
    """One string for each row of recased words, from the name of the mark that is missing after each."""
    marks = tf.zeros_like(labels)
    for label, mark in MARKS.items():
        marks = tf.where(labels == label, style.written(mark), marks)
    words = texts.values + tf.where(matches(texts.values, f".*[{ranges(str.isalnum)}]"), marks, "")
    is_first = columns(texts) == 0
    opens = is_first | tf.roll(matches(words, f".*[{ENDS}]"), 1, axis=0)
    # An address, and a word such as `iPhone`, stay as they are.
    is_plain = matches(texts.values, f"[{ranges(str.isalpha)}'’-]+[{COMMAS}{ENDS}]?") & ~casing.has_capital(words)
    words = tf.where(opens & is_plain, casing.title(words, words), words)
    return join(texts.with_values(tf.where(is_first, "", " ") + words))
