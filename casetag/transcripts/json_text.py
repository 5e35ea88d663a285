"""JSON whose values know where they are written, so that they can be changed in place. The json module does not say."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from sys import intern
from typing import Any, NamedTuple

from casetag import limits
from casetag.errors import InputError, LimitError
from casetag.lines import LINE_END
from casetag.transcripts.cells import Cell, Item, Record
from casetag.transcripts.patching import Patcher, Splice
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source

#: The first line of JSON that has objects in it.
OPENS_JSON = pattern(r'\s*+(?:\[\s*+)*+(?:\{\s*+(?:"(?:[^"\\]|\\.)*+"\s*+:|\}?[\s\]]*+$)|(?<=\[)\]?$)')

_DECODER = json.JSONDecoder()
#: Finds the end of a value, and any fault in it, and keeps nothing.
_SKIPPER = json.JSONDecoder(object_pairs_hook=len)
_ESCAPE = pattern(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_STRING = pattern(r'"(?:[^"\\]++|\\.)*+"')
_SPACE = pattern(r"[ \t\r\n]*+")
_COLON = pattern(r"[ \t\r\n]*+:[ \t\r\n]*+")
_COMMA = pattern(r"[ \t\r\n]*+(?:(?P<comma>,)[ \t\r\n]*+)?")
_REST_OF_LINE = pattern(rf"[ \t]*+(?:{LINE_END.pattern})?")
_BETWEEN_VALUES = pattern(r"[\s\ufeff]*+")
_BETWEEN_ITEMS = pattern(r"[\s\ufeff,]*+")
#: A value up to this long is parsed in one call. Of a longer list of such values, as many items are kept as fit.
_SMALL = 100_000

Key = str | int


def _end_of(expected: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := expected.match(text, at)) else at


@dataclass(slots=True)
class Node:
    """A JSON value, written at `text[start:end]`.

    Parsed whole, ten hours of speech would take ten times the file's size. So a long list has only its first items in
    `value`, and `items` parses them all, one at a time.
    """

    text: str
    start: int
    end: int
    value: Any
    _members: Any = None

    @property
    def is_long(self) -> bool:
        return self.end - self.start > _SMALL

    def items(self) -> Iterable["Node"]:
        """The nodes in a list."""
        return self._members or _items(self.text, self.start)

    def get(self, *route: Key) -> "Node | None":
        """The node that some keys and indexes lead to."""
        node: Node | None = self
        for key in route:
            if node and isinstance(node.value, dict):
                node._members = node._members or _object(node.text, node.start)._members
                node = node._members.get(key)
            elif node and isinstance(node.value, list) and isinstance(key, int):
                node = next(islice(node.items(), key, None), None)
            else:
                return None
        return node

    def offset_of(self, route: Sequence[Key]) -> int:
        """Where the value is written that a route certainly leads to."""
        if route and self._members is None:
            # There is no need to parse if the last key is written just once, or is first written at the top level.
            key, text = f'"{route[-1]}"', self.text
            at = text.find(key, self.start, self.end) + len(key)
            is_only = at > self.start and text.find(key, at, self.end) < 0
            if (is_only or (len(route) == 1 and _depth(text[self.start : at]) == 1)) and (
                colon := _COLON.match(text, at)
            ):
                return colon.end()
        node = self.get(*route)
        assert node
        return node.start

    def each(self, *route: Key) -> Iterable["Node"]:
        """The nodes in the list that a route leads to, if it leads to one."""
        value = self.value
        for key in route:
            value = value.get(key) if isinstance(value, dict) else value[key] if isinstance(key, int) else None
        if not isinstance(value, list):
            return ()
        node = self.get(*route) if self._members else None
        return node.items() if node else _items(self.text, self.offset_of(route))


def _depth(opening: str) -> int:
    """How many objects are open at the end of some JSON."""
    brackets = _STRING.sub("", opening)
    return 0 if '"' in brackets else brackets.count("{") - brackets.count("}")


def _items(text: str, start: int) -> Iterator[Node]:
    """The items of a list that is known to be valid."""
    at = _end_of(_SPACE, text, start + 1)
    scan, skip = _DECODER.scan_once, _BETWEEN_ITEMS.match  # type: ignore[attr-defined]
    while text[at] != "]":
        value, end = scan(text, at)
        yield Node(text, at, end, value)
        at = skip(text, end).end()  # type: ignore[union-attr]


def _members(text: str, start: int, closing: str) -> tuple[list[str], list[Node], int]:
    """The keys, if it has any, the values and the end of an object or a list."""
    keys, nodes = list[str](), list[Node]()
    at = _end_of(_SPACE, text, start + 1)
    has_more = not text.startswith(closing, at)
    while has_more:
        if closing == "}":
            key, at = _DECODER.raw_decode(text, at) if text.startswith('"', at) else (None, at)
            if key is None or not (colon := _COLON.match(text, at)):
                raise json.JSONDecodeError("Expecting a key and a colon", text, _end_of(_SPACE, text, at))
            keys.append(key)
            at = colon.end()
        nodes.append(parse(text, at))
        at = _end_of(_COMMA, text, nodes[-1].end)
        has_more = "," in text[nodes[-1].end : at]
    if not text.startswith(closing, at):
        raise json.JSONDecodeError("Expecting ',' delimiter", text, at)
    return keys, nodes, at + 1


def _object(text: str, start: int) -> Node:
    keys, nodes, end = _members(text, start, "}")
    members = dict(zip(keys, nodes, strict=True))
    return Node(text, start, end, {key: node.value for key, node in members.items()}, members)


def _small(text: str, at: int) -> Node | None:
    try:
        value, size = _DECODER.raw_decode(text[at : at + _SMALL])
    except json.JSONDecodeError:
        return None
    return Node(text, at, at + size, value)


def parse(text: str, at: int) -> Node:
    """The value that starts at an offset."""
    first = _end_of(_SPACE, text, at + 1) if text.startswith("[", at) else at
    if not text.startswith("{", first) or len(text) - at <= _SMALL:
        return whole(text, at)
    if node := _small(text, at):
        return node
    if first == at:
        return _object(text, at)
    if _small(text, first):
        end = _SKIPPER.raw_decode(text, at)[1]
        return Node(
            text, at, end, [item.value for item in takewhile(lambda item: item.start < at + _SMALL, _items(text, at))]
        )
    _, nodes, end = _members(text, at, "]")
    return Node(text, at, end, [node.value for node in nodes], nodes)


def whole(text: str, at: int, decoder: json.JSONDecoder = _DECODER) -> Node:
    """As `parse`, with all of the value in the node."""
    value, end = decoder.raw_decode(text, at)
    return Node(text, at, end, value)


class Values(NamedTuple):
    """Whole lines of a file, from the line number `line`, and the top-level values in them."""

    text: str
    line: int
    nodes: list[Node]


class _Parser:
    """Finds the values that have ended in the lines so far.

    Attributes:
        line: The number of the first line that it has not given out.
        list_line: That of the open list whose items it is giving out, or 0.
    """

    def __init__(self, source: Source, parse: Callable[[str, int], Node], splits_lists: bool) -> None:
        self._source, self._parse, self._splits_lists = source, parse, splits_lists
        self.line = self.list_line = 0

    def take(self, text: str, is_last: bool) -> Iterator[Values]:
        """The values that have ended. They join up to a first part of the text, or to all of it if it `is_last`."""
        if len(text) > 2 * limits.JSON_CONTAINERS and text.count("{") + text.count("[") > limits.JSON_CONTAINERS:
            cause = f"one JSON value may have at most {limits.JSON_CONTAINERS:,} objects and lists"
            raise LimitError(cause, self._source.name, self.line)
        while text:
            try:
                nodes, end = self._item(text) if self.list_line else self._line(text)
            except json.JSONDecodeError as error:
                if is_last or error.pos < len(text):
                    raise self._invalid(error) from None
                if not (self._splits_lists and not self.list_line and text.lstrip().startswith("[")):
                    return
                nodes, end, self.list_line = [], text.index("[") + 1, self.line
            except (RecursionError, ValueError):
                cause = "the JSON is nested too deeply, or has too long a number"
                raise self._source.error(cause, self.line) from None
            taken, text = text[:end], text[end:]
            yield Values(taken, self.line, nodes)
            self.line += taken.count("\n") or taken.count("\r")

    def _line(self, text: str) -> tuple[list[Node], int]:
        """The values up to the first line end after one, and where that is."""
        nodes, at = list[Node](), 0
        while (at := _end_of(_BETWEEN_VALUES, text, at)) < len(text):
            nodes.append(self._parse(text, at))
            at = _end_of(_REST_OF_LINE, text, nodes[-1].end)
            if text[at - 1] in "\r\n":
                break
        return nodes, at

    def _item(self, text: str) -> tuple[list[Node], int]:
        """The next item of the open list, or else what stands between its items, and where that ends."""
        if at := _end_of(_BETWEEN_ITEMS, text, 0):
            return [], at
        if text[0] == "]":
            self.list_line = 0
            return [], 1
        node = self._parse(text, 0)
        return [node], node.end

    def _invalid(self, error: json.JSONDecodeError) -> InputError:
        text, cause = error.doc, error.msg.removesuffix(" at").removesuffix(" starting")
        before = text[: error.pos]
        if error.pos == len(text) or (text[error.pos] == "{" and before[-1:] in "\r\n"):
            before, cause = before.rstrip(), "what is open here is never closed"
        elif text[error.pos] in "\r\n":
            cause = "Unterminated string"
        else:
            cause += f" at character {error.colno:,}"
        return self._source.error(f"not valid JSON: {cause}", self.line + (before.count("\n") or before.count("\r")))


def values(
    source: Source, parse: Callable[[str, int], Node] = parse, *, splits_lists: bool = False
) -> Iterator[Values]:
    """The top-level values, as each ends: one for a JSON file, and many for JSON Lines or the output of Vosk.

    Args:
        source: Its lines have their ends.
        parse: What parses each value.
        splits_lists: Whether a list that runs over several lines gives its items, and is never held whole.
    """
    parser = _Parser(source, parse, splits_lists)
    blocks, held = list[str](), list[str]()
    size = tried = 0
    for number, line in chain(source.rest(), [(0, "")]):
        held.append(line)
        # An indented line seldom ends a top-level value.
        is_inside = line[:1] in (" ", "\t") and size > 0 and not splits_lists
        if is_inside and len(held) < 64 and len(line) < 10_000:
            continue
        blocks.append("".join(held))
        held.clear()
        size, parser.line = size + len(blocks[-1]), parser.line or number
        source.check_size("one JSON value", size, parser.line, limits.FILE_CHARACTERS)
        if number - parser.line > limits.JSON_LINES:
            raise LimitError(f"one JSON value may have at most {limits.JSON_LINES:,} lines", source.name, parser.line)
        # Trying again only at twice the size keeps the time linear.
        if not line or (size >= 2 * tried and not is_inside):
            text, done = "".join(blocks), 0
            blocks.clear()
            for found in parser.take(text, is_last=not line):
                done += len(found.text)
                yield found
            size = tried = len(text) - done
            blocks += [text[done:]] if size else []
    if parser.list_line:
        raise source.error("not valid JSON: what is open here is never closed", parser.list_line)


def _unescaped(escape: str) -> str:
    character: str = json.loads(f'"{escape}"')
    return "\ufffd" if "\ud800" <= character <= "\udfff" else character


def string_cell(text: str, at: int, value: str) -> Cell:
    """The cell of the string whose opening quote is at an offset."""
    if text.startswith(value, at + 1) and "\\" not in value:
        return Cell(intern(value), at + 1)
    return Cell(text[at + 1 : _end_of(_STRING, text, at) - 1], at + 1).decode(_ESCAPE, _unescaped)


class JsonPatcher(Patcher):
    """Writes strings with JSON's escapes, and takes an item out of its list together with a comma."""

    def escaped(self, text: str, record: Record, cell: Cell) -> str:
        return json.dumps(text, ensure_ascii=record.source.isascii())[1:-1]

    def remove(self, record: Record, items: Sequence[Item]) -> Iterator[Splice]:
        text, start = record.source, None
        for item, following in zip(items, [*items[1:], None], strict=False):
            start = item.start if start is None else start
            comma = _COMMA.match(text, item.end)
            assert comma
            if following and following.start == comma.end():
                continue
            if comma["comma"]:
                yield start, comma.end(), ""
            elif text.startswith("]", comma.end()):
                before = max(text.rfind(",", 0, start), text.rfind("[", max(start - 1000, 0), start))
                yield before + (text[before] == "["), item.end, ""
            else:
                yield start, _end_of(_REST_OF_LINE, text, item.end), ""
            start = None
