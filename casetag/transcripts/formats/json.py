"""The JSON of speech recognisers, and the chosen fields of any other JSON or JSON Lines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, product
from typing import Any

from casetag.transcripts.cells import BREAK, Cell, Record, outwards
from casetag.transcripts.fields import FieldError, guess_unit
from casetag.transcripts.formats.base import Format
from casetag.transcripts.json_cells import Finder, fields_of, parallel_layers, paths_to
from casetag.transcripts.json_items import RecogniserPatcher
from casetag.transcripts.json_text import OPENS_JSON, Node, Values, values
from casetag.transcripts.layers import are_timed_words, copies_of, speech_and_copies
from casetag.transcripts.parts import Part, joined
from casetag.transcripts.patterns import pattern
from casetag.transcripts.recognisers import Layer, Recogniser, at_path, language_of, recogniser_of
from casetag.transcripts.source import OPENING_LINES, Source

_KIND = "JSON that no known recogniser wrote"
_JSON_LINE = pattern(r'\s*(?:[\[\]{}"]|-?\d+,?$)')
#: A field must be in one of this many first rows.
_MOST_SEARCHED = 10_000


def _roots(found: Values) -> Iterator[Node]:
    """The top-level values, with the items of a list in its place."""
    return (root for node in found.nodes for root in (node.items() if isinstance(node.value, list) else [node]))


def _names_speech(fields: Sequence[str], maker: Recogniser, value: Any) -> bool:
    """Whether the fields name a recogniser's speech, which has other layers that must change with them."""
    paths = [f".{layer.path}" for layer in maker.layers]
    is_named = all(any(path.endswith(f".{field}") for path in paths) for field in fields)
    has_copies = (
        sum(bool(at_path(value, path[1:])) for path in paths) > 1 or len(maker.keys) > 1 or value == {"text": ""}
    )
    return not paths or (is_named and has_copies)


def _segment_of(value: Any) -> Any:
    """The number of the segment that a growing result is for, as sherpa-onnx's are, or else `None`."""
    return value.get("segment") if isinstance(value, dict) and "text" in value else None


def _is_revised(result: Any, later: Any) -> bool:
    segment = _segment_of(result)
    return segment is not None and segment == _segment_of(later) and bool(later["text"]) and not result.get("is_final")


def _with_later(unread: Iterable[Values]) -> Iterator[tuple[Values, Any]]:
    """Each record with the next value that says anything. Only a result that may yet be revised waits for that."""
    held: list[Values] = []
    for found in unread:
        value: Any = found.nodes[0].value if found.nodes else None
        is_result = _segment_of(value) is not None
        if held and len(held) < OPENING_LINES and (not found.nodes or (is_result and not value["text"])):
            held.append(found)
            continue
        yield from ((one, value) for one in held)
        held = [found] if is_result else []
        if not is_result:
            yield found, None
    yield from ((one, None) for one in held)


class Json(RecogniserPatcher, Format):
    """All the layers of a recogniser's JSON change together, so they still agree. `recognisers` describes them."""

    name, title, suffixes = "json", "JSON", (".json", ".jsonl", ".ndjson")
    sign = OPENS_JSON
    takes_fields = True

    def __init__(self) -> None:
        #: How many rows or segments have been read.
        self._count = 0

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        lines = source.opening()
        return not title and ('"' in next(lines) or all(map(_JSON_LINE.match, islice(lines, 1))))

    def read(self, source: Source) -> Iterator[Part]:
        unread = values(source)
        opening, paths = self._look_ahead(source, unread)
        self.is_table, found = bool(paths), chain(opening, unread)
        return joined(self._rows(found, paths) if paths else self._results(found, source), self)

    def _look_ahead(self, source: Source, unread: Iterator[Values]) -> tuple[list[Values], list[str]]:
        """Take values until the unit of time is settled, and the paths of any fields that are no recogniser's."""
        opening, paths, fields = list[Values](), dict[str, str](), set(source.fields)
        times: list[tuple[float | None, float | None, str]] = []
        maker, rows = None, 0
        for found in islice(unread, _MOST_SEARCHED):
            opening.append(found)
            if not (roots := list(islice(_roots(found), _MOST_SEARCHED if fields else OPENING_LINES))):
                continue
            if not rows and (maker := recogniser_of(roots[0].value)):
                maker = maker if not fields or _names_speech(source.fields, maker, roots[0].value) else None
            paths, rows = paths if maker else paths_to(fields, roots, paths), rows + len(roots)
            for path in [layer.path for layer in maker.layers] if maker else paths.values():
                present = (root for root in roots if at_path(root.value, path))
                cells = islice(Finder(1).cells(present, Layer(path)), OPENING_LINES)
                times += ((one.start_time, one.end_time, one.text) for one in cells if one.end_time is not None)
            may_be_milliseconds = 0 < len(times) < OPENING_LINES and all(end == int(end or 0) for _, end, _ in times)
            # A later row may have the field nearer the top.
            is_settled = not may_be_milliseconds and all(path == field for field, path in paths.items())
            if (maker or paths.keys() == fields) and (is_settled or rows >= OPENING_LINES):
                break
        self.unit = guess_unit(times)
        if rows and not maker and (missing := [field for field in source.fields if field not in paths]):
            roots = list(islice(chain.from_iterable(map(_roots, opening)), OPENING_LINES))
            raise FieldError(fields_of(roots), missing[0], source.name, _KIND)
        return opening, list(dict.fromkeys(paths.values()))

    def _rows(self, unread: Iterator[Values], paths: Sequence[str]) -> Iterator[Record]:
        for found in unread:
            roots, finder = list(_roots(found)), Finder(self.unit, self._count + 1)
            speech = finder.fields(roots, paths)
            self._count += len(roots)
            yield Record(found.text, found.line, speech, is_closed=all(cell.end_time is None for cell in speech))

    def _results(self, unread: Iterator[Values], source: Source) -> Iterator[Record]:
        for found, later in _with_later(unread):
            record, layers = Record(found.text, found.line), dict[Layer, list[Cell]]()
            for root, following in pairwise(chain(_roots(found), [Node("", 0, 0, later)])):
                if _is_revised(root.value, following.value):
                    continue
                if maker := recogniser_of(root.value):
                    for cells in self._layers(root, maker, record):
                        layers.setdefault(cells[0].detail, []).extend(cells)
                elif root.value and not (self.recogniser and not fields_of([root], prose=True)):
                    others = chain.from_iterable(map(_roots, chain([found], islice(unread, OPENING_LINES))))
                    raise FieldError(fields_of(others), None, source.name, _KIND)
            record.speech, record.copies = speech_and_copies(layers.values())
            record.is_closed = all(cell.end_time is None and not cell.words for cell in record.speech)
            yield record

    def _layers(self, root: Node, maker: Recogniser, record: Record) -> list[list[Cell]]:
        """The cells of a value's layers. A long recording's words are read once, if no other copy takes marks."""
        self.recogniser, self.unit = maker, maker.unit or self.unit
        self.language = self.language or language_of(root.value, maker)
        self._count += bool(maker.layers)
        finder, found = Finder(self.unit, self._count), list[list[Cell]]()
        for layer in maker.layers:
            words = next(filter(are_timed_words, found), None) if layer.is_bare or layer.echoes else None
            if words and not maker.is_segment and (layer.is_bare or words[0].speaker):
                record.put_off = {*record.put_off, layer}
            elif cells := finder.layer(root, maker, layer):
                found.append(cells)
                record.put_off = {*record.put_off, layer} if layer.parallel else record.put_off
        # Only timed segments go on from the value before.
        if not (maker.is_segment and any(cell.end_time is not None for cells in found for cell in cells)):
            for cells in found:
                cells[0].joint = BREAK
        return found

    def complete(self, record: Record) -> None:
        if record.put_off and (maker := self.recogniser):
            items = {item for cell in record.cells() for item in outwards(cell.item)}
            finder = Finder(self.unit, items=items)
            roots = [root for found in values(Source(None, iter([(1, record.source)]))) for root in _roots(found)]
            found: dict[Layer, list[Cell]] = {}
            for root, layer in product(roots, (layer for layer in maker.layers if layer in record.put_off)):
                cells = finder.layer(root, maker, layer)
                for some in filter(None, parallel_layers(root, layer, cells) if layer.parallel else [cells]):
                    found.setdefault(some[0].detail, []).extend(some)
            record.copies, record.put_off = [*record.copies, *copies_of(record.speech, found.values())], ()
