"""Put edited speech back into its file. Only the letters that changed are rewritten, so every other byte stays."""

import html
import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from casetag.transcripts.alignment import same_words
from casetag.transcripts.speech import Part, Passage, end_of

_TRAILER = re.compile(r"[^\w\s]{0,8}")
_MARKS = tuple(",.?!;:…")


class Edit(NamedTuple):
    """A passage's text with other capitals, at the same length, and marks to insert, each as `(offset, mark)`."""

    passage: Passage
    recased: str
    marks: Sequence[tuple[int, str]] = ()


def _written(letter: str, old: str) -> str:
    """A letter, escaped as the one that it replaces was."""
    if old.startswith("\\"):
        return json.dumps(letter)[1:-1]
    if old.startswith("&"):
        named = "&" + old[1].swapcase() + old[2:]
        return named if html.unescape(named) == letter else old
    return letter if old else ""


class _Changes:
    """New letters by their span in the source, and insertions by their offset in it."""

    def __init__(self) -> None:
        self.letters: dict[tuple[int, int], str] = {}
        self.insertions: dict[int, str] = {}

    def add(self, edit: Edit) -> None:
        passage = edit.passage
        for at, (old, new) in enumerate(zip(passage.text, edit.recased, strict=True)):
            if old != new:
                self.letters[passage.source_span(at)] = new
        for offset, mark in edit.marks:
            self.insertions[passage.source_span(offset - 1)[1]] = mark

    def repeat(self, original: Passage, copy: Passage) -> None:
        for here, there, size in same_words(original.text, copy.text):
            # A mark may follow a sign that trails the word, as in `5%,`, which the copy may lack.
            trailer = original.text[here + size : end_of(_TRAILER, original.text, here + size)]
            shared = size + max(n for n in range(len(trailer) + 1) if copy.text.startswith(trailer[:n], there + size))
            for step in range(size + len(trailer)):
                span = original.source_span(here + step)
                if step < size and span in self.letters:
                    self.letters[copy.source_span(there + step)] = self.letters[span]
                last = there + min(step, shared - 1)
                if span[1] in self.insertions and not copy.text.startswith(_MARKS, last + 1):
                    self.insertions[copy.source_span(last)[1]] = self.insertions[span[1]]

    def quote(self, source: str, start: int, end: int) -> None:
        """Put quotes round a CSV cell if it has gained a comma."""
        if any(self.insertions.get(at) == "," for at in range(start, end + 1)):
            for at in (start, *(at for at in range(start, end) if source[at] == '"'), end):
                self.insertions[at] = self.insertions.get(at, "") + '"'

    def applied(self, source: str) -> str:
        changes = [(start, end, _written(letter, source[start:end])) for (start, end), letter in self.letters.items()]
        changes += [(at, at, inserted) for at, inserted in self.insertions.items()]
        pieces, done = list[str](), 0
        for start, end, new in sorted(changes):
            pieces += source[done:start], new
            done = end
        return "".join(pieces) + source[done:]


def write(part: Part, edits: Iterable[Edit]) -> str:
    """The part's source with the edits made, in each copy of the speech too.

    Example:
        >>> write(part, [Edit(passage, passage.text.upper()) for passage in part.passages])
    """
    changes = _Changes()
    for edit in edits:
        changes.add(edit)
    for original, copy in part.copies:
        changes.repeat(Passage(original), Passage(copy))
    for stretch in part.speech:
        if stretch.bare_cell and changes.insertions:
            changes.quote(part.source, stretch.at + stretch.bare_cell[0], stretch.at + stretch.bare_cell[1])
    return changes.applied(part.source)
