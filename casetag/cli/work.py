"""What `tag`, `truecase`, `punctuate` and `polish` have in common: a model, and an answer for each batch of input."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TextIO

from casetag.api.restoring import Restored, report_foreign, restore_parts
from casetag.api.tagger import Tagger
from casetag.cli.inputs import Input, Reading
from casetag.cli.jobs import in_order
from casetag.errors import CasetagError, LimitError, ModelError, SettingsError
from casetag.pipeline.pipeline import Pipeline
from casetag.text.sentence import Sentence

#: Characters that are written at once.
_SLICE = 1_000_000


def load_tagger(model: str, words: Path | None, encoding: str | None, entities: str = "names") -> Tagger:
    """A command's model, with its word list."""
    from casetag.api.tagger import load
    from casetag.rewriting.word_list import read_words

    tagger = load(model, entities=entities)
    return tagger.with_words(read_words(words, encoding=encoding)) if words else tagger


def check_finds_entities(tagger: Tagger, columns: Collection[str] = ()) -> None:
    """Refuse to list entities that were never looked for: an empty list would pass for a result."""
    if not any(output.task.has_spans for output in tagger.outputs()):
        raise ModelError(f"this model gives {', '.join(tagger.columns)} and finds no entities; try --model en")
    if not any(output.task.has_spans for output in tagger.outputs(columns)):
        raise SettingsError("this format lists entities, and --column leaves them out; add --column ner")


class _Answer(NamedTuple):
    """What a batch gave before any error, and how many of its passages were in each other language."""

    pieces: list[Any]
    foreign: Counter[str]
    error: CasetagError | None


@dataclass(frozen=True, kw_only=True)
class Work(ABC):
    """A command with its options. It pickles, so that each worker of `--jobs` has its own.

    Attributes:
        tagger: The model.
        reading: How the input is read.
        options: The arguments of `Tagger.pipeline`.
    """

    tagger: Tagger
    reading: Reading
    options: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def pipeline(self) -> Pipeline:
        return self.tagger.pipeline(**{"skip_foreign": True, **self.options})

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "pipeline"}

    @property
    def takes_corpus(self) -> bool:
        """Whether it answers a corpus's tokens too."""
        return True

    @property
    @abstractmethod
    def suffix(self) -> str:
        """The ending of an output file's name. With none, the output is a file of the input's kind."""

    def output_name(self, name: str) -> str:
        """What the output for an input file is called, in a folder."""
        return name + self.suffix

    def open(self, file: str) -> Input:
        """Find what kind of input this is."""
        return Input(file, self.reading, self.pipeline, takes_corpus=self.takes_corpus, echoes=not self.suffix)

    @abstractmethod
    def suited_to(self, given: Input, out: Path | None) -> Self:
        """The same work, with those options settled that depend on the input's format and the output's name."""

    @abstractmethod
    def parts(self, restored: Iterable[Restored]) -> Iterable[Any]:
        """Answer parts of a transcript, or of plain text."""

    @abstractmethod
    def sentences(self, batch: list[tuple[int, Sentence]], format: str) -> Iterable[str]:
        """Answer a corpus's numbered sentences. `format` is the one that suits the corpus."""

    def write(self, given: Input, out: TextIO, jobs: int) -> None:
        """Write the answer for a whole input, each batch's as soon as it is there."""

        def write(pieces: list[str]) -> None:
            # In slices, since the stream would encode a copy of all of a large file at once.
            out.writelines(piece[at : at + _SLICE] for piece in pieces for at in range(0, len(piece), _SLICE))
            out.flush()

        self.answer(given, jobs, write)

    def answer(self, given: Input, jobs: int, deliver: Callable[[list[Any]], None]) -> None:
        """Pass each batch's answer to `deliver`, in order."""
        foreign = Counter[str]()

        def receive(answer: _Answer) -> None:
            foreign.update(answer.foreign)
            deliver(answer.pieces)
            if answer.error:
                raise answer.error

        corpus_format = given.format if given.is_corpus else None
        with in_order(self, jobs, receive) as submit:
            given.feed(lambda batch: submit(partial(_answer, batch, corpus_format, given.name)))
        report_foreign(foreign, given.name)


def _answer(batch: list[Any], corpus_format: str | None, name: str, work: Work) -> _Answer:
    pieces, foreign = list[Any](), Counter[str]()

    def counted() -> Iterator[Restored]:
        for restored in restore_parts(work.pipeline, batch):
            foreign.update(document.foreign for document in restored.documents if document.foreign)
            yield restored

    try:
        pieces.extend(work.sentences(batch, corpus_format) if corpus_format else work.parts(counted()))
    except LimitError as error:
        # A part that is long enough to pass a limit is alone in its batch.
        return _Answer(pieces, foreign, LimitError(error.cause, name, None if corpus_format else batch[0].line))
    except CasetagError as error:
        return _Answer(pieces, foreign, error)
    return _Answer(pieces, foreign, None)
