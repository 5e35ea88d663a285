"""The options that several commands share, and the reading of a corpus argument."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from casetag.errors import SettingsError
from casetag.text.sentence import Sentence

RAW_TEXT = "text"
_FORMATS = "conll, conllu, csv, jsonl, tokens, treebank or wordtag"

Model = Annotated[
    str, typer.Option("--model", "-m", metavar="MODEL", help="A name from `casetag models`, or a folder.")
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The input's encoding, if it is not UTF-8.")]
Column = Annotated[str | None, typer.Option(metavar="NAME", help="The label column, by name or by number from 1.")]
CorpusFormat = Annotated[
    str | None,
    typer.Option("--input", metavar="FORMAT", help=f"{_FORMATS}, if detection fails; text for a truecaser's raw text."),
]
InputFile = Annotated[str, typer.Argument(metavar="[FILE]", help="A file, or - for standard input.")]
InputFormat = Annotated[
    str | None,
    typer.Option("--input", metavar="FORMAT", help=f"text; or for a tokenised corpus auto, {_FORMATS}."),
]
Paragraphs = Annotated[
    bool, typer.Option("--paragraphs", help="Join hard-wrapped lines, and answer at each blank line.")
]
KeepCapitals = Annotated[
    bool,
    typer.Option("--keep-capitals/--drop-capitals", help="Whether capitals typed in a line of mixed case stay."),
]


def _tokenised(source: str, encoding: str | None) -> Iterator[Sentence]:
    from casetag.corpora.lines import iter_lines
    from casetag.text.tokenizer import EnglishTokenizer

    tokenizer = EnglishTokenizer()
    for _, line in iter_lines(source, encoding=encoding):
        for offsets in tokenizer.sentences(line):
            yield Sentence(tokenizer.form(line[start:end]) for start, end in offsets)


def read_corpus(
    source: str, split: str, *, task: str | None, column: str | None, format: str | None, encoding: str | None
) -> Iterable[Sentence]:
    """The sentences of a file or a named corpus. A file is read lazily."""
    from casetag.corpora.registry import resolve

    if format != RAW_TEXT:
        return resolve(
            source, split, task=task, column=column, format=None if format == "auto" else format, encoding=encoding
        )
    if task != "truecase":
        raise SettingsError("raw text has no labels, so --input text needs --task truecase")
    return _tokenised(source, encoding)
