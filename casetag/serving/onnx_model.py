"""Writes a network as one ONNX graph, beside all that a program needs to feed it and to read its scores."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from casetag.files import write_json
from casetag.runtime.graphs import sentence_graph
from casetag.runtime.labels import Output
from casetag.runtime.model import NeuralModel

GRAPH_FILE, DESCRIPTION_FILE = "model.onnx", "model.json"


def _describe(model: NeuralModel, output: Output) -> dict[str, Any]:
    chain = model.chain(output)
    return {
        "labels": output.labels,
        "chain": {name: scores.tolist() for name, scores in chain._asdict().items()} if chain else None,
        "forms": dict(output.forms),
    }


def write_onnx(model: NeuralModel, folder: Path) -> None:
    """Fill an empty folder. The graph is in float32, which needs only standard operators."""
    featurizer = model.blueprint.featurizer
    (folder / GRAPH_FILE).write_bytes(sentence_graph(replace(model, precision="float32")))
    description = {
        "settings": model.settings.to_json(),
        "outputs": {output.head.name: _describe(model, output) for output in model.outputs},
        "vocabularies": {kind: vocabulary.keys for kind, vocabulary in featurizer.vocabularies.items()},
    }
    write_json(folder / DESCRIPTION_FILE, description)
    for kind, table in featurizer.tables.items():
        table.save(folder / kind)
