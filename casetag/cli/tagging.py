"""The answers of `casetag tag`, in the format that was asked for or that suits the input."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TextIO

from casetag.api.endings import DOCUMENTS
from casetag.api.restoring import Restored
from casetag.cli import rendering
from casetag.cli.inputs import Input
from casetag.cli.work import Work, check_finds_entities
from casetag.errors import SettingsError
from casetag.grids import to_csv
from casetag.text.sentence import Sentence
from casetag.transcripts.reading import TEXT
from casetag.transcripts.source import suffix_of

#: The formats that list entities, where the others list tokens.
_OF_ENTITIES = ("csv", "text")
FORMATS = ("table", "conll", "conllu", "jsonl", *_OF_ENTITIES)
#: The formats that an output's ending can ask for.
_BY_ENDING = {f".{name}": name for name in ("conll", "conllu", "jsonl", "csv")}


@dataclass(frozen=True, kw_only=True)
class Tagging(Work):
    """`format` is one of `FORMATS`, or `None` until an input has settled it."""

    format: str | None
    is_terminal: bool

    def __post_init__(self) -> None:
        if self.format in _OF_ENTITIES:
            check_finds_entities(self.tagger, self.options["columns"])

    @property
    def suffix(self) -> str:
        return {None: ".tagged", "table": ".txt", "text": ".txt"}.get(self.format, f".{self.format}")

    def _usual_format(self, given: Input) -> str:
        if given.is_corpus or given.format == TEXT:
            return "table" if self.is_terminal else given.format if given.is_corpus else "conll"
        if self.is_terminal:
            return "text" if any(output.task.has_spans for output in self.pipeline.options.outputs) else "table"
        # Plain text has the columns in a pipe whether or not its lines have labels.
        return "conll" if given.format == "turns" else "jsonl"

    def suited_to(self, given: Input, out: Path | None) -> Self:
        ending = suffix_of(out.name if out else None)
        if ending in (".srt", ".vtt", *DOCUMENTS):
            raise SettingsError(f"{out}: tag cannot write a {ending} file; end its name in {', '.join(_BY_ENDING)}")
        format = self.format or _BY_ENDING.get(ending) or self._usual_format(given)
        if given.is_corpus and format in _OF_ENTITIES:
            raise SettingsError(f"--format {format} is for text and transcripts, and this is read as a corpus")
        # JSON has a transcript's readable text, and a pipe may show only later that it is a transcript.
        has_text = format in ("text", "jsonl")
        options = {
            "punctuate": has_text and self.tagger.can_punctuate and not self.options["columns"],
            "confidence": format in ("csv", "jsonl"),
            # A list of tokens must have them all, whatever their language.
            "skip_foreign": format in _OF_ENTITIES,
        }
        return replace(self, format=format, options={**self.options, **options})

    @property
    def _labels(self) -> rendering.Labels:
        return {output.column: output.labels for output in self.pipeline.options.outputs}

    @property
    def _colour(self) -> bool:
        return self.is_terminal and not os.environ.get("NO_COLOR")

    def parts(self, restored: Iterable[Restored]) -> Iterator[str]:
        labels, colour = self._labels, self._colour
        for part in restored:
            if self.format in _OF_ENTITIES:
                render = rendering.render_entities if self.format == "csv" else rendering.render_paragraph
                yield from map(render, part.turns())
            elif self.format == "jsonl":
                yield from rendering.render_json(part)
            else:
                yield from rendering.render_tokens(part, str(self.format), labels, colour=colour)

    def sentences(self, batch: list[tuple[int, Sentence]], format: str) -> Iterator[str]:
        labels, colour, keep_capitals = self._labels, self._colour, self.options["keep_capitals"]
        tagged = self.tagger.tag([one for _, one in batch], columns=list(labels), keep_capitals=keep_capitals)
        for (number, _), sentence in zip(batch, tagged, strict=True):
            yield rendering.render_sentence(sentence, self.format or format, number, labels, colour=colour)

    def write(self, given: Input, out: TextIO, jobs: int) -> None:
        if self.format == "csv":
            out.write(to_csv([rendering.ENTITY_COLUMNS]))
        super().write(given, out, jobs)
