"""Speakers' names as meeting tools and captioners write them before the speech."""

import re
from typing import NamedTuple

from casetag.languages import Language
from casetag.text.markup import speaker_label
from casetag.transcripts.patterns import pattern
from casetag.transcripts.times import CLOCK

_WORD = r"[^\W\d_][\w.'’-]{0,29}+"
_NAME = pattern(
    rf"""(?P<person>{_WORD}(?:,?[ ](?:{_WORD}|\#?\d{{1,3}}\b(?!:\d))){{0,5}})
    (?:[ ][-|/@][ ][^\s:()][^:()\n]{{0,30}}?)?(?:[ ]?[(\[](?!\d+:\d)[^()\[\]\n]{{1,30}}[)\]]){{0,2}}""",
    re.VERBOSE,
)
_LABEL = pattern(
    rf"""(?P<name>{_NAME.pattern})(?:
        (?:[ ]{{2,}}+|\t)(?P<time>{CLOCK})(?:[ ]{{2,}}+|\t|[ ]*+(?![^\r\n]))
      | (?:[ ]++[(\[]?(?P<stamp>{CLOCK})[)\]]?)?:(?!\S)
    )[ \t]*+""",
    re.VERBOSE,
)
_NUMBERED = pattern(r"[(\[](?P<name>speaker[ _]?[\w?]{1,3})[)\]]:?[ \t]*+", re.IGNORECASE)
_PARTICLES = frozenset("al bin da de del della den der di dos du el ibn la le ten ter van von y".split())  # noqa: SIM905


class Label(NamedTuple):
    """A speaker's name, the time that stands with it, if any, and the offset at which the speech starts."""

    name: str
    time: str | None
    end: int


def plain_spaces(line: str) -> str:
    """Word processors and web pages leave no-break spaces in names and round times."""
    return line.replace("\N{NO-BREAK SPACE}", " ")


def _is_person(name: str, language: Language) -> bool:
    words = [word for word in name.replace(",", "").split() if word not in _PARTICLES and word[0].isalpha()]
    if not words or not all(word[0].isupper() or not word.islower() for word in words):
        return False
    return language.not_names.isdisjoint(word.lower() for word in words if len(word) > 1) and not (
        name.isupper() and len(words) > 3
    )


def is_name(line: str, language: Language) -> bool:
    """Whether a whole line is a name with its capitals, such as `Dr. Ana de la Cruz` or `Smith, John (he/him)`."""
    name = _NAME.fullmatch(plain_spaces(line))
    return name is not None and not name["person"].isupper() and _is_person(name["person"], language)


def label_at(line: str, at: int, language: Language) -> Label | None:
    """The speaker's label that starts at an offset of a line.

    These are the labels that are not prose in any text, and those that only a transcript has.

    Example:
        >>> label_at("Smith, John (he/him): we met", 0, ENGLISH)
        Label(name='Smith, John (he/him)', time=None, end=22)
    """
    line = plain_spaces(line[: at + 300])
    if ":" in line and (label := speaker_label(line, at, language)):
        return Label(label["name"], label["time"], label.end())
    if label := _NUMBERED.match(line, at):
        return Label(label["name"], None, label.end())
    label = _LABEL.match(line, at) if ":" in line else None
    if label and (_is_person(label["person"], language) or speaker_label(f"{label['person']}:", 0, language)):
        return Label(label["name"], label["time"] or label["stamp"], label.end())
    return None
