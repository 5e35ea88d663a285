"""Writes a SavedModel, with the requests that TensorFlow Serving warms it up with."""

from pathlib import Path

from casetag.api.tagger import Tagger
from casetag.process import prepare_for_tensorflow
from casetag.runtime.protobuf import message
from casetag.serving.signatures import DEFAULT, INPUTS, SPLITTING

WARM_UP_FILE = "assets.extra/tf_serving_warmup_requests"

_SAMPLES = ["met sarah at goldman sachs in austin .", "WE MET IN OSLO", "She bought 3 iPhones in Zürich :)"]


def _prediction_log(signature: str, tensor: bytes) -> bytes:
    """A `PredictionLog` of one request. The package that defines it pins its own version of TensorFlow."""
    model_spec, inputs = message({3: signature}), message({1: INPUTS[signature], 2: tensor})
    request = message({1: model_spec, 2: inputs})
    predict_log = message({1: request})
    return message({6: predict_log})


def write_saved_model(tagger: Tagger, folder: Path) -> None:
    """Fill an empty folder."""
    prepare_for_tensorflow()
    import tensorflow as tf

    from casetag.serving.graph.module import TaggerModule

    module = TaggerModule(tagger)
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    requests = {DEFAULT: tf.strings.split(_SAMPLES).to_tensor(), SPLITTING: tf.constant(_SAMPLES)}
    try:
        tf.saved_model.save(module, str(folder), {name: module.signature(name) for name in INPUTS}, options)
        (folder / WARM_UP_FILE).parent.mkdir()
        with tf.io.TFRecordWriter(str(folder / WARM_UP_FILE)) as records:
            for signature, strings in requests.items():
                records.write(_prediction_log(signature, tf.make_tensor_proto(strings).SerializeToString()))
    except tf.errors.OpError as error:
        # TensorFlow words a failed write as "FILE; CAUSE".
        raise OSError(error.message.rpartition("; ")[2]) from None
