"""Contextual embeddings by kind and source."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from casetag.errors import ModelError, SettingsError, check_choice
from casetag.features.bert import FineTunedBert
from casetag.features.contextual import SETTINGS_FILE, Contextual
from casetag.files import read_json
from casetag.network.contextual.encoder import WEIGHTS_FILE, Encoder

KINDS = ("elmo", "bert")


def open_contextual(
    kind: str, source: str | None, *, fine_tune: bool = False, layers: int | None = None, dropout: float | None = None
) -> Contextual:
    """A pretrained embedding, downloaded if need be. `layers` keeps only BERT's first so many, and `dropout` is BERT's.

    For `bert`, `source` is a folder or a name on Hugging Face; by default `bert-base-cased`. For `elmo` it is a folder,
    a TensorFlow Hub handle, or `original` (the default), `small`, `medium` or `5.5b`.
    """
    from casetag.network.contextual import bert, elmo, hub_elmo

    check_choice("contextual embedding", kind, KINDS)
    if kind == "bert":
        return _embedding(bert.Bert.open(source, layers=layers, dropout=dropout), fine_tune=fine_tune)
    if layers is not None:
        raise SettingsError("only BERT can be cut to its first layers; ELMo mixes all of its own")
    if source is None or not hub_elmo.is_hub_handle(source):
        return _embedding(elmo.Elmo.open(source), fine_tune=fine_tune)
    if fine_tune:
        raise SettingsError("a TensorFlow Hub module cannot be fine-tuned; give ELMo's name or folder instead")
    return _embedding(hub_elmo.HubElmo(source), fine_tune=False)


def restore_contextual(kind: str, folder: Path) -> Contextual:
    """The embedding that `save` wrote into `folder`. The weights of its `layer` are for the caller to set."""
    from safetensors import SafetensorError

    from casetag.network.contextual import bert, elmo, hub_elmo

    check_choice("contextual embedding", kind, KINDS)
    try:
        settings = read_json(folder / SETTINGS_FILE)
        if settings["kind"] != kind:
            raise ModelError(f"{folder} holds {settings['kind']}, not {kind}")
        if "handle" in settings:
            return _embedding(hub_elmo.HubElmo.restore(settings, folder), fine_tune=False)
        weights = None if settings["fine_tune"] else _read_weights(folder / WEIGHTS_FILE)
        encoder = bert.Bert.restore(settings, weights) if kind == "bert" else elmo.Elmo(settings["options"], weights)
        return _embedding(encoder, fine_tune=settings["fine_tune"])
    except (OSError, KeyError, TypeError, ValueError, AttributeError, SafetensorError) as error:
        raise ModelError(f"the {kind} embedding in {folder} is damaged: {type(error).__name__}: {error}") from None


def with_dropout(trained: FineTunedBert, dropout: float) -> Contextual:
    """A model's own BERT with another rate of dropout. Its weights are for the caller to set."""
    from casetag.network.contextual.bert import Bert

    return _embedding(Bert(trained.settings() | {"sizes": trained.sizes | {"dropout": dropout}}, None), fine_tune=True)


def contextual_available(kind: str, source: str | None) -> bool:
    """Whether `open_contextual` has its files and packages here, and so needs no download."""
    from casetag.network.contextual import bert, elmo, hub_elmo

    check_choice("contextual embedding", kind, KINDS)
    if kind == "bert":
        installed = all(map(find_spec, ("keras_hub", "tokenizers", "huggingface_hub")))
        return installed and bert.find_bert(source) is not None
    if source is not None and hub_elmo.is_hub_handle(source):
        return find_spec("tensorflow_hub") is not None and hub_elmo.find_module(source) is not None
    return elmo.find_elmo(source) is not None


def _embedding(encoder: Encoder, *, fine_tune: bool) -> Contextual:
    from casetag.network.contextual.embeddings import FineTuned, Frozen

    if fine_tune and encoder.kind == "bert":
        return FineTunedBert(encoder.settings(), FineTuned(encoder).layer)
    return FineTuned(encoder) if fine_tune else Frozen(encoder)


def _read_weights(file: Path) -> list[Any]:
    from safetensors.numpy import load_file

    arrays = load_file(file)
    return [arrays[str(index)] for index in range(len(arrays))]
