"""Marks as the model's training text wrote them: `。` or `।` for a full stop, and `¿` before a question."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter

from casetag.pipeline.document import Document, TaggedSentence
from casetag.text import casing
from casetag.text.edits import Edit, settle
from casetag.text.mark_style import MarkStyle


def in_style(document: Document, style: MarkStyle) -> list[Edit]:
    """The document's edits, whose marks are `,`, `.` and `?`, with those of the style."""
    edits = [edit._replace(mark=style.written(edit.mark)) for edit in document.edits]
    return settle([*_opened(document, edits, style), *edits]) if style.opening else edits


def _opened(document: Document, edits: list[Edit], style: MarkStyle) -> Iterator[Edit]:
    """For each question that gained its closing mark, the edit of the word that it opens with."""
    for sentence in document.tagged:
        if sentence.marks and sentence.marks[-1][1] == "?" and style.opening not in sentence.words:
            at = _asking_word(sentence, style)
            start, end = sentence.offsets[at]
            before = bisect_right(edits, start, key=attrgetter("start")) - 1
            edit = edits[before] if before >= 0 and edits[before].end > start else Edit(start, end, sentence.words[at])
            yield edit._replace(words=style.opening + edit.words)


def _asking_word(sentence: TaggedSentence, style: MarkStyle) -> int:
    """The first word of the first clause that starts with a question word, or else of the sentence."""
    words, commas = sentence.words, {offset for offset, mark in sentence.marks if mark == ","}
    first = next((at for at, word in enumerate(words) if word[0].isalnum()), 0)
    later = (at for at in range(first + 1, len(words)) if words[at - 1] == "," or sentence.offsets[at - 1][1] in commas)
    return next((at for at in (first, *later) if casing.fold(words[at]) in style.question_words), first)
