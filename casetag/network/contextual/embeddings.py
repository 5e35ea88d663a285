"""The two ways to use an encoder: frozen outside the trained network, or fine-tuned inside it."""

import hashlib
import json
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from casetag.features.shapes import Inputs, Shapes
from casetag.files import cache_folder
from casetag.network.contextual.bert import Bert
from casetag.network.contextual.cache import VectorCache
from casetag.network.contextual.elmo import Elmo
from casetag.network.contextual.encoder import Encoder, Sentences, padded_length
from casetag.network.layers import register
from casetag.process import is_switched_on
from casetag.runtime.batching import like_sized

_BATCH_STEPS = 2048


def _in_bfloat16() -> bool:
    """Whether BERT may compute in bfloat16, which is faster on a processor that has it. Its weights stay float32."""
    return is_switched_on("CASETAG_BFLOAT16")


@register
class LayerMix(keras.layers.Layer):
    """Vectors (batch, time, depth, width) to (batch, time, width), by ELMo's learned, scaled average over depth.

    The vectors are the only input, or else come from the network of `source`. With a depth of one there is no mix.
    """

    def __init__(self, depth: int, width: int, *, source: Encoder | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.depth, self.width = depth, width
        self.encoder: Any = source and source.network(bfloat16=_in_bfloat16())
        # As text, which Keras passes through a config untouched.
        self._source = source and json.dumps([source.kind, source.settings()])
        self._has_frozen_pieces = False
        if depth > 1:
            self.shares = self.add_weight(shape=(depth,), initializer="zeros", name="shares")
            self.scale = self.add_weight(shape=(), initializer="ones", name="scale")
        self.built = True

    @property
    def pretrained_weights(self) -> list[Any]:
        """The encoder's weights, which want a lower learning rate than the rest of a tagger."""
        return [] if self.encoder is None else list(self.encoder.weights)

    def freeze_pieces(self) -> None:
        """Keep a fine-tuned BERT's table of word pieces as it is."""
        self._has_frozen_pieces = True
        for weight in self.pretrained_weights:
            if "token_embedding" in weight.path:
                weight.trainable = False

    def get_config(self) -> dict[str, Any]:
        sizes = {"depth": self.depth, "width": self.width, "name": self.name, "trainable": self.trainable}
        return sizes | {"source": self._source, "freeze_pieces": self._has_frozen_pieces}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        options, source = dict(config), None
        if described := options.pop("source"):
            kind, settings = json.loads(described)
            source = Elmo(settings["options"], None) if kind == "elmo" else Bert.restore(settings, None)
        is_frozen = options.pop("freeze_pieces")
        mix = cls(**options, source=source)
        if is_frozen:
            mix.freeze_pieces()
        return mix

    def call(self, inputs: dict[str, Any], training: bool | None = None) -> Any:
        if self.encoder is None:
            (vectors,) = inputs.values()
        else:
            vectors = self.encoder(inputs, training=training)
        vectors = tf.cast(vectors, self.compute_dtype)
        if self.depth == 1:
            return tf.squeeze(vectors, axis=2)
        return tf.reduce_sum(vectors * (self.scale * tf.nn.softmax(self.shares))[:, None], axis=2)

    def compute_output_shape(self, inputs_shape: Any) -> tuple[int | None, ...]:
        return None, None, self.width


class FineTuned:
    """A `Contextual` whose layer holds the encoder's network."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.width, self.exportable = encoder.width, encoder.exportable
        self.graph_resources: list[Any] = []

    def steps(self, sentence: Sequence[str]) -> int:
        """How long the sentence is to the encoder."""
        return self._encoder.steps(sentence)

    def inputs(self, sentences: Sentences) -> Inputs:
        """The encoder's own inputs: word pieces or characters."""
        return self._encoder.inputs(sentences)

    def graph_inputs(self, tokens: Any, mask: Any) -> dict[str, Any]:
        """As `inputs`, in TensorFlow ops."""
        return self._encoder.graph_inputs(tokens, mask)

    def input_shapes(self) -> Shapes:
        """Each input's shape and dtype."""
        return self._encoder.input_shapes()

    def prepare(self, sentences: Sentences) -> None:
        """Do nothing, since the vectors change with every step."""

    def layer(self, name: str) -> LayerMix:
        """A new copy of the network, under a mix of its layers."""
        return LayerMix(self._encoder.depth, self.width, source=self._encoder, name=name)

    def save(self, folder: Path) -> None:
        """Write the encoder's settings."""
        self._encoder.save(folder, fine_tune=True)


class Frozen:
    """A `Contextual` whose input is the encoder's vectors in float16, from the disk cache or computed on the spot."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._name = f"{encoder.kind}_vectors"
        self._bfloat16 = _in_bfloat16()
        self.width, self.exportable = encoder.width, encoder.exportable
        self._network = encoder.network(bfloat16=self._bfloat16)
        signature = {name: tf.TensorSpec(*shape) for name, shape in encoder.input_shapes().items()}
        self._traced = tf.function(self._encode, input_signature=[signature], autograph=False)

    @property
    def graph_resources(self) -> list[Any]:
        """The variables that `graph_inputs` reads."""
        return [weight.value for weight in self._network.weights] if self.exportable else []

    def steps(self, sentence: Sequence[str]) -> int:
        """How long the sentence is to the encoder."""
        return self._encoder.steps(sentence)

    def inputs(self, sentences: Sentences) -> Inputs:
        """Vectors of shape (batch, time, depth, width)."""
        batch = np.zeros((len(sentences), padded_length(sentences), self._encoder.depth, self.width), np.float16)
        missing = []
        for row, sentence in enumerate(sentences):
            if (vectors := self._cache.get(sentence)) is not None:
                batch[row, : len(vectors)] = vectors
            elif len(sentence):
                missing.append(row)
        for row, vectors in zip(missing, self.compute([sentences[row] for row in missing]), strict=True):
            batch[row, : len(vectors)] = vectors
        return {self._name: batch}

    def graph_inputs(self, tokens: Any, mask: Any) -> dict[str, Any]:
        """As `inputs`, in TensorFlow ops."""
        return {self._name: self._encode(self._encoder.graph_inputs(tokens, mask))}

    def input_shapes(self) -> Shapes:
        """The one input's shape and dtype."""
        return {self._name: ((None, None, self._encoder.depth, self.width), "float16")}

    def compute(self, sentences: Sentences) -> list[NDArray[np.float16]]:
        """Each sentence's vectors, of shape (tokens, depth, width), leaving the cache aside."""
        # Inside a `tf.numpy_function`, a graph may wait for ever for the very thread that called it. Eager ops do not.
        encode = self._traced if threading.current_thread() is threading.main_thread() else self._encode
        found = {}
        for rows in like_sized([self._encoder.steps(sentence) for sentence in sentences], _BATCH_STEPS):
            batch = encode(self._encoder.inputs([sentences[row] for row in rows])).numpy()
            found.update({row: vectors[: len(sentences[row])] for row, vectors in zip(rows, batch, strict=True)})
        return [found[row] for row in range(len(sentences))]

    def prepare(self, sentences: Sentences) -> None:
        """Put each distinct sentence that is not yet in the cache into it, if the disk has room for them all."""
        self._cache.fill(sentences, self.compute, self._encoder.depth * self.width)

    def layer(self, name: str) -> LayerMix:
        """A mix of the encoder's layers."""
        return LayerMix(self._encoder.depth, self.width, name=name)

    def save(self, folder: Path) -> None:
        """Write the encoder's settings and weights."""
        self._encoder.save(folder, fine_tune=False)

    def _encode(self, inputs: dict[str, Any]) -> Any:
        return tf.cast(self._network(inputs), tf.float16)

    @cached_property
    def _cache(self) -> VectorCache:
        # By content and not by name: a model's files may change, and a saved copy may share the original's cache.
        identity = hashlib.sha256(json.dumps([self._encoder.settings(), self._bfloat16], sort_keys=True).encode())
        for array in self._encoder.weights or []:
            identity.update(np.ascontiguousarray(array).data)
        return VectorCache(cache_folder("contextual", f"{self._encoder.kind}-{identity.hexdigest()[:32]}"))
