"""The Keras model class: a functional model that takes its loss from its heads."""

from typing import Any

import keras
import tensorflow as tf

from casetag.features.timing import TIMING
from casetag.network.heads import SoftmaxHead, is_labelled
from casetag.network.layers import register


@register
class Network(keras.Model):
    """A functional model whose outputs, by name, are those of `SoftmaxHead` and `CrfHead` layers.

    `fit`, `evaluate` and `predict` take what `Tagger.dataset` gives. It needs no `loss`, since a CRF's depends on the
    layer's own weights. Left uncompiled, it trains with Adam.

    Args:
        inputs: `keras.Input`s by name: any of those in `Featurizer.input_shapes`.
        outputs: Each head's scores, (batch, time, labels), by the head's name.

    Example:
        >>> inputs = tagger.network.input
        >>> words = keras.layers.Flatten()(Lookup(5000, 32)(inputs["words"]))
        >>> scores = keras.layers.Dense(len(tagger.labels))(Place()(words, inputs["positions"]))
        >>> Network(inputs, {"pos": CrfHead()(scores)}).fit(tagger.dataset(sentences, training=True))
    """

    def __call__(self, inputs: Any, *args: Any, **options: Any) -> Any:
        # Keras takes an optional input as `None`, but refuses a dictionary that leaves it out.
        if isinstance(inputs, dict) and isinstance(self.input, dict) and TIMING in self.input:
            inputs = {TIMING: None} | inputs
        return super().__call__(inputs, *args, **options)

    def head(self, name: str) -> SoftmaxHead:
        """The layer that holds an output's `loss` and `decode`."""
        for layer in self.layers:
            if isinstance(layer, SoftmaxHead) and layer.output is self.output[name]:
                return layer
        raise ValueError(f"the output {name!r} must come from a SoftmaxHead or a CrfHead, unless you compile a loss")

    def summed_loss(self, labels: dict[str, tf.Tensor], scores: dict[str, tf.Tensor]) -> tf.Tensor:
        """The heads' weighted losses, summed over a batch. `labels` are as `SoftmaxHead.loss` takes them."""
        heads = {name: self.head(name) for name in scores}
        losses = [
            head.loss_weight * head.loss(scores[name], labels[name], is_labelled(labels[name]))
            for name, head in heads.items()
        ]
        return tf.reduce_sum(losses)

    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
    ) -> tf.Tensor:
        """The compiled loss if there is one, and else the heads' loss for each token."""
        if getattr(self, "loss", None):
            return super().compute_loss(x, y, y_pred, sample_weight, training)
        tokens = tf.reduce_sum(tf.cast(x["mask"], tf.float32))
        return self.summed_loss(y, y_pred) / tf.maximum(tokens, 1.0) + sum(self.losses)

    def fit(self, *args: Any, **options: Any) -> Any:
        """`keras.Model.fit`."""
        if not self.compiled:
            self.compile("adam")
        return super().fit(*args, **options)

    def evaluate(self, *args: Any, **options: Any) -> Any:
        """`keras.Model.evaluate`."""
        if not self.compiled:
            self.compile("adam")
        return super().evaluate(*args, **options)

    def predict(self, *args: Any, **options: Any) -> Any:
        """Each head's scores as one array, (sentences, longest sentence, labels). Those of padding mean nothing."""
        # Keras joins batches of different lengths into a ragged tensor.
        scores = super().predict(*args, **options)
        return tf.nest.map_structure(lambda one: one.to_tensor().numpy() if tf.is_tensor(one) else one, scores)
