"""What `tag`, `truecase` and `punctuate` have in common: a model, and an answer for each kind of input."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from casetag.errors import ModelError, SettingsError
from casetag.grids import escape_controls

if TYPE_CHECKING:
    from casetag.api.tagger import Tagger
    from casetag.corpora.lines import Line
    from casetag.text.sentence import Sentence
    from casetag.transcripts.speech import Part


def load_tagger(model: str, words: Path | None, encoding: str | None, entities: str = "names") -> "Tagger":
    """A command's model, with its word list."""
    from casetag.api.tagger import load
    from casetag.rewriting.word_list import read_words

    tagger = load(model, entities=entities)
    return tagger.with_words(read_words(words, encoding=encoding)) if words else tagger


def check_finds_entities(tagger: "Tagger", columns: Collection[str] = ()) -> None:
    """Refuse to list entities that were never looked for: an empty list would pass for a result."""
    if not any(output.task.has_spans for output in tagger.outputs()):
        raise ModelError(f"this model gives {', '.join(tagger.columns)} and finds no entities; try --model en")
    if not any(output.task.has_spans for output in tagger.outputs(columns)):
        raise SettingsError("this format lists entities, and --column leaves them out; add --column ner")


@dataclass(frozen=True, kw_only=True)
class Work(ABC):
    """A command with its options. It pickles, so that each worker of `--jobs` has its own.

    Each method answers a batch. A piece's answer must not depend on the batch that it is in.
    """

    #: Whether raw text is read across line ends, and not a line at a time.
    punctuates: ClassVar[bool] = False

    tagger: "Tagger"
    input_format: str | None
    field: str | None
    encoding: str | None
    keep_capitals: bool
    paragraphs: bool

    @abstractmethod
    def texts(self, batch: "list[Line]") -> Iterable[str]:
        """Answer lines or paragraphs of raw text, each with its line ends and its line number."""

    @abstractmethod
    def sentences(self, batch: "list[tuple[int, Sentence]]", format: str) -> Iterable[str]:
        """Answer a corpus's numbered sentences. `format` is the one that suits the corpus."""

    @abstractmethod
    def parts(self, batch: "list[Part]", format: str) -> Iterable[str]:
        """Answer parts of a transcript in `format`."""

    def heading(self) -> str:
        """What the output starts with."""
        return ""

    def suffix(self) -> str:
        """What an output file's name has after the input's. With none, it is a file of the input's kind."""
        return ""


@dataclass(frozen=True, kw_only=True)
class Restoring(Work):
    """`truecase`. With `readable`, a transcript comes back as paragraphs."""

    readable: bool

    def texts(self, batch: "list[Line]") -> Iterable[str]:
        texts = [text for _, text in batch]
        return self.tagger.restore_all(texts, keep_capitals=self.keep_capitals, paragraphs=self.paragraphs)

    def sentences(self, batch: "list[tuple[int, Sentence]]", format: str) -> Iterable[str]:
        from casetag.corpora.writing import render, with_case

        column = self.tagger.truecasing_output().column
        recased = self.tagger.predict([one for _, one in batch], column=column, keep_capitals=self.keep_capitals)
        for (number, sentence), tokens in zip(batch, recased, strict=True):
            is_bare = self.input_format == "tokens"
            yield " ".join(tokens) + "\n" if is_bare else render(with_case(sentence, tokens), format, number)

    def parts(self, batch: "list[Part]", format: str) -> Iterator[str]:
        from casetag.api.turns import restore_parts

        columns = [output.column for output in self.tagger.outputs() if output.task.recases]
        options = {"punctuate": self.punctuates, "keep_capitals": self.keep_capitals}
        for reading in restore_parts(self.tagger, batch, columns=columns, **options):
            yield from (
                (escape_controls(f"{turn}\n\n", keep_lines=True) for turn in reading.turns())
                if self.readable
                else [reading.content()]
            )

    def suffix(self) -> str:
        return ".txt" if self.readable else ""
