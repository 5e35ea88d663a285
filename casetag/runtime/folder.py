"""Model folders: JSON and weights under a manifest of checksums. Opening one runs no code from it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from casetag.errors import CasetagError, InputError, ModelError
from casetag.features.contextual import Contextual
from casetag.features.featurizer import Featurizer
from casetag.features.settings import CONTEXTUAL, STATIC
from casetag.features.vectors import VectorTable
from casetag.features.vocabulary import Vocabulary
from casetag.files import PathLike, atomic_folder, checksum, read_json, recover_folder, write_json
from casetag.runtime.labels import Output
from casetag.runtime.model import PAUSES, Model, Weights, layer_name
from casetag.runtime.pauses import untrained_weights
from casetag.tasks.truecase import by_folded
from casetag.text.learned_tokenizer import LearnedTokenizer
from casetag.text.mark_style import MarkStyle
from casetag.zoo.settings import Settings

FORMAT = 1
MANIFEST = "casetag.json"
_MODEL, _VOCABULARIES, _WEIGHTS, _KNOWN_WORDS = "model.json", "vocabularies.json", "weights.safetensors", "words.txt"
#: These weights can be added to a trained model, so they have a small file of their own.
_PAUSES = "pauses.safetensors"
_TRUECASER, _BASELINE = "truecaser", "baseline"

RestoreContextual = Callable[[str, Path], Contextual]


def _files(folder: Path) -> Iterator[str]:
    return (file.relative_to(folder).as_posix() for file in sorted(folder.rglob("*")) if file.is_file())


def check_destination(path: PathLike) -> None:
    """Raise a `ModelError` unless a model can be saved at `path` with nothing lost but an earlier model."""
    folder = Path(path)
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{path} exists and is not a casetag model, so it is left alone; choose another folder")
    own = {MANIFEST, *_manifest(folder)}
    if others := [name for name in _files(folder) if name not in own and Path(name).name != ".DS_Store"]:
        raise ModelError(f"{path} also holds {others[0]}, which saving would delete; move it or choose another folder")


def _write_weights(weights: Weights, file: Path, dtype: str) -> None:
    arrays = {
        f"{layer}/{at}": np.array(array, dtype, order="C")
        for layer, values in weights.items()
        for at, array in enumerate(values)
    }
    file.write_bytes(safetensors.save(arrays))


def _write_network(model: Model, folder: Path, dtype: str) -> None:
    featurizer = model.featurizer
    keys = {kind: vocabulary.keys for kind, vocabulary in featurizer.vocabularies.items()}
    (folder / _VOCABULARIES).write_text(json.dumps(keys, separators=(",", ":")))
    _write_weights({layer: one for layer, one in model.weights.items() if layer != PAUSES}, folder / _WEIGHTS, dtype)
    if model.reads_pauses:
        _write_weights({PAUSES: model.weights[PAUSES]}, folder / _PAUSES, dtype)
    for kind, table in featurizer.tables.items():
        table.save(folder / kind)
    for kind, contextual in featurizer.contextuals.items():
        contextual.save(folder / kind)


def _write(model: Model, folder: Path, dtype: str) -> None:
    folder.mkdir(exist_ok=True)
    described = {
        "settings": model.settings.to_json(),
        "labels": [output.labels for output in model.outputs],
        "forms": [list(output.forms.values()) for output in model.outputs],
        "precision": None if model.baseline else model.precision,
        "tokenizer": model.tokenizer.to_json() if model.tokenizer else None,
        "has_truecaser": model.truecaser is not None,
        "spellings": model.spellings,
        "marks": model.mark_style.to_json(),
        "history": model.history,
    }
    write_json(folder / _MODEL, described)
    (folder / _KNOWN_WORDS).write_bytes(model.known_words.encode(errors="surrogatepass"))
    if model.baseline:
        (folder / _BASELINE).mkdir()
        model.baseline.save(folder / _BASELINE)
    else:
        _write_network(model, folder, dtype)
    if model.truecaser:
        _write(model.truecaser, folder / _TRUECASER, dtype)


def save_model(model: Model, path: PathLike, *, dtype: str = "float32") -> None:
    """Write a model folder, whole or not at all. `dtype="float16"` halves the weights, at some rounding."""
    check_destination(path)
    with atomic_folder(path) as folder:
        _write(model, folder, dtype)
        write_json(
            folder / MANIFEST, {"format": FORMAT, "sha256": {name: checksum(folder / name) for name in _files(folder)}}
        )


def _manifest(folder: Path) -> dict[str, str]:
    """Each file's checksum."""
    try:
        manifest = read_json(folder / MANIFEST)
        if manifest["format"] > FORMAT:
            raise ModelError(
                f"{folder} is a model of format {manifest['format']}, newer than format {FORMAT}; upgrade casetag"
            )
        return {_MODEL: "", **manifest["sha256"]}
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"the model {folder} is damaged: {MANIFEST} cannot be read ({error})") from None


def _verify(folder: Path) -> None:
    for name, expected in _manifest(folder).items():
        if Path(name).is_absolute() or ".." in Path(name).parts or not (folder / name).is_file():
            raise ModelError(f"the model {folder} is damaged: {name} is missing")
        if checksum(folder / name) != expected:
            raise ModelError(f"the model {folder} is damaged: {name} is cut off or altered, and fails its checksum")


def _read_weights(file: Path) -> Weights:
    weights: dict[str, list[Any]] = {}
    arrays = {tuple(name.rsplit("/", 1)): array for name, array in safetensors.load_file(file).items()}
    for layer, at in sorted(arrays, key=lambda key: int(key[1])):
        weights.setdefault(layer, []).append(arrays[layer, at].astype(np.float32, copy=False))
    return weights


def _read_pauses(file: Path) -> Weights:
    if not file.exists():
        return {}
    weights = _read_weights(file)[PAUSES]
    if list(map(np.shape, weights)) != list(map(np.shape, untrained_weights(0))):
        raise InputError("the weights have the wrong shapes", _PAUSES)
    return {PAUSES: weights}


def _read_featurizer(folder: Path, settings: Settings, restore: RestoreContextual) -> Featurizer:
    kinds = settings.features.sources
    return Featurizer(
        settings.features,
        {kind: Vocabulary(keys) for kind, keys in read_json(folder / _VOCABULARIES).items()},
        {kind: VectorTable.load(folder / kind) for kind in kinds if kind in STATIC},
        {kind: restore(kind, folder / kind) for kind in kinds if kind in CONTEXTUAL},
    )


def _check_labels(model: Model) -> None:
    for output in model.outputs:
        if not output.is_sound(by_character=model.settings.features.unit == "character"):
            raise InputError(f"the {output.head.name} labels are not valid", _MODEL)
        if model.baseline and not set(model.baseline.stored_tags()) <= set(output.labels):
            raise InputError(f"the {output.head.name} labels do not fit the baseline", _MODEL)
        if not model.baseline:
            _, biases = model.weights[layer_name(output.head, "scores")]
            if len(biases) != len(output.labels):
                raise InputError(f"the {output.head.name} labels do not fit the weights", _MODEL)


def _read(folder: Path, restore: RestoreContextual) -> Model:
    described = read_json(folder / _MODEL)
    settings = Settings.from_json(described["settings"])
    outputs = tuple(
        Output(head, tuple(labels), settings.network.scheme, by_folded(forms))
        for head, labels, forms in zip(settings.heads, described["labels"], described["forms"], strict=True)
    )
    if settings.method == "neural":
        featurizer = _read_featurizer(folder, settings, restore)
        weights = {**_read_weights(folder / _WEIGHTS), **_read_pauses(folder / _PAUSES)}
        model = Model(settings, featurizer, outputs, weights, described["precision"])
    else:
        from casetag.baselines.registry import BASELINES

        (output,) = outputs
        model = Model.of_baseline(settings, output, BASELINES[settings.method].load(folder / _BASELINE))
    _check_labels(model)
    if not all(isinstance(line, str) for line in described["spellings"]):
        raise InputError("the spellings are not all text", _MODEL)
    return replace(
        model,
        tokenizer=LearnedTokenizer.from_json(described["tokenizer"]) if described["tokenizer"] else None,
        truecaser=_read(folder / _TRUECASER, restore) if described["has_truecaser"] else None,
        spellings=tuple(described["spellings"]),
        mark_style=MarkStyle.from_json(described.get("marks", {})),
        known_words=(folder / _KNOWN_WORDS).read_bytes().decode(errors="surrogatepass"),
        history=tuple(described["history"]),
    )


def is_model(path: PathLike) -> bool:
    """Whether `path` is a model folder, whole or not."""
    recover_folder(path)
    return (Path(path) / MANIFEST).is_file()


def load_model(path: PathLike, restore: RestoreContextual) -> Model:
    """Open a model folder. `restore` opens a contextual embedding, which takes TensorFlow."""
    folder = Path(path)
    if not is_model(folder):
        raise ModelError(f"{path} is not a casetag model: it has no {MANIFEST}")
    _verify(folder)
    try:
        return _read(folder, restore)
    except (ValueError, LookupError, TypeError, AttributeError, OSError, SafetensorError) as error:
        cause = error if isinstance(error, CasetagError) else repr(error)
        raise ModelError(f"the model {folder} is damaged: {cause}") from None
