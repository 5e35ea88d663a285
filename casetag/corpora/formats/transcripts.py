"""A transcript of any format as sentences, for the tasks that learn from well-written text."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import tee

from casetag.corpora.formats.detection import RAW_TEXT, corpus_format, detect_format
from casetag.corpora.formats.labels import plain_name
from casetag.corpora.formats.records import TEXT_NAMES
from casetag.corpora.formats.source import Source
from casetag.corpora.speech import END, SPEAKER, START
from casetag.errors import InputError, LimitError
from casetag.lines import without_ends
from casetag.text.markup import prose
from casetag.text.passages import Passage
from casetag.text.sentence import Sentence
from casetag.transcripts import reading
from casetag.transcripts.fields import has_times
from casetag.transcripts.formats.table import find_layout
from casetag.transcripts.json_text import values
from casetag.transcripts.recognisers import UNTIMED, recogniser_of
from casetag.transcripts.source import Source as TextSource

#: The formats that only transcripts have. The others' names are also those of corpora.
FORMATS = tuple(name for name in reading.FORMATS if name not in (RAW_TEXT, "csv"))


def _is_recognisers(text: TextSource) -> bool:
    text.lines, lines = tee(text.rest())
    nodes = (node for found in values(replace(text, lines=lines), splits_lists=True) for node in found.nodes)
    first = next((node.value for node in nodes), None)
    return recogniser_of(first[0] if isinstance(first, list) and first else first) not in (None, UNTIMED)


def _timed_field(text: TextSource, column: object) -> str | None:
    """The column of speech, in a table whose rows have times."""
    layout = find_layout(list(text.opening()), is_sure=False)
    names = layout.names if layout else []
    wanted = [plain_name(str(column))] if column else [*TEXT_NAMES, "transcript"]
    found = (name for one in wanted for name in names if plain_name(name) == one)
    return next(found, None) if has_times(names) else None


def transcript_format(text: TextSource, file: Source) -> str | None:
    """The format of a file that is a transcript and no corpus. No line of `text` is used up.

    A corpus may look a little like anything, so what is less than certain counts only where the file would otherwise
    be read as raw text.
    """
    if format := reading.certain_format(text):
        is_corpus = format.name == "json" and (file.labelled or corpus_format(text) or not _is_recognisers(text))
        return None if is_corpus else format.name
    if file.labelled:
        return None
    probe = Source(file.name, without_ends(text.peek()), file.column, file.task, file.labelled, file.language)
    probe.skip_blank_lines()
    detected = detect_format(probe)
    if detected in ("conllu", "jsonl", "treebank"):
        return None
    if field := _timed_field(text, file.column):
        text.fields = [field]
        return "csv"
    try:
        format = reading.opening_format(text)
    except InputError:
        if detected == RAW_TEXT:
            raise
        return None
    is_doubtful = format is None or (format.name in ("turns", "kaldi") and detected not in (RAW_TEXT, "tokens"))
    return format.name if format and format.name in FORMATS and not is_doubtful else None


def _speech(passage: Passage, source: Source) -> str:
    """A passage on one line and at the same length, with all but its speech blank."""
    pieces, done = list[str](), 0
    for start, end, *_ in passage.segments:
        pieces += " " * (start - done), passage.text[start:end]
        done = end
    return prose("".join(pieces), source.tokenizer.language).replace("\n", " ")


def _has_word_times(passage: Passage) -> bool:
    timed = {segment[4:] for segment in passage.segments if segment.end_time is not None}
    return bool(timed) and len(timed) >= 0.8 * len(passage.text.split())


def _sentences(passage: Passage, source: Source) -> Iterator[Sentence]:
    text = _speech(passage, source)
    is_timed = source.task is not None and source.task.adds_marks and _has_word_times(passage)
    for offsets in source.tokenizer.iter_sentences(text, is_passage=True):
        columns: dict[str, list[str]] = {START: [], END: [], SPEAKER: []} if is_timed else {}
        for start, end in offsets if is_timed else ():
            # A word in pieces has several segments, and `it's` has two tokens. Each token gets the whole word's times.
            first, last = text.rfind(" ", 0, start) + 1, at if (at := text.find(" ", end)) >= 0 else len(text)
            _, speaker, *times = passage.place(first, last)
            is_word = any(map(str.isalnum, text[start:end])) or text[start] in "$%&"
            for column, value in zip(columns.values(), (*times, speaker), strict=True):
                column.append(str(value) if is_word and value is not None else "")
        yield source.sentence(source.tokenizer.forms(text, offsets), columns, passage.line)


def read_transcript(text: TextSource, format: str, source: Source) -> Iterator[Sentence]:
    """The sentences of the speech, which run on across cues. `source` says what is wanted, and has no lines."""
    if source.labelled:
        cause = f"this is a transcript ({format}), which has no labels; it suits only a task that learns from text"
        raise source.error(cause)
    for part in reading.read(text, format).parts:
        for passage in part.passages:
            try:
                yield from _sentences(passage, source)
            except LimitError as error:
                raise LimitError(error.cause, source.name, passage.line) from None
