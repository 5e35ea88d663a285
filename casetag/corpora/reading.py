"""Read sentences from a file, a folder or standard input, whatever the format."""

import logging
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from casetag.corpora.formats import conllu, jsonl, tables, tokens, treebank
from casetag.corpora.formats.detection import RAW_TEXT, detect_format
from casetag.corpora.formats.source import Source
from casetag.corpora.lines import STANDARD_INPUT, Line, iter_lines, source_name, without_ends
from casetag.errors import InputError, SettingsError, check_choice
from casetag.files import PathLike
from casetag.tasks import get_task
from casetag.text.sentence import Sentence

logger = logging.getLogger(__name__)

READERS: dict[str, Callable[[Source], Iterator[Sentence]]] = {
    "conll": tables.read_columns,
    "conllu": conllu.read_conllu,
    "csv": tables.read_csv,
    "jsonl": jsonl.read_jsonl,
    "tokens": tokens.read_tokens,
    "treebank": treebank.read_trees,
    "wordtag": treebank.read_word_tag,
}

_NOT_DATA = re.compile(r"(\.|__MACOSX|readme|licen[cs]e|contents$|thumbs\.db$|desktop\.ini$)|.*\.md$", re.IGNORECASE)


def read(
    source: PathLike,
    *,
    format: str | None = None,
    column: str | int | None = None,
    task: str | None = None,
    encoding: str | None = None,
    labelled: bool | None = None,
) -> list[Sentence]:
    """Read every sentence of a corpus. Tags come back as they are written.

    Args:
        source: A file, a folder of files in one format, or "-" for standard input. Gzip is unpacked.
        format: One of `READERS`; by default it is found from the content.
        column: The labels to read: a name, such as `xpos`, a header or a JSON key, or a number from 1.
        task: "pos", "ner" or "truecase". Picks the column where `column` is not given.
        encoding: The encoding of a file that is not UTF-8 and has no byte-order mark.
        labelled: Whether the file must have labels. By default it must, unless the task is truecasing.

    Raises:
        InputError: With the file, line and cause, if any of it cannot be read or it holds no sentence.
    """
    return list(iter_read(source, format=format, column=column, task=task, encoding=encoding, labelled=labelled))


def iter_read(
    source: PathLike,
    *,
    format: str | None = None,
    column: str | int | None = None,
    task: str | None = None,
    encoding: str | None = None,
    labelled: bool | None = None,
) -> Iterator[Sentence]:
    """Like `read`, but one sentence at a time, in constant memory."""
    if format is not None:
        check_choice("format", format, READERS)
    wanted = None if task is None else get_task(task)
    if isinstance(column, str) and re.fullmatch(r"-?[0-9]{1,9}", column):
        column = int(column)
    if isinstance(column, int) and column < 1:
        raise SettingsError(f"there is no column {column}; columns count from 1")
    labelled = not (wanted and wanted.learns_from_text) if labelled is None else labelled
    files = (
        Source(source_name(file), iter_lines(file, encoding=encoding), column, wanted, labelled)
        for file in _files(source)
    )
    return _read_files(source_name(source), files, format)


def sniff(name: str, lines: Iterator[Line]) -> tuple[str, Iterator[Line]]:
    """The format of lines that may be raw text, `"text"` or one of `READERS`, and the same lines from their start."""
    # Not `itertools.tee`, which would go on holding dozens of lines, however long.
    seen: list[Line] = []

    def remembered() -> Iterator[Line]:
        for line in lines:
            seen.append(line)
            yield line

    format = detect_format(Source(name, without_ends(remembered())), may_be_prose=True)
    return RAW_TEXT if format == "tokens" else format, chain(seen, lines)


def read_open_lines(name: str, lines: Iterator[Line], format: str | None) -> Iterator[Sentence]:
    """The sentences, labelled or not, in lines that the caller has begun to read. They may have their line ends."""
    return _read_files(name, iter([Source(name, without_ends(lines))]), format)


def _files(source: PathLike) -> list[PathLike]:
    folder = Path(source)
    if source == STANDARD_INPUT or not folder.is_dir():
        return [source]
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(map(_NOT_DATA.match, path.relative_to(folder).parts))
    ]


def _read_files(name: str, files: Iterator[Source], format: str | None) -> Iterator[Sentence]:
    blank_tokens = 0
    first_format = None
    is_empty = True
    for file in files:
        file.skip_blank_lines()
        if next(file.peek(), None) is None:
            continue
        file_format = format or detect_format(file)
        first_format = first_format or file_format
        if file_format != first_format:
            raise file.error(f"this looks like {file_format}, but the files before it in the folder are {first_format}")
        for sentence in READERS[file_format](file):
            if sentence.tokens:
                is_empty = False
                yield sentence
        blank_tokens += file.blank_tokens
    if is_empty and blank_tokens:
        raise InputError("no sentences: every token is blank", name)
    if blank_tokens:
        logger.warning("%s: dropped %d blank %s.", name, blank_tokens, "token" if blank_tokens == 1 else "tokens")
    if is_empty:
        raise InputError("no sentences: it is empty, or holds only headers and comments", name)
