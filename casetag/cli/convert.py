"""`casetag convert`: rewrite a corpus in another format."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from casetag.cli import options
from casetag.cli.corpus import read_corpus
from casetag.text.sentence import DEFAULT_COLUMN, Sentence


def convert(
    to: Annotated[str, typer.Option(metavar="FORMAT", help="conll, conllu or jsonl.")],
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A file, a folder, a corpus as NAME:SPLIT, or - for standard input.")
    ] = "-",
    task: Annotated[
        str | None, typer.Option(help="pos or ner picks the label column; truecase allows a file with no labels.")
    ] = None,
    column: options.Column = None,
    input_format: options.CorpusFormat = None,
    encoding: options.Encoding = None,
    out: Annotated[Path | None, typer.Option(help="Write this file instead of standard output.")] = None,
) -> None:
    """Rewrite a corpus in another format."""
    from casetag.corpora.writing import write

    sentences = read_corpus(file, "train", format=input_format, column=column, task=task, encoding=encoding)
    write(_for_conllu(sentences, task) if to == "conllu" else map(_chosen_column, sentences), out or sys.stdout, to)


def _chosen_column(sentence: Sentence) -> Sentence:
    return Sentence(sentence.tokens, sentence.tags if sentence.columns else None)


def _for_conllu(sentences: Iterable[Sentence], task: str | None) -> Iterator[Sentence]:
    """Name entity labels `ner`, which keeps them out of UPOS. Without a task, the first sentence tells."""
    from casetag.corpora.formats.source import is_span_tag

    for sentence in sentences:
        task = task or ("ner" if all(map(is_span_tag, sentence.tags)) else "pos")
        has_entities = task == "ner" and sentence.column == DEFAULT_COLUMN
        yield Sentence(sentence.tokens, sentence.tags, column="ner") if has_entities else sentence
