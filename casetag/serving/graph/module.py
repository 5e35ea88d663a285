"""What the SavedModel is made of: `Tagger.predict` behind two signatures."""

from pathlib import Path

import tensorflow as tf

from casetag.api.tagger import Tagger
from casetag.runtime.protobuf import message
from casetag.serving.graph.model import GraphModel
from casetag.serving.graph.recasing import GraphRecaser
from casetag.serving.graph.strings import SEPARATOR, keep, ranges, replace
from casetag.serving.signatures import DEFAULT, INPUTS, SPLITTING, name_outputs

Outputs = dict[str, tf.Tensor]

WARM_UP_FILE = "assets.extra/tf_serving_warmup_requests"
_SAMPLES = ["met sarah at goldman sachs in austin .", "WE MET IN OSLO", "She bought 3 iPhones in Zürich :)"]


def _prediction_log(signature: str, strings: tf.Tensor) -> bytes:
    """A `PredictionLog` of one request. The package that defines it pins its own version of TensorFlow."""
    inputs = message({1: INPUTS[signature], 2: tf.make_tensor_proto(strings).SerializeToString()})
    request = message({1: message({3: signature}), 2: inputs})
    return message({6: message({1: request})})


def _valid_utf8(strings: tf.Tensor) -> tf.Tensor:
    return tf.strings.unicode_transcode(strings, "UTF-8", "UTF-8", errors="replace")


class TaggerModule(tf.Module):
    """Every output is (batch, time), with empty strings and zeros at the padding."""

    def __init__(self, tagger: Tagger) -> None:
        super().__init__()
        self._columns, self._model = tagger.columns, GraphModel(tagger.model)
        self._recaser = GraphRecaser(tagger.recaser)
        tokens, sentences = (
            tf.TensorSpec(shape, tf.string, INPUTS[name])
            for name, shape in ((DEFAULT, (None, None)), (SPLITTING, (None,)))
        )
        self._functions = {
            DEFAULT: tf.function(self._tag, input_signature=[tokens], autograph=False),
            SPLITTING: tf.function(self._split_and_tag, input_signature=[sentences], autograph=False),
        }

    def signature(self, name: str) -> tf.types.experimental.ConcreteFunction:
        """One signature, traced."""
        return self._functions[name].get_concrete_function()

    def save(self, folder: Path) -> None:
        """Fill an empty folder with the SavedModel, and the requests that TensorFlow Serving warms it up with."""
        options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
        try:
            tf.saved_model.save(self, str(folder), {name: self.signature(name) for name in INPUTS}, options)
            (folder / WARM_UP_FILE).parent.mkdir()
            with tf.io.TFRecordWriter(str(folder / WARM_UP_FILE)) as records:
                records.write(_prediction_log(DEFAULT, tf.strings.split(_SAMPLES).to_tensor()))
                records.write(_prediction_log(SPLITTING, tf.constant(_SAMPLES)))
        except tf.errors.OpError as error:
            raise OSError(f"the SavedModel could not be written: {error.message}") from None

    def _tag(self, tokens: tf.Tensor) -> Outputs:
        is_token = tf.cumsum(tf.cast(tokens != "", tf.int32), axis=1, reverse=True) > 0
        steps = tf.where(is_token)
        # A sentence of one token goes first, because many operations fail on a batch that has none.
        values = tf.concat([["."], _valid_utf8(tf.gather_nd(tokens, steps))], axis=0)
        lengths = tf.concat([[1], tf.math.count_nonzero(is_token, axis=1)], axis=0)
        sentences = tf.RaggedTensor.from_row_lengths(values, lengths, validate=False)
        rows = tf.reshape(tf.cumsum(tf.reshape(tf.cast(is_token, tf.int32), [-1])), tf.shape(tokens))

        def padded(flat: tf.Tensor) -> tf.Tensor:
            return tf.where(is_token, tf.gather(flat, rows), tf.zeros((), flat.dtype))

        answers = [
            (padded(self._recaser(sentences, tags) if head.output.task.recases else tags), padded(sureness))
            for head, (tags, sureness) in zip(self._model.outputs, self._model(sentences), strict=True)
        ]
        return name_outputs(self._columns, answers)

    def _split_and_tag(self, sentences: tf.Tensor) -> Outputs:
        words = tf.strings.split(replace(_valid_utf8(sentences), (f"[{ranges(str.isspace)}]+", SEPARATOR)), SEPARATOR)
        tokens = keep(words, words.values != "").to_tensor()
        outputs: Outputs = self._functions[DEFAULT](tokens)
        return outputs | {"tokens": tokens}
