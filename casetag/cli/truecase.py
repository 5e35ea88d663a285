"""`casetag truecase`: restore capitals, and change nothing else."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from casetag.cli import options
from casetag.text.sentence import Sentence


def truecase(
    file: options.InputFile = "-",
    model: options.Model = "en-truecase",
    words: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Words and phrases to spell as given, one on each line.")
    ] = None,
    keep_capitals: options.KeepCapitals = True,
    paragraphs: options.Paragraphs = False,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Restore the capitals of raw text or a corpus."""
    from casetag.api.recasing import with_case
    from casetag.api.tagger import load
    from casetag.cli.stream import Stream
    from casetag.corpora.lines import iter_lines

    tagger = load(model)
    column = tagger.truecasing_output().column
    if words:
        tagger = tagger.with_words(line for _, line in iter_lines(words, encoding=encoding))
    stream = Stream(file, input_format, encoding, paragraphs=paragraphs)
    if stream.format == options.RAW_TEXT:
        stream.answer_texts(lambda batch: tagger.restore_all([text for _, text in batch], keep_capitals=keep_capitals))
        return

    from casetag.corpora.writing import render

    format, sentences = stream.sentences()

    def answer(batch: list[Sentence]) -> Iterator[str]:
        recased = tagger.predict(batch, column=column, keep_capitals=keep_capitals)
        for sentence, tokens in zip(batch, recased, strict=True):
            yield " ".join(tokens) + "\n" if stream.format == "tokens" else render(with_case(sentence, tokens), format)

    stream.answer_sentences(sentences, answer)
