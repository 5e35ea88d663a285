"""Where a model meets a transcript: its passages are tagged, and the answers are given their places."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

from casetag.api.document import Document, TaggedSentence
from casetag.text import casing, markup
from casetag.text.tokenizer import is_verbatim
from casetag.transcripts.editing import Edit, write
from casetag.transcripts.speech import Part, Passage
from casetag.transcripts.times import clock

if TYPE_CHECKING:
    from casetag.api.tagger import Tagger

#: A paragraph ends at the first sentence end after this many characters.
_PARAGRAPH = 400
_MOSTLY = 0.8
_WORD = re.compile(r"\S+")
_GAP = re.compile(r"\s")


@dataclass(frozen=True, slots=True)
class Mention:
    """An entity, and where it was said. `text` is `turn.text[start:end]`; times are in seconds, or `None`."""

    text: str
    label: str
    start: int
    end: int
    confidence: float | None
    cue: int | None
    speaker: str | None
    start_time: float | None
    end_time: float | None


@dataclass(frozen=True, slots=True)
class Turn:
    """A paragraph of one speaker's restored speech. As a string, it has its time and speaker before it."""

    text: str
    mentions: list[Mention]
    cue: int | None
    speaker: str | None
    start_time: float | None
    end_time: float | None

    def __str__(self) -> str:
        time = "" if self.start_time is None else f"[{clock(self.start_time)}] "
        return time + (f"{self.speaker}: " if self.speaker else "") + self.text


def _quietened(passage: Passage) -> str:
    """The passage with its lines of capitals lowercased.

    A tagger keeps the capitals of a line that has any small letter, and a passage is many lines given to it as one.
    """
    text = passage.text
    if not casing.has_capital(text) or casing.is_shouted([text]):
        return text
    prose = markup.prose(text)
    is_mostly = sum(map(str.isupper, prose)) > _MOSTLY * sum(map(str.isalpha, prose))
    starts = [start for start, one in zip(passage.starts, passage.stretches, strict=True) if one.joint or not start]
    changes = []
    for start, end in pairwise([*starts, len(text)]):
        words = [word for word in _WORD.finditer(prose, start, end) if not is_verbatim(word[0])]
        spoken = [word[0] for word in words if any(map(str.isalpha, word[0]))]
        if is_mostly or (len(spoken) > 1 and casing.is_shouted(spoken)):
            changes += [
                (word.start(), casing.lower(word[0])) for word in words if text.startswith(word[0], word.start())
            ]
    return markup.overwritten(text, changes)


class Reading(NamedTuple):
    """A part of a file, and a document for each of its passages, and its speakers' names as they should be spelt."""

    part: Part
    documents: Sequence[Document]
    names: Sequence[str] = ()

    def pairs(self) -> Iterator[tuple[Passage, Document]]:
        """Each passage with its document."""
        return zip(self.part.passages, self.documents, strict=True)

    def content(self) -> str:
        """The part as the file writes it, with its speech restored."""
        edits = [Edit(passage, document.truecased, document.marks) for passage, document in self.pairs()]
        edits += [Edit(Passage([old]), new) for old, new in zip(self.part.names, self.names, strict=False)]
        return write(self.part, edits)

    def turns(self) -> Iterator[Turn]:
        """The restored speech in paragraphs. They hold all of it, with what is in no sentence, such as `[laughter]`."""
        for passage, document in self.pairs():
            for start, end, sentences in _paragraphs(document):
                turn = restored_turn(passage, document, sentences, start, end)
                if self.part.is_plain:  # Its text has the labels and times in it.
                    turn = Turn(turn.text, turn.mentions, turn.cue, None, None, None)
                yield turn


def _paragraphs(document: Document) -> Iterator[tuple[int, int, list[TaggedSentence]]]:
    text, start, held = document.text, 0, list[TaggedSentence]()
    for sentence in document.tagged:
        if held:
            last, first = held[-1].offsets[-1][1], sentence.offsets[0][0]
            if last - start > _PARAGRAPH and (gap := _GAP.search(text, last, first)):
                yield start, gap.start(), held
                start, held = gap.start(), []
        held.append(sentence)
    if text[start:].strip():
        yield start, len(text), held


def restored_turn(
    passage: Passage, document: Document, sentences: Sequence[TaggedSentence], start: int, end: int
) -> Turn:
    """The restored text of `passage.text[start:end]`, which holds these sentences, without the space round it."""
    typed = passage.text[start:end]
    start, end = end - len(typed.lstrip()), start + len(typed.rstrip())
    marks = dict(mark for sentence in sentences for mark in sentence.marks)
    offsets = list(marks)
    pieces = (document.truecased[first:last] + marks.get(last, "") for first, last in pairwise([start, *offsets]))
    text = "".join(pieces) + document.truecased[max([start, *offsets]) : end]
    mentions = []
    for entity in (entity for sentence in sentences for entity in sentence.entities(passage.text)):
        first = entity.start - start + bisect_right(offsets, entity.start)
        last = entity.end - start + bisect_left(offsets, entity.end)
        place = passage.place(entity.start, entity.end)
        mentions.append(Mention(text[first:last], entity.label, first, last, entity.confidence, *place))
    return Turn(text, mentions, *passage.place(start, end))


def restore_parts(
    tagger: "Tagger",
    parts: Sequence[Part],
    *,
    columns: Collection[str] = (),
    punctuate: bool = False,
    keep_capitals: bool = True,
    confidence: bool = False,
) -> Iterator[Reading]:
    """Tag the passages of some parts of a file. The other arguments are those of `Tagger.pipe`."""
    recases = punctuate or any(output.task.recases for output in tagger.outputs(columns))
    texts = (
        _quietened(passage) if recases and not part.is_plain else passage.text
        for part in parts
        for passage in part.passages
    )
    options = {"keep_capitals": keep_capitals, "confidence": confidence, "punctuate": punctuate}
    documents = tagger.pipe(texts, columns=columns, batch_size=64, paragraphs=True, **options)
    for part in parts:
        found = list(islice(documents, len(part.passages)))
        for passage, document in zip(part.passages, found, strict=True):
            document.text = passage.text  # Tokens and entities are given as they were typed.
        yield Reading(part, found, [tagger.recaser.speakers(f"{name.text}:")[:-1] for name in part.names if recases])
