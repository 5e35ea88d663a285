"""Strings in, documents or strings out. A string is read as the commands read a file that holds it."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from casetag.api import inputs
from casetag.api.restoring import (
    OPENING_SPEECH,
    check_language,
    other_language,
    reader_options,
    report_foreign,
    restore_parts,
)
from casetag.errors import InputError, LimitError
from casetag.lines import Line
from casetag.pipeline.document import Document
from casetag.pipeline.pipeline import Pipeline
from casetag.text.line_ends import LONGEST_PASSAGE, LineEnds, split_lines
from casetag.text.passages import Passage
from casetag.transcripts.formats.text import PlainText
from casetag.transcripts.parts import Part
from casetag.transcripts.reading import read
from casetag.transcripts.source import Source

#: A stream's passages are answered together while at least this many more characters have already arrived.
_ARRIVED = 2000
#: How JSON, captions in XML and a time stamp start, which are the formats that one line can hold; or no text at all.
_MAY_BE_STRUCTURED = re.compile(
    r"\s*+(?:[\[\s]*+\{|<(?:\?xml|!--|[\w:]*tt\b|timedtext|transcript)|[\[(<]?\s?\d++[:.]\d|$)"
)


def _is_one_passage(text: str) -> bool:
    """A quick test, true of most short texts, that no reader would cut a text or find a format in it."""
    return len(text) <= LONGEST_PASSAGE and text.isprintable() and not _MAY_BE_STRUCTURED.match(text)


def _parts(pipeline: Pipeline, text: str, line_ends: LineEnds, format: str | None = None) -> list[Part]:
    """A string's parts. It was given as raw text, so what is no sound transcript is read as prose, and not refused."""
    inputs.check_text(text)
    options = reader_options(pipeline, line_ends)
    if not (format or _is_one_passage(text)):
        with suppress(InputError):
            return list(read(Source.of_text(text, **options)).parts)
    return list(read(Source.of_text(text, **options), PlainText.name).parts)


def _passages(pipeline: Pipeline, text: str, line_ends: LineEnds) -> list[Passage]:
    """Passages whose texts join up to a string, so that a document's offsets can point into it."""
    inputs.check_text(text)
    if _is_one_passage(text):
        return [Passage(text)]
    passages = [passage for part in _parts(pipeline, text, line_ends) for passage in part.passages]
    if "".join(passage.text for passage in passages) == text:
        return passages
    return [passage for part in _parts(pipeline, text, line_ends, PlainText.name) for passage in part.passages]


def documents(pipeline: Pipeline, texts: Sequence[str], line_ends: LineEnds) -> Iterator[Document]:
    """A document for each text."""
    by_text = [_passages(pipeline, text, line_ends) for text in texts]
    found = pipeline.process(chain.from_iterable(by_text))
    if all(len(passages) == 1 for passages in by_text):
        return found
    return (Document.joined(list(islice(found, len(passages)))) for passages in by_text)


def rewrite(pipeline: Pipeline, text: str, line_ends: LineEnds) -> str:
    """The text with the pipeline's edits made. One in another language is refused."""
    parts = _parts(pipeline, text, line_ends)
    check_language(pipeline, parts)
    return "".join(_contents(pipeline, parts))


def rewrite_all(
    pipeline: Pipeline, texts: Iterable[str], line_ends: LineEnds, foreign: Counter[str] | None = None
) -> list[str]:
    """`rewrite` for many texts. Missing values come back as they are, and so do texts in another language.

    A warning counts those, and `foreign` gains the count for each language.
    """
    results, foreign = list(inputs.texts(texts)), Counter[str]() if foreign is None else foreign
    numbers: list[int] = []

    def parts() -> Iterator[Part]:
        for number, text in enumerate(results):
            found = [] if inputs.is_missing(text) else _parts(pipeline, text, line_ends)
            # The pipeline judges each passage, and short ones say little.
            if len(found) > 1 and (language := other_language(pipeline, found)):
                foreign[language] += 1
            else:
                numbers.extend([number] * len(found))
                yield from found

    pieces: dict[int, list[str]] = {}
    for at, content in enumerate(_contents(pipeline, parts(), foreign)):
        pieces.setdefault(numbers[at], []).append(content)
    report_foreign(foreign)
    return ["".join(pieces[number]) if number in pieces else text for number, text in enumerate(results)]


def _contents(pipeline: Pipeline, parts: Iterable[Part], foreign: Counter[str] | None = None) -> Iterator[str]:
    """Each part, rewritten. Its foreign passages are counted in `foreign`, or else reported."""
    counted = Counter[str]() if foreign is None else foreign
    for restored in restore_parts(pipeline, parts):
        counted.update(document.foreign for document in restored.documents if document.foreign)
        yield restored.content()
    if foreign is None:
        report_foreign(counted)


def _streamed_parts(pipeline: Pipeline, chunks: Iterable[str], line_ends: LineEnds) -> Iterator[Part]:
    """As `_parts`, a part at a time. From where it is no sound transcript, the text is read as prose."""
    lines, options = enumerate(split_lines(chunks), 1), reader_options(pipeline, line_ends)
    unused, used = deque[Line](), 0

    def kept() -> Iterator[Line]:
        for line in lines:
            unused.append(line)
            yield line

    try:
        for part in read(Source(None, kept(), is_pipe=True, **options)).parts:
            used += len(part.source)
            while unused and len(unused[0][1]) <= used:
                used -= len(unused.popleft()[1])
            yield part
    except LimitError:
        raise
    except InputError:
        again = [(number, line[0 if at else used :]) for at, (number, line) in enumerate(unused)]
        if not again:
            raise
        yield from read(Source(None, chain(again, lines), is_pipe=True, **options), PlainText.name).parts


def rewrite_stream(pipeline: Pipeline, chunks: Iterable[str], line_ends: LineEnds) -> Iterator[str]:
    """`rewrite` for text of any length, in bounded memory. Each piece is given as soon as it is certain."""
    unanswered = 0

    def counted() -> Iterator[str]:
        nonlocal unanswered
        for chunk in chunks:
            unanswered += len(chunk)
            yield chunk

    held, size, is_checked = list[Part](), 0, False
    for part in _streamed_parts(pipeline, counted(), line_ends):
        held.append(part)
        size, unanswered = size + len(part.source), unanswered - len(part.source)
        if 2 * size > LONGEST_PASSAGE or (
            unanswered < _ARRIVED and (is_checked or not unanswered or size > OPENING_SPEECH)
        ):
            if not is_checked:
                check_language(pipeline, held)
            yield "".join(_contents(pipeline, held))
            held, size, is_checked = [], 0, True
    if not is_checked:
        check_language(pipeline, held)
    yield "".join(_contents(pipeline, held))
