"""The word lists of the rule-based tagger."""

from collections.abc import Iterator
from importlib.resources import files

#: The tags that a word can have, the usual one first.
Tags = tuple[str, ...]

_WORD_LISTS = ("closed_classes.txt", "expressions.txt", "roots.txt")


def data_lines(name: str) -> Iterator[str]:
    """The lines of one of this package's data files, without comments and blank lines."""
    lines = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return (line for line in lines if line.strip() and not line.startswith("#"))


def entries() -> Iterator[tuple[str, Tags]]:
    """Each listed word or expression, in lowercase, with its tags."""
    for name in _WORD_LISTS:
        tags: Tags = ()
        for line in data_lines(name):
            if line.startswith("["):
                tags = tuple(line.strip("[]").split())
            else:
                yield from ((entry.replace("_", " "), tags) for entry in line.split())
