"""`casetag.pipeline.labelling`: the rules that follow the model."""

from collections.abc import Sequence

import tensorflow as tf

from casetag.api.tagger import Tagger
from casetag.runtime.labels import Output
from casetag.serving.graph.model import Answers, GraphModel
from casetag.serving.graph.phrases import GraphPhrases, Phrase
from casetag.serving.graph.recasing import GraphRecaser
from casetag.serving.graph.strings import matches
from casetag.text.spans import OUTSIDE


def _joined(first: Answers, second: Answers) -> Answers:
    """The entities of both, in IOB2. Of two that overlap, the first's stays."""
    span_of = tf.cumsum(tf.cast(~matches(second[0], "I-.*"), tf.int32))
    is_taken = tf.math.unsorted_segment_max(tf.cast(first[0] != OUTSIDE, tf.int32), span_of, tf.size(span_of) + 1)
    joins = (second[0] != OUTSIDE) & (tf.gather(is_taken, span_of) == 0)
    return tf.where(joins, second[0], first[0]), tf.where(joins, second[1], first[1])


class GraphLabeller(tf.Module):
    """Some of a tagger's heads, with its recasing rules, its further entities and its word list."""

    def __init__(self, tagger: Tagger, outputs: Sequence[Output]) -> None:
        super().__init__()
        self._model, self._count = GraphModel(tagger.model.with_outputs(*tagger.labeller.needed(outputs))), len(outputs)
        self._recaser = GraphRecaser(tagger.recaser)
        listed = [
            Phrase(tokens, [f"B-{kind}"] + [f"I-{kind}"] * (len(tokens) - 1), f"B-{kind}")
            for tokens, kind in tagger.recaser.words.entities
        ]
        self._listed = GraphPhrases(listed, OUTSIDE, tagger.recaser.language) if listed else None

    def __call__(self, sentences: tf.RaggedTensor, run_on: tf.Tensor) -> dict[str, Answers]:
        """Each head's answers, by its column. See `GraphModel` for `run_on`."""
        found, answers = self._model(sentences, run_on), {}
        for head, (tags, confidence) in zip(self._model.outputs, found[: self._count], strict=False):
            task = head.output.task
            if task.recases:
                tags = self._recaser(sentences, tags)
            if task.has_spans and len(found) > self._count:
                tags, confidence = _joined((tags, confidence), found[-1])
            if task.has_spans and self._listed:
                listed = self._listed(sentences)
                tags, confidence = _joined((listed, tf.where(listed == OUTSIDE, confidence, 1.0)), (tags, confidence))
            answers[head.output.column] = tags, confidence
        return answers
