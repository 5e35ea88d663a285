"""JSON whose strings know where they are written, so that they can be changed in place."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from casetag.transcripts.speech import LINE_END, Place, Source, Stretch, end_of

_STRING = re.compile(r'"((?:[^"\\\r\n]++|\\.)*+)"?')
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_BETWEEN_VALUES = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(object_pairs_hook=tuple)


class String(str):
    """A string value, and the match of its literal in the source."""

    __slots__ = ("literal",)
    literal: re.Match[str]

    def stretch(self, place: Place, joint: str) -> Stretch:
        """The string as speech."""
        stretch = Stretch.escaped(self.literal[1], self.literal.start(1), place, _ESCAPE, _unescaped)
        stretch.joint = joint
        return stretch


class Record(NamedTuple):
    """Whole lines of a file, and the value that they hold; several values on one line make a list."""

    source: str
    line: int
    value: Any


def _unescaped(escape: str) -> str:
    character: str = json.loads(f'"{escape}"')
    return "\ufffd" if "\ud800" <= character <= "\udfff" else character


def _located(value: Any, literals: Iterator[re.Match[str]]) -> Any:
    """The json module gives no positions, but it gives keys and strings in the order of their literals."""
    if isinstance(value, str):
        string = String(value)
        string.literal = next(literals)
        return string
    if isinstance(value, tuple):
        return {key: _located(item, literals) for key, item in value if next(literals)}
    return [_located(item, literals) for item in value] if isinstance(value, list) else value


def _record(source: Source, lines: list[str], first: int) -> Record:
    text, values, at = "".join(lines), [], 0
    bare = text.rstrip()
    try:
        while (at := end_of(_BETWEEN_VALUES, bare, at)) < len(bare):
            value, at = _DECODER.raw_decode(bare, at)
            values.append(value)
        return Record(text, first, _located(values[0] if len(values) == 1 else values, _STRING.finditer(text)))
    except json.JSONDecodeError as error:
        line = first + len(LINE_END.findall(text, 0, error.pos))
        raise source.error(f"not valid JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}", line) from None
    except (RecursionError, ValueError):
        raise source.error("this JSON is nested too deeply, or has too long a number", first) from None


def records(source: Source) -> Iterator[Record]:
    """The top-level values, as each ends: one for a JSON file, and many for JSON Lines or the output of Vosk."""
    held: list[str] = []
    depth = size = number = 0
    for number, line in source.lines:
        if held and line.startswith("{") and held[-1].rstrip()[-1:] not in "[,:":
            # No value can start here, so the line before was cut short: this raises the error with that line.
            _record(source, held, number - len(held))
        held.append(line)
        size += len(line)
        source.check_size("one JSON value", size, number - len(held) + 1)
        brackets = _STRING.sub("", line)
        depth += sum(map(brackets.count, "[{")) - sum(map(brackets.count, "]}"))
        if depth <= 0:
            yield _record(source, held, number - len(held) + 1)
            held, depth, size = [], 0, 0
    if held:
        yield _record(source, held, number - len(held) + 1)
