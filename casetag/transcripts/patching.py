"""Put edits back into a file. Only what changed is rewritten, so every other byte stays.

An edit of a passage is first spread over the cells that hold its words, in every layer of the file. Then the file's
format writes each cell, removes the items that are left empty, and stretches those whose words have merged.
"""

import html
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from casetag.text.casing import fold
from casetag.text.edits import Edit, apply, widened
from casetag.text.marks import COMMAS, ENDS
from casetag.text.passages import Passage
from casetag.transcripts.alignment import Alignment
from casetag.transcripts.cells import Cell, Copies, Item, Record, Span, Speech, outwards
from casetag.transcripts.patterns import pattern

#: `source[start:end]` becomes the string.
Splice = tuple[int, int, str]

MARKS = COMMAS + ENDS + ";:"
_WORD = pattern(r"\S+")
_REST_OF_WORD = pattern(r"\S*")


class _Change(NamedTuple):
    """An edit that has found its cells. `until` is when its last word ends, if the file says."""

    spans: list[Span]
    words: str
    mark: str
    is_respelt: bool
    until: float | None = None


def _word_by_word(text: str, start: int, end: int, new: str) -> Iterator[Edit]:
    """Share some new words among the old, so that each can have an item of its own, with the right times.

    In `two point five billion` to `2.5 billion`, the word that stays shows where the first ends.
    """
    old, words = list(_WORD.finditer(text, start, end)), new.split()
    plain = [fold(word[0]).rstrip(MARKS) for word in old]
    at = 0
    while words:
        word, after = words.pop(0), len(old)
        if words and at + 1 < len(old):
            following = fold(words[0]).rstrip(MARKS)
            after = plain.index(following, at + 1) if following in plain[at + 1 :] else at + 1
        elif words:
            word, words = " ".join([word, *words]), []
        bare = word.rstrip(MARKS) if word[-2:-1].isdigit() or "." not in word[:-1] else word  # Not the end of `p.m.`
        yield Edit(old[at].start(), old[after - 1].end(), bare, word[len(bare) :])
        at = after


def _changes(speech: Speech, passage: Passage, edits: Sequence[Edit]) -> Iterator[_Change]:
    text, index = speech.text, 0
    while index < len(edits):
        start, end, words, mark = edits[index]
        first, index = index, index + 1
        if not words or fold(words) == fold(text[start:end]):
            yield _Change(speech.spans(start, end), words, mark, not words)
            continue
        # What is attached to the last of some merged words, such as a comma, moves with it into the first one's cell.
        while (end := _REST_OF_WORD.match(text, end).end()) and index < len(edits) and edits[index].start < end:  # type: ignore[union-attr]
            end, index = max(end, edits[index].end), index + 1
        new = apply(text[start:end], (Edit(one[0] - start, one[1] - start, *one[2:]) for one in edits[first:index]))
        for left, right, words, mark in _word_by_word(text, start, end, new):
            segment = passage.segments[passage.segment_at(right - 1)]
            until = segment.end_time if segment.end <= right else None
            yield _Change(speech.spans(left, right), words, mark, fold(words) != fold(text[left:right]), until)


def _repeated(copies: Copies, by_cell: dict[Cell, list[_Change]]) -> Iterator[_Change]:
    """The changes to some cells, as changes to each of their copies."""
    places = {cell: index for index, cell in enumerate(copies.original) if cell in by_cell}
    if not places:
        return
    original = Speech(copies.original)
    found: list[tuple[list[list[int]], _Change]] = []
    for change in {id(change): change for cell in places for change in by_cell[cell]}.values():
        # Words that merge are apart in the file if another channel speaks between them.
        ranges, before = list[list[int]](), -2
        for cell, first, last in change.spans:
            if (index := places.get(cell)) is not None:
                origin = original.origin(index)
                if index == before + 1:
                    ranges[-1][1] = origin + last
                else:
                    ranges.append([origin + first, origin + last])
                before = index
        is_whole = change.spans[0 if change.is_respelt else -1][0] in places
        found.append((ranges, change if is_whole else change._replace(words="", mark="")))
    for cells in copies.layers:
        copy = Speech(cells)
        alignment = Alignment(original.text, copy.text)
        for ranges, (_, words, mark, is_respelt, until) in found:
            if not (shared := [span for start, end in ranges if (span := alignment.span(start, end))]):
                continue
            start, end = shared[-1]
            if mark and copy.text[end : end + 1] in MARKS and end < len(copy.text):
                mark = ""
            if is_respelt:
                yield _Change([one for span in shared for one in copy.spans(*span)], words, mark, True, until)
            else:
                typed = copy.text[start:end]
                yield _Change(copy.spans(start, end), words if fold(words) == fold(typed) else typed, mark, False)


class Outcome:
    """What becomes of some records once their passages are edited.

    Attributes:
        edits: Those of each cell that changes, in order, with offsets into its own text.
        emptied: The cells with no speech left.
        removed: The items with no speech left.
        times: The new start and end of items whose words have merged, with `None` for a time that stays.
    """

    def __init__(
        self,
        records: Sequence[Record],
        edited: Iterable[tuple[Speech, Passage, Sequence[Edit]]],
        complete: Callable[[Record], None],
    ) -> None:
        self.edits = defaultdict[Cell, list[Edit]](list)
        self.emptied, self.removed = set[Cell](), set[Item]()
        self.times: dict[Item, tuple[float | None, float | None]] = {}
        self._shortened, self._merges = set[Cell](), list[_Change]()

        changes = list(chain.from_iterable(_changes(*one) for one in edited))
        respelt = {cell for change in changes if change.is_respelt for cell, _, _ in change.spans}
        for record in records if respelt else ():
            if not respelt.isdisjoint(record.speech):
                complete(record)
        by_cell = defaultdict[Cell, list[_Change]](list)
        copies = [copies for record in records for copies in record.copies]
        for change in changes if copies else ():
            for cell, _, _ in change.spans:
                by_cell[cell].append(change)
        for change in chain(changes, *(_repeated(one, by_cell) for one in copies)):
            self._spread(change)
        self.emptied = {cell for cell in self._shortened if not apply(cell.text, self.edits[cell]).strip()}
        if self.emptied:
            left = {cell.item for record in records for cell in record.cells() if cell not in self.emptied}
            self.removed = {item for cell in self.emptied for item in outwards(cell.item)}
            left.update(item for item in self.removed if item.is_kept)
            self.removed.difference_update(item for inner in left for item in outwards(inner))
        for change in self._merges:
            self._stretch(change.spans[0][0], change.spans[-1][0], change.until)

    def _spread(self, change: _Change) -> None:
        """Respelt words go into the first of their cells. A word that is only recased stays in its pieces."""
        spans, words, mark, is_respelt, _ = change
        cell, first, last = spans[0]
        if is_respelt:
            self.edits[cell].append(Edit(first, last, words, mark))
            for other, first, last in spans[1:]:
                self.edits[other].append(Edit(first, last, ""))
            self._shortened.update(cell for cell, _, _ in spans[bool(words or mark) :])
            self._merges += [change] if words and len(spans) > 1 else []
        elif len(spans) == 1:
            self.edits[cell].append(Edit(first, last, words, mark))
        else:
            for cell, first, last in spans:
                typed, words = cell.text[first:last].rstrip(), words.lstrip()
                own, words = words[: len(typed)], words[len(typed) :]
                self.edits[cell].append(Edit(first, first + len(typed), own, "" if words else mark))

    def _stretch(self, head: Cell, tail: Cell, until: float | None) -> None:
        """Let the items that hold the first of some merged words last until the last one ends."""
        if tail in self.emptied and tail.end_time is not None:
            until = tail.end_time
        if until is None:
            return
        firsts, lasts = list(outwards(head.item)), list(outwards(tail.item))
        later = [item for item in lasts if item not in firsts and item not in self.removed]
        # A cue that has more to show keeps its time, if the file does not say how much of it the word took.
        is_needed = any(item.end_time is not None and item.end_time <= until for item in later)
        for item in firsts[:1] if is_needed else firsts:
            if item not in lasts and item.end_time is not None and item.end_time < until:
                self.times[item] = self.times.get(item, (None, None))[0], until
        for item in [] if is_needed else later:
            if item.start_time is not None and item.start_time < until:
                self.times[item] = until, self.times.get(item, (None, None))[1]


def _as_escape(letter: str, old: str) -> str:
    """A letter in its other case, escaped as it was."""
    if old.startswith("\\"):
        return json.dumps(letter)[1:-1]
    named = "&" + old[1].swapcase() + old[2:]
    return named if html.unescape(named) == letter else f"&#{ord(letter)};"


def order(splice: Splice) -> float:
    """By their starts. At the same start an insertion is first, and then the longest."""
    start, end, _ = splice
    return start + 1 / (end - start + 1) if end > start else start


class Patcher:
    """How a format writes an `Outcome`. A format overrides the steps in which it is special."""

    def escaped(self, text: str, record: Record, cell: Cell) -> str:
        """New words as the format writes them."""
        return text

    def complete(self, record: Record) -> None:
        """Add to a record the copies that only dropped or respelt words change, if its reader has put them off."""

    def write(self, record: Record, cell: Cell, edits: Sequence[Edit]) -> Iterator[Splice]:
        """Make the edits of one cell."""
        text = cell.text
        for first, last, words, mark in widened(text, edits):
            size, new = last - first, words + mark
            runs = cell.written(first, last) if size else []
            if fold(new[:size]) != fold(text[first:last]):
                yield runs[0].start, runs[0].end, self.escaped(new, record, cell)
                yield from ((start, end, "") for _, _, start, end in runs[1:])
                continue
            for left, right, start, end in runs:
                if (letters := new[left - first : right - first]) != text[left:right]:
                    is_plain = end - start == right - left
                    yield start, end, letters if is_plain else _as_escape(letters, record.source[start:end])
            if len(new) > size:
                end = (runs or cell.written(last - 1, last))[-1].end
                yield end, end, self.escaped(new[size:], record, cell)

    def remove(self, record: Record, items: Sequence[Item]) -> Iterable[Splice]:
        """Take out some items, which are in order and of which none is in another."""
        return ((item.start, item.end, "") for item in items)

    def retime(self, record: Record, item: Item, start: float | None, end: float | None) -> Iterable[Splice]:
        """Give an item with `times_at` a new start, a new end, or both."""
        return ()

    def splices(self, record: Record, outcome: Outcome) -> Iterator[Splice]:
        """All that changes in a record, in any order."""
        cells = [cell for cell in record.cells() if cell in outcome.edits]
        for cell in cells:
            if not (cell.item in outcome.removed and cell in outcome.emptied):
                yield from self.write(record, cell, outcome.edits[cell])
        if outcome.removed or outcome.times:
            items = sorted({item for cell in cells for item in outwards(cell.item)}, key=lambda item: item.start)
            gone = outcome.removed
            yield from self.remove(record, [item for item in items if item in gone and item.parent not in gone])
            for item in items:
                if item in outcome.times and item.times_at is not None and item not in gone:
                    yield from self.retime(record, item, *outcome.times[item])

    def in_order(self, record: Record, outcome: Outcome) -> Iterable[Splice]:
        """The `splices` in the order of the source."""
        return sorted(self.splices(record, outcome), key=order)

    def patched(self, record: Record, outcome: Outcome) -> str:
        """A record's new source. A splice inside one that takes out more, or a repeat of one, is passed over."""
        source, result, pieces, done, before = record.source, "", list[str](), 0, None
        # Joining all the pieces at once would hold a second copy of a large file, so it grows in a few steps.
        step = due = max(len(source) // 16, 100_000)
        for splice in self.in_order(record, outcome):
            start, end, new = splice
            if start >= done and splice != before:
                pieces += source[done:start], new
                done, before = end, splice
            if done > due:
                result += "".join(pieces)
                pieces, due = [], done + step
        result += "".join([*pieces, source[done:]])
        return result
