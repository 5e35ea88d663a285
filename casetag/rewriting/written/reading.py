"""What a rule for written forms finds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

#: The tokens from a start to an end, and what is written for them. A comma at its end is a mark.
Part = tuple[int, int, str]


class Reading(NamedTuple):
    """The tokens from `start` to `end`, understood as one number, date, address or the like.

    Attributes:
        parts: What is rewritten. Each is one written word where it can be, so that the word has its own times. The
            other tokens stay, and a reading with no parts is left just as it is.
        label: Its type of entity, if the words alone settle that, or `O` if they show that it is no date or amount.
        values: Its value as each type of entity that it can be: `five million` may be MONEY, if a model says so.
    """

    start: int
    end: int
    parts: Sequence[Part] = ()
    label: str = ""
    values: Mapping[str, str] = {}
