"""Patch a recogniser's JSON as its maker would have written it: marks as items, and ids and counts in step."""

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from heapq import merge
from itertools import accumulate
from operator import attrgetter
from typing import Any

from casetag.text.casing import fold
from casetag.text.edits import Edit, apply
from casetag.transcripts.cells import Cell, Item, Record
from casetag.transcripts.fields import held_by, roles, unit_of
from casetag.transcripts.json_text import JsonPatcher, parse
from casetag.transcripts.patching import MARKS, Outcome, Splice, order
from casetag.transcripts.patterns import pattern
from casetag.transcripts.recognisers import Layer, Recogniser
from casetag.transcripts.times import seconds, written_like

_ID = pattern(r'"id"\s*+:\s*+(\d{1,9}+)')
_INDENTS = pattern(r"\{([\r\n]++[ \t]*)(?s:.*[^\r\n])([\r\n]++[ \t]*)\}")


class RecogniserPatcher(JsonPatcher):
    """Each cell's `detail` is its `Layer`.

    Attributes:
        recogniser: Whose file it is, or `None` for other JSON.
        unit: How many of its bare numbers make a second.
    """

    recogniser: Recogniser | None = None
    unit = 1

    def write(self, record: Record, cell: Cell, edits: Sequence[Edit]) -> Iterator[Splice]:
        layer: Layer = cell.detail
        if layer.echoes:
            edits = []
        elif layer.is_bare:
            respelt = (edit for edit in edits if fold(edit.words) != fold(cell.text[edit.start : edit.end]))
            edits = [
                Edit(start, end, words if cell.text.isupper() else words.lower()) for start, end, words, _ in respelt
            ]
        elif layer.mark_item and _new_mark(cell, edits):
            edits = [*edits[:-1], Edit(*edits[-1][:3])]
        return super().write(record, cell, edits)

    def in_order(self, record: Record, outcome: Outcome) -> Iterable[Splice]:
        if not (maker := self.recogniser):
            return super().in_order(record, outcome)
        splices = list(self.splices(record, outcome))
        words = [cell for cell in record.cells() if cell.detail.mark_item]
        marks = {
            cell: mark for cell in words if cell in outcome.edits and (mark := _new_mark(cell, outcome.edits[cell]))
        }
        ids = _Ids(record, words if maker.id_lists else [], marks, outcome)
        splices += (_mark_item(record, cell, mark, outcome, ids) for cell, mark in marks.items())
        if maker.word_count:
            splices += _recounted(record, *maker.word_count, outcome)
        if maker.id_lists and ids.change:
            splices += ids.relisted(maker.id_lists)
            # Nearly every item gets a new id, so those are not all held at once.
            return merge(sorted(splices, key=order), ids.renumbered(), key=order)
        return sorted(splices, key=order)

    def remove(self, record: Record, items: Sequence[Item]) -> Iterator[Splice]:
        """A word takes with it the item of the space before it. A first word has none, and takes the next word's."""
        others = (cell.item for cell in record.cells() if cell.item) if items else ()
        spaced = {item.start: item.times_at for item in others if item.times_at and item.times_at != item.start}
        firsts = {item.start for item in items if item.times_at == item.start}
        for start, end, new in super().remove(record, items):
            yield start, spaced.get(end, end) if start in firsts else end, new

    def retime(self, record: Record, item: Item, start: float | None, end: float | None) -> Iterator[Splice]:
        """Some makers give each time twice, in two units."""
        node = parse(record.source, item.times_at or 0)
        first, last = start or item.start_time, end or item.end_time
        times = {"start": start, "end": end, "duration": None if first is None or not last else round(last - first, 6)}
        for role in roles(tuple(node.value)) if isinstance(node.value, dict) else ():
            old, time = held_by(role, node.value), times.get(role.kind)
            held = node.get(role.name) if role.inside is None else node.get(role.name, role.inside)
            if held and time is not None and seconds(old) is not None:
                unit = unit_of(role, old, self.unit)
                time = time if unit == 1 else round(time * unit, 1)
                new = json.dumps(written_like(old, time)) if isinstance(old, str) else repr(time)
                yield held.start, held.end, new.removesuffix(".0") if isinstance(old, int) else new


def _new_mark(cell: Cell, edits: Sequence[Edit]) -> str:
    """The mark that is added after the word in a cell. One that replaces a mark is written in that mark's item."""
    if not edits[-1].mark or not cell.text.strip(MARKS):
        return ""
    return edits[-1].mark if edits[-1].end >= len(cell.text.rstrip()) else ""


@lru_cache
def _encoder(indent: str | None, colon: str) -> json.JSONEncoder:
    return json.JSONEncoder(indent=indent, separators=(", " if indent is None and colon != ":" else ",", colon))


def _beside(value: Any, neighbour: str, before: str) -> str:
    """A comma and an item to follow a `neighbour`, laid out as that is. `before` is what leads up to the neighbour."""
    colon = ": " if '": ' in neighbour else " : " if '" : ' in neighbour else ":"
    space = before[len(before.rstrip()) :] or " " * (colon != ":")
    if indents := _INDENTS.fullmatch(neighbour):
        inner, outer = indents.groups()
        return f",{space}" + _encoder(inner[len(outer) :], colon).encode(value).replace("\n", outer)
    return f",{space}{_encoder(None, colon).encode(value)}"


class _Ids:
    """The ids of a list's items, which count on with no gap once marks have been added and words removed."""

    def __init__(self, record: Record, words: Sequence[Cell], marks: Container[Cell], outcome: Outcome) -> None:
        self._source = record.source
        self._items = sorted((cell.item for cell in words if cell.item), key=attrgetter("start"))
        changed = (cell for cell in words if cell in marks or cell.item in outcome.removed)
        #: For an old id, how many more items there are in its place.
        self.change = {int(found[1]): 1 if cell in marks else -1 for cell in changed if (found := self._id(cell.item))}
        self._changed = sorted(self.change)
        self._shifts = list(accumulate((self.change[old] for old in self._changed), initial=0))

    def _id(self, item: Item | None) -> re.Match[str] | None:
        return _ID.search(self._source, item.start, item.end) if item else None

    def new(self, old: int) -> int:
        return old + self._shifts[bisect_left(self._changed, old)]

    def renumbered(self) -> Iterator[Splice]:
        for found in filter(None, map(self._id, self._items)):
            yield found.start(1), found.end(1), str(self.new(int(found[1])))

    def relisted(self, path: str) -> Iterator[Splice]:
        *_, parent, key = path.split(".")
        lists = rf'"{key}"\s*+:\s*+\[(?P<space>\s*+)(?P<ids>\d{{1,9}}+(?:(?P<comma>\s*+,\s*+)\d{{1,9}}+)*+)\s*+\]'
        for found in re.compile(lists).finditer(self._source, max(self._source.find(f'"{parent}"'), 0)):
            ids = (new for old in map(int, found["ids"].split(",")) for new in range(self.new(old), self.new(old + 1)))
            yield *found.span("ids"), (found["comma"] or f",{found['space']}").join(map(str, ids))


def _mark_item(record: Record, cell: Cell, mark: str, outcome: Outcome, ids: _Ids) -> Splice:
    item = cell.item
    assert item and item.times_at is not None
    written = record.source[item.times_at : item.end]
    word = json.loads(written)
    if "end_time" in word and (end := outcome.times.get(item, (None, None))[1]):
        word["end_time"] = end
    if isinstance(word.get("id"), int):
        word["id"] = ids.new(word["id"]) + 1
    before = record.source[max(item.times_at - 100, 0) : item.times_at]
    return item.end, item.end, _beside(cell.detail.mark_item(word, mark), written, before)


def _recounted(record: Record, key: str, layer: str, outcome: Outcome) -> Iterator[Splice]:
    """Take the words that are gone from the count in each object that holds the items of a layer."""
    lost = Counter[Item]()
    for cell in record.cells():
        if cell in outcome.edits and cell.detail.path.endswith(layer) and cell.item and cell.item.parent:
            lost[cell.item.parent] += len(cell.text.split()) - len(apply(cell.text, outcome.edits[cell]).split())
    for item, count in (+lost).items():
        if (node := parse(record.source, item.start).get(key)) and isinstance(node.value, int):
            yield node.start, node.end, str(node.value - count)
