"""Exports a tagger as the next version in a folder, where TensorFlow Serving looks for it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from casetag.api.tagger import Tagger
from casetag.errors import ModelError, check_choice
from casetag.features.bert import FineTunedBert
from casetag.features.pieces import BertTokenizer
from casetag.files import PathLike, atomic_folder, write_json
from casetag.runtime.folder import is_model
from casetag.runtime.graphs import sentence_graph
from casetag.runtime.labels import Output
from casetag.runtime.model import Model

#: The file by which a version of each format is known.
FORMATS = {"savedmodel": "saved_model.pb", "onnx": "model.onnx"}


def _check_exportable(model: Model, format: str, role: str = "this model") -> None:
    advice = "casetag serve can serve it as it is"
    if model.baseline:
        raise ModelError(f"{role} is a {model.settings.method} tagger, with no network to export; {advice}")
    for kind, contextual in model.featurizer.contextuals.items():
        if isinstance(contextual, FineTunedBert) and format == "savedmodel":
            if not BertTokenizer.can_read(json.loads(contextual.pieces.definition)):
                raise ModelError(
                    f"the tokenizer of {role} is not BERT's WordPiece, the one that can be exported; {advice}"
                )
        elif format == "onnx" or not contextual.exportable:
            raise ModelError(f"the {kind} embedding of {role} cannot go into the {format} graph; {advice}")
    if model.settings.network.encoder == "custom" and format == "onnx":
        raise ModelError(f"{role} has an encoder of your own, which only a savedmodel can hold")
    if model.truecaser and format == "onnx":
        raise ModelError(f"{role} reads its text through a truecaser, which only a savedmodel can hold")
    if model.truecaser:
        _check_exportable(model.truecaser, format, "this model's truecaser")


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


def _describe(model: Model, output: Output) -> dict[str, Any]:
    chain = model.chain(output)
    return {
        "labels": output.labels,
        "chain": {name: scores.tolist() for name, scores in chain._asdict().items()} if chain else None,
        "forms": dict(output.forms),
    }


def _write_onnx(model: Model, folder: Path) -> None:
    """The network in float32, which needs only standard operators, and all that it takes to feed and to read it."""
    (folder / FORMATS["onnx"]).write_bytes(sentence_graph(replace(model, precision="float32")))
    description = {
        "settings": model.settings.to_json(),
        "outputs": {output.head.name: _describe(model, output) for output in model.outputs},
        "vocabularies": {kind: vocabulary.keys for kind, vocabulary in model.featurizer.vocabularies.items()},
    }
    write_json(folder / "model.json", description)
    for kind, table in model.featurizer.tables.items():
        table.save(folder / kind)


def export(tagger: Tagger, folder: PathLike, *, format: str = "savedmodel") -> Path:
    """Write `folder/1`, or the version after the last one there, whole or not at all, and return its path.

    Args:
        tagger: A trained network.
        folder: A new or empty folder, or one that holds only earlier exports in this format.
        format: "savedmodel", for strings in and strings out, or "onnx", for the network alone.

    Example:
        >>> export(casetag.load("en-pos"), "out/savedmodel")
        PosixPath('out/savedmodel/1')
    """
    check_choice("export format", format, FORMATS)
    _check_exportable(tagger.model, format)
    version = _next_version(Path(folder), format)
    with atomic_folder(version) as draft:
        if format == "onnx":
            _write_onnx(tagger.model, draft)
        else:
            from casetag.serving.graph.module import TaggerModule

            TaggerModule(tagger).save(draft)
    return version
