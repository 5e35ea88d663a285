"""`casetag reproduce`: make one of the papers' tables."""

from pathlib import Path
from typing import Annotated

import typer

from casetag.cli import options
from casetag.cli.assignments import given_settings
from casetag.cli.guard import guard


def reproduce(
    table: Annotated[
        str,
        typer.Argument(metavar="TABLE", help="table1, 4, 6, 6-cased, 8 to 11; idn-table1 to 3; idn-casing, idn-tries."),
    ],
    profile: Annotated[str, typer.Option(help="quick (a subset), cpu, or paper (full size; wants a GPU).")] = "cpu",
    corpus: Annotated[str | None, typer.Option(help="A name from `casetag data list`.")] = None,
    embedding: options.Embeddings = None,
    settings: options.SettingsFile = None,
    assignments: options.Assignments = None,
    seeds: Annotated[int, typer.Option(metavar="N", min=1, help="Train each network N times, and give means.")] = 1,
    truecaser: Annotated[str | None, typer.Option(metavar="MODEL", help="The truecaser of the TT and TA rows.")] = None,
    only: Annotated[str, typer.Option(metavar="ROW,...", help="Run just these rows.")] = "",
    out: Annotated[Path, typer.Option(help="For the table, and the models that a rerun keeps.")] = Path("out"),
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Models to train side by side; by default 2 in the cpu profile, else 1.")
    ] = None,
) -> None:
    """Train and score the models of one of the papers' tables."""
    from casetag import experiments
    from casetag.zoo.settings import read_settings

    written = [out / f"{table}.{ending}" for ending in ("json", "md", "csv", "png")]
    guard(written, settings, truecaser, *(embedding or ()))
    result = experiments.reproduce(
        table,
        out=out,
        profile=profile,
        corpus=corpus,
        embeddings=embedding or (),
        settings=(read_settings(settings) if settings else {}) | given_settings(assignments),
        seeds=seeds,
        truecaser=truecaser,
        only=[row.strip() for row in only.split(",") if row.strip()],
        jobs=jobs or (2 if profile == "cpu" else 1),
    )
    print(result.to_text(), end="")
