"""Where a file meets the pipeline: its parts' passages become documents, and their edits go back into the parts."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, tee
from typing import Any, NamedTuple

from casetag.api.turns import Turn, turns
from casetag.errors import LanguageError
from casetag.languages.detection import declared_foreign_language, foreign_language
from casetag.pipeline.document import Document
from casetag.pipeline.pipeline import Pipeline
from casetag.text import markup
from casetag.text.line_ends import LineEnds
from casetag.transcripts.parts import Part

logger = logging.getLogger(__name__)

#: A file's language is judged by about this many characters of its opening speech.
OPENING_SPEECH = 2000


class Restored(NamedTuple):
    """A part of a file, with a document for each of its passages."""

    part: Part
    documents: list[Document]

    def content(self) -> str:
        """The part as the file writes it, with its speech restored."""
        return self.part.patch([document.edits for document in self.documents])

    def turns(self) -> Iterator[Turn]:
        """The restored speech in paragraphs."""
        return (turn for document in self.documents for turn in turns(document))


def reader_options(pipeline: Pipeline, line_ends: LineEnds) -> dict[str, Any]:
    """What a `Source` needs to know of the model, and of plain text's line ends."""
    return {"language": pipeline.language, "line_ends": line_ends, "end_chances": pipeline.end_chances}


def restore_parts(pipeline: Pipeline, parts: Iterable[Part]) -> Iterator[Restored]:
    """Each part with its documents. Parts are read a few thousand tokens ahead."""
    ahead, parts = tee(parts)
    documents = pipeline.process(passage for part in ahead for passage in part.passages)
    for part in parts:
        yield Restored(part, list(islice(documents, len(part.passages))))


def other_language(pipeline: Pipeline, opening: Iterable[Part], declared: str | None = None) -> str | None:
    """The language of a file or text that is not for this model, by what it declares or by its opening parts."""
    if not pipeline.options.skip_foreign:
        return None
    if declared and (named := declared_foreign_language(declared, pipeline.language)):
        return named
    speech = ""
    for passage in (passage for part in opening for passage in part.passages):
        speech += markup.prose(passage.text[: 2 * OPENING_SPEECH], pipeline.language) + "\n"
        if len(speech) > OPENING_SPEECH:
            break
    return foreign_language(speech, pipeline.language)


def check_language(
    pipeline: Pipeline, opening: Iterable[Part], declared: str | None = None, name: object = None
) -> None:
    """Raise a `LanguageError` for a file or text that is in an `other_language`."""
    if language := other_language(pipeline, opening, declared):
        cause = f"this is in {language}, and the model is for {pipeline.language.name.title()}"
        raise LanguageError(f"{cause}; choose a model for it with --model, or with casetag.load", name)


def report_foreign(languages: Counter[str], name: object = None) -> None:
    """Say how many texts of each other language were left as they were."""
    if count := languages.total():
        which = ", ".join(f"{number} in {language}" for language, number in languages.most_common())
        texts = "text is in another language, and was" if count == 1 else "texts are in other languages, and were"
        logger.warning("%s%d %s left unchanged (%s)", f"{name}: " if name else "", count, texts, which)
