"""`casetag tag`: tags, entities and capitals for raw text, a transcript or a corpus."""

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
    field: options.Fields = None,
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
    lines: options.Lines = False,
    paragraphs: options.Paragraphs = False,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Tag text, a transcript or a corpus, and find its entities."""
    from casetag.cli.inputs import Reading
    from casetag.cli.output import run
    from casetag.cli.tagging import FORMATS, Tagging
    from casetag.cli.work import load_tagger
    from casetag.errors import check_choice
    from casetag.text.line_ends import chosen

    if format is not None:
        check_choice("output format", format, FORMATS)
    # Guessing whether a line is wrapped would keep its answer waiting for the next ones.
    reading = Reading(input_format, field or (), encoding, chosen(lines=lines or not paragraphs, paragraphs=paragraphs))
    work = Tagging(
        tagger=load_tagger(model, words, encoding, entities),
        reading=reading,
        options={"columns": column or (), "keep_capitals": keep_capitals},
        format=format,
        is_terminal=out is None and sys.stdout.isatty(),
    )
    run(work, file, out, jobs, model, words)
