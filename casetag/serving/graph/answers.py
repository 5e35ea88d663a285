"""`Output.answer`: from the label of each unit to what a user gets for each token."""

import tensorflow as tf

from casetag.runtime.labels import Output
from casetag.serving.graph import casing
from casetag.serving.graph.strings import MISSING, Codes, encode, lookup_table, ranges, replace
from casetag.tasks.truecase import CASE_LABELS

_LOWER, _TITLE, _UPPER = map(CASE_LABELS.index, ("lower", "title", "upper"))


def _mixed_case(lowercased: tf.Tensor) -> tf.Tensor:
    """A capital at the start of each part of a word."""
    # Each character becomes one mark: `-` after which a part starts, `w` in a part, `W` at its start.
    marks = replace(
        lowercased,
        (r"^mc", "m-"),
        (r"^([^\n])['’]", r"\1-"),
        ("[-./&_]", "-"),
        (f"[{ranges(str.isalnum)}]", "w"),
        ("(^|-)w", r"\1W"),
    )
    return casing.capitalise(lowercased, Codes.of(marks).values == ord("W"))


class GraphOutput(tf.Module):
    """A head's labels, and a truecaser's irregular forms."""

    def __init__(self, output: Output) -> None:
        super().__init__()
        self.output = output
        self._forms = lookup_table({encode(folded): row for row, folded in enumerate(output.forms)})

    def answer(self, tokens: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        """`labels` has an id for each token or, from a character truecaser, for each character of each token."""
        output = self.output
        if not output.task.recases:
            return tf.gather(output.label_answers(), labels)
        lowercased = casing.lower(tokens)
        if len(output.labels) < len(CASE_LABELS):
            return casing.capitalise(lowercased, labels == _TITLE)
        title = casing.title(tokens, lowercased)
        rows = self._forms.lookup(casing.fold(tokens))
        forms = tf.gather([encode(form) for form in ("", *output.forms.values())], rows + 1)
        capitalised = tf.where(rows != MISSING, forms, tf.where(labels == _TITLE, title, _mixed_case(lowercased)))
        return tf.where(labels == _LOWER, lowercased, tf.where(labels == _UPPER, casing.upper(tokens), capitalised))
