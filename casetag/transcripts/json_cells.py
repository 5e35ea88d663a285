"""Find the strings at a path of JSON, each with the speaker and times of the objects that it is in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

from casetag.transcripts.cells import BREAK, Cell, Item, spoken
from casetag.transcripts.fields import Where, is_prose, is_text, text_fields, where
from casetag.transcripts.json_text import Key, Node, string_cell
from casetag.transcripts.recognisers import ALTERNATIVES, Layer, Recogniser
from casetag.transcripts.times import seconds

_CONTROL_TOKEN = re.compile(r"\[_\w+\]|<\|.*\|>")
_NOWHERE = Where()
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


def paths_to(fields: Sequence[str], roots: Iterable[Node]) -> dict[str, str]:
    """For each field that is found, the shortest path that ends with it."""
    paths = {path: None for root in roots if fields for path, _ in _strings(root.value)}
    ends = {field: [path for path in paths if f".{path}".endswith(f".{field}")] for field in fields}
    return {field: min(found, key=lambda path: path.count(".")) for field, found in ends.items() if found}


class Finder:
    """Finds the cells of one record.

    Args:
        unit: How many of the file's bare numbers make a second.
        number: That of the first top-level object, which is the cue of its speech if it is a row or a segment.
        recording: The one that the row before named.
    """

    def __init__(self, unit: int, number: int = 1, recording: str | None = None) -> None:
        self._unit, self._number, self.recording = unit, number, recording
        #: By their offsets, since two layers may be in the same objects.
        self._items: dict[int, Item] = {}
        self._is_field = False
        self._no_speaker: str | None = None

    def cells(self, roots: Iterable[Node], layer: Layer, *, are_cues: bool = True) -> Iterator[Cell]:
        """The strings of a layer, with no joints yet."""
        keys = layer.path.split(".")
        for number, root in enumerate(roots, self._number):
            if are_cues:
                yield from self._in_item(root, keys, layer, _NOWHERE, number, None)
            else:
                yield from self._walk(root, keys, layer, _NOWHERE, None, None, 1)

    def _in_item(
        self, node: Node, keys: list[str], layer: Layer, outer: Where, cue: int | None, parent: Item | None
    ) -> Iterable[Cell]:
        place = where(node.value, outer, self._unit) if isinstance(node.value, dict) else outer
        if (item := self._items.get(node.start)) is None:
            is_own = place.start is not outer.start
            item = Item(node.start, node.end, parent, *(place[1:3] if is_own else (None, None)), node.start)
            self._items[node.start] = item
        return self._walk(node, keys, layer, place, cue, item, 1, outer)

    def _walk(
        self,
        node: Node,
        keys: list[str],
        layer: Layer,
        place: Where,
        cue: int | None,
        item: Item | None,
        placed: int,
        outer: Where = _NOWHERE,
    ) -> Iterable[Cell]:
        """Follow the keys from a node, as far as a string or a list. The first `placed` objects are in `place`."""
        value, route, depth, row = node.value, list[Key](), 0, None
        while True:
            if isinstance(value, dict) and depth < len(keys):
                if len(route) >= placed:
                    place = where(value, place, self._unit)
                row, key = value, keys[depth]
                # A key may have dots of its own.
                while key not in value and depth + 1 < len(keys) and self._is_field:
                    key, depth = f"{key}.{keys[depth + 1]}", depth + 1
                route.append(key)
                value, depth = value.get(key), depth + 1
            elif isinstance(value, list) and value and route and route[-1] in ALTERNATIVES and not self._is_field:
                route.append(0)
                value = value[0]
            elif isinstance(value, list):
                return self._in_list(node, route, keys[depth:], layer, place, cue, item)
            elif isinstance(value, str) and depth == len(keys):
                break
            else:
                return ()
        if value.startswith(("[_", "<|")) and _CONTROL_TOKEN.fullmatch(value):
            return ()
        cell = string_cell(node.text, node.offset_of(route), value)
        speaker, cell.start_time, cell.end_time, cell.channel, recording = place
        cell.item, cell.cue, cell.detail = item, cue, layer
        if speaker is not None:
            cell.speaker, cell.is_guess = None if speaker == self._no_speaker else speaker, speaker is not outer.speaker
        if self._is_field:
            scalars = ((key, one) for key, one in (row or {}).items() if isinstance(one, str | int | float))
            cell.columns = {key: str(one) for key, one in scalars if key != route[-1]}
        if recording != self.recording and recording is not None:
            cell.joint, self.recording = BREAK, recording
        return (cell,)

    def _in_list(
        self,
        node: Node,
        route: list[Key],
        keys: list[str],
        layer: Layer,
        place: Where,
        cue: int | None,
        item: Item | None,
    ) -> Iterator[Cell]:
        members = node.get(*route).members  # type: ignore[union-attr]
        are_channels = route[-1:] == ["channels"] and not self._is_field
        for number, member in enumerate(members, 1):
            if are_channels:
                yield from self._walk(member, keys, layer, place._replace(channel=str(number - 1)), cue, item, 0)
            else:
                yield from self._in_item(member, keys, layer, place, cue or number, item)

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

    def layers(self, root: Node, recogniser: Recogniser) -> Iterator[tuple[Layer, list[Cell]]]:
        """The cells of each layer of a recogniser's value."""
        self._no_speaker = recogniser.no_speaker
        found = [
            (layer, list(self.cells([root], layer, are_cues=recogniser.is_segment)))
            for layer in recogniser.layers
            if layer.path.partition(".")[0] in root.value
        ]
        for layer, cells in found[:]:
            if layer.parallel:
                found += _parallel(root, layer, cells)
            else:
                _attach_spaces(cells)
        if recogniser.revises and (item := self._items.get(root.start)):
            # It stays, or an earlier result would take its place. So does the start that its tokens count from.
            item.is_kept, item.times_at = True, None
        is_timed = any(cell.end_time is not None for _, cells in found for cell in cells)
        for _, cells in found:
            for cell in cells[:1] if is_timed and not recogniser.is_segment else [] if is_timed else cells:
                cell.joint = BREAK if not cell.detail.parallel or cell is cells[0] else cell.joint
        return iter(found)


def _attach_spaces(cells: Sequence[Cell]) -> None:
    """Where a space is an item of its own, as Rev's are, make it a part of the next word's."""
    for space, word in pairwise(cells):
        if space.text == " " and space.item and word.item and space.item.parent is word.item.parent:
            word.item.start = space.item.start
            space.item = None


def _parallel(root: Node, layer: Layer, tokens: list[Cell]) -> Iterator[tuple[Layer, list[Cell]]]:
    """Give tokens their times from the lists beside them. Those are layers too, and lose what the tokens lose."""
    lists = {key: node.members for key in layer.parallel if (node := root.get(key)) and _fits(node.value, tokens)}
    origin = seconds(root.value.get("start_time")) or 0
    starts = [origin + (seconds(node.value) or 0) for node in lists.get(layer.parallel[0], ())]
    lengths = [seconds(node.value) or 0 for node in lists.get("durations", ())]
    for at, (token, start) in enumerate(zip(tokens, starts, strict=False)):
        token.start_time, token.end_time = (
            start,
            start + lengths[at] if lengths else starts[min(at + 1, len(starts) - 1)],
        )
    for token in tokens:
        token.text = token.text.replace("▁", " ")
    for key, nodes in lists.items():
        echo = layer._replace(path=key, echoes=True)
        items = (
            Item(node.start, node.end, token.item and token.item.parent)
            for token, node in zip(tokens, nodes, strict=True)
        )
        yield echo, [replace(token, item=item, detail=echo) for token, item in zip(tokens, items, strict=True)]


def _fits(value: Any, tokens: Sequence[Cell]) -> bool:
    return isinstance(value, list) and len(value) == len(tokens)
