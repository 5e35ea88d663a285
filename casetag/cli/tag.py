"""`casetag tag`: tags, entities and capitals for raw text, a transcript or a corpus."""

import os
import sys
from typing import Annotated

import typer

from casetag.cli import options


def tag(
    file: options.InputFile = "-",
    model: options.Model = "en",
    entities: Annotated[
        str, typer.Option(metavar="WHICH", help="names, or all: dates, amounts, products and more too.")
    ] = "names",
    words: options.Words = None,
    field: options.Field = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help="Tokens as table, conll, conllu or jsonl; csv for the entities; text for readable text with them.",
        ),
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Give only this answer: upos, xpos, ner or truecased.")
    ] = None,
    out: options.Out = None,
    jobs: options.Jobs = 1,
    keep_capitals: options.KeepCapitals = True,
    paragraphs: options.Paragraphs = False,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Tag text, a transcript or a corpus, and find its entities."""
    from casetag.cli.output import run
    from casetag.cli.tagging import FORMATS, Tagging
    from casetag.cli.work import check_finds_entities, load_tagger
    from casetag.errors import check_choice

    if format is not None:
        check_choice("output format", format, FORMATS)
    tagger = load_tagger(model, words, encoding, entities)
    if format in ("csv", "text"):
        check_finds_entities(tagger, column or ())
    is_terminal = out is None and sys.stdout.isatty()
    work = Tagging(
        tagger=tagger,
        columns=[output.column for output in tagger.outputs(column)] if column else [],
        format=format,
        is_terminal=is_terminal,
        colour=is_terminal and not os.environ.get("NO_COLOR"),
        keep_capitals=keep_capitals,
        paragraphs=paragraphs,
        input_format=input_format,
        field=field,
        encoding=encoding,
    )
    run(work, file, out, jobs, model, words)
