"""`casetag export`: write a model for TensorFlow Serving or ONNX Runtime."""

from pathlib import Path
from typing import Annotated

import typer

from casetag.cli.guard import guard


def export(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A zoo name or a model folder.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Gets the folder 1, or its next version.")],
    format: Annotated[str, typer.Option(help="savedmodel or onnx.")] = "savedmodel",
    entities: Annotated[str, typer.Option(help="names, or all for dates, amounts and more.")] = "names",
) -> None:
    """Write a model for TensorFlow Serving or ONNX Runtime."""
    from casetag.api.tagger import load
    from casetag.serving.export import export

    guard([folder], model)
    print(export(load(model, entities=entities), folder, format=format))
