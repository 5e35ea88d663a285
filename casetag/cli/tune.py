"""`casetag tune`: search for the best settings."""

import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from casetag.cli import options
from casetag.cli.assignments import given_settings
from casetag.cli.corpus import read_splits, task_of_corpus
from casetag.cli.guard import guard
from casetag.tasks import TASKS


def tune(
    train: Annotated[str, typer.Argument(metavar="TRAIN", help="A file, a folder, or a corpus's name.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The search's folder. One that was cut short goes on.")],
    task: Annotated[str | None, typer.Option(help=f"One of {', '.join(TASKS)}.")] = None,
    dev: options.Dev = None,
    space: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="TOML, or default, quick, fine-tune, paper-pos, paper-ner or indonesian."),
    ] = None,
    random: Annotated[int | None, typer.Option(metavar="N", help="Draw N trials instead of the whole grid.")] = None,
    profile: Annotated[str, typer.Option(help="quick, cpu or paper: the model's size, and the space.")] = "cpu",
    preset: Annotated[str | None, typer.Option(help="The model whose settings are searched.")] = None,
    init: Annotated[str | None, typer.Option(metavar="MODEL", help="Train this model further in each trial.")] = None,
    embedding: options.Embeddings = None,
    casing: options.Casing = None,
    epochs: options.Epochs = None,
    seed: options.Seed = None,
    assignments: options.Assignments = None,
    train_sentences: Annotated[int | None, typer.Option(metavar="N", help="Train on a sample of this size.")] = None,
    dev_sentences: Annotated[int | None, typer.Option(metavar="N", help="Score on a sample of this size.")] = None,
    workers: Annotated[int, typer.Option(metavar="N", help="Run this many trials side by side.")] = 1,
    strategy: Annotated[str, typer.Option(help="mirrored spans a process's GPUs; single uses one.")] = "mirrored",
    column: options.Column = None,
    input_format: options.CorpusFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Search for the best settings, scoring on dev, and print the trials best first."""
    # gRPC would print its own account of an error that casetag reports.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from casetag.api.tagger import Tagger
    from casetag.search import reports, tuning

    guard([out], train, dev, init, space, *(embedding or ()))
    plain = Tagger(task or (None if init else task_of_corpus(train)), init=init)
    reading = {"task": plain.task, "column": column, "format": input_format, "encoding": encoding}
    search = tuning.tune(
        *read_splits(train, dev, reading, plain.start_columns if column is None else ()),
        out=out,
        task=plain.task,
        preset=preset,
        space=space,
        profile=profile,
        settings=given_settings(assignments, casing=casing, epochs=epochs, seed=seed),
        embeddings=embedding or (),
        init=init,
        random=random,
        sample=(train_sentences, dev_sentences),
        workers=workers,
        strategy=strategy,
        corpus=Path(train).name,
        command=shlex.join(["casetag", *sys.argv[1:]]),
    )
    if search.trials:
        print(reports.ranking(search), end="")
