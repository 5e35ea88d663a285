"""`casetag tag`: tags, entities and capitals for raw text or a corpus."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from casetag.cli import options

if TYPE_CHECKING:
    from casetag.corpora.lines import Line


def tag(
    file: options.InputFile = "-",
    model: options.Model = "en",
    input_format: options.InputFormat = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="FORMAT", help="table, conll, conllu or jsonl. By default a table in a terminal."
        ),
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Give only this answer: upos, xpos, ner or truecased.")
    ] = None,
    paragraphs: options.Paragraphs = False,
    keep_capitals: options.KeepCapitals = True,
    encoding: options.Encoding = None,
) -> None:
    """Tag raw text or a corpus."""
    from casetag.api.tagger import load
    from casetag.cli.rendering import FORMATS, render_document, render_sentence
    from casetag.cli.stream import Stream
    from casetag.corpora.lines import BYTE_ORDER_MARK
    from casetag.errors import check_choice

    if format is not None:
        check_choice("output format", format, FORMATS)
    asked = format or ("table" if sys.stdout.isatty() else None)
    tagger = load(model)
    columns = [output.column for output in tagger.outputs(column or ())]
    stream = Stream(file, input_format, encoding, paragraphs=paragraphs)

    def answer_texts(batch: "list[Line]") -> Iterator[str]:
        texts = [text.lstrip(BYTE_ORDER_MARK) for _, text in batch]
        documents = tagger.pipe(texts, columns=columns, keep_capitals=keep_capitals, confidence=asked == "jsonl")
        for (line, _), document in zip(batch, documents, strict=True):
            yield from render_document(document, line, asked or "conll")

    if stream.format == options.RAW_TEXT:
        stream.answer_texts(answer_texts)
        return
    usual, sentences = stream.sentences()
    stream.answer_sentences(
        sentences,
        lambda batch: (
            render_sentence(sentence, asked or usual)
            for sentence in tagger.tag(batch, columns=columns, keep_capitals=keep_capitals)
        ),
    )
