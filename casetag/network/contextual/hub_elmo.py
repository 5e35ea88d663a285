"""ELMo as a TensorFlow Hub module, through its `tokens` signature. It is always frozen."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np
import tensorflow as tf

from casetag.errors import MissingDataError, ModelError
from casetag.features.shapes import Inputs, Shapes
from casetag.files import cache_folder, is_offline
from casetag.network.contextual.encoder import Encoder, Sentences, import_extra, padded_length

_OUTPUTS = ("word_emb", "lstm_outputs1", "lstm_outputs2")


class HubElmo(Encoder):
    """The module at `handle`: a URL or the folder of a SavedModel. With a `fingerprint`, it must be that module."""

    kind, depth = "elmo", len(_OUTPUTS)

    def __init__(self, handle: str, *, fingerprint: str | None = None) -> None:
        hub = import_extra("tensorflow_hub", "hub")
        self._handle = handle if _is_url(handle) else str(Path(handle).expanduser().resolve())
        folder = find_module(self._handle) or _download(hub, self._handle)
        self._fingerprint = _fingerprint(folder)
        if fingerprint not in (None, self._fingerprint):
            raise ModelError(f"the module at {handle} is not the one that this model was trained with")
        try:
            self._module = hub.load(str(folder))
            self.width = int(self.network()(self.inputs([["a"]])).shape[-1])
        except Exception as error:  # A SavedModel's faults come as protobuf's, TensorFlow's and Python's own errors.
            raise ModelError(
                f"{handle} is not an ELMo module, whose signature `tokens` gives {', '.join(_OUTPUTS)}: {error!r}"
            ) from None

    @classmethod
    def restore(cls, settings: dict[str, Any], folder: Path) -> Self:
        """From what `settings` gave. A module is a program, so one that came inside the saved folder is refused."""
        handle = settings["handle"]
        if not _is_url(handle) and (not Path(handle).is_absolute() or folder.resolve() in _lineage(Path(handle))):
            raise ModelError(f"a saved model may not bring its own TensorFlow Hub module: {handle}")
        return cls(handle, fingerprint=str(settings["fingerprint"]))

    def settings(self) -> dict[str, Any]:
        return {"handle": self._handle, "fingerprint": self._fingerprint}

    def inputs(self, sentences: Sentences) -> Inputs:
        """Tokens (batch, time), padded with empty strings; lengths (batch,)."""
        tokens = np.full((len(sentences), padded_length(sentences)), b"", object)
        for row, sentence in enumerate(sentences):
            tokens[row, : len(sentence)] = [token.encode(errors="ignore") for token in sentence]
        return {"elmo_tokens": tokens, "elmo_lengths": np.array(list(map(len, sentences)), np.int32)}

    def input_shapes(self) -> Shapes:
        return {"elmo_tokens": ((None, None), "string"), "elmo_lengths": ((None,), "int32")}

    def network(self, *, bfloat16: bool = False) -> Callable[[dict[str, Any]], Any]:
        def encode(inputs: dict[str, Any]) -> Any:
            tokens, lengths = tf.convert_to_tensor(inputs["elmo_tokens"]), tf.convert_to_tensor(inputs["elmo_lengths"])
            outputs = self._module.signatures["tokens"](tokens=tokens, sequence_len=lengths)
            words, *lstms = (outputs[name] for name in _OUTPUTS)
            is_token = tf.sequence_mask(lengths, tf.shape(tokens)[1], tf.float32)
            return tf.stack([tf.concat([words, words], axis=-1), *lstms], axis=2) * is_token[:, :, None, None]

        return encode


def is_hub_handle(source: str | None) -> bool:
    """Whether `source` is a URL or the folder of a SavedModel."""
    return source is not None and (_is_url(source) or find_module(source) is not None)


def find_module(handle: str) -> Path | None:
    """The module's folder, if it is on this machine."""
    folders = [Path(handle).expanduser()]
    if _is_url(handle):
        # Where tensorflow-hub keeps a download, for us and by its own default; it cannot be asked without downloading.
        name = hashlib.sha1(handle.encode(), usedforsecurity=False).hexdigest()
        folders = [Path(_downloads(), name), Path(tempfile.gettempdir(), "tfhub_modules", name)]
    return next((folder for folder in folders if (folder / "saved_model.pb").is_file()), None)


def _downloads() -> str:
    # tensorflow-hub reads this variable, and without it uses the temporary folder, which a restart empties.
    os.environ["TFHUB_CACHE_DIR"] = os.environ.get("TFHUB_CACHE_DIR") or str(cache_folder("hub"))
    return os.environ["TFHUB_CACHE_DIR"]


def _is_url(handle: str) -> bool:
    return handle.startswith(("https://", "http://"))


def _lineage(path: Path) -> list[Path]:
    return [path.resolve(), *path.resolve().parents]


def _download(hub: Any, handle: str) -> Path:
    if not _is_url(handle):
        raise MissingDataError(f"there is no TensorFlow Hub module at {handle}")
    if is_offline():
        raise MissingDataError(f"{handle} is not here and CASETAG_OFFLINE forbids downloading it")
    try:
        return Path(hub.resolve(handle))
    except (OSError, ValueError, tf.errors.OpError) as error:
        raise MissingDataError(f"could not download {handle}: {error}") from None


def _fingerprint(folder: Path) -> str:
    # The index holds a checksum of each variable.
    files = folder / "saved_model.pb", folder / "variables" / "variables.index"
    return hashlib.sha256(b"".join(file.read_bytes() for file in files if file.is_file())).hexdigest()
