"""A document for reading: paragraphs of one speaker each, with their entities and where those were said."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from casetag.pipeline.document import Document, TaggedSentence
from casetag.text import markup
from casetag.text.edits import Edit, OffsetMap, apply
from casetag.text.passages import Passage
from casetag.transcripts.times import clock

#: A paragraph ends at the first sentence end after this many characters.
_PARAGRAPH = 400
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
    value: str | None = None


@dataclass(frozen=True, slots=True)
class Turn:
    """A paragraph of one speaker's restored speech. As a string, it has its time and speaker before it."""

    text: str
    mentions: list[Mention]
    cue: int | None
    speaker: str | None
    start_time: float | None
    end_time: float | None
    #: The same speech as it came.
    typed: str = ""

    def __str__(self) -> str:
        time = "" if self.start_time is None else f"[{clock(self.start_time)}] "
        return time + (f"{self.speaker}: " if self.speaker else "") + self.text


def speaker_of(passage: Passage, sentence: TaggedSentence) -> str | None:
    """Who said most of a sentence. A recogniser often changes the speaker a word or two early or late."""
    first, last = passage.segment_at(sentence.offsets[0][0]), passage.segment_at(sentence.offsets[-1][1] - 1)
    speakers = Counter(segment.speaker for segment in passage.segments[first : last + 1])
    return speakers.most_common(1)[0][0] if speakers else None


def turns(document: Document) -> Iterator[Turn]:
    """A passage's restored speech in paragraphs. They hold all of it, with what is in no sentence, as `[laughter]`."""
    text, start, held, speaker = document.text, 0, list[TaggedSentence](), None
    for sentence in document.tagged:
        before, speaker = speaker, speaker_of(document.passage, sentence)
        if held:
            last, first = held[-1].offsets[-1][1], sentence.offsets[0][0]
            if (speaker != before or last - start > _PARAGRAPH) and (gap := _GAP.search(text, last, first)):
                yield from _if_spoken(restored_turn(document, held, start, gap.start()))
                start, held = gap.start(), []
        held.append(sentence)
    yield from _if_spoken(restored_turn(document, held, start, len(text)))


def _if_spoken(turn: Turn) -> list[Turn]:
    return [turn] if turn.text else []


def speech_of(document: Document, start: int, end: int) -> tuple[str, list[Edit]]:
    """`document.text[start:end]` with its stamps and labels blank, and the edits to that speech."""
    first, last = (bisect_left(document.edits, offset, key=attrgetter("start")) for offset in (start, end))
    edits = [Edit(one.start - start, one.end - start, one.words, one.mark) for one in document.edits[first:last]]
    speech = document.text[start:end]
    if document.passage.segments and (gaps := document.passage.gaps(start, end)):
        speech = markup.blanked(speech, ((left - start, right - start) for left, right in gaps))
        edits = [edit for edit in edits if not speech[edit.start].isspace()]
    return speech, edits


def restored_turn(document: Document, sentences: Sequence[TaggedSentence], start: int, end: int) -> Turn:
    """The restored speech of `document.text[start:end]`, which holds these sentences.

    A transcript's speech comes as one line, without its stamps and labels. Plain text keeps its own layout.
    """
    passage, (speech, edits) = document.passage, speech_of(document, start, end)
    edited = apply(speech, edits)

    def tidied(text: str) -> str:
        return " ".join(text.split()) if passage.segments else text.strip()

    first, last = start + len(speech) - len(speech.lstrip()), start + len(speech.rstrip())
    place = passage.place(first, max(last, first + 1))
    place = place._replace(speaker=speaker_of(passage, sentences[0])) if sentences else place
    entities = [entity for sentence in sentences for entity in sentence.entities(document.text)]
    offsets, mentions = OffsetMap(speech, edits if entities else ()), []
    for entity in entities:
        left, right = offsets.span(entity.start - start, entity.end - start)
        if words := tidied(edited[left:right]):
            after = len(tidied(edited[:right]))
            said = passage.place(entity.start, entity.end)._replace(speaker=place.speaker)
            found = entity.label, after - len(words), after, entity.confidence
            mentions.append(Mention(words, *found, *said, entity.value))
    return Turn(tidied(edited), mentions, *place, typed=tidied(speech))
