"""The W3C's Timed Text Markup Language, which is also called DFXP, and its profiles such as EBU-TT and iTunes'."""

import re
from collections.abc import Iterator, Mapping, Sequence

from casetag.transcripts.cells import Item, Record
from casetag.transcripts.formats.xml import Scope, XmlSubtitles, attributes_at, root_of
from casetag.transcripts.patching import Splice
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source
from casetag.transcripts.times import seconds, written_like

_OFFSET = pattern(r"(?P<count>\d{1,18}(?:\.\d+)?)(?P<metric>h|ms|m|s|f|t)")
_FRAMES = pattern(r"(?P<clock>\d+:\d\d:\d\d)[:;](?P<frames>\d{1,4})(?:\.\d+)?")


class Ttml(XmlSubtitles):
    """An element's times count from the start of the one that it is in. `ttm:agent` is the speaker."""

    name, title, suffixes = "ttml", "TTML", (".ttml", ".ttml2", ".dfxp", ".itt")
    sign = pattern(r"\s*<(?:\?xml|!--|(?:\w+:)?tt(?:\s|>|$))")

    def __init__(self) -> None:
        #: The seconds in each metric. The last two are those of a file that declares no rates.
        self._metrics = {"h": 3600.0, "m": 60.0, "s": 1.0, "ms": 0.001, "f": 1 / 30, "t": 1.0}

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        return (
            not title
            and root_of(source) == "tt"
            and any(re.search(r"xmlns|<(?:\w+:)?body", line) for line in source.opening())
        )

    def _seconds(self, written: str) -> float:
        if offset := _OFFSET.fullmatch(written):
            return round(float(offset["count"]) * self._metrics[offset["metric"]], 9)
        frames = _FRAMES.fullmatch(written)
        if (time := seconds(frames["clock"] if frames else written)) is None:
            raise ValueError(f"a time must look like 00:01:02.500, 00:01:02:12 or 62.5s, not {written[:30]!r}")
        return time + (int(frames["frames"]) * self._metrics["f"] if frames else 0)

    def _written(self, example: str, time: float) -> str:
        if offset := _OFFSET.fullmatch(example):
            return written_like("0", round(time / self._metrics[offset["metric"]], 3)) + offset["metric"]
        if _FRAMES.fullmatch(example):
            whole, rest = divmod(round(time, 6), 1)
            return f"{written_like('00:00:00', whole)}:{round(rest / self._metrics['f']):02}"
        return written_like(example if "." in example else f"{example}.000", time)

    def _read_rates(self, attributes: Mapping[str, str]) -> None:
        numerator, _, denominator = attributes.get("frameRateMultiplier", "1 1").partition(" ")
        try:
            frames = float(attributes.get("frameRate", 30)) * float(numerator) / float(denominator)
            ticks = float(attributes.get("tickRate", frames if "frameRate" in attributes else 1))
            self._metrics |= {"f": 1 / frames, "t": 1 / ticks}
        except (ValueError, ZeroDivisionError):
            raise ValueError("a frame rate or tick rate must be a number above zero") from None

    def scope(self, name: str, attributes: Mapping[str, str], outer: Scope) -> Scope:
        if name == "tt":
            self.language = attributes.get("lang") or None
            self._read_rates(attributes)
        begin, end, duration = (self._seconds(attributes[key]) if key in attributes else None for key in _TIMES)
        outer = outer._replace(speaker=attributes.get("agent", outer.speaker))
        if begin is None and end is None and duration is None:
            return outer
        origin = outer.start or 0
        # Many tools give a word the time from the start of the recording, which would put it past its cue's end.
        if name == "span" and begin is not None and outer.end is not None and origin <= begin < outer.end:
            origin = 0 if origin + begin >= outer.end or begin == origin else origin
        start = origin + (begin or 0)
        ends = [origin + end] if end is not None else []
        ends += [start + duration] if duration is not None else []
        return outer._replace(start=start, end=min(ends, default=outer.end))

    def retime(self, record: Record, item: Item, start: float | None, end: float | None) -> Iterator[Splice]:
        """Only ends move, since the times of the words inside an element count from its start."""
        for key, written in attributes_at(record, item).items():
            if key in _TIMES[1:] and end is not None and item.end_time is not None:
                time = self._seconds(written["value"]) + end - item.end_time
                yield *written.span("value"), self._written(written["value"], round(time, 9))


_TIMES = ("begin", "end", "dur")
