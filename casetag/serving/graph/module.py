"""What the SavedModel is made of: `Tagger.predict` behind its signatures."""

from functools import partial
from pathlib import Path

import tensorflow as tf

from casetag.api.tagger import Tagger
from casetag.runtime.protobuf import message
from casetag.serving.graph.labelling import GraphLabeller
from casetag.serving.graph.model import Answers
from casetag.serving.graph.readable import readable
from casetag.serving.graph.strings import split
from casetag.serving.signatures import SENTENCES, TEXT, TOKENS, signatures
from casetag.text.mark_style import MarkStyle

WARM_UP_FILE = "assets.extra/tf_serving_warmup_requests"
_SAMPLES = ["met sarah at goldman sachs in austin .", "WE MET IN OSLO", "She bought 3 iPhones in Zürich :)"]
_INPUTS = {
    TOKENS: tf.TensorSpec((None, None), tf.string, TOKENS),
    SENTENCES: tf.TensorSpec((None,), tf.string, SENTENCES),
    TEXT: tf.TensorSpec((None,), tf.string, TEXT),
}


def _prediction_log(signature: str, input: str) -> bytes:
    """A `PredictionLog` of one request. The package that defines it pins its own version of TensorFlow."""
    strings = _split(tf.constant(_SAMPLES)) if input == TOKENS else _SAMPLES
    inputs = message({1: input, 2: tf.make_tensor_proto(strings).SerializeToString()})
    request = message({1: message({3: signature}), 2: inputs})
    return message({6: message({1: request})})


def _valid_utf8(strings: tf.Tensor) -> tf.Tensor:
    return tf.strings.unicode_transcode(strings, "UTF-8", "UTF-8", errors="replace")


def _split(sentences: tf.Tensor) -> tf.Tensor:
    return split(_valid_utf8(sentences)).to_tensor()


def _text(style: MarkStyle, tokens: tf.Tensor, marks: Answers, recased: Answers | None = None) -> tf.Tensor:
    """Each row of padded tokens as readable text."""
    is_token = tokens != ""
    words = tf.ragged.boolean_mask(tokens if recased is None else recased[0], is_token)
    return readable(words, tf.boolean_mask(marks[0], is_token), style)


class TaggerModule(tf.Module):
    """Every output but `text` is (batch, time), with empty strings and zeros at the padding."""

    def __init__(self, tagger: Tagger) -> None:
        super().__init__()
        # Behind a function, or TensorFlow would try to track them.
        self._signatures = partial(signatures, tagger)
        self._style = partial(getattr, tagger.model, "mark_style")
        columns = [column for signature in signatures(tagger).values() for column in signature.columns]
        self._labeller = GraphLabeller(tagger, tagger.outputs(columns))
        inputs = [_INPUTS[TOKENS], tf.TensorSpec((), tf.bool)]
        self._function = tf.function(self._tag, input_signature=inputs, autograph=False)

    def signature(self, name: str) -> tf.types.experimental.ConcreteFunction:
        """One signature, traced. They all call one function, so the file holds the network once."""
        signature = self._signatures()[name]

        def answer(strings: tf.Tensor) -> dict[str, tf.Tensor]:
            tokens = strings if signature.input == TOKENS else _split(strings)
            answers = self._function(tokens, tf.constant(signature.input == TEXT))
            if signature.input == TEXT:
                return {TEXT: _text(self._style(), tokens, *(answers[column] for column in signature.columns))}
            return signature.name_outputs(answers, tokens)

        return tf.function(answer, input_signature=[_INPUTS[signature.input]], autograph=False).get_concrete_function()

    def save(self, folder: Path) -> None:
        """Fill an empty folder with the SavedModel, and the requests that TensorFlow Serving warms it up with."""
        options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
        try:
            tf.saved_model.save(self, str(folder), {name: self.signature(name) for name in self._signatures()}, options)
            (folder / WARM_UP_FILE).parent.mkdir()
            with tf.io.TFRecordWriter(str(folder / WARM_UP_FILE)) as records:
                for name, signature in self._signatures().items():
                    records.write(_prediction_log(name, signature.input))
        except tf.errors.OpError as error:
            raise OSError(f"the SavedModel could not be written: {error.message}") from None

    def _tag(self, tokens: tf.Tensor, run_on: tf.Tensor) -> dict[str, Answers]:
        is_token = tf.cumsum(tf.cast(tokens != "", tf.int32), axis=1, reverse=True) > 0
        steps = tf.where(is_token)
        # A sentence of one token goes first, because many operations fail on a batch that has none.
        values = tf.concat([["."], _valid_utf8(tf.gather_nd(tokens, steps))], axis=0)
        lengths = tf.concat([[1], tf.math.count_nonzero(is_token, axis=1)], axis=0)
        sentences = tf.RaggedTensor.from_row_lengths(values, lengths, validate=False)
        rows = tf.reshape(tf.cumsum(tf.reshape(tf.cast(is_token, tf.int32), [-1])), tf.shape(tokens))

        def padded(flat: tf.Tensor) -> tf.Tensor:
            return tf.where(is_token, tf.gather(flat, rows), tf.zeros((), flat.dtype))

        answers = self._labeller(sentences, run_on)
        return {column: (padded(tags), padded(sure)) for column, (tags, sure) in answers.items()}
