"""Answering an input piece by piece: at once when it trickles in, and in batches when it is all there.

A batch ends whenever reading might have to wait. Each piece has its own answer, wherever the batches end.
"""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from casetag.cli.options import RAW_TEXT
from casetag.corpora.lines import BYTE_ORDER_MARK, STANDARD_INPUT, Line, iter_lines, source_name
from casetag.corpora.opening import CHECKED_LINES, corpus_format, is_heading, is_row
from casetag.errors import InputError, LimitError, SettingsError, check_choice
from casetag.text.sentence import Sentence

logger = logging.getLogger(__name__)

T = TypeVar("T")

_BATCH_CHARACTERS = 32_768
#: A paragraph that has reached this size ends at the next line end.
_PARAGRAPH_CHARACTERS = 100_000


def _bare(line: str) -> str:
    return line.rstrip("\r\n").lstrip(BYTE_ORDER_MARK)


def _paragraphs(lines: Iterable[Line]) -> Iterator[Line]:
    held: list[str] = []
    size = number = 0
    for number, line in lines:
        if size and len(line) > _PARAGRAPH_CHARACTERS:
            yield number - len(held), "".join(held)
            held, size = [], 0
        held.append(line)
        size += len(line)
        if line.isspace() or size > _PARAGRAPH_CHARACTERS:
            yield number - len(held) + 1, "".join(held)
            held, size = [], 0
    if held:
        yield number - len(held) + 1, "".join(held)


class Stream:
    """A command's input. `format` is `text` or how to read it as a corpus; if not given, the opening lines decide."""

    def __init__(self, file: str, format: str | None, encoding: str | None, *, paragraphs: bool = False) -> None:
        self._file, self._encoding, self._by_paragraph = file, encoding, paragraphs
        self._flush: Callable[[], None] = lambda: None
        self._lines = iter_lines(file, encoding=encoding, keep_ends=True, before_read=lambda: self._flush())
        self._is_one_file = file == STANDARD_INPUT or (Path(file).exists() and not Path(file).is_dir())
        if file == STANDARD_INPUT and sys.stdin.isatty():
            logger.info("Type text, a line at a time. Ctrl-D ends.")
        self._is_guessed = format is None
        self.format = format or (self._guess_format() if self._is_one_file else "auto")
        if self.format != RAW_TEXT:
            from casetag.corpora.reading import READERS

            check_choice("input format", self.format, (RAW_TEXT, "auto", *READERS))
            if paragraphs and self._is_one_file:
                raise SettingsError("--paragraphs is for raw text; a corpus has its own sentence breaks")

    def _guess_format(self) -> str:
        # Not `itertools.tee`, which would go on holding dozens of lines, however long.
        seen: list[Line] = []

        def opening() -> Iterator[str]:
            for line in self._lines:
                seen.append(line)
                yield _bare(line[1])

        format = corpus_format(opening())
        self._lines = chain(seen, self._lines)
        return format or RAW_TEXT

    def _text_lines(self) -> Iterator[Line]:
        for number, line in islice(self._lines, CHECKED_LINES if self._is_guessed else 0):
            if is_suspect := is_row(line) or is_heading(line):
                logger.warning(
                    "%s, line %d looks like a row of a corpus, but is read as text; pass --input auto or --input text",
                    source_name(self._file),
                    number,
                )
            yield number, line
            if is_suspect:
                break
        yield from self._lines

    def sentences(self) -> tuple[str, Iterator[Sentence]]:
        """The output format that suits the corpus, and its sentences."""
        format = None if self.format == "auto" else self.format
        if self._is_one_file:
            from casetag.corpora.reading import read_open_lines

            lines = ((number, _bare(line)) for number, line in self._lines)
            sentences = read_open_lines(source_name(self._file), lines, format)
        else:
            from casetag.corpora.registry import resolve

            sentences = iter(resolve(self._file, "test", format=format, encoding=self._encoding, labelled=False))
        first = next(sentences)
        return "conllu" if first.source_lines else "jsonl" if format == "jsonl" else "conll", chain([first], sentences)

    def answer_texts(self, answer: Callable[[list[Line]], Iterable[str]]) -> None:
        """Write what `answer` gives for the lines or paragraphs, each with its line ends and its line number."""

        def located(batch: list[Line]) -> Iterator[str]:
            try:
                yield from answer(batch)
            except LimitError as error:
                # A text long enough to pass a limit is alone in its batch.
                raise LimitError(error.cause, source_name(self._file), batch[0][0]) from None

        lines = self._text_lines()
        self._answer(_paragraphs(lines) if self._by_paragraph else lines, lambda line: len(line[1]), located)

    def answer_sentences(
        self, sentences: Iterable[Sentence], answer: Callable[[list[Sentence]], Iterable[str]]
    ) -> None:
        """Write what `answer` gives for the sentences."""
        self._answer(sentences, lambda sentence: sum(map(len, sentence.tokens)), answer)

    def _answer(
        self, pieces: Iterable[T], size: Callable[[T], int], answer: Callable[[list[T]], Iterable[str]]
    ) -> None:
        batch: list[T] = []
        held = 0

        def flush() -> None:
            nonlocal batch, held
            taken, batch, held = batch, [], 0
            if taken:
                sys.stdout.writelines(answer(taken))
                sys.stdout.flush()

        self._flush = flush
        try:
            for piece in pieces:
                characters = size(piece)
                if held + characters > _BATCH_CHARACTERS:
                    flush()
                batch.append(piece)
                held += characters
        except InputError:
            # Whatever came before a bad line is answered.
            flush()
            raise
        flush()
