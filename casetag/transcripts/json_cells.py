"""Find the strings at a path of JSON, each with the speaker and times of the objects that it is in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from casetag.transcripts.cells import BREAK, SPACE, Cell, Item, spoken
from casetag.transcripts.fields import NOWHERE, Where, is_prose, is_text, text_fields, where
from casetag.transcripts.json_text import Key, Node, string_cell
from casetag.transcripts.patterns import pattern
from casetag.transcripts.recognisers import ALTERNATIVES, Layer, Recogniser, at_path
from casetag.transcripts.times import seconds

_CONTROL_TOKEN = pattern(r"\[_\w+\]|<\|.*\|>")
#: How many items of a list, and how many levels, are searched for the fields that hold text.
_SAMPLE, _DEEPEST = 1000, 30


def _strings(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, str | None]]:
    """Each string or null with its path."""
    if isinstance(value, dict) and depth < _DEEPEST:
        for key, item in value.items():
            yield from _strings(item, f"{path}.{key}" if path else key, depth + 1)
    elif isinstance(value, list) and depth < _DEEPEST:
        for item in value[:_SAMPLE]:
            yield from _strings(item, path, depth + 1)
    elif path and (value is None or isinstance(value, str)):
        yield path, value


def fields_of(roots: Iterable[Node], *, prose: bool = False) -> list[str]:
    """The paths that hold text, or with `prose` only those that hold several words."""
    pairs = (pair for root in islice(roots, _SAMPLE) for pair in _strings(root.value))
    return text_fields((path, text) for path, text in pairs if text and (not prose or is_prose(text)))


def paths_to(fields: Iterable[str], roots: Iterable[Node], known: Mapping[str, str]) -> dict[str, str]:
    """For each field that is found, the shortest path that ends with it, here or among those `known` from before."""
    paths = dict.fromkeys(chain(known.values(), (path for root in roots for path, _ in _strings(root.value))))
    ends = {field: [path for path in paths if f".{path}".endswith(f".{field}")] for field in sorted(fields)}
    return {field: min(found, key=lambda path: path.count(".")) for field, found in ends.items() if found}


class Finder:
    """Finds the cells of one record.

    Args:
        unit: How many of the file's bare numbers make a second.
        number: That of the first top-level object, which is the cue of its speech if it is a row or a segment.
        items: Those that were found before in this record.
    """

    def __init__(self, unit: int, number: int = 1, items: Iterable[Item] = ()) -> None:
        self._unit, self._number = unit, number
        #: By their offsets, since two layers may be in the same objects.
        self._items = {item.times_at: item for item in items}
        self._is_field = False
        self._no_speaker: str | None = None

    def cells(self, roots: Iterable[Node], layer: Layer, *, are_cues: bool = True) -> Iterator[Cell]:
        """The strings of a layer, with no joints yet. Unless the roots `are_cues`, the items of their lists are."""
        keys = layer.path.split(".")
        return self._walk(roots, keys, layer, NOWHERE, None, None, self._number if are_cues else None)

    def _walk(
        self,
        nodes: Iterable[Node],
        keys: list[str],
        layer: Layer,
        outer: Where,
        cue: int | None,
        parent: Item | None,
        first: int | None = 1,
    ) -> Iterator[Cell]:
        """Follow the keys from each node. They are items, numbered from `first`, unless that is `None`."""
        unit, items = self._unit, self._items
        last_key, keys_as_route = keys[0] if len(keys) == 1 else None, list[Key](keys)
        for number, node in enumerate(nodes, first or 0):
            value, place, item, own_cue = node.value, outer, parent, cue
            if first is not None:
                place = where(value, outer, unit) if type(value) is dict else outer
                if (item := items.get(node.start)) is None:
                    times = place[1:3] if place[1] is not outer[1] else (None, None)
                    item = items[node.start] = Item(node.start, node.end, parent, *times, node.start)
                own_cue = cue or number
            if last_key and type(value) is dict:  # A word, nearly always.
                route, depth, row, value = keys_as_route, 1, value, value.get(last_key)
            else:
                route, value, depth, row, place = self._follow(value, keys, place)
            if type(value) is list and route[-1:] == ["channels"] and not self._is_field:
                for index, channel in enumerate(node.each(*route)):
                    name = channel.value.get("channel_label", index) if type(channel.value) is dict else index
                    inner = (*place[:3], str(name), place[4])
                    yield from self._walk([channel], keys[depth:], layer, inner, cue, item, None)
            elif type(value) is list:
                yield from self._walk(node.each(*route), keys[depth:], layer, place, own_cue, item)
            elif type(value) is str and depth == len(keys) and not _CONTROL_TOKEN.fullmatch(value):
                cell = string_cell(node.text, node.offset_of(route), value)
                speaker, cell.start_time, cell.end_time, cell.channel, cell.recording = place
                cell.item, cell.cue, cell.detail = item, own_cue, layer
                if speaker is not None:
                    cell.speaker = None if speaker == self._no_speaker else speaker
                    cell.is_guess = speaker != outer[0] or (row is not None and "speaker" in row)
                if self._is_field and row:
                    cell.columns = {key: str(one) for key, one in row.items() if _is_column(one) and key != route[-1]}
                yield cell

    def _follow(self, value: Any, keys: list[str], place: Where) -> tuple[list[Key], Any, int, Any, Where]:
        """Follow keys as far as a list: the route, its end, how many keys it took, its last object and its place."""
        route, depth, row = list[Key](), 0, None
        while type(value) is dict and depth < len(keys):
            place = where(value, place, self._unit) if route else place
            row, key, depth = value, keys[depth], depth + 1
            while self._is_field and key not in row and depth < len(keys):  # A field's name may have dots in it.
                key, depth = f"{key}.{keys[depth]}", depth + 1
            route.append(key)
            value = row.get(key)
            if key in ALTERNATIVES and type(value) is list and value and not self._is_field:
                route.append(0)
                value = value[0]
        return route, value, depth, row, place

    def fields(self, roots: Sequence[Node], paths: Sequence[str]) -> list[Cell]:
        """The strings of some fields. Each is a text of its own, unless it has a start and an end time."""
        self._is_field, found = True, list[Cell]()
        for path in paths:
            # The rows of a file's one object are in a list inside it.
            are_rows = len(roots) > 1 or self._number > 1 or "." not in path
            for cell in self.cells(roots, Layer(path), are_cues=are_rows):
                cell.cue, cell.speaker, cell.is_guess = cell.cue or self._number, cell.speaker or cell.channel, False
                cell.channel = f"{path} {cell.channel}"
                if cell.end_time is None:
                    cell.joint, cell.item = BREAK, None
                found += [cell] if cell.end_time is not None or is_text(cell.text) else []
        return spoken(sorted(found, key=lambda cell: cell.at))

    def layer(self, root: Node, recogniser: Recogniser, layer: Layer) -> list[Cell]:
        """The cells of one of a recogniser's layers."""
        if (
            not isinstance(root.value, dict)
            or layer.path.partition(".")[0] not in root.value
            or (root.is_long and not at_path(root.value, layer.path, _SAMPLE))
        ):
            return []
        self._no_speaker = recogniser.no_speaker
        found = self.cells([root], layer, are_cues=recogniser.is_segment)
        cells = list(found if layer.parallel else self._without_spaces(found))
        if recogniser.revises and (item := self._items.get(root.start)):
            # It stays, or an earlier result would take its place. So does the start that its tokens count from.
            item.is_kept, item.times_at = True, None
        if layer.parallel:
            _take_parallel_times(root.value, layer, cells)
        return cells

    def _without_spaces(self, cells: Iterable[Cell]) -> Iterator[Cell]:
        """Where a space is an item of its own, as Rev's are, make it a part of the next word's item."""
        space = None
        for cell in cells:
            if cell.text == " " and cell.item and cell.item.times_at in self._items:
                space = self._items.pop(cell.item.times_at)
                continue
            if space and cell.item and space.parent is cell.item.parent:
                cell.item.start, cell.joint = space.start, SPACE
            space = None
            yield cell


def _is_column(value: object) -> bool:
    return isinstance(value, str | int | float)


def _take_parallel_times(result: Mapping[str, Any], layer: Layer, tokens: list[Cell]) -> None:
    """Give tokens their times from the lists beside them. One with no duration lasts until the next."""
    lists: list[list[Any]] = [result[key] if _fits(result.get(key), tokens) else [] for key in layer.parallel[:2]]
    starts, lengths = lists
    origin = seconds(result.get("start_time")) or 0
    starts = [origin + (seconds(start) or 0) for start in starts]
    ends = [start + (seconds(length) or 0) for start, length in zip(starts, lengths, strict=False)]
    for token, start, end in zip(tokens, starts, ends or starts[1:] + starts[-1:], strict=False):
        token.start_time, token.end_time = start, end
    for token in tokens:
        token.text = token.text.replace("▁", " ")


def parallel_layers(root: Node, layer: Layer, tokens: list[Cell]) -> Iterator[list[Cell]]:
    """The lists beside some tokens, as layers that lose what the tokens lose."""
    for key in (key for key in layer.parallel if _fits(root.value.get(key), tokens)):
        echo = layer._replace(path=key, echoes=True)
        yield [
            replace(token, item=Item(node.start, node.end, token.item and token.item.parent), detail=echo)
            for token, node in zip(tokens, root.each(key), strict=True)
        ]


def _fits(value: Any, tokens: Sequence[Cell]) -> bool:
    return isinstance(value, list) and len(value) == len(tokens)
