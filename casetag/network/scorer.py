"""Tagging with Keras: for dev scores during training, and for models with a contextual embedding."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf

from casetag.features.featurizer import Featurizer
from casetag.features.shapes import Shapes
from casetag.features.timing import FEATURES, TIMING, TIMING_SHAPE
from casetag.forking import claim_tensorflow
from casetag.runtime.batching import Batch, like_sized
from casetag.runtime.decoding import Scores
from casetag.runtime.labels import Output

_PADDED_UNITS = 1536


def tensor_specs(shapes: Shapes) -> dict[str, tf.TensorSpec]:
    """`Featurizer.input_shapes` as a signature, with which a function is traced only once."""
    return {name: tf.TensorSpec(shape, dtype) for name, (shape, dtype) in shapes.items()}


class KerasScorer:
    """Computes scores with the Keras network, as its weights stand at each call."""

    def __init__(self, network: keras.Model, featurizer: Featurizer) -> None:
        claim_tensorflow()
        self._featurizer = featurizer
        self._timing = TIMING_SHAPE if TIMING in network.input else {}
        self.run = tf.function(
            network, input_signature=[tensor_specs(featurizer.input_shapes() | self._timing)], autograph=False
        )

    def scores(self, sentences: Batch, outputs: Sequence[Output]) -> list[Scores]:
        """For each output, the (units, labels) scores of the sentences laid end to end."""
        claim_tensorflow()
        ends = np.cumsum([len(sentence) for sentence in sentences])
        results = [np.empty((ends[-1], len(output.labels)), np.float32) for output in outputs]
        for chosen in like_sized(list(map(len, sentences)), _PADDED_UNITS):
            inputs = self._featurizer.inputs([sentences[at] for at in chosen])
            inputs |= {name: np.zeros((*inputs["mask"].shape, FEATURES), np.float32) for name in self._timing}
            rows = np.concatenate([np.arange(ends[at] - len(sentences[at]), ends[at]) for at in chosen])
            scores = self.run(inputs)
            for result, output in zip(results, outputs, strict=True):
                result[rows] = scores[output.head.name].numpy()[inputs["mask"]]
        return results
