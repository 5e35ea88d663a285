"""`casetag.features.keys` and `Featurizer.inputs`."""

import numpy as np
import tensorflow as tf

from casetag.features import keys
from casetag.features.bert import FineTunedBert
from casetag.features.featurizer import Featurizer, own_rows
from casetag.features.settings import LEARNED, FeatureSettings
from casetag.features.vectors import VectorTable
from casetag.features.vocabulary import FIRST_ID, PADDING, UNKNOWN
from casetag.serving.graph import casing
from casetag.serving.graph.pieces import GraphBertInputs
from casetag.serving.graph.strings import MISSING, cut, encode, head, length, lookup_table, ranges, replace, tail

Inputs = dict[str, tf.Tensor]


def _is_capital_letter(character: str) -> bool:
    return character.isalpha() and casing.is_capital(character)


def _is_other_letter(character: str) -> bool:
    return character.isalpha() and not casing.is_capital(character)


def _shape(words: tf.Tensor) -> tf.Tensor:
    classes = [(_is_other_letter, "x"), (_is_capital_letter, "X"), (str.isdigit, "d")]
    words = replace(words, *((f"[{ranges(test)}]", name) for test, name in classes), ("[^!-~]", "*"))
    return head(replace(words, *keys.SHAPE_RUNS), keys.SHAPE_LENGTH)


def _characters(words: tf.Tensor, limit: int) -> tf.Tensor:
    kept = tf.where(length(words) > limit, head(words, limit // 2) + tail(words, limit - limit // 2), words)
    return cut(tf.where(kept == "", " ", kept), ".").to_tensor("", shape=(None, limit))


def word_keys(kind: str, words: tf.Tensor, settings: FeatureSettings) -> tf.Tensor:
    """The words' keys for a learned embedding, (words, columns). Characters are padded with empty strings."""
    if kind == "shape":
        return _shape(words)[:, None]
    if kind in ("char-cnn", "char-lstm"):
        return _characters(words, settings.max_characters)
    forms = casing.fold(replace(words, keys.DIGIT_RUN)) if settings.fold_words else words
    if kind == "words":
        return forms[:, None]
    affix, sizes = (head, settings.prefix_lengths) if kind == "prefixes" else (tail, settings.suffix_lengths)
    return tf.stack([f"{size}:" + affix(forms, size) for size in sizes], axis=1)


class _StaticVectors(tf.Module):
    def __init__(self, table: VectorTable) -> None:
        super().__init__()
        self._rows = lookup_table({encode(word): table.row(word) for word in table.words})
        # A variable, since a graph's constants must together stay under 2 GB.
        self._matrix = tf.Variable(np.asarray(table.matrix), trainable=False)
        self._scale = table.scale

    def __call__(self, words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Each word's vector, whether it has one, and the form under which it was found."""
        folded = casing.fold(words)
        forms, rows = words, self._rows.lookup(words)
        for form in (folded, casing.title(words, folded), casing.upper(words)):
            found = self._rows.lookup(form)
            is_first = (rows == MISSING) & (found != MISSING)
            forms, rows = tf.where(is_first, form, forms), tf.where(is_first, found, rows)
        vectors = tf.cast(tf.gather(self._matrix, tf.maximum(rows, 0)), tf.float32) * self._scale
        return tf.where((rows != MISSING)[:, None], vectors, 0.0), rows != MISSING, forms


class GraphFeaturizer(tf.Module):
    """A featurizer's vocabularies and vectors as TensorFlow tables."""

    def __init__(self, featurizer: Featurizer) -> None:
        super().__init__()
        self._featurizer = featurizer
        self._vocabularies = {
            kind: lookup_table({encode(key): at for at, key in enumerate(vocabulary.keys, FIRST_ID)}, UNKNOWN)
            for kind, vocabulary in featurizer.vocabularies.items()
        }
        self._tables = {kind: _StaticVectors(table) for kind, table in featurizer.tables.items()}
        bert = featurizer.contextuals.get("bert")
        self._bert = GraphBertInputs(bert) if isinstance(bert, FineTunedBert) else None
        self._resources = [contextual.graph_resources for contextual in featurizer.contextuals.values()]

    def word_inputs(self, words: tf.Tensor) -> Inputs:
        settings, inputs = self._featurizer.settings, {}
        for kind in filter(LEARNED.__contains__, settings.sources):
            found = word_keys(kind, words, settings)
            ids = self._vocabularies[kind].lookup(found)
            inputs[kind] = tf.where(found == "", PADDING, ids) if kind in ("char-cnn", "char-lstm") else ids
        for kind, table in self._tables.items():
            inputs[kind], has_vector, forms = table(words)
            if kind in self._vocabularies:
                own = self._vocabularies[kind].lookup(forms)
                adds_nothing = (own == UNKNOWN) & (has_vector | (settings.missing_vectors == "zero"))
                inputs[own_rows(kind)] = tf.where(adds_nothing, PADDING, own)[:, None]
        return inputs

    def inputs(self, sentences: tf.RaggedTensor) -> Inputs:
        words, rows = tf.unique(sentences.values)
        mask = tf.sequence_mask(sentences.row_lengths())
        inputs = self.word_inputs(words) | {"mask": mask, "positions": sentences.with_values(rows).to_tensor()}
        for kind, contextual in self._featurizer.contextuals.items():
            if kind == "bert" and self._bert:
                inputs |= self._bert(sentences)
            else:
                inputs |= contextual.graph_inputs(sentences.to_tensor(), mask)
        return inputs
