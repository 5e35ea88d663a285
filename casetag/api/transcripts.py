"""Subtitles, recognisers' output and tables: read one, restore its speech, and get the same file back."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casetag.api.turns import Mention, Reading, Turn, restore_parts
from casetag.corpora.lines import STANDARD_INPUT, Line, encoding_of, iter_lines, source_name
from casetag.errors import require
from casetag.files import PathLike, check_not_input
from casetag.transcripts.reading import TEXT, read_parts, recognise
from casetag.transcripts.saving import text_file
from casetag.transcripts.speech import LINE_END, Part, Source

if TYPE_CHECKING:
    import pandas

    from casetag.api.tagger import Tagger


@dataclass(frozen=True)
class Transcript:
    """A file whose speech has been found. `format` is `srt`, `vtt`, `json`, `ctm`, `csv`, `turns` or `text`."""

    format: str
    parts: Sequence[Part]
    encoding: str = "utf-8"
    path: PathLike | None = None

    def __repr__(self) -> str:
        return f"<Transcript: {self.format}, {sum(len(part.passages) for part in self.parts)} passages>"


def _transcript(source: Source, format: str | None) -> tuple[str, list[Part]]:
    format = format or recognise(source) or ("json" if source.field else TEXT)
    return format, list(read_parts(source, format))


def read_transcript(
    path: PathLike, *, format: str | None = None, field: str | None = None, encoding: str | None = None
) -> Transcript:
    """Read subtitles, a recogniser's output, a field of a table, or plain text.

    Args:
        path: The file, which may be gzipped.
        format: `srt`, `vtt`, `json`, `ctm`, `csv`, `turns` or `text`; by default it is found from the content.
        field: The column or key that holds the text, in a table or in JSON that is not a recogniser's.
        encoding: That of a file that is not UTF-8 and has no byte-order mark.

    Raises:
        InputError: With the line and the cause, for a damaged file. A `FieldError` lists the fields that hold text.

    Example:
        >>> casetag.read_transcript("talk.vtt").format
        'vtt'
    """
    source = Source(source_name(path), iter_lines(path, encoding=encoding, keep_ends=True), field)
    codec = "utf-8" if path == STANDARD_INPUT or not Path(path).is_file() else encoding_of(path, encoding)
    return Transcript(*_transcript(source, format), codec, path)


def _lines(content: str) -> Iterator[Line]:
    start = number = 0
    for number, end in enumerate(LINE_END.finditer(content), 1):
        yield number, content[start : end.end()]
        start = end.end()
    if start < len(content):
        yield number + 1, content[start:]


def parse_transcript(
    content: str, *, format: str | None = None, field: str | None = None, name: str | None = None
) -> Transcript:
    """As `read_transcript`, for a file's content. `name` is what an error calls it.

    Example:
        >>> casetag.parse_transcript("id,text\\n1,met sarah\\n", field="text").format
        'csv'
    """
    if not isinstance(content, str):
        raise TypeError(f"content is a string, not {type(content).__name__}; for a file, call read_transcript")
    return Transcript(*_transcript(Source(name, _lines(content), field), format))


class RestoredTranscript:
    """What `restore_transcript` found: the file again as `content`, its readable `text`, and its `mentions`."""

    def __init__(self, transcript: Transcript, readings: Sequence[Reading]) -> None:
        self.transcript, self.format, self._readings = transcript, transcript.format, readings

    @cached_property
    def content(self) -> str:
        """The same file, with only its speech changed."""
        return "".join(reading.content() for reading in self._readings)

    @cached_property
    def turns(self) -> list[Turn]:
        """The restored speech in paragraphs, each of one speaker."""
        return [turn for reading in self._readings for turn in reading.turns()]

    @property
    def text(self) -> str:
        """The speech for reading: each paragraph after its time and speaker."""
        return self.content if self.format == TEXT else "\n\n".join(map(str, self.turns))

    @property
    def mentions(self) -> list[Mention]:
        """Every entity, with its cue, speaker and times."""
        return [mention for turn in self.turns for mention in turn.mentions]

    def to_json(self) -> dict[str, Any]:
        """Everything as plain lists and dictionaries."""
        return {"format": self.format, "content": self.content, "text": self.text, "turns": [*map(asdict, self.turns)]}

    def to_frame(self) -> "pandas.DataFrame":
        """A pandas table with a row for each of the `mentions`."""
        require("pandas")
        import pandas

        names = [field.name for field in fields(Mention) if field.name not in ("start", "end")]
        return pandas.DataFrame(map(asdict, self.mentions), columns=names)

    def save(self, path: PathLike) -> None:
        """Write `content` in the encoding that it came in, whole or not at all, and never over its input."""
        check_not_input(path, self.transcript.path)
        with text_file(path, self.transcript.encoding) as file:
            file.write(self.content)

    def __repr__(self) -> str:
        return f"<RestoredTranscript: {self.format}, {len(self.turns)} turns, {len(self.mentions)} mentions>"


def restore_transcript(
    tagger: "Tagger", transcript: Transcript, *, punctuate: bool = False, keep_capitals: bool = True
) -> RestoredTranscript:
    """Restore a transcript's capitals and find its entities, as far as the model does either.

    Args:
        tagger: A model, such as `casetag.load("en")`.
        transcript: From `read_transcript` or `parse_transcript`.
        punctuate: Whether to add the missing marks too.
        keep_capitals: Whether capitals that were typed in a line of mixed case stay.

    Example:
        >>> talk = casetag.restore_transcript(casetag.load("en"), casetag.read_transcript("talk.vtt"), punctuate=True)
        >>> talk.save("readable.vtt")
        >>> [(mention.text, mention.speaker, mention.start_time) for mention in talk.mentions]
        [('Sarah', 'Maria', 1.0)]
    """
    if not isinstance(transcript, Transcript):
        raise TypeError("restore_transcript takes what read_transcript(path) or parse_transcript(text) gives")
    readings = restore_parts(
        tagger, transcript.parts, punctuate=punctuate, keep_capitals=keep_capitals, confidence=True
    )
    return RestoredTranscript(transcript, list(readings))
