"""Times in a recording, as files write them and as seconds."""

import re
from unicodedata import normalize

#: `1:02`, `01:02:03,500` and the like.
CLOCK = r"\d{1,4}(?::\d\d?){1,2}(?:[.,]\d{1,9})?"
_TIME = re.compile(rf"\s*({CLOCK}|\d{{1,12}}(?:[.,]\d*)?(?:[eE](?:-\d+|\+?0?\d))?|\.\d+)s?\s*")


def seconds(value: object) -> float | None:
    """The seconds in a number or a clock time; `None` for anything else.

    Example:
        >>> seconds("00:01:02,500"), seconds(3), seconds("soon")
        (62.5, 3.0, None)
    """
    if not isinstance(value, str | int | float) or not (match := _TIME.fullmatch(normalize("NFKC", str(value)))):
        return None
    total = 0.0
    for part in match[1].replace(",", ".").split(":"):
        total = 60 * total + float(part)
    return round(total, 3)


def clock(time: float) -> str:
    """Seconds as `0:01:02.5`, for people to read."""
    minutes, tenths = divmod(round(time * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
