"""Recognise a file's format and read it, or refuse it. Only what shows no structure is read as prose.

The format is decided at the first line that is a sign of one, and only then is there any reading ahead. So a pipe of
plain lines is answered line by line, and gives the same parts as a file. Any lines before the sign are a title, which
is plain text.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from casetag.errors import InputError, SettingsError, check_choice
from casetag.lines import Line
from casetag.text.passages import Passage
from casetag.transcripts.formats.ass import SubStationAlpha
from casetag.transcripts.formats.base import Format
from casetag.transcripts.formats.ctm import Ctm
from casetag.transcripts.formats.json import Json
from casetag.transcripts.formats.kaldi import KaldiText
from casetag.transcripts.formats.stm import Stm
from casetag.transcripts.formats.subrip import SubRip, SubViewer, WebVtt
from casetag.transcripts.formats.table import Table
from casetag.transcripts.formats.text import PlainText
from casetag.transcripts.formats.ttml import Ttml
from casetag.transcripts.formats.turns import Turns
from casetag.transcripts.formats.youtube import Json3, Srv3
from casetag.transcripts.parts import Part, TextPart
from casetag.transcripts.patterns import pattern
from casetag.transcripts.refusals import front_matter, kind_by_content, kind_by_name
from casetag.transcripts.source import OPENING_LINES, Source, bare, suffix_of

#: The formats whose content leaves no doubt, and those that are tried only once no refused kind fits.
_CERTAIN: tuple[type[Format], ...] = (WebVtt, SubRip, SubViewer, SubStationAlpha, Ttml, Srv3, Json3, Json, Stm, Ctm)
_LIKELY: tuple[type[Format], ...] = (Table, KaldiText, Turns)
TEXT = PlainText.name
FORMATS: dict[str, type[Format]] = {TEXT: PlainText} | {one.name: one for one in _CERTAIN + _LIKELY}

#: A line without any of this is a sign of nothing, and most lines of speech are spared the patterns.
_MAY_BE_A_SIGN = pattern(
    r"[\d\t:;|=<\[({#@%\\`~_\"]|,\S|^(?:-|//|/\*|WEBVTT|import |from |package |diff |SELECT )|[ ](?:O|[BI]-\w+)$"
)


def kind_of_name(name: str | None) -> str | None:
    """The name of the format that a file's ending stands for, such as `srt` for `Talk.SRT.gz`."""
    suffix = suffix_of(name)
    return next((format.name for format in FORMATS.values() if suffix in format.suffixes), None) if suffix else None


def _is_named(source: Source) -> bool:
    """Whether its name shows structure."""
    return bool(kind_of_name(source.name) or kind_by_name(source.suffix))


def _refusal(kind: str, source: Source, line: int | None = None) -> InputError:
    return source.error(f"this is {kind}, which casetag does not read; only --input text takes it for prose", line)


def _first_match(
    formats: Sequence[type[Format]], line: str, source: Source, title: Sequence[str]
) -> type[Format] | None:
    return next((one for one in formats if one.sign.match(line) and one.recognises(source, title)), None)


def format_at(source: Source, title: Sequence[str] = ()) -> type[Format] | None:
    """The format that starts at the source's next line, if one does. No line is used up.

    Raises:
        InputError: If a kind of file starts there that is not read.
    """
    number, line = next(source.peek(), (0, ""))
    if not _MAY_BE_A_SIGN.search(line := bare(line)):
        return None
    if format := _first_match(_CERTAIN, line, source, title):
        if damaged := next((one for one in title if format.is_damaged(one, line)), None):
            raise source.error(f"this is {format.title}, but {damaged[:60]!r} above this line is damaged", number)
        return format
    is_named_table = source.suffix in Table.suffixes
    if not is_named_table and (kind := kind_by_content(line, source, title)):
        raise _refusal(kind, source, number)
    return None if _is_named(source) else _first_match(_LIKELY, line, source, title)


class Transcript:
    """A file that is being read.

    Attributes:
        parts: Its pieces, each read when it is asked for.
    """

    def __init__(self, source: Source, format: type[Format] | None) -> None:
        self._source, self._reader = source, (format or PlainText)()
        self._structured: Iterator[Part] | None = None
        if format:
            self.parts = self._start(format)
            return
        head = list(islice(source.lines, size)) if (size := front_matter(source)) and not _is_named(source) else []
        lines = self._title()
        # A file is refused before any of it is answered. A pipe may send no more until it has an answer.
        opening = list[Line]()
        for line in lines:
            opening.append(line)
            if source.is_pipe and (bare(line[1]) or not source.has_content()):
                break
        unspoken = [TextPart(Passage("".join(line for _, line in head)), is_spoken=False)] if head else []
        self.parts = chain(unspoken, self._parts(chain(opening, lines)))

    def _start(self, format: type[Format]) -> Iterator[Part]:
        self._reader = format()
        parts = self._reader.read(self._source)
        # The first part shows what the file declares, and whether it can be read at all.
        return parts if format is PlainText else chain(_once(list(islice(parts, 1))), parts)

    def _title(self) -> Iterator[Line]:
        """The lines before the format is known."""
        source, title = self._source, list[str]()
        while len(title) < OPENING_LINES and next(source.peek(), None):
            if format := format_at(source, title):
                self._structured = self._start(format)
                return
            yield (line := next(source.lines))
            title += filter(None, [bare(line[1])])
        if title and (kind := kind_by_name(source.suffix)):
            raise _refusal(kind, source)
        if title and (named := kind_of_name(source.name)):
            cause = (
                f"its name says {FORMATS[named].title}, and its content is not; only --input text takes it for prose"
            )
            raise source.error(cause)

    def _parts(self, title: Iterator[Line]) -> Iterator[Part]:
        def plain_lines() -> Iterator[Line]:
            yield from title
            if self._structured is None:
                yield from self._source.rest()

        yield from PlainText().read_lines(self._source, plain_lines())
        yield from self._structured or ()

    @property
    def format(self) -> str:
        """A name in `FORMATS`. In a pipe it is `text` for as long as only a title has been read."""
        return self._reader.name

    @property
    def language(self) -> str | None:
        """The language that the file declares, as it spells it."""
        return self._reader.language

    @property
    def is_table(self) -> bool:
        """Whether the passages are unrelated texts: rows of a table, or a field of JSON."""
        return self._reader.is_table


def _once(parts: list[Part]) -> Iterator[Part]:
    """Each part, which the list lets go of."""
    while parts:
        yield parts.pop(0)


def certain_format(source: Source) -> type[Format] | None:
    """The format that the source's first line of content opens, if that leaves no doubt. No line is used up."""
    return _first_match(_CERTAIN, next(source.opening(), ""), source, ())


def opening_format(source: Source) -> type[Format] | None:
    """The format that a source's content shows, under any title. No line is used up, and its name plays no part."""
    probe, title = Source(None, source.peek(), language=source.language), list[str]()
    while len(title) < OPENING_LINES and next(probe.peek(), None):
        try:
            if format := format_at(probe, title):
                return format
        except InputError as error:
            raise source.error(error.cause, error.line) from None
        title += filter(None, [bare(next(probe.lines)[1])])
    return None


def _with_fields(source: Source) -> type[Format]:
    """The format of a source that must be a table or JSON."""
    format = certain_format(source)
    if format in (Ctm, Stm) and "\t" in next(source.opening()):
        return Table
    if format is None and (kind := kind_by_name(source.suffix)) and source.suffix not in (".conll", ".conllu"):
        raise _refusal(kind, source)
    return format or (Json if source.suffix in Json.suffixes else Table)


def read(source: Source, format: str | None = None) -> Transcript:
    """Start to read a file.

    Args:
        source: The file, with the fields to read if it is a table.
        format: A name in `FORMATS`. By default it is found from the content and the file's name.

    Raises:
        InputError: With the file, line and cause, for a file that is damaged or of a kind that is not read, now or
            when the part with the fault is reached. A `FieldError` lists the fields that hold text.

    Example:
        >>> transcript = read(Source.of_text("rec A 0.0 0.3 we\\nrec A 0.3 0.4 met\\n"))
        >>> transcript.format, [passage.text for part in transcript.parts for passage in part.passages]
        ('ctm', ['we met'])
    """
    if format is not None:
        check_choice("transcript format", format, FORMATS)
    found = FORMATS[format] if format else _with_fields(source) if source.fields else None
    if found is None and source.suffix in Table.suffixes:
        found = format_at(source) or Table
    if found and source.fields and not found.takes_fields:
        raise SettingsError(f"--field is for tables and JSON, and {source.name or 'this'} is read as {found.name}")
    return Transcript(source, found)
