"""The named fields of a row or a JSON object: which hold text, and which say who spoke and when."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from sys import intern
from typing import Any, NamedTuple

from casetag.errors import InputError
from casetag.transcripts.patterns import pattern
from casetag.transcripts.times import LATEST, seconds

_UNIT = r"(?:time|ts|timestamp|offset)?(?:in)?(?:s|sec|secs|seconds|(?P<ms>ms|millis|milliseconds)|(?P<ticks>ticks))?"
_ROLES = {
    "start": pattern(rf"(?:start|begin|from|offset|ts$|time$|timestamp$){_UNIT}"),
    "end": pattern(rf"(?:end|stop|to){_UNIT}"),
    "duration": pattern(rf"(?:duration|dur){_UNIT}"),
    "speaker": pattern(r"(?:speaker|spk)(?:id|label|name|tag)?|who|participant|role|author"),
    "channel": pattern(r"channel(?:label|tag|index)?"),
    "recording": pattern(
        r"(?:call|file|recording|rec|audio|video|media|wav|meeting|conversation|conv|dialog|dialogue|episode|session"
        r"|interview|talk|lecture|podcast|clip|doc|document)(?:id|no|number|name|path|file|filename|filepath|url)?"
    ),
}
#: Keys that hold both times, as whisper.cpp's and Hugging Face's do: where each time is, and its unit.
_PAIRS: dict[str, tuple[str | int, str | int, int]] = {
    "timestamps": ("from", "to", 1),
    "offsets": ("from", "to", 1000),
    "timestamp": (0, 1, 1),
}
_TWO_WORDS = pattern(r"[^\W\d_]\S{0,40}\s+[\"'(]?[^\W\d_]")
_MISSING = frozenset(("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"))
#: No one takes this many seconds over most words, so such times are in milliseconds.
_SLOWEST_WORD = 30
_MOST_LISTED = 20


class FieldError(InputError):
    """A table or JSON file that needs a field to be named. `fields` are those that hold text."""

    def __init__(self, fields: list[str], asked: str | None, file: object = None, kind: str = "a table") -> None:
        problem = f"this is {kind}: name the field to read with --field"
        problem = problem if asked is None else f"no field {asked!r} holds text"
        listed = ", ".join(fields[:_MOST_LISTED]) + ", ..." * (len(fields) > _MOST_LISTED)
        super().__init__(f"{problem}; " + (f"these hold text: {listed}" if fields else "none does"), file)
        self.fields, self.args = fields, (fields, asked, file, kind)


def is_prose(value: str) -> bool:
    """Whether a value has several words, and is no list of tokens."""
    return not value.startswith(("['", '["')) and _TWO_WORDS.search(value, 0, 1000) is not None


def is_text(value: str) -> bool:
    """Whether a row's value is text at all, and not a number, a formula or a mark for a missing value."""
    return any(map(str.isalpha, value)) and value not in _MISSING and not value.startswith("=")


def text_fields(values: Iterable[tuple[str, str]]) -> list[str]:
    """Of some `(field, value)` pairs, the fields with several words in them, or else those with any."""
    pairs = [(name, value) for name, value in values if is_text(value)]
    return list(dict.fromkeys([name for name, value in pairs if is_prose(value)] or [name for name, _ in pairs]))


class Role(NamedTuple):
    """What a field says, as a key of `_ROLES`. A time may be `inside` a pair, and its name may give its `unit`."""

    kind: str
    name: str
    inside: str | int | None = None
    unit: int | None = None


def _roles_of(name: str) -> Iterator[Role]:
    if name in _PAIRS:
        start, end, unit = _PAIRS[name]
        yield from (Role("start", name, start, unit), Role("end", name, end, unit))
    plain = re.sub(r"[\W_]", "", name.lower())
    for kind, names in _ROLES.items():
        if match := names.fullmatch(plain):
            yield Role(kind, name, None, {"ms": 1000, "ticks": 10_000_000}.get(match.lastgroup or ""))


@lru_cache(maxsize=1024)
def roles(names: tuple[str, ...]) -> tuple[Role, ...]:
    """What those fields say whose names tell, in any spelling."""
    return tuple(role for name in names for role in _roles_of(name))


#: Who spoke in a row or an object, from when to when in seconds, on which channel and in which recording.
Where = tuple[str | None, float | None, float | None, str | None, str | None]
NOWHERE: Where = (None, None, None, None, None)
_SLOTS = {"speaker": 0, "start": 1, "end": 2, "channel": 3, "recording": 4, "duration": 5}


def has_times(names: Iterable[str]) -> bool:
    """Whether rows with these fields say when they start and when they end."""
    kinds = {role.kind for role in roles(tuple(names))}
    return "start" in kinds and not kinds.isdisjoint(("end", "duration"))


def held_by(role: Role, row: Mapping[str, Any]) -> Any:
    """What a row says in a role."""
    value = row[role.name]
    if role.inside is None:
        return value
    if isinstance(value, dict):
        return value.get(role.inside)
    return value[role.inside] if isinstance(value, list) and isinstance(role.inside, int) and len(value) == 2 else None


def unit_of(role: Role, value: object, unit: int) -> int:
    """How many of a time's units make a second, in a file whose bare numbers have this `unit`."""
    return role.unit or (1 if isinstance(value, str) and (":" in value or value[-1:] in "sS") else unit)


@lru_cache(maxsize=1024)
def _slots(names: tuple[str, ...]) -> list[tuple[int, bool, Role]]:
    # Of two spellings of one time, a number with a unit is the quicker to read.
    known = sorted(roles(names), key=lambda role: role.unit in (None, 1))
    return [(_SLOTS[role.kind], role.kind in ("start", "end", "duration"), role) for role in known]


def where(row: Mapping[str, Any], outer: Where = NOWHERE, unit: int = 1) -> Where:
    """What a row says of itself. The rest comes from what it is in. This runs for every word of a recording."""
    if not (slots := _slots(tuple(row))):
        return outer
    found: list[Any] = [None] * 6
    for slot, is_time, role in slots:
        if found[slot] is None:
            value = row[role.name] if role.inside is None else held_by(role, row)
            if is_time:
                time = value if type(value) is float and 0 <= value < LATEST else seconds(value)
                found[slot] = time / unit_of(role, value, unit) if time and (role.unit or unit != 1) else time
            else:
                value = (value.get("name") or value.get("id")) if type(value) is dict else value
                found[slot] = (intern(str(value).strip()) or None) if type(value) in (str, int) else None
    speaker, start, end, channel, recording, duration = found
    if start is None:
        _, start, end, _, _ = outer
    elif end is None and duration is not None:
        end = round(start + duration, 9)
    return speaker or outer[0], start, end, channel or outer[3], recording or outer[4]


def guess_unit(rows: Iterable[tuple[float | None, float | None, str]]) -> int:
    """1000 if a file counts in milliseconds and else 1, from the start, end and text of its first rows."""
    paces: list[float] = []
    for start, end, text in rows:
        if start is None or end is None:
            continue
        if not (start.is_integer() and end.is_integer()):
            return 1
        words = len(text.split()) if end > start else 0
        paces += ((end - start) / words for _ in range(words))
    return 1000 if paces and sorted(paces)[(len(paces) - 1) // 2] > _SLOWEST_WORD else 1
