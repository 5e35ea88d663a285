"""The named fields of a row or a JSON object: which hold text, and which say who spoke and when."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from casetag.transcripts.fields import FieldError as FieldError
from casetag.transcripts.speech import Place
from casetag.transcripts.times import seconds

_UNIT = r"(?:time|ts|timestamp|offset)?(?:s|sec|secs|seconds|ms|millis)?"
#: By rank: a named speaker says more than a channel.
_ROLES = {
    "start": re.compile(rf"(?:start|begin|from){_UNIT}|ts|time|timestamp"),
    "end": re.compile(rf"(?:end|stop|to){_UNIT}"),
    "duration": re.compile(rf"(?:duration|dur){_UNIT}"),
    "speaker": re.compile(r"(?:speaker|spk)(?:id|label|name|tag)?|who|participant|role|author"),
    "channel": re.compile(r"channel(?:label|tag)?"),
}
_TWO_WORDS = re.compile(r"[^\W\d_]\S{0,40}\s+[\"'(]?[^\W\d_]")
_MISSING = frozenset(("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"))
#: No one takes this many seconds over a word, so such times are in milliseconds.
_SLOWEST_WORD = 30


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


@lru_cache(maxsize=1024)
def role(name: str) -> str | None:
    """`start`, `end`, `duration`, `speaker` or `channel`, for a field whose name says so in any spelling."""
    plain = re.sub(r"[\W_]", "", name.lower())
    return next((found for found, pattern in _ROLES.items() if pattern.fullmatch(plain)), None)


class Places:
    """Reads speakers and times from one file's records, and remembers whether it counts in milliseconds."""

    def __init__(self) -> None:
        self._unit = 1

    def of(self, record: Mapping[str, object], outer: Place, text: str) -> Place:
        """The place of a record that says `text`. What it does not give comes from the `outer` place."""
        found: dict[str, object] = {}
        for name, value in record.items():
            if (kind := role(name)) and value is not None and value != "":
                found.setdefault(kind, value)
                if kind == "start" and name.lower().rstrip(")]").endswith(("ms", "millis")):
                    self._unit = 1000
        if isinstance(pair := found.get("start"), list) and len(pair) == 2:
            found["start"], found["end"] = pair  # Whisper in Hugging Face's pipeline.
        if isinstance(pair := record.get("timestamps"), dict):
            found["start"], found["end"] = pair.get("from"), pair.get("to")  # whisper.cpp.
        speaker = found.get("speaker", found.get("channel", outer.speaker))
        speaker = (speaker.get("name") or speaker.get("id")) if isinstance(speaker, dict) else speaker
        speaker = str(speaker).strip() if isinstance(speaker, str | int) else None
        start, end, duration = (seconds(found.get(kind)) for kind in ("start", "end", "duration"))
        if start is None:
            return Place(outer.cue, speaker, outer.start_time, outer.end_time)
        end = start + duration if end is None and duration is not None else end
        is_whole = str(found["start"]).isdigit() and end is not None and end.is_integer()
        if is_whole and text and end and end - start > _SLOWEST_WORD * (text.count(" ") + 1):
            self._unit = 1000
        return Place(outer.cue, speaker, round(start / self._unit, 3), end and round(end / self._unit, 3))
