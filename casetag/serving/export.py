"""Exports a tagger as the next version in a folder, where TensorFlow Serving looks for it."""

from pathlib import Path

from casetag.api.tagger import Tagger
from casetag.errors import ModelError, check_choice
from casetag.files import PathLike, atomic_folder
from casetag.runtime.folder import is_model
from casetag.runtime.model import Bundle, NeuralModel
from casetag.serving.onnx_model import GRAPH_FILE, write_onnx
from casetag.serving.saved_model import write_saved_model

#: The file by which a version of each format is known.
FORMATS = {"savedmodel": "saved_model.pb", "onnx": GRAPH_FILE}


def _exportable(bundle: Bundle, format: str, role: str = "this model") -> NeuralModel:
    model, advice = bundle.model, "casetag serve can serve it as it is"
    if not isinstance(model, NeuralModel):
        raise ModelError(f"{role} is a {model.settings.method} tagger, with no network to export; {advice}")
    for kind, contextual in model.blueprint.featurizer.contextuals.items():
        if format == "onnx" or not contextual.exportable:
            raise ModelError(f"the {kind} embedding of {role} cannot go into the {format} graph; {advice}")
    if bundle.truecaser and format == "onnx":
        raise ModelError(f"{role} reads its text through a truecaser, which only a savedmodel can hold")
    if bundle.truecaser:
        _exportable(bundle.truecaser, format, "this model's truecaser")
    return model


def _next_version(folder: Path, format: str) -> Path:
    if folder.exists() and not folder.is_dir():
        raise ModelError(f"{folder} is a file; choose another folder")
    if is_model(folder):
        raise ModelError(f"{folder} is a model's own folder; choose another folder")
    versions = [entry for entry in sorted(folder.glob("*")) if not entry.name.startswith(".")]
    for entry in versions:
        if not (entry.name.isdecimal() and (entry / FORMATS[format]).is_file()):
            raise ModelError(f"{folder} holds {entry.name}, which is no {format} export; choose another folder")
    return folder / str(max((int(entry.name) for entry in versions), default=0) + 1)


def export(tagger: Tagger, folder: PathLike, *, format: str = "savedmodel") -> Path:
    """Write `folder/1`, or the version after the last one there, whole or not at all, and return its path."""
    check_choice("export format", format, FORMATS)
    model, version = _exportable(tagger.bundle, format), _next_version(Path(folder), format)
    with atomic_folder(version) as draft:
        if format == "onnx":
            write_onnx(model, draft)
        else:
            write_saved_model(tagger, draft)
    return version
