"""Reads `rules.txt`, which explains its own notation, and applies it."""

from dataclasses import dataclass
from typing import NamedTuple

from casetag.baselines.indonesian.lexicon import Tags, data_lines


@dataclass(slots=True)
class Word:
    """A word while it is being tagged. `facts` holds its lowercase text and its properties."""

    facts: frozenset[str]
    candidates: Tags


class Condition(NamedTuple):
    """That the word at `position` has one of the `values`, or with `wanted` false, none of them."""

    position: int
    values: frozenset[str]
    wanted: bool

    def holds(self, words: list[Word], index: int) -> bool:
        """Whether this is true of the word at `index`."""
        index += self.position
        if not 0 <= index < len(words):
            return not self.wanted
        word = words[index]
        return (word.candidates[0] in self.values or not self.values.isdisjoint(word.facts)) == self.wanted


class Rule(NamedTuple):
    """Chooses `tag` where all of the conditions hold."""

    tag: str
    conditions: tuple[Condition, ...]


def _condition(term: str) -> Condition:
    position, values = term.split("=")
    return Condition(int(position.rstrip("!")), frozenset(values.split("|")), "!" not in position)


def read_rules() -> list[Rule]:
    """The rules, in the order in which they run."""
    return [Rule(tag, tuple(map(_condition, terms))) for tag, *terms in map(str.split, data_lines("rules.txt"))]


def disambiguate(words: list[Word], rules: list[Rule]) -> list[str]:
    """One tag for each word. The words' candidates are narrowed in place."""
    ambiguous = [(index, word) for index, word in enumerate(words) if len(word.candidates) > 1]
    for tag, conditions in rules:
        for index, word in ambiguous:
            if tag in word.candidates and all(condition.holds(words, index) for condition in conditions):
                word.candidates = (tag,)
    return [word.candidates[0] for word in words]
