"""Subtitles, recognisers' output and tables: read one, restore its speech, and get it back, or in another format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casetag.api.converting import convert
from casetag.api.endings import target_of
from casetag.api.restoring import Restored, check_language, reader_options, report_foreign, restore_parts
from casetag.api.tagger import Tagger
from casetag.api.turns import Mention, Turn
from casetag.errors import require
from casetag.files import PathLike, guarded
from casetag.languages import DEFAULT, Language
from casetag.lines import STANDARD_INPUT, encoding_of
from casetag.text import line_ends
from casetag.transcripts.cues import CueLimits
from casetag.transcripts.formats.text import PlainText
from casetag.transcripts.parts import Part
from casetag.transcripts.reading import read
from casetag.transcripts.saving import text_file
from casetag.transcripts.source import Source

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Transcript:
    """A file whose speech has been found.

    Attributes:
        format: Such as `srt`, `vtt`, `json`, `ctm`, `csv`, `turns` or `text`.
        parts: Its pieces, each with the passages of speech in it.
        fields: The columns or keys that were chosen.
        language: The one that the file says it is in, if it does.
        is_table: Whether its passages are unrelated texts, as the rows of a table are.
        name: What messages call it.
    """

    format: str
    parts: Sequence[Part]
    fields: Sequence[str] = ()
    language: str | None = None
    is_table: bool = False
    name: str | None = None
    encoding: str = "utf-8"
    path: PathLike | None = None

    def __repr__(self) -> str:
        return f"<Transcript: {self.format}, {sum(len(part.passages) for part in self.parts)} passages>"


def _transcript(
    source: Source, format: str | None, encoding: str = "utf-8", path: PathLike | None = None
) -> Transcript:
    found = read(source, format)
    parts = list(found.parts)
    return Transcript(found.format, parts, source.fields, found.language, found.is_table, source.name, encoding, path)


def _fields(field: str | Sequence[str] | None) -> Sequence[str]:
    return [field] if isinstance(field, str) else field or ()


def read_transcript(
    path: PathLike, *, format: str | None = None, field: str | Sequence[str] | None = None, encoding: str | None = None
) -> Transcript:
    """Read subtitles, a recogniser's output, a field of a table, or plain text.

    Args:
        path: The file, which may be gzipped.
        format: One of `casetag.transcripts.reading.FORMATS`; by default it is found from the name and the content.
        field: The column or key that holds the text, or several, in a table or in JSON that is not a recogniser's.
        encoding: That of a file that is not UTF-8 and has no byte-order mark.

    Raises:
        InputError: With the line and the cause, for a damaged file. A `FieldError` lists the fields that hold text.

    Example:
        >>> casetag.read_transcript("talk.vtt").format
        'vtt'
    """
    codec = "utf-8" if path == STANDARD_INPUT or not Path(path).is_file() else encoding_of(path, encoding)
    return _transcript(Source.of_file(path, encoding=encoding, fields=_fields(field)), format, codec, path)


def parse_transcript(
    content: str, *, format: str | None = None, field: str | Sequence[str] | None = None, name: str | None = None
) -> Transcript:
    """As `read_transcript`, for a file's content. `name` is what an error calls it.

    Example:
        >>> casetag.parse_transcript("id,text\\n1,met sarah\\n", field="text").format
        'csv'
    """
    if not isinstance(content, str):
        raise TypeError(f"content is a string, not {type(content).__name__}; for a file, call read_transcript")
    return _transcript(Source.of_text(content, name, fields=_fields(field)), format)


class RestoredTranscript:
    """What `restore_transcript` found: the file again as `content`, its readable `text`, and its `mentions`."""

    def __init__(self, transcript: Transcript, parts: Sequence[Restored], language: Language) -> None:
        self.transcript, self.format, self.parts, self._language = transcript, transcript.format, parts, language
        self.documents = [document for part in parts for document in part.documents]
        #: How many passages of each other language were left as they were.
        self.foreign = Counter(document.foreign for document in self.documents if document.foreign)

    @cached_property
    def content(self) -> str:
        """The same file, with only its speech changed."""
        return "".join(part.content() for part in self.parts)

    @cached_property
    def turns(self) -> list[Turn]:
        """The restored speech in paragraphs, each of one speaker."""
        return [turn for part in self.parts for turn in part.turns()]

    @property
    def text(self) -> str:
        """The speech for reading: each paragraph after its time and speaker."""
        return self.content if self.format == PlainText.name else "\n\n".join(map(str, self.turns))

    @property
    def mentions(self) -> list[Mention]:
        """Every entity, with its cue, speaker and times."""
        return [mention for turn in self.turns for mention in turn.mentions]

    def to(
        self,
        format: str,
        *,
        line_length: int = CueLimits.line_length,
        cue_lines: int = CueLimits.lines,
        cue_seconds: float = CueLimits.seconds,
    ) -> str:
        """The transcript written anew: as `srt` or `vtt` subtitles, as Whisper's `json`, or as paragraphs of `text`.

        The other arguments are the most that a cue may hold. Only `text` needs no times.
        """
        limits = CueLimits(line_length, cue_lines, cue_seconds)
        return "".join(convert(self.documents, format, self._language, limits, self.transcript.name))

    def to_json(self) -> dict[str, Any]:
        """Everything as plain lists and dictionaries."""
        return {"format": self.format, "content": self.content, "text": self.text, "turns": [*map(asdict, self.turns)]}

    def to_frame(self) -> "pandas.DataFrame":
        """A pandas table with a row for each of the `mentions`."""
        require("pandas")
        import pandas

        names = [field.name for field in fields(Mention) if field.name not in ("start", "end")]
        return pandas.DataFrame(map(asdict, self.mentions), columns=names)

    def save(self, path: PathLike, *, to: str | None = None) -> None:
        """Write `content` in the encoding that it came in, whole or not at all, and never over its input.

        With `to`, or an ending of `path` that names another format than the input's, it is written anew in UTF-8.
        """
        to = target_of(path, self.format, self.transcript.path, to)
        content = self.to(to) if to else self.content
        with (
            guarded([path], self.transcript.path),
            text_file(path, "utf-8" if to else self.transcript.encoding) as file,
        ):
            file.write(content)

    def __repr__(self) -> str:
        return f"<RestoredTranscript: {self.format}, {len(self.turns)} turns, {len(self.mentions)} mentions>"


def restore_transcript(
    tagger: Tagger,
    transcript: Transcript,
    *,
    punctuate: bool = False,
    polish: bool = False,
    keep_fillers: bool = False,
    keep_number_words: bool = False,
    keep_capitals: bool = True,
    lines: bool = False,
    paragraphs: bool = False,
) -> RestoredTranscript:
    """Restore a transcript's capitals and find its entities, as far as the model does either.

    Args:
        tagger: A model, such as `casetag.load("en")`.
        transcript: From `read_transcript` or `parse_transcript`.
        punctuate: Whether to add the missing marks too.
        polish: Whether to do all that `Tagger.polish` does, whose options `keep_fillers` and `keep_number_words` are.
        keep_capitals: As for `Tagger.punctuate`, and so are `lines` and `paragraphs`.

    Raises:
        LanguageError: For a file in another language than the model's. A table's foreign rows stay as they are.

    Example:
        >>> talk = casetag.restore_transcript(casetag.load("en"), casetag.read_transcript("talk.vtt"), punctuate=True)
        >>> talk.save("readable.vtt")
        >>> [(mention.text, mention.speaker, mention.start_time) for mention in talk.mentions]
        [('Sarah', 'Maria', 1.0)]
    """
    if not isinstance(transcript, Transcript):
        raise TypeError("restore_transcript takes what read_transcript(path) or parse_transcript(text) gives")
    keep: dict[str, Any] = {"keep_fillers": keep_fillers, "keep_number_words": keep_number_words}
    pipeline = tagger.pipeline(
        punctuate=punctuate, polish=polish, keep_capitals=keep_capitals, confidence=True, skip_foreign=True, **keep
    )
    parts, options = transcript.parts, reader_options(pipeline, line_ends.chosen(lines=lines, paragraphs=paragraphs))
    if transcript.format in (PlainText.name, "turns") or pipeline.language is not DEFAULT:
        # It was read with no model, whose language and view of line ends a reader needs.
        content = "".join(part.source for part in parts)
        source = Source.of_text(content, transcript.name, fields=transcript.fields, **options)
        parts = list(read(source, transcript.format).parts)
    if not transcript.is_table:
        check_language(pipeline, parts, transcript.language, transcript.name)
    restored = RestoredTranscript(transcript, list(restore_parts(pipeline, parts)), pipeline.language)
    report_foreign(restored.foreign, transcript.name)
    return restored
