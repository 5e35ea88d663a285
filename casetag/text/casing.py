"""Changes of letter case that keep a text's length and can be undone.

Python's own do neither: `"ß".upper()` is `"SS"` and `"İ".lower()` has two characters. Such letters stay as they are.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import compress, count
from operator import ne


class _CaseTable(dict[int, str]):
    """A `str.translate` table that holds only the changes which `undo` reverses."""

    def __init__(self, change: Callable[[str], str], undo: Callable[[str], str]) -> None:
        self._change, self._undo = change, undo

    def __missing__(self, code: int) -> str:
        character = chr(code)
        changed = self._change(character)
        self[code] = changed if len(changed) == 1 and self._undo(changed) == character else character
        return self[code]


_LOWER = _CaseTable(str.lower, str.upper)
_UPPER = _CaseTable(str.upper, str.lower)
_LOWER[ord("ς")] = "σ"
_UPPER[ord("ς")] = "Σ"
_FINAL_SIGMA = re.compile(r"(?<=[^\W\d_])Σ(?![^\W\d_])")


def fold(text: str) -> str:
    """Lowercase each character on its own. This is what models see, since a graph can do the same by a table."""
    small = text.lower()
    return small if text.isascii() or (small == text and "ς" not in text) else text.translate(_LOWER)


def fold_each(tokens: Sequence[str]) -> list[str]:
    """Each token folded, which for ASCII takes no step of Python."""
    if not (joined := "".join(tokens)).isascii():
        return list(map(fold, tokens))
    return list(tokens if joined.lower() == joined else map(str.lower, tokens))


def lower(text: str) -> str:
    """Lowercase for people to read: as `fold`, but a Greek word ends in the final form of sigma."""
    if text.isascii():
        return text.lower()
    return "ς".join(map(fold, _FINAL_SIGMA.sub("ς", text).split("ς")))


def lower_each(tokens: Sequence[str]) -> list[str]:
    """Each token lowercased. Those that have no capital take no step of Python."""
    words, joined = list(tokens), "".join(tokens)
    if joined.lower() == joined:
        return words
    for at in compress(count(), map(ne, tokens, map(str.lower, tokens))):
        words[at] = lower(words[at])
    return words


def upper(text: str) -> str:
    """Uppercase."""
    return text.upper() if text.isascii() else text.translate(_UPPER)


def title(text: str) -> str:
    """A capital first character and the rest in lowercase."""
    return text.capitalize() if text.isascii() else upper(text[:1]) + lower(text)[1:]


@cache
def _part_starts(prefixes: frozenset[str]) -> re.Pattern[str]:
    after_prefix = "".join(f"|(?<=^{re.escape(prefix)})" for prefix in prefixes)
    return re.compile(rf"(?:^|(?<=[-./&_])|(?<=^.['’]){after_prefix})\w")


def mixed(word: str, prefixes: frozenset[str] = frozenset()) -> str:
    """A capital on each part of a name: `Jean-Paul`, `O'Brien`, and with a language's `name_prefixes`, `McAllister`."""
    return _part_starts(prefixes).sub(lambda match: upper(match[0]), lower(word))


def as_written(text: str) -> str:
    """The text unchanged."""
    return text


def has_capital(text: str) -> bool:
    """Whether lowercasing would change the text."""
    return text.lower() != text and (text.isascii() or lower(text) != text)


def has_case(character: str) -> bool:
    """Whether the character is a capital or a small letter."""
    return character.isupper() or character.islower()


def copy_case(pattern: str, word: str) -> str:
    """The word with capitals on the letters that have them in `pattern`.

    Only letters are paired, since the two may differ in how they write accents, quotes and invisible characters.
    """
    if pattern.isascii() and word.isascii() and pattern.lower() == word.lower():
        return pattern
    capitals = (letter.isupper() for letter in pattern if has_case(letter))
    return "".join(upper(c) if has_case(c) and next(capitals, False) else c for c in lower(word))


def is_shouted(tokens: Iterable[str]) -> bool:
    """Whether the tokens hold capitals and no small letter, so that their case says nothing."""
    text = "".join(tokens)
    return upper(text) == text and has_capital(text)


#: The three casings in which every model is scored.
TEST_CASINGS: dict[str, Callable[[str], str]] = {"as_written": as_written, "lowercased": lower, "uppercased": upper}
