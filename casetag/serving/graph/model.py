"""`Tagger.predictions`: a model's input transform, its network and its decoders."""

from collections.abc import Callable

import keras
import tensorflow as tf

from casetag.corpora.flavors import get_flavor
from casetag.network.build import build_network, decoder_of
from casetag.network.recurrent import BiLstm
from casetag.runtime.model import Model
from casetag.runtime.prediction import CONTEXT_UNITS, STRETCH_UNITS, run_on_window
from casetag.serving.graph import casing
from casetag.serving.graph.answers import GraphOutput
from casetag.serving.graph.features import GraphFeaturizer
from casetag.serving.graph.readable import run_on_labels
from casetag.serving.graph.strings import columns, cut, join, keep, length

#: An answer and its probability for each token, with the sentences laid end to end.
Answers = tuple[tf.Tensor, tf.Tensor]


def _even(lengths: tf.Tensor, window: int) -> tf.Tensor:
    """For each sentence, the least size of window at which it takes no more of them."""
    edges = 2 * CONTEXT_UNITS
    inner = tf.maximum(lengths - edges, 1)
    count = (inner + window - edges - 1) // (window - edges)
    return (inner + count - 1) // count + edges


def _windows(units: tf.RaggedTensor, sizes: tf.Tensor | int) -> tuple[tf.RaggedTensor, tf.Tensor]:
    """The sentences in overlapping windows, and for each unit the window and the step that answer for it."""
    lengths = units.row_lengths()
    excess, strides = tf.maximum(lengths - sizes, 0), tf.zeros_like(lengths) + sizes - 2 * CONTEXT_UNITS
    numbers = tf.ragged.range(tf.sign(lengths) + (excess + strides - 1) // strides)
    sentence_of = numbers.value_rowids()
    offsets = tf.minimum(numbers.values * tf.gather(strides, sentence_of), tf.gather(excess, sentence_of))
    starts = tf.gather(units.row_splits, sentence_of) + offsets
    positions = tf.ragged.range(starts, starts + tf.gather(lengths - excess, sentence_of))
    first, after = (tf.gather(numbers.row_splits, units.value_rowids() + more) for more in (0, 1))
    passed = tf.maximum(columns(units) - CONTEXT_UNITS, 0) // tf.gather(strides, units.value_rowids())
    window_of = tf.minimum(first + passed, after - 1)
    steps = tf.stack([window_of, tf.range(units.row_splits[-1]) - tf.gather(starts, window_of)], axis=1)
    return positions.with_values(tf.gather(units.values, positions.values)), steps


def _by_token(sentences: tf.RaggedTensor, labels: tf.Tensor, probabilities: tf.Tensor) -> Answers:
    """From the characters of each joined sentence: the labels less the spaces', and each token's least probability."""
    lengths, has_space = length(sentences.values), tf.cast(columns(sentences) > 0, tf.int32)
    runs = tf.repeat(tf.range(2 * tf.size(lengths)), tf.reshape(tf.stack([has_space, lengths], axis=1), [-1]))
    least = tf.math.unsorted_segment_min(probabilities, runs, 2 * tf.size(lengths))[1::2]
    return tf.boolean_mask(labels, runs % 2 == 1), tf.minimum(least, 1.0)


class GraphModel(tf.Module):
    """A neural model from tokens to answers. The first sentence of a batch must have a character."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        network, self._settings = build_network(model, model.weights), model.settings
        for layer in network.layers:
            # On a GPU the stock layer would put in cuDNN, which a server without one cannot run.
            if isinstance(bilstm := getattr(layer, "bilstm", layer), BiLstm):
                bilstm.stock = False
        # The SavedModel tracks the variables alone, so that it holds nothing of Keras.
        self._variables = [weight.value for weight in network.weights]
        self._network: Callable[[], keras.Model] = lambda: network
        self._featurizer = GraphFeaturizer(model.featurizer)
        self._truecaser = GraphModel(model.truecaser) if model.truecaser else None
        self.outputs = [GraphOutput(output) for output in model.outputs]
        self._run_on_window = run_on_window(model)
        self._caseless = [output.task.learns_from_text for output in model.outputs]

    def _transform(self, sentences: tf.RaggedTensor) -> tf.RaggedTensor:
        """The text as a model of this flavor reads it."""
        reads = get_flavor(self._settings.training.casing).input
        if reads != "unchanged":
            sentences = sentences.with_values(casing.fold(sentences.values))
        if reads == "truecased":
            assert self._truecaser is not None
            at = [head.output.task.recases for head in self._truecaser.outputs].index(True)
            sentences = sentences.with_values(self._truecaser(sentences)[at][0])
        if self._settings.features.fold_shouting:
            tokens, is_shouted = sentences.values, tf.gather(casing.is_shouted(sentences), sentences.value_rowids())
            sentences = sentences.with_values(tf.where(is_shouted, casing.fold(tokens), tokens))
        return sentences

    def _units(self, sentences: tf.RaggedTensor) -> tf.RaggedTensor:
        if self._settings.features.unit == "word":
            return sentences
        # TensorFlow's own join leaves out the separator after an empty first token.
        return cut(join(sentences.with_values(tf.where(columns(sentences) > 0, " ", "") + sentences.values)), ".")

    def _scores(self, units: tf.RaggedTensor, run_on: tf.Tensor | bool) -> list[tf.Tensor]:
        """Each head's scores, (units, labels)."""
        windows, steps = _windows(
            units, tf.where(run_on, _even(units.row_lengths(), self._run_on_window), STRETCH_UNITS)
        )
        scores = self._network()(self._featurizer.inputs(windows), training=False)
        return [tf.gather_nd(scores[head.name], steps) for head in self._settings.heads]

    def _scores_in_two_cases(
        self, sentences: tf.RaggedTensor, folded: tf.RaggedTensor, run_on: tf.Tensor | bool
    ) -> list[tf.Tensor]:
        """A head that learns from text reads it lowercased, so the sentences with capitals go into the batch twice."""
        sentence_of = sentences.value_rowids()
        differs = tf.cast(sentences.values != folded.values, tf.int32)
        is_repeated = tf.gather(tf.math.unsorted_segment_max(differs, sentence_of, sentences.nrows()), sentence_of)
        count = tf.size(is_repeated)
        rows = tf.where(is_repeated > 0, count + tf.cumsum(is_repeated, exclusive=True), tf.range(count))
        scores = self._scores(tf.concat([sentences, keep(folded, is_repeated > 0)], axis=0), run_on)
        return [
            tf.gather(part, rows) if is_caseless else part[:count]
            for part, is_caseless in zip(scores, self._caseless, strict=True)
        ]

    def __call__(self, sentences: tf.RaggedTensor, run_on: tf.Tensor | bool = False) -> list[Answers]:
        """Each head's answers. With `run_on`, each row is a whole text, read as `Tagger.punctuate` reads it."""
        sentences = self._transform(sentences)
        folded = sentences.with_values(casing.fold(sentences.values))
        units = self._units(folded if all(self._caseless) else sentences)
        is_mixed = any(self._caseless) and not all(self._caseless)
        all_scores = self._scores_in_two_cases(sentences, folded, run_on) if is_mixed else self._scores(units, run_on)
        mask = tf.sequence_mask(units.row_lengths())
        answers, steps = [], tf.where(mask)
        for head, scores in zip(self.outputs, all_scores, strict=True):
            padded = tf.scatter_nd(steps, scores, [*tf.unstack(tf.shape(mask, tf.int64)), scores.shape[1]])
            decoded = decoder_of(self._network(), head.output).decode(padded, mask, head.output.constraints())
            labels, probabilities = (tf.gather_nd(part, steps) for part in decoded)
            if head.output.task.adds_marks:
                labels = tf.where(run_on, run_on_labels(head.output, scores, units), tf.cast(labels, tf.int32))
            if self._settings.features.unit == "character":
                labels, probabilities = _by_token(sentences, labels, probabilities)
            answers.append((head.answer(folded.values, labels), probabilities))
        return answers
