"""Answering an input piece by piece: at once when it trickles in, and in batches when it is all there.

A batch ends whenever reading might have to wait. Each piece has its own answer, wherever the batches end.
"""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

from casetag.cli.jobs import Writer
from casetag.cli.work import Work
from casetag.corpora import reading as corpora
from casetag.corpora.formats.detection import CHECKED_LINES, RAW_TEXT, is_row
from casetag.corpora.lines import STANDARD_INPUT, Line, iter_lines, source_name
from casetag.errors import InputError, LimitError, SettingsError, check_choice
from casetag.text import old_line_ends as line_ends
from casetag.transcripts import reading as transcripts
from casetag.transcripts.speech import Source

logger = logging.getLogger(__name__)

T = TypeVar("T")

_BATCH_CHARACTERS = 32_768
#: A paragraph that has reached this size ends at the next line end.
_PARAGRAPH_CHARACTERS = 100_000
#: With several jobs, a passage to punctuate is held until it is this long, in the hope of giving it to a worker whole.
_PASSAGE_CHARACTERS = 1_000_000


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


def _located(name: str, line: int | None, method: str, arguments: tuple[Any, ...], work: Work) -> Iterator[str]:
    try:
        yield from getattr(work, method)(*arguments)
    except LimitError as error:
        # A text long enough to pass a limit is alone in its batch.
        raise LimitError(error.cause, name, line) from None


class Stream:
    """One input of a command, and the writer that its answers go to."""

    def __init__(self, work: Work, file: str, writer: Writer, jobs: int = 1) -> None:
        self._work, self._file, self._writer, self._jobs = work, file, writer, jobs
        self._flush: Callable[[], None] = lambda: None
        lines = iter_lines(file, encoding=work.encoding, keep_ends=True, before_read=lambda: self._flush())
        self._source = Source(source_name(file), lines, work.field)

    def answer(self) -> None:
        """Find what kind of input this is, unless the work says, and write the answer for all of it."""
        format, path = self._work.input_format, Path(self._file)
        if format is not None:
            check_choice("input format", format, {RAW_TEXT: 0, "auto": 0, **corpora.READERS, **transcripts.READERS})
        if self._file == STANDARD_INPUT and sys.stdin.isatty():
            logger.info("Type text, a line at a time. Ctrl-D ends.")
        is_one_file = self._file == STANDARD_INPUT or (path.exists() and not path.is_dir())
        self._writer.write([self._work.heading()])
        found = format
        if self._work.field is not None and format not in transcripts.READERS:
            found = self._recognise() or "csv"
        elif format is None and is_one_file:
            found = self._recognise()
        elif format == "csv" and self._work.field is None:
            found = None  # A table with no field is a corpus.
        if found in transcripts.READERS and (found != RAW_TEXT or self._work.field):
            return self._answer_transcript(found)
        if format is None and is_one_file:
            format, self._source.lines = corpora.sniff(source_name(self._file), self._source.lines)
        if format == RAW_TEXT:
            return self._answer_text()
        if self._work.paragraphs and is_one_file:
            raise SettingsError("--paragraphs is for raw text; a corpus has its own sentence breaks")
        return self._answer_corpus(None if format == "auto" else format, is_one_file)

    def _recognise(self) -> str | None:
        source = self._source
        is_file = (
            sys.stdin.seekable() and not sys.stdin.isatty()
            if self._file == STANDARD_INPUT
            else Path(self._file).is_file()
        )
        if source.field is None and not is_file:
            # A pipe may send no more until it has an answer, so it is read on only after a sign of a transcript.
            self._answer_texts(iter(self._blank_line, None))
            first = list(islice(source.lines, 1))
            source.lines = chain(first, source.lines)
            if not (first and transcripts.may_open_transcript(first[0][1], by_label=self._work.punctuates)):
                return None
        return transcripts.recognise(source)

    def _blank_line(self) -> Line | None:
        line = next(self._source.lines, None)
        if line and not line[1].isspace():
            self._source.lines = chain([line], self._source.lines)
            return None
        return line

    def _answer_transcript(self, format: str) -> None:
        parts = transcripts.read_parts(self._source, format)
        self._answer(parts, lambda part: (part.line, len(part.source)), "parts", format)

    def _answer_corpus(self, format: str | None, is_one_file: bool) -> None:
        if is_one_file:
            sentences = corpora.read_open_lines(source_name(self._file), self._source.lines, format)
        else:
            from casetag.corpora.registry import resolve

            sentences = iter(resolve(self._file, "test", format=format, encoding=self._work.encoding, labelled=False))
        first = next(sentences)
        usual = "conllu" if first.source_lines else "jsonl" if format == "jsonl" else "conll"
        numbered = enumerate(chain([first], sentences), 1)
        self._answer(numbered, lambda pair: (None, sum(map(len, pair[1].tokens))), "sentences", usual)

    def _checked_lines(self) -> Iterator[Line]:
        """Raw text, with a warning if one of its first lines is a sign that it is something else."""
        lines = self._source.lines
        for number, line in islice(lines, CHECKED_LINES if self._work.input_format is None else 0):
            kind = transcripts.sign_of(line) or (is_row(line) and "auto")
            if kind:
                what = "a row of a corpus" if kind == "auto" else "part of a transcript"
                message = "%s, line %d looks like %s, but is read as text; pass --input %s or --input text"
                logger.warning(message, self._source.name, number, what, kind)
            yield number, line
            if kind:
                break
        yield from lines

    def _passages(self, lines: Iterator[Line]) -> Iterator[Line]:
        """Whole passages to punctuate. One that shows no sign of ending is streamed through this process."""

        def pieces() -> Iterator[tuple[int, str]]:
            count = 0
            for parts in line_ends.passages((text for _, text in lines), paragraphs=self._work.paragraphs):
                yield from enumerate(parts, count)
                count += len(parts) - 1

        number = 1
        for _, group in groupby(pieces(), itemgetter(0)):
            held, rest = "", map(itemgetter(1), group)
            for text in rest:
                held += text
                if len(held) > (_BATCH_CHARACTERS if self._jobs == 1 else _PASSAGE_CHARACTERS):
                    self._flush()
                    endless = ([text] for text in chain([held], rest))
                    for answer in self._work.tagger.punctuate_passages(endless, keep_capitals=self._work.keep_capitals):
                        self._writer.write([answer])
                    break
            else:
                yield number, held
            number += held.count("\n")

    def _answer_text(self) -> None:
        lines = self._checked_lines()
        if self._work.punctuates:
            self._answer_texts(self._passages(lines))
        else:
            self._answer_texts(_paragraphs(lines) if self._work.paragraphs else lines)

    def _answer_texts(self, texts: Iterable[Line]) -> None:
        self._answer(texts, lambda line: (line[0], len(line[1])), "texts")

    def _answer(
        self, pieces: Iterable[T], measure: Callable[[T], tuple[int | None, int]], method: str, *arguments: str
    ) -> None:
        """Give the pieces to a method of the work, in batches. `measure` gives a piece's line and its size."""
        batch: list[T] = []
        held = 0

        def flush() -> None:
            nonlocal batch, held
            taken, batch, held = batch, [], 0
            if taken:
                name, line = source_name(self._file), measure(taken[0])[0]
                self._writer.submit(partial(_located, name, line, method, (taken, *arguments)))

        self._flush = flush
        try:
            for piece in pieces:
                _, size = measure(piece)
                if held + size > _BATCH_CHARACTERS:
                    flush()
                batch.append(piece)
                held += size
        except InputError:
            # Whatever came before a bad line is answered.
            flush()
            raise
        flush()
