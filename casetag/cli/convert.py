"""`casetag convert`: rewrite a corpus in another format."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from casetag.cli import options
from casetag.cli.corpus import read_corpus
from casetag.cli.guard import STANDARD_OUTPUT, guard, output_file
from casetag.text.sentence import DEFAULT_COLUMN, Sentence


def convert(
    to: Annotated[str, typer.Option(metavar="FORMAT", help="conll, conllu or jsonl.")],
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A file, a folder, a corpus as NAME:SPLIT, or - for standard input.")
    ] = "-",
    task: Annotated[
        str | None,
        typer.Option(help="pos or ner picks the label column; truecase or punctuate allows a file with no labels."),
    ] = None,
    column: options.Column = None,
    input_format: options.CorpusFormat = None,
    encoding: options.Encoding = None,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write this file instead of standard output.")] = None,
    language: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose rules tokenise raw text: english, indonesian or plain.")
    ] = None,
) -> None:
    """Rewrite a corpus in another format."""
    from casetag.corpora.writing import write
    from casetag.tasks import get_task

    def converted(sentence: Sentence) -> Sentence:
        if to != "conllu":
            return Sentence(sentence.tokens, sentence.tags if sentence.columns else None)
        if sentence.source_lines:
            # Its lines hold its labels, under whatever keys the file had.
            return Sentence(sentence.tokens, source_lines=sentence.source_lines)
        is_named = task is not None and get_task(task).has_spans and sentence.column == DEFAULT_COLUMN
        return Sentence(sentence.tokens, sentence.tags, column="ner") if is_named else sentence

    target = output_file(out, file, f"{Path(file).name}.{to}") if out and out != "-" else None
    guard([target or STANDARD_OUTPUT], file)
    sentences = read_corpus(
        file, "train", format=input_format, column=column, task=task, encoding=encoding, language=language
    )
    write(map(converted, sentences), target or sys.stdout, to)
