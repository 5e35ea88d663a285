"""An encoder of the user's own: any Keras layer or model, kept in the settings as Keras's JSON description of it."""

import json
from collections.abc import Iterator
from inspect import signature
from typing import Any

import keras
import tensorflow as tf

from casetag.errors import SettingsError
from casetag.network.layers import register

#: Where Keras's stock parts live. The operations are those of a functional model that does arithmetic, as in `x + y`.
_STOCK_MODULES = frozenset(
    [
        *(f"keras.{name}" for name in ("layers", "activations", "initializers", "regularizers", "constraints")),
        *(f"keras.src.ops.{name}" for name in ("numpy", "nn", "math")),
    ]
)
_CONTAINERS = frozenset(
    [("keras", "Sequential"), ("keras", "DTypePolicy"), ("keras.src.models.functional", "Functional")]
)
_VALUES = frozenset(["__keras_tensor__", "__tuple__", "__numpy__", "__slice__", "__ellipsis__"])
#: Stock layers that run code, or read a file, which their description names.
_REFUSED = frozenset(
    [
        "Lambda",
        "TFSMLayer",
        "TorchModuleWrapper",
        "JaxLayer",
        "FlaxLayer",
        "StringLookup",
        "IntegerLookup",
        "TextVectorization",
    ]
)


def _objects(description: Any) -> Iterator[dict[str, Any]]:
    """Every part of a description that Keras would look up by name."""
    if isinstance(description, dict):
        if "class_name" in description or "module" in description:
            yield description
        description = list(description.values())
    if isinstance(description, list):
        for part in description:
            yield from _objects(part)


def _check(description: Any) -> None:
    """Allow only stock parts and those that this process has registered.

    Keras's own safe mode lets more through: layers that read files, and whatever its sister packages hold.
    """
    for part in _objects(description):
        module, kind, registered = (str(part.get(key)) for key in ("module", "class_name", "registered_name"))
        name = str(part.get("config")) if kind == "function" else kind
        is_stock = (module, name) in _CONTAINERS or (
            module in _STOCK_MODULES and name.isidentifier() and name not in _REFUSED
        )
        known = keras.saving.get_custom_objects().get(name if kind == "function" else registered)
        is_registered = known is not None and (kind == "function" or known.__name__ == kind)
        if not (kind in _VALUES or is_registered or (is_stock and registered in ("None", name, kind))):
            raise SettingsError(
                f"the encoder holds {name}, which is neither a plain Keras layer nor registered; write it as a layer "
                "under @keras.saving.register_keras_serializable(), and import that before training or loading"
            )


def _rebuilt(description: str) -> keras.layers.Layer:
    try:
        _check(parsed := json.loads(description))
        layer = keras.saving.deserialize_keras_object(parsed, safe_mode=True)
    except SettingsError:
        raise
    except (ValueError, TypeError, LookupError) as error:
        raise SettingsError(f"the encoder cannot be built from its get_config: {str(error).splitlines()[-1]}") from None
    if not isinstance(layer, keras.layers.Layer):
        raise SettingsError("encoder_config does not describe a Keras layer")
    return layer


def describe(encoder: object) -> str:
    """A layer's architecture as JSON, without its weights. Raises a `SettingsError` if it could not be loaded again."""
    if not isinstance(encoder, keras.layers.Layer):
        raise SettingsError(f"encoder must be bilstm, window, or a Keras layer or model, not {encoder!r}")
    try:
        description = json.dumps(keras.saving.serialize_keras_object(encoder))
    except (NotImplementedError, TypeError) as error:
        raise SettingsError(f"the encoder needs a get_config that gives plain values: {error}") from None
    _rebuilt(description)
    return description


@register
class OwnEncoder(keras.layers.Layer):
    """The described layer, from (batch, time, width) and a mask to (batch, time, units). Padding reaches it as zeros.

    The mask is a model's second input if it has two, and else the keyword `mask` of a layer that takes one.
    """

    def __init__(self, description: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.encoder = _rebuilt(description)
        # The layers after it are handed the mask, so Keras need not warn that this one loses it.
        self.encoder.supports_masking = True

    def _encode(self, tokens: Any, valid: Any, **options: Any) -> Any:
        if len(getattr(self.encoder, "inputs", None) or ()) == 2:
            return self.encoder([tokens, valid], **options)
        takes_mask = "mask" in signature(self.encoder.call).parameters
        return self.encoder(tokens, **options, **({"mask": valid} if takes_mask else {}))

    def build(self, tokens_shape: tuple[int | None, ...]) -> None:
        need = f"the encoder must turn (batch, time, {tokens_shape[-1]}) and a mask into (batch, time, units)"
        try:
            encoded = self._encode(keras.Input(tokens_shape[1:]), keras.Input((None,), dtype="bool"))
        except (ValueError, TypeError) as error:
            raise SettingsError(f"{need}: {error}") from None
        shape: tuple[int | None, ...] = getattr(encoded, "shape", ())
        if len(shape) != 3 or not shape[-1]:
            raise SettingsError(f"{need}, but gives {shape or 'several tensors'}; an RNN needs return_sequences=True")
        self.units = shape[-1]

    def compute_output_spec(self, tokens: Any, valid: Any, training: bool = False) -> keras.KerasTensor:
        return keras.KerasTensor((None, None, self.units))

    def call(self, tokens: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        encoded = self._encode(tokens * tf.cast(valid, tf.float32)[..., None], valid, training=training)
        # `identity` drops Keras's implicit mask, which the layers after this one would warn of.
        return tf.ensure_shape(tf.identity(encoded), (None, None, self.units))
