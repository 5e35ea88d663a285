"""JSON whose values know where they are written, so that they can be changed in place. The json module does not say."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from casetag import limits
from casetag.errors import InputError, LimitError
from casetag.lines import LINE_END
from casetag.transcripts.cells import Cell, Item, Record
from casetag.transcripts.patching import Patcher, Splice
from casetag.transcripts.source import Source

#: The first line of JSON that has objects in it.
OPENS_JSON = re.compile(r'\s*+(?:\[\s*+)*+(?:\{\s*+(?:"(?:[^"\\]|\\.)*+"\s*+:|\}?[\s\]]*+$)|(?<=\[)\]?$)')

_DECODER = json.JSONDecoder()
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_SPACE = re.compile(r"[ \t\r\n]*+")
_COLON = re.compile(r"[ \t\r\n]*+:[ \t\r\n]*+")
_COMMA = re.compile(r"[ \t\r\n]*+(?:(?P<comma>,)[ \t\r\n]*+)?")
_REST_OF_LINE = re.compile(rf"[ \t]*+(?:{LINE_END.pattern})?")
_BETWEEN_VALUES = re.compile(r"[\s\ufeff]*+")
_BETWEEN_ITEMS = re.compile(r"[\s\ufeff,]*+")
#: An object or list up to this long is parsed in one call. A longer one is parsed a member at a time.
_SMALL = 1500

Key = str | int


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    return pattern.match(text, at).end()  # type: ignore[union-attr]


class Node:
    """A JSON value, written at `text[start:end]`. A small one's members are located only if they are asked for."""

    __slots__ = ("_members", "end", "start", "text", "value")

    def __init__(self, text: str, start: int, end: int, value: Any, members: Any = None) -> None:
        self.text, self.start, self.end, self.value, self._members = text, start, end, value, members

    @property
    def members(self) -> Any:
        """The nodes in an object or a list, as a dictionary or a list."""
        if self._members is None:
            self._members = _walk(self.text, self.start, _DECODER)._members
        return self._members

    def get(self, *route: Key) -> "Node | None":
        """The node that some keys and indexes lead to."""
        node = self
        for key in route:
            if not (key in node.value if isinstance(node.value, dict) else _has_index(node.value, key)):
                return None
            node = node.members[key]
        return node

    def each(self, *route: Key) -> list["Node"]:
        """The objects in the list that a route leads to, if it leads to one."""
        node = self.get(*route)
        return (
            [one for one in node.members if isinstance(one.value, dict)]
            if node and isinstance(node.value, list)
            else []
        )

    def offset_of(self, route: Sequence[Key]) -> int:
        """Where the value is written that a route certainly leads to."""
        if route and self._members is None:
            key = f'"{route[-1]}"'
            # Nearly always the last key is written just once in a word's object, and then there is no need to parse.
            if self.text.count(key, self.start, self.end) == 1 and (
                colon := _COLON.match(self.text, self.text.find(key, self.start) + len(key))
            ):
                return colon.end()
        return self.get(*route).start  # type: ignore[union-attr]


def _has_index(value: Any, key: Key) -> bool:
    return isinstance(value, list) and isinstance(key, int) and key < len(value)


def _walk(text: str, start: int, decoder: json.JSONDecoder) -> Node:
    """Parse an object or a list a member at a time."""
    is_object = text[start] == "{"
    keys, nodes = list[str](), list[Node]()
    at = _end_of(_SPACE, text, start + 1)
    has_more = not text.startswith("}" if is_object else "]", at)
    while has_more:
        if is_object:
            key, at = decoder.raw_decode(text, at) if text.startswith('"', at) else (None, at)
            if key is None or not (colon := _COLON.match(text, at)):
                break
            keys.append(key)
            at = colon.end()
        nodes.append(node := parse(text, at, decoder))
        comma = _COMMA.match(text, node.end)
        at, has_more = comma.end(), comma.lastindex is not None  # type: ignore[union-attr]
    if has_more or not text.startswith("}" if is_object else "]", at):
        raise json.JSONDecodeError(
            "Expecting a key" if has_more else "Expecting ',' delimiter", text, _end_of(_SPACE, text, at)
        )
    if is_object:
        members = dict(zip(keys, nodes, strict=True))
        return Node(text, start, at + 1, {key: node.value for key, node in members.items()}, members)
    return Node(text, start, at + 1, [node.value for node in nodes], nodes)


def parse(text: str, at: int, decoder: json.JSONDecoder = _DECODER) -> Node:
    """The value that starts at an offset."""
    opening = text[at : at + _SMALL]
    if opening.startswith("{") or opening.lstrip("[ \t\r\n").startswith("{"):
        try:
            value, size = decoder.raw_decode(opening)
        except json.JSONDecodeError:
            return _walk(text, at, decoder)
        return Node(text, at, at + size, value)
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

    def __init__(self, source: Source, decoder: json.JSONDecoder, splits_lists: bool) -> None:
        self._source, self._decoder, self._splits_lists = source, decoder, splits_lists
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
            nodes.append(parse(text, at, self._decoder))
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
        node = parse(text, 0, self._decoder)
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


def values(source: Source, decoder: json.JSONDecoder = _DECODER, *, splits_lists: bool = False) -> Iterator[Values]:
    """The top-level values, as each ends: one for a JSON file, and many for JSON Lines or the output of Vosk.

    Args:
        source: Its lines have their ends.
        decoder: What reads each scalar.
        splits_lists: Whether a list that runs over several lines gives its items, and is never held whole.
    """
    parser = _Parser(source, decoder, splits_lists)
    blocks, held = list[str](), list[str]()
    size = tried = 0
    for number, line in chain(source.rest(), [(0, "")]):
        held.append(line)
        # An indented line seldom ends a top-level value. Trying again only at twice the size keeps the time linear.
        if line[:1] in (" ", "\t") and blocks and len(held) < 64 and not splits_lists:
            continue
        parser.line = parser.line or number
        blocks.append("".join(held))
        size += len(blocks[-1])
        held.clear()
        source.check_size("one JSON value", size, parser.line, limits.FILE_CHARACTERS)
        if not line or (size >= 2 * tried and (line[0] not in " \t" or not tried or splits_lists)):
            text, done = "".join(blocks), 0
            blocks.clear()
            for found in parser.take(text, not line):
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
        return Cell(value, at + 1)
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
                before = max(text.rfind(",", 0, start), text.rfind("[", max(start - _SMALL, 0), start))
                yield before + (text[before] == "["), item.end, ""
            else:
                yield start, _end_of(_REST_OF_LINE, text, item.end), ""
            start = None
