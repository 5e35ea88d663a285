"""Read sentences from a file, a folder or standard input, whatever the format."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from casetag.corpora.formats import conllu, jsonl, raw_text, tables, tokens, transcripts, treebank, webanno
from casetag.corpora.formats.detection import RAW_TEXT, detect_format
from casetag.corpora.formats.detection import corpus_format as corpus_format
from casetag.corpora.formats.labels import with_standard_spans
from casetag.corpora.formats.source import Source
from casetag.errors import InputError, SettingsError, check_choice
from casetag.files import PathLike
from casetag.folders import files_in
from casetag.languages import get_language
from casetag.lines import STANDARD_INPUT, Line, source_name, without_ends
from casetag.tasks import get_task
from casetag.text.sentence import Sentence
from casetag.transcripts.source import Source as TextSource

logger = logging.getLogger(__name__)

READERS: dict[str, Callable[[Source], Iterator[Sentence]]] = {
    "conll": tables.read_columns,
    "conllu": conllu.read_conllu,
    "csv": tables.read_csv,
    "jsonl": jsonl.read_jsonl,
    RAW_TEXT: raw_text.read_text,
    "tokens": tokens.read_tokens,
    "treebank": treebank.read_trees,
    "webanno": webanno.read_webanno,
    "wordtag": treebank.read_word_tag,
}

#: A file, its format unless it is empty, and its sentences.
_Opened = tuple[Source, str | None, Iterator[Sentence]]


def read(
    source: PathLike,
    *,
    format: str | None = None,
    column: str | int | None = None,
    task: str | None = None,
    encoding: str | None = None,
    labelled: bool | None = None,
    language: str | None = None,
) -> list[Sentence]:
    """Read every sentence of a corpus. Tags come back as written, but a task of spans makes odd schemes IOB2.

    Args:
        source: A file, a folder of files in one format, or "-" for standard input. Gzip is unpacked.
        format: One of `READERS`, or a transcript's format such as `srt`; by default it is found from the content.
        column: The labels to read: a name, such as `xpos`, a header or a JSON key, or a number from 1.
        task: A task's name, such as "pos" or "ner". Picks the column where `column` is not given.
        encoding: The encoding of a file that is not UTF-8 and has no byte-order mark.
        labelled: Whether the file must have labels. By default it must, unless the task learns from text.
        language: Whose rules tokenise a file that holds raw text; by default English.

    Raises:
        InputError: With the file, line and cause, if any of it cannot be read or it holds no sentence.

    Example:
        >>> read("train.conll", task="ner")[0].tags
        ['B-PER', 'O']
    """
    return list(
        iter_read(
            source, format=format, column=column, task=task, encoding=encoding, labelled=labelled, language=language
        )
    )


def iter_read(
    source: PathLike,
    *,
    format: str | None = None,
    column: str | int | None = None,
    task: str | None = None,
    encoding: str | None = None,
    labelled: bool | None = None,
    language: str | None = None,
) -> Iterator[Sentence]:
    """Like `read`, but one sentence at a time, in constant memory."""
    if format is not None:
        check_choice("format", format, [*READERS, *transcripts.FORMATS])
    wanted = None if task is None else get_task(task)
    if isinstance(column, str) and re.fullmatch(r"-?[0-9]{1,9}", column):
        column = int(column)
    if isinstance(column, int) and column < 1:
        raise SettingsError(f"there is no column {column}; columns count from 1")
    labelled = not (wanted and wanted.learns_from_text) if labelled is None else labelled
    rules = get_language(language)
    texts = (TextSource.of_file(file, encoding, language=rules) for file in data_files(source))
    files = (
        _open(text, Source(str(text.name), iter(()), column, wanted, labelled, rules.name), format) for text in texts
    )
    return _read_files(source_name(source), files)


def _open(text: TextSource, file: Source, format: str | None) -> _Opened:
    """Start to read one file, as a transcript or as a corpus. `file` is given the lines in the second case."""
    if (
        spoken := format
        if format in transcripts.FORMATS
        else format is None and transcripts.transcript_format(text, file)
    ):
        return file, RAW_TEXT, transcripts.read_transcript(text, spoken, file)
    file.unread = without_ends(iter(text.rest()))
    return _open_corpus(file, format)


def _open_corpus(file: Source, format: str | None) -> _Opened:
    file.skip_blank_lines()
    if next(file.peek(), None) is None:
        return file, None, iter(())
    format = format or detect_format(file)
    return file, format, READERS[format](file)


def read_open_lines(name: str, lines: Iterator[Line], format: str | None) -> Iterator[Sentence]:
    """The sentences, labelled or not, in lines that the caller has begun to read. They may have their line ends."""
    return _read_files(name, (_open_corpus(Source(name, without_ends(one)), format) for one in [lines]))


def data_files(source: PathLike) -> list[PathLike]:
    """A folder's files in order, without its notes and hidden files. Any other source stands for itself."""
    if source == STANDARD_INPUT or not Path(source).is_dir():
        return [source]
    files = files_in(Path(source))
    # Beside a corpus, Markdown describes it. Where there is nothing else, it is the text.
    notes = [file for file in files if file.suffix.lower() == ".md"]
    if notes and len(notes) < len(files):
        logger.warning("%s: passed over %s (notes).", source, ", ".join(file.name for file in notes))
        return [file for file in files if file not in notes]
    return [*files]


def _read_files(name: str, files: Iterator[_Opened]) -> Iterator[Sentence]:
    dropped = Counter[str]()
    said: set[str] = set()
    first_format = None
    is_empty = True
    for file, file_format, sentences in files:
        if file_format is None:
            continue
        first_format = first_format or file_format
        if file_format != first_format and {file_format, first_format} != {RAW_TEXT, "tokens"}:
            raise file.error(f"this looks like {file_format}, but the files before it in the folder are {first_format}")
        for sentence in with_standard_spans(file, sentences) if file.wants_spans and file.labelled else sentences:
            if file.notes:
                _tell(file, said)
            if sentence.tokens:
                is_empty = False
                yield sentence
        dropped += file.dropped
    if is_empty and dropped["blank token"]:
        raise InputError("no sentences: every token is blank", name)
    for kind, count in dropped.items():
        logger.warning("%s: dropped %d %s%s.", name, count, kind, "" if count == 1 else "s")
    if is_empty:
        raise InputError("no sentences: it is empty, or holds only headers and comments", name)


def _tell(file: Source, said: set[str]) -> None:
    """Log what the parser has chosen, unless that was said of an earlier sentence or file."""
    for choice, line, warns in file.notes:
        if choice not in said:
            said.add(choice)
            logger.log(logging.WARNING if warns else logging.INFO, "%s.", str(file.error(choice, line)))
    file.notes.clear()
