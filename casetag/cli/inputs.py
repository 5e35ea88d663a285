"""A command's input, in batches: large ones when it is all there, and at once when it trickles in."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from select import select
from typing import Any

from casetag.api.restoring import OPENING_SPEECH, check_language, reader_options
from casetag.corpora import reading as corpora
from casetag.errors import InputError, SettingsError, check_choice
from casetag.lines import STANDARD_INPUT, source_name
from casetag.pipeline.pipeline import Pipeline
from casetag.text.line_ends import LineEnds
from casetag.text.sentence import Sentence
from casetag.transcripts.parts import Part
from casetag.transcripts.reading import FORMATS, TEXT, read
from casetag.transcripts.source import Source

logger = logging.getLogger(__name__)

_ANY_CORPUS = "auto"
_BATCH_CHARACTERS = 32_768


@dataclass(frozen=True)
class Reading:
    """What the user has said about the input: `--input`, `--field`, `--encoding`, and `--lines` or `--paragraphs`."""

    format: str | None = None
    fields: Sequence[str] = ()
    encoding: str | None = None
    line_ends: LineEnds = None

    def __post_init__(self) -> None:
        if self.format is not None:
            check_choice("input format", self.format, dict.fromkeys([TEXT, _ANY_CORPUS, *FORMATS, *corpora.READERS]))

    @property
    def names_corpus(self) -> bool:
        """Whether `--input` names a format of corpora. A table is one, unless a field of it is chosen."""
        return not self.fields and (self.format == "csv" or self.format not in (None, *FORMATS))


class Input:
    """A file or standard input, opened. Where `takes_corpus`, it may also be a corpus, a folder of one, or its name.

    `echoes` says that the command writes the input back, blank lines too.

    Attributes:
        name: What messages call it.
        format: That of a transcript or plain text; for a corpus, the format in which its answers suit it best.
        is_corpus: Whether its batches hold numbered sentences. Otherwise they hold the `Part`s of a transcript.
    """

    def __init__(self, file: str, reading: Reading, pipeline: Pipeline, *, takes_corpus: bool, echoes: bool) -> None:
        self.name, self._file, self._pipeline = source_name(file), file, pipeline
        self._batch: list[Any] = []
        self._submit: Callable[[list[Any]], None] = lambda _: None
        if file == STANDARD_INPUT and sys.stdin.isatty():
            logger.info("Type text, a line at a time. Ctrl-D ends.")
        options = reader_options(pipeline, reading.line_ends)
        self._source = Source.of_file(file, reading.encoding, self._before_read, fields=reading.fields, **options)
        if not echoes and file == STANDARD_INPUT:
            # Blank lines get no answer, so the format can wait for the first line that is not one.
            next(self._source.opening(), None)
        sentences = self._corpus(reading) if takes_corpus else None
        if reading.names_corpus and not takes_corpus:
            raise SettingsError("this command takes text and transcripts, and this is read as a corpus; drop --input")
        self.is_corpus = sentences is not None
        #: The first parts, by which its language is judged; `None` once it has been, or if it is not to be.
        self._opening: list[Part] | None = None
        self._pieces: Iterator[Any]
        if sentences is None:
            self._transcript = read(self._source, reading.format if reading.format in FORMATS else None)
            self.format, self._pieces = self._transcript.format, iter(self._transcript.parts)
            self._opening = None if self._transcript.is_table else []
        elif reading.line_ends == "paragraphs":
            raise SettingsError("--paragraphs is for raw text; a corpus has its own sentence breaks")
        else:
            first = next(sentences)
            self.format = "conllu" if first.source_lines else "jsonl" if self.format == "jsonl" else "conll"
            self._pieces = enumerate(chain([first], sentences), 1)

    def _corpus(self, reading: Reading) -> Iterator[Sentence] | None:
        if reading.fields or (reading.format and not reading.names_corpus):
            return None
        path, format = Path(self._file), None if reading.format == _ANY_CORPUS else reading.format
        if self._file != STANDARD_INPUT and (path.is_dir() or not path.exists()):
            from casetag.corpora.registry import resolve

            self.format = format or "conll"
            return iter(resolve(self._file, "test", format=format, encoding=reading.encoding, labelled=False))
        if reading.format is None and (format := corpora.corpus_format(self._source)) is None:
            return None
        self.format = format or "conll"
        return corpora.read_open_lines(self.name, self._source.lines, format)

    def feed(self, submit: Callable[[list[Any]], None]) -> None:
        """Pass all of it to `submit`. No answer may depend on the batches, which end at any wait for more."""
        self._submit, held = submit, 0
        try:
            for piece in self._pieces:
                size = sum(map(len, piece[1].tokens)) if self.is_corpus else len(piece.source)
                if held + size > _BATCH_CHARACTERS:
                    self._flush()
                held = size + held * bool(self._batch)
                self._batch.append(piece)
        except InputError:
            # Whatever came before a bad line is answered.
            self._flush()
            raise
        self._flush()

    def _before_read(self) -> None:
        if self._batch and self._source.is_pipe and not self._has_more():
            self._flush()

    def _has_more(self) -> bool:
        with suppress(OSError, ValueError):  # Windows cannot tell.
            return self._file == STANDARD_INPUT and bool(select([sys.stdin], [], [], 0)[0])
        return False

    def _flush(self) -> None:
        batch, self._batch = self._batch, []
        if not batch:
            return
        if (opening := self._opening) is not None:
            opening += batch
            is_enough = sum(len(one.text) + 1 for part in opening for one in part.passages) > OPENING_SPEECH
            self._opening = None if is_enough or len(opening) > OPENING_SPEECH else opening
            check_language(self._pipeline, opening, self._transcript.language, self.name)
        self._submit(batch)
