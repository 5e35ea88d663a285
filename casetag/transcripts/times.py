"""Times in a recording, as files write them and as seconds."""

from unicodedata import normalize

from casetag.transcripts.patterns import pattern

#: `1:02`, `01:02:03,500` and the like.
CLOCK = r"\d{1,4}(?::\d\d?){1,2}(?:[.,]\d{1,9})?"
_TIME = pattern(rf"\s*({CLOCK}|\d{{1,15}}(?:[.,]\d*)?(?:[eE](?:-\d+|\+?0?\d))?|\.\d+)s?\s*")
_ISO_DURATION = pattern(r"PT(?:(\d{1,4})H)?(?:(\d{1,4})M)?(?:(\d{1,6}(?:\.\d+)?)S)?")
_WRITTEN = pattern(r"(?P<before>\D*)(?P<whole>[\d:]+)(?:(?P<point>[.,])(?P<fraction>\d*))?(?P<after>\D*)")
LATEST = 1e15


def seconds(value: object) -> float | None:
    """The seconds in a number, a clock time or an ISO 8601 duration; `None` for anything else.

    Example:
        >>> seconds("00:01:02,500"), seconds(3), seconds("PT1M2.5S"), seconds("soon")
        (62.5, 3.0, 62.5, None)
    """
    if type(value) is int or type(value) is float:
        return float(value) if 0 <= value < LATEST else None
    if isinstance(value, str):
        if len(value) < 15 and value.removesuffix("s").replace(".", "", 1).isdecimal():
            return float(value.removesuffix("s"))
        if match := _TIME.fullmatch(normalize("NFKC", value)):
            parts = match[1].replace(",", ".").split(":")
        elif match := _ISO_DURATION.fullmatch(value):
            parts = list(match.groups("0"))
        else:
            return None
        total = 0.0
        for part in parts:
            total = 60 * total + float(part)
        return round(total, 9)
    return None


def shown(time: float | None) -> float | None:
    """A time to the millisecond. Most are so already, and are spared a slow `round` and a second object."""
    return time if not time or (1000 * time).is_integer() else round(time, 3)


def written_like(example: str, time: float) -> str:
    """A time in the notation of another, with more decimals only if a plain number needs them.

    Example:
        >>> written_like("00:00:01,000", 62.5), written_like("0.300s", 2), written_like("7", 2.25)
        ('00:01:02,500', '2.000s', '2.25')
    """
    if example.startswith("PT"):
        hours, minutes, rest = int(time // 3600), int(time // 60 % 60), written_like("0", time % 60)
        return "PT" + f"{hours}H" * bool(hours) + f"{minutes}M" * bool(minutes) + f"{rest}S"
    if not (parts := _WRITTEN.fullmatch(example)):
        return repr(time)
    fields, point, decimals = parts["whole"].split(":"), parts["point"] or ".", len(parts["fraction"] or "")
    if len(fields) == 1:
        whole, _, fraction = f"{time:.9f}".partition(".")
        fraction = fraction.rstrip("0").ljust(min(decimals, 3), "0")
    else:
        whole, _, fraction = f"{time:.{decimals}f}".partition(".")
        minutes, second = divmod(int(whole), 60)
        values = [*divmod(minutes, 60), second] if len(fields) > 2 or minutes >= 60 else [minutes, second]
        widths = [2, *map(len, fields)][-len(values) :]
        whole = ":".join(f"{value:0{width}}" for value, width in zip(values, widths, strict=True))
    return parts["before"] + whole + (point + fraction if fraction else "") + parts["after"]


def clock(time: float) -> str:
    """Seconds as `0:01:02.5`, for people to read."""
    minutes, tenths = divmod(round(time * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
