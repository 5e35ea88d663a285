"""BERT and its kin from Hugging Face, as keras-hub builds them. A token's vector is that of its first word piece."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import keras
import tensorflow as tf
from numpy.typing import NDArray

from casetag.errors import MissingDataError, ModelError, SettingsError
from casetag.features.bert import BACKBONES, BertPreprocessor
from casetag.features.pieces import WordPieces
from casetag.files import is_offline, read_json
from casetag.network.contextual.encoder import Encoder, import_extra

logger = logging.getLogger(__name__)

DEFAULT_BERT = "google-bert/bert-base-cased"

_PUBLISHERS = {
    "bert-": "google-bert",
    "distilbert-": "distilbert",
    "roberta-": "FacebookAI",
    "xlm-roberta-": "FacebookAI",
    "all-MiniLM-": "sentence-transformers",
}
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_FILES = ["config.json", "model*.safetensors", "model.safetensors.index.json", "tokenizer*.json", "vocab.txt"]


class BertNetwork(keras.layers.Layer):
    """`Bert.inputs` to vectors of shape (batch, time, 1, width)."""

    def __init__(self, backbone: Any) -> None:
        super().__init__(name="bert", dtype="float32")
        outputs = backbone.output
        # Without the pooler, whose weights would get no gradient.
        sequence = outputs["sequence_output"] if isinstance(outputs, dict) else outputs
        self.transformer = keras.Model(backbone.input, sequence, name="transformer")
        self.has_segments = "segment_ids" in backbone.input
        self.built = True

    def call(self, inputs: dict[str, Any], training: bool | None = None) -> Any:
        pieces, places = inputs["bert_pieces"], inputs["bert_places"]
        # One long sentence gives every other in its batch windows of sheer padding, which are left out here.
        used = pieces[:, :, 0] >= 0
        windows = tf.boolean_mask(pieces, used)
        features = {"token_ids": tf.maximum(windows, 0), "padding_mask": tf.cast(windows >= 0, tf.int32)}
        if self.has_segments:
            features["segment_ids"] = tf.zeros_like(windows)
        vectors = self.transformer(features, training=training)
        first_windows = tf.cumsum(tf.reduce_sum(tf.cast(used, tf.int32), axis=1), exclusive=True)
        indices = tf.stack([first_windows[:, None] + places[:, :, 0], places[:, :, 1]], axis=-1)
        # Place 0 holds the start mark, so it can stand for padding.
        is_token = tf.cast(places[:, :, 1:] > 0, tf.float32)
        return (tf.cast(tf.gather_nd(vectors, indices), tf.float32) * is_token)[:, :, None]


class Bert(BertPreprocessor, Encoder):
    """A transformer with its pretrained `weights`, or with none if the caller will set them."""

    kind, depth = "bert", 1

    def __init__(self, settings: Mapping[str, Any], weights: list[NDArray[Any]] | None) -> None:
        super().__init__(settings)
        self.weights = weights

    @classmethod
    def open(cls, source: str | None, *, layers: int | None = None, dropout: float | None = None) -> Self:
        """From a folder or a name on Hugging Face, with only the first `layers` and another `dropout` if given."""
        keras_hub = import_extra("keras_hub", "bert")
        folder = locate_bert(source)
        config = read_json(folder / "config.json")
        family = config.get("model_type") if isinstance(config, dict) else None
        if family not in BACKBONES:
            raise ModelError(f"{source} is a model of type {family!r}; the BERT family is {', '.join(BACKBONES)}")
        total = config.get("num_hidden_layers", config.get("n_layers", 0))
        if layers is not None and not 1 <= layers <= total:
            raise SettingsError(f"{source or DEFAULT_BERT} has {total} layers, so it cannot keep {layers}")
        pieces = WordPieces.from_folder(folder)
        try:
            backbone = getattr(keras_hub.models, BACKBONES[family]).from_preset(
                str(folder.resolve()), num_layers=layers or total, dtype="float32"
            )
        except Exception as error:  # A damaged file raises whatever keras-hub or safetensors trips over.
            raise ModelError(f"keras-hub cannot load {folder}: {error!r}") from None
        # The rest of the config is its name, its dtype and whether it is trainable.
        sizes = {name: size for name, size in backbone.get_config().items() if type(size) in (int, float)}
        sizes["dropout"] = config.get("hidden_dropout_prob", sizes["dropout"]) if dropout is None else dropout
        settings = {"family": family, "sizes": sizes, "tokenizer": pieces.definition}
        return cls(settings, BertNetwork(backbone).get_weights())

    @classmethod
    def restore(cls, settings: Mapping[str, Any], weights: list[NDArray[Any]] | None) -> Self:
        """From what `settings` gave."""
        return cls(settings, weights)

    def network(self, *, bfloat16: bool = False) -> BertNetwork:
        backbone = getattr(import_extra("keras_hub", "bert").models, BACKBONES[self.family])
        network = BertNetwork(backbone(**self.sizes, dtype="mixed_bfloat16" if bfloat16 else "float32"))
        if self.weights is not None:
            network.set_weights(self.weights)
        return network


def find_bert(source: str | None) -> Path | None:
    """The model's folder, if it is on this machine."""
    if source and (Path(source).expanduser() / "config.json").is_file():
        return Path(source).expanduser()
    name = _hub_name(source)
    if name is None:
        return None
    try:
        hub = import_extra("huggingface_hub", "bert")
        folder = Path(hub.snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
    except (OSError, ValueError):
        return None
    # An interrupted download leaves a folder with some of its files.
    needs = [["config.json"], ["model*.safetensors"], ["tokenizer.json", "vocab.txt"]]
    return folder if all(any(any(folder.glob(file)) for file in files) for files in needs) else None


def locate_bert(source: str | None) -> Path:
    """The model's folder, downloaded if need be."""
    if folder := find_bert(source):
        return folder
    name = _hub_name(source)
    if name is None:
        raise MissingDataError(f"{source} is neither a folder with a config.json nor a name on Hugging Face")
    if is_offline():
        raise MissingDataError(f"{name} is not here and CASETAG_OFFLINE forbids downloading it; give a model's folder")
    logger.info("downloading %s", name)
    try:
        import_extra("huggingface_hub", "bert").snapshot_download(name, allow_patterns=_FILES)
    except Exception as error:  # Which errors come through depends on huggingface_hub's HTTP client.
        raise MissingDataError(f"could not download {name} from Hugging Face: {error}") from None
    if folder := find_bert(source):
        return folder
    raise MissingDataError(f"{name} lacks a config.json, safetensors weights or a tokenizer")


def _hub_name(source: str | None) -> str | None:
    name = (source or DEFAULT_BERT).removeprefix("hf://")
    if not _HUB_NAME.fullmatch(name) or Path(name).exists():
        return None
    publishers = (f"{publisher}/" for start, publisher in _PUBLISHERS.items() if name.startswith(start))
    return name if "/" in name else next(publishers, "") + name
