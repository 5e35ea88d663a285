"""The answers of `casetag tag`: tokens with their tags, or entities with their cues, speakers and times."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from casetag.api.turns import Reading, Turn, restore_parts, restored_turn
from casetag.cli import rendering
from casetag.cli.work import Work
from casetag.corpora.lines import BYTE_ORDER_MARK, Line
from casetag.corpora.writing import json_line
from casetag.errors import SettingsError
from casetag.grids import to_csv, to_text
from casetag.pipeline.document import Document, TaggedSentence
from casetag.text.sentence import Sentence
from casetag.transcripts.speech import Part, Passage, Place
from casetag.transcripts.times import clock
from casetag.transcripts.turns import plain_part

#: The formats that list entities, where the others list tokens.
_OF_ENTITIES = ("csv", "text")
FORMATS = (*rendering.FORMATS, *_OF_ENTITIES)
_CSV_COLUMNS = ("text", "label", *Place._fields, "confidence")
#: A longer text is answered a few sentences at a time, to bound the memory.
_LONG_TEXT = 100_000


def _with_entities(turn: Turn) -> str:
    """A paragraph, and under it a line for each of its entities."""
    rows = [
        ["-".join(clock(time) for time in (one.start_time, one.end_time) if time is not None), one.label, one.text]
        for one in turn.mentions
    ]
    paragraph = to_text([[" ".join(str(turn).split())]])
    return "\n".join([*paragraph, *(f"    {line.lstrip()}" for line in to_text(rows)), "", ""])


def _csv_rows(turn: Turn) -> str:
    cells = ([getattr(one, name) for name in _CSV_COLUMNS] for one in turn.mentions)
    return to_csv([*row, confidence and round(confidence, 3)] for *row, confidence in cells)


def _record(part: Part, passage: Passage, document: Document, tagged: TaggedSentence) -> dict[str, Any]:
    """A sentence as `--format jsonl` gives one of raw text, with its readable text and its places."""
    first, last = tagged.offsets[0][0], tagged.offsets[-1][1]
    line, origin = (part.line, 0) if part.is_plain else part.line_at(passage.source_span(first)[0])

    def in_file(start: int, end: int) -> tuple[int, int]:
        return passage.source_span(start)[0] - origin, passage.source_span(end - 1)[1] - origin

    turn = restored_turn(passage, document, [tagged], first, last)
    sentence = Document(passage.text, [tagged]).to_sentences()[0]
    record = {"text": turn.text, **passage.place(first, last)._asdict()}
    record |= rendering.json_sentence(sentence, tagged, tagged.entities(passage.text), line)
    record["offsets"] = [in_file(*offsets) for offsets in tagged.offsets]
    for entity, mention in zip(record.get("entities", ()), turn.mentions, strict=False):
        entity |= {"truecased": mention.text, **passage.place(entity["start"], entity["end"])._asdict()}
        entity["start"], entity["end"] = in_file(entity["start"], entity["end"])
    return record


@dataclass(frozen=True, kw_only=True)
class Tagging(Work):
    """`columns` and `format` are those asked for, if any."""

    columns: list[str]
    format: str | None
    is_terminal: bool
    colour: bool

    @cached_property
    def _labels(self) -> dict[str, Sequence[str]]:
        return {output.column: output.labels for output in self.tagger.outputs(self.columns)}

    def _format(self, usual: str) -> str:
        return self.format or ("table" if self.is_terminal else usual)

    def heading(self) -> str:
        return to_csv([_CSV_COLUMNS]) if self.format == "csv" else ""

    def suffix(self) -> str:
        return {None: ".tagged", "table": ".txt", "text": ".txt"}.get(self.format, f".{self.format}")

    def texts(self, batch: list[Line]) -> Iterator[str]:
        format, texts = self._format("conll"), [text.lstrip(BYTE_ORDER_MARK) for _, text in batch]
        if format in _OF_ENTITIES:
            yield from self.parts(
                [plain_part(text, line) for text, (line, _) in zip(texts, batch, strict=True)], "text"
            )
            return
        options: dict[str, Any] = {"columns": self.columns, "confidence": format == "jsonl"}
        options |= {"keep_capitals": self.keep_capitals, "paragraphs": self.paragraphs}
        if len(texts) == 1 and len(texts[0]) > _LONG_TEXT:
            yield from self._tokens(((batch[0][0], one) for one in self.tagger.parts(texts[0], **options)), format)
            return
        for (line, _), document in zip(batch, self.tagger.pipe(texts, **options), strict=True):
            part = plain_part(document.text, line) if format == "jsonl" and ":" in document.text else None
            if part and any(one.place.speaker or one.place.start_time for one in part.speech):
                yield from self._rendered(Reading(part, [document]), format)
            else:
                yield from self._tokens([(line, document)], format)

    def _tokens(self, documents: Iterable[tuple[int, Document]], format: str) -> Iterator[str]:
        before, first = 0, 1
        for line, document in documents:
            first = first if line == before else 1
            yield from rendering.render_document(document, line, format, self._labels, first=first, colour=self.colour)
            before, first = line, first + len(document.tagged)

    def sentences(self, batch: list[tuple[int, Sentence]], format: str) -> Iterator[str]:
        if self.format in _OF_ENTITIES:
            raise SettingsError(f"--format {self.format} is for text and transcripts, and this is read as a corpus")
        tagged = self.tagger.tag([one for _, one in batch], columns=self.columns, keep_capitals=self.keep_capitals)
        for (number, _), sentence in zip(batch, tagged, strict=True):
            yield rendering.render_sentence(sentence, self._format(format), number, self._labels, colour=self.colour)

    def parts(self, batch: list[Part], format: str) -> Iterator[str]:
        # Plain text has the columns in a pipe whether or not its lines have labels.
        shown = self.format or ("text" if self.is_terminal else "conll" if format == "turns" else "jsonl")
        punctuate = self.tagger.can_punctuate and not self.columns and shown in ("text", "jsonl")
        options = {"keep_capitals": self.keep_capitals, "confidence": shown in ("csv", "jsonl")}
        for reading in restore_parts(self.tagger, batch, columns=self.columns, punctuate=punctuate, **options):
            yield from self._rendered(reading, shown)

    def _rendered(self, reading: Reading, format: str) -> Iterable[str]:
        part, pairs = reading.part, reading.pairs()
        if format in _OF_ENTITIES:
            return map(_csv_rows if format == "csv" else _with_entities, reading.turns())
        if format == "jsonl":
            return (json_line(_record(part, passage, one, tagged)) for passage, one in pairs for tagged in one.tagged)
        return self._tokens(((part.line_at(passage.source_span(0)[0])[0], one) for passage, one in pairs), format)
