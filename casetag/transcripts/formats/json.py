"""The JSON of speech recognisers, and the chosen fields of any other JSON or JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from casetag.text.casing import fold
from casetag.text.edits import Edit, apply
from casetag.transcripts.cells import Cell, Item, Record
from casetag.transcripts.fields import FieldError, guess_unit, held_by, roles, unit_of
from casetag.transcripts.formats.base import Format
from casetag.transcripts.json_cells import Finder, fields_of, paths_to
from casetag.transcripts.json_text import OPENS_JSON, JsonPatcher, Node, Values, parse, values
from casetag.transcripts.layers import speech_and_copies
from casetag.transcripts.parts import Part, joined
from casetag.transcripts.patching import MARKS, Outcome, Splice
from casetag.transcripts.recognisers import Layer, Recogniser, language_of, recogniser_of
from casetag.transcripts.source import OPENING_LINES, Source
from casetag.transcripts.times import seconds, written_like

_KIND = "JSON that no known recogniser wrote"
_JSON_LINE = re.compile(r'\s*(?:[\[\]{}"]|```|-?\d+,?$)')
_ID = re.compile(r'"id"\s*+:\s*+(\d++)')
_INDENTS = re.compile(r"\{([\r\n]++[ \t]*)(?s:.*[^\r\n])([\r\n]++[ \t]*)\}")


def _roots(found: Values) -> list[Node]:
    """The top-level objects, or those of a top-level list."""
    return [root for node in found.nodes for root in (node.members if isinstance(node.value, list) else [node])]


class Json(JsonPatcher, Format):
    """All the layers of a recogniser's JSON change together, so they still agree. `recognisers` describes them."""

    name, title, suffixes = "json", "JSON", (".json", ".jsonl", ".ndjson")
    sign = OPENS_JSON
    takes_fields = True

    def __init__(self) -> None:
        self._unit, self._count = 1, 0
        self._recogniser: Recogniser | None = None

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        lines = source.opening()
        first = next(lines)
        if title:
            return False
        return '"' in first or all(map(_JSON_LINE.match, islice(lines, 1)))

    def read(self, source: Source) -> Iterator[Part]:
        return joined(self._records(source), self)

    def _records(self, source: Source) -> Iterator[Record]:
        unread = values(source)
        opening, paths = self._look_ahead(source, unread)
        recording = None
        for found, is_revised in _revised(chain(_emptied(opening), unread)):
            record, roots = Record(found.text, found.line), _roots(found)
            makers = [recogniser_of(root.value) for root in roots] if not paths else []
            if paths:
                finder = Finder(self._unit, self._count + 1, recording)
                record.speech, self.is_table = finder.fields(roots, paths), True
                recording, self._count = finder.recording, self._count + len(roots)
            elif not source.fields and not all(makers) and (not self._recogniser or fields_of(roots, prose=True)):
                if any(root.value for root in roots):
                    sample = [*roots, *chain.from_iterable(map(_roots, islice(chain(opening, unread), OPENING_LINES)))]
                    raise FieldError(fields_of(sample), None, source.name, _KIND)
            elif not is_revised:
                record.speech, record.copies = self._recognised(roots, makers)
            record.is_closed = all(cell.end_time is None and not cell.words for cell in record.speech)
            del found, roots  # What was parsed takes more memory than all that is kept.
            yield record

    def _look_ahead(self, source: Source, unread: Iterator[Values]) -> tuple[list[Values], list[str]]:
        """Settle the paths of the fields, if they are to be read, and the unit of time. This takes the first values."""
        opening, roots = list[Values](), list[Node]()
        paths: dict[str, str] = {}
        times: list[tuple[float, float, str]] = []
        is_recognised = False
        for found in unread:
            opening.append(found)
            if not (new := _roots(found)[: 10 * OPENING_LINES]):
                continue
            roots += new
            maker = recogniser_of(roots[0].value)
            is_recognised = maker is not None and (
                not source.fields or _holds_in_layers(maker, roots[0], source.fields)
            )
            if maker and is_recognised:
                layers = [layer.path for layer in maker.layers]
            else:
                paths = paths_to(source.fields, roots if len(paths) == len(source.fields) or len(roots) < 200 else new)
                layers = list(paths.values())
            cells = (cell for path in layers for cell in islice(Finder(1).cells(new, Layer(path)), OPENING_LINES))
            times += ((one.start_time or 0.0, one.end_time, one.text) for one in cells if one.end_time is not None)
            is_whole = bool(times) and all(start.is_integer() and end.is_integer() for start, end, _ in times)
            is_found = is_recognised or len(paths) == len(set(source.fields))
            is_exact = all(paths.get(field, field) == field for field in source.fields)
            if is_found and (
                len(roots) >= OPENING_LINES or (is_exact and not (is_whole and len(times) < OPENING_LINES))
            ):
                break
            if len(opening) > _MOST_SEARCHED:
                break
        self._unit = guess_unit(times)
        if roots and not is_recognised and (missing := [field for field in source.fields if field not in paths]):
            raise FieldError(fields_of(roots[:OPENING_LINES]), missing[0], source.name, _KIND)
        return opening, [] if is_recognised else list(dict.fromkeys(paths.values()))

    def _recognised(self, roots: Sequence[Node], makers: Sequence[Recogniser | None]) -> tuple[list[Cell], Any]:
        layers: dict[Layer, list[Cell]] = {}
        for root, maker in zip(roots, makers, strict=True):
            if maker is None:
                continue
            self._recogniser, self._unit = maker, maker.unit or self._unit
            self.language = self.language or language_of(root.value, maker)
            self._count += bool(maker.layers)
            for layer, cells in Finder(self._unit, self._count).layers(root, maker):
                layers.setdefault(layer, []).extend(cells)
        return speech_and_copies(layers.values())

    def write(self, record: Record, cell: Cell, edits: Sequence[Edit]) -> Iterator[Splice]:
        layer: Layer = cell.detail
        if layer.echoes:
            return
        if layer.is_bare:
            edits = [
                Edit(start, end, words if cell.text.isupper() else words.lower())
                for start, end, words, mark in edits
                if fold(words) != fold(cell.text[start:end])
            ]
        elif layer.mark_item and _new_mark(cell, edits):
            edits = [*edits[:-1], edits[-1]._replace(mark="")]
        yield from super().write(record, cell, edits)

    def splices(self, record: Record, outcome: Outcome) -> Iterator[Splice]:
        yield from super().splices(record, outcome)
        maker = self._recogniser
        if not maker or not outcome.edits:
            return
        cells = [cell for cell in record.cells() if cell.detail.mark_item and cell.item]
        marks = {
            cell: mark for cell in cells if cell in outcome.edits and (mark := _new_mark(cell, outcome.edits[cell]))
        }
        numbers: dict[int, list[int]] = {}
        if maker.id_lists and (marks or outcome.removed):
            yield from _renumbered(record, cells, outcome, marks, numbers)
            yield from _relisted(record, maker.id_lists, numbers)
        for cell, mark in marks.items():
            yield self._mark_item(record, cell, mark, outcome, numbers)
        if maker.word_counts and outcome.removed:
            yield from _recounted(record, maker.word_counts, outcome)

    def _mark_item(
        self, record: Record, cell: Cell, mark: str, outcome: Outcome, numbers: dict[int, list[int]]
    ) -> Splice:
        item = cell.item
        assert item and item.times_at is not None
        written = record.source[item.times_at : item.end]
        word = json.loads(written)
        if "end_time" in word and (end := outcome.times.get(item, (None, None))[1]) is not None:
            word["end_time"] = end
        new = cell.detail.mark_item(word, mark)
        if isinstance(number := new.get("id"), int) and number in numbers:
            new["id"] = numbers[number][-1]
        return item.end, item.end, _beside(new, written, record.source[max(item.times_at - 200, 0) : item.times_at])

    def remove(self, record: Record, items: Sequence[Item]) -> Iterator[Splice]:
        """A word takes with it the item of the space before it. A first word has none, and takes the next word's."""
        spaced = {
            item.start: item.times_at for cell in record.cells() if (item := cell.item) and item.times_at != item.start
        }
        firsts = {item.start for item in items if item.times_at == item.start}
        for start, end, new in super().remove(record, items):
            yield start, spaced.get(end) or end if start in firsts else end, new

    def retime(self, record: Record, item: Item, start: float | None, end: float | None) -> Iterator[Splice]:
        node = parse(record.source, item.times_at or 0)
        first, last = (item.start_time if start is None else start), (item.end_time if end is None else end)
        times = {"start": start, "end": end, "duration": None if first is None or last is None else last - first}
        for role in roles(tuple(node.value)) if isinstance(node.value, dict) else ():
            old, time = held_by(role, node.value), times.get(role.kind)
            if time is not None and seconds(old) is not None:
                held = node.get(role.name, *([] if role.inside is None else [role.inside]))
                assert held
                unit = unit_of(role, old, self._unit)
                time = time if unit == 1 and role.kind != "duration" else round(time * unit, 6 if unit == 1 else 1)
                new = json.dumps(written_like(old, time)) if isinstance(old, str) else repr(time)
                yield held.start, held.end, new.removesuffix(".0") if isinstance(old, int) else new


_MOST_SEARCHED = 10_000


def _emptied(items: list[Values]) -> Iterator[Values]:
    """Each item, which the list lets go of."""
    items.reverse()
    while items:
        yield items.pop()


def _holds_in_layers(maker: Recogniser, root: Node, fields: Sequence[str]) -> bool:
    """Whether the fields are a recogniser's speech, of which there may be other layers that have to change too."""
    paths = [f".{layer.path}" for layer in maker.layers]
    is_named = all(any(path.endswith(f".{field}") for path in paths) for field in fields)
    present = sum(next(Finder(1).cells([root], Layer(layer.path)), None) is not None for layer in maker.layers)
    return not maker.layers or (is_named and (present > 1 or bool(maker.keys[1:]) or root.value == {"text": ""}))


def _revised(unread: Iterable[Values]) -> Iterator[tuple[Values, bool]]:
    """Each value, and whether the next is a later result for the same segment. Only such results are held back."""
    held: list[Values] = []
    segment = None
    for found in unread:
        value = found.nodes[0].value if len(found.nodes) == 1 else None
        is_result = isinstance(value, dict) and "segment" in value and isinstance(value.get("text"), str)
        if held and (not found.nodes or (is_result and not value["text"])) and len(held) < OPENING_LINES:  # type: ignore[index]
            held.append(found)
            continue
        is_same = is_result and value["segment"] == segment  # type: ignore[index]
        yield from ((one, is_same) for one in _emptied(held))
        held.append(found)
        if is_result and not value.get("is_final"):  # type: ignore[union-attr]
            segment = value["segment"]  # type: ignore[index]
        else:
            del found, value
            yield held.pop(), False
    yield from ((one, False) for one in held)


def _new_mark(cell: Cell, edits: Sequence[Edit]) -> str:
    """The mark that is added after the word in a cell."""
    _, end, words, mark = edits[-1]
    return mark if end >= len(cell.text.rstrip()) and cell.text.strip(MARKS) and (words or len(edits) > 1) else ""


@lru_cache(maxsize=256)
def _layout(opening: str, closing: str, colon: str) -> json.JSONEncoder:
    return json.JSONEncoder(
        indent=opening[len(closing) :] if opening else None,
        separators=("," if opening or colon == ":" else ", ", colon),
    )


def _beside(value: Any, neighbour: str, before: str) -> str:
    """A comma and an item to follow a `neighbour`, laid out as that is. `before` is what leads up to the neighbour."""
    opening, closing = indents.groups() if (indents := _INDENTS.fullmatch(neighbour)) else ("", "")
    colon = ": " if '": ' in neighbour else " : " if '" : ' in neighbour else ":"
    space = before[len(before.rstrip()) :] or " " * (colon != ":")
    return f",{space}" + _layout(opening, closing, colon).encode(value).replace("\n", closing)


def _renumbered(
    record: Record, cells: Sequence[Cell], outcome: Outcome, marks: dict[Cell, str], numbers: dict[int, list[int]]
) -> Iterator[Splice]:
    """Count the items' ids afresh. `numbers` gets the new ids of each old one: none, its own, or also a mark's."""
    count = None
    for cell in cells:
        item = cell.item
        if item and (found := _ID.search(record.source, item.start, item.end)):
            old = int(found[1])
            if (new := numbers.get(old)) is None:
                count = old if count is None else count
                size = 0 if item in outcome.removed else 1 + (cell in marks)
                new = numbers[old] = [count, count + 1][:size]
                count += size
            if new and new[0] != old:
                yield found.start(1), found.end(1), str(new[0])


def _relisted(record: Record, path: str, numbers: dict[int, list[int]]) -> Iterator[Splice]:
    *_, parent, key = path.split(".")
    text = record.source
    for found in re.compile(rf'"{key}"\s*+:\s*+\[(\s*+)(\d[\d,\s]*?)\s*+\]').finditer(
        text, max(text.find(f'"{parent}"'), 0)
    ):
        new = (str(number) for old in found[2].split(",") for number in numbers.get(int(old), [int(old)]))
        separator = re.search(r",\s*", found[2])
        yield *found.span(2), (separator[0] if separator else f",{found[1]}").join(new)


def _recounted(record: Record, key: str, outcome: Outcome) -> Iterator[Splice]:
    """Take the words that are gone from the count of each object that holds sentences."""
    lost: dict[Item, int] = {}
    for cell in record.cells():
        is_sentence = cell in outcome.edits and cell.detail.path.endswith("sentences.text")
        if is_sentence and cell.item and (parent := cell.item.parent):
            left = len(apply(cell.text, outcome.edits[cell]).split())
            lost[parent] = lost.get(parent, 0) + len(cell.text.split()) - left
    for item, count in lost.items():
        if count and (node := parse(record.source, item.start).get(key)) and isinstance(node.value, int):
            yield node.start, node.end, str(node.value - count)
