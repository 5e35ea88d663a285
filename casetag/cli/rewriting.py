"""The answers of `truecase`, `punctuate` and `polish`: the input with its edits made, or written anew."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, Self, TextIO

from casetag.api.converting import convert
from casetag.api.endings import ENDINGS, target_of
from casetag.api.restoring import Restored
from casetag.cli.inputs import Input
from casetag.cli.work import Work
from casetag.corpora.writing import render, with_case
from casetag.grids import escape_controls
from casetag.pipeline.document import Document
from casetag.text.sentence import Sentence
from casetag.transcripts.cues import CueLimits


def _patched(restored: Restored) -> str:
    """A part's content. Its documents go first: those of ten hours take as much memory as patching does."""
    edits = [document.edits for document in restored.documents]
    restored.documents.clear()
    return restored.part.patch(edits)


@dataclass(frozen=True, kw_only=True)
class Rewriting(Work):
    """With `to`, the input is written anew in that format, in cues within `limits` if it has cues."""

    to: str | None = None
    limits: CueLimits = field(default_factory=CueLimits)

    @property
    def takes_corpus(self) -> bool:
        return not (self.to or self.options.get("punctuate"))

    @property
    def suffix(self) -> str:
        return ENDINGS[self.to] if self.to else ""

    def output_name(self, name: str) -> str:
        # A player finds talk.srt beside talk.mp4, and not talk.json.srt.
        is_timed = self.to not in (None, "text")
        return (PurePath(name.removesuffix(".gz")).stem if is_timed else name) + self.suffix

    def suited_to(self, given: Input, out: Path | None) -> Self:
        to = target_of(out, given.format, given.name, self.to) if out and not given.is_corpus else self.to
        if to in (None, "text"):
            return self
        # Tags and entities show where a cue should not break.
        tagger = self.tagger.with_entities("all") if self.tagger.model.further_entities else self.tagger
        return replace(self, to=to, tagger=tagger, options={**self.options, "tags": True})

    def parts(self, restored: Iterable[Restored]) -> Iterable[Any]:
        if self.to is None:
            return map(_patched, restored)
        documents = (document for part in restored for document in part.documents)
        return convert(documents, "text", self.pipeline.language) if self.to == "text" else documents

    def sentences(self, batch: list[tuple[int, Sentence]], format: str) -> Iterator[str]:
        (recased,) = self.pipeline.label([sentence.tokens for _, sentence in batch])
        for (number, sentence), (tokens, _) in zip(batch, recased, strict=True):
            is_bare = self.reading.format == "tokens"
            yield " ".join(tokens) + "\n" if is_bare else render(with_case(sentence, tokens), format, number)

    def write(self, given: Input, out: TextIO, jobs: int) -> None:
        if self.to is None:
            super().write(given, out, jobs)
        elif self.to == "text":
            self._write_paragraphs(given, out, jobs)
        else:
            documents: list[Document] = []
            self.answer(given, jobs, documents.extend)
            out.writelines(convert(documents, self.to, self.pipeline.language, self.limits, given.name))

    def _write_paragraphs(self, given: Input, out: TextIO, jobs: int) -> None:
        gap = ""

        def write(paragraphs: list[str]) -> None:
            nonlocal gap
            if paragraphs:
                print(end=gap + escape_controls("".join(paragraphs), keep_lines=True), file=out, flush=True)
                gap = "\n"

        self.answer(given, jobs, write)
