"""A user's own words and phrases: how each is spelt and, after a tab, which type of entity it is.

A line such as `zag => ZAGG` is a correction: what a recogniser hears, and what is meant. Only `polish` makes those.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, compress, count
from typing import Generic, NamedTuple, TypeVar

from casetag.errors import InputError, SettingsError
from casetag.files import PathLike
from casetag.lines import iter_lines
from casetag.text import casing, spans
from casetag.text.tokenizer import Tokenizer

T = TypeVar("T")


_ARROW = "=>"


class _Entry(NamedTuple):
    """A line's phrase and its entity type, which may be empty. `heard` is what a correction replaces."""

    phrase: str
    kind: str
    heard: str | None


def _parsed(line: str) -> _Entry:
    heard, arrow, rest = line.rstrip().rpartition(_ARROW)
    phrase, _, kind = (rest.lstrip() if arrow else rest).partition("\t")
    return _Entry(phrase.strip(), kind.strip(), heard.strip() if arrow else None)


def checked(lines: Iterable[str], file: object = "the word list") -> tuple[str, ...]:
    """The lines of a word list, or an `InputError` that names the first one that cannot be read."""
    lines = tuple(lines)
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise SettingsError(f"a word list holds words and phrases, not {line!r}")
        phrase, kind, heard = _parsed(line)
        if heard is not None and not (heard and phrase and _ARROW not in heard):
            raise InputError(f"a correction has words on both sides of one {_ARROW}, as in 'zag => ZAGG'", file, number)
        if kind and not phrase:
            raise InputError(f"there is no phrase before the tab and the entity type {kind[:40]!r}", file, number)
        if kind and (not re.fullmatch(r"[^\W\d][\w./-]*", kind) or re.fullmatch("O|[BI]-.*", kind)):
            raise InputError(f"after a tab comes one entity type, such as ORG, and not {kind[:40]!r}", file, number)
    return lines


def read_words(path: PathLike, *, encoding: str | None = None) -> tuple[str, ...]:
    """The lines of a word list's file, as `Tagger.with_words` takes them."""
    return checked((line for _, line in iter_lines(path, encoding=encoding)), path)


class _Phrases(Generic[T]):
    """Finds phrases in any case. The longest wins, and of two that differ only in case, the last one given."""

    def __init__(self, entries: Iterable[tuple[list[str], T]]) -> None:
        self.values = {tuple(casing.fold_each(tokens)): value for tokens, value in entries}
        #: For each first word, the lengths of its phrases, the longest first.
        self._lengths: dict[str, list[int]] = {}
        for length, first in sorted({(len(phrase), phrase[0]) for phrase in self.values}, reverse=True):
            self._lengths.setdefault(first, []).append(length)

    def find(self, tokens: Sequence[str]) -> list[tuple[int, int, T]]:
        """Where each starts and ends, from left to right and with no overlaps, and its value."""
        folded = casing.fold_each(tokens) if self.values else []
        if self._lengths.keys().isdisjoint(folded):
            return []
        found, end = [], 0
        for start in compress(count(), map(self._lengths.__contains__, folded)):
            for length in self._lengths[folded[start]]:
                if start >= end and (phrase := tuple(folded[start : start + length])) in self.values:
                    end = start + len(phrase)
                    found.append((start, end, self.values[phrase]))
        return found


class WordList:
    """Fixed spellings, and entities that need no training.

    Args:
        lines: Each a word, a phrase or a correction, and optionally a tab and its entity type.
        tokenizer: That of the model. A phrase is found as this cuts it, and as its spaces do.

    Example:
        >>> WordList(["New Relic\\tORG"], Tokenizer()).mark(["at", "new", "relic"], ["O", "O", "B-PER"])
        ['O', 'B-ORG', 'I-ORG']
    """

    def __init__(self, lines: Iterable[str], tokenizer: Tokenizer) -> None:
        self._lines, self._tokenizer = list(map(_parsed, lines)), tokenizer
        self._language = tokenizer.language

    def _cuts(self, phrase: str) -> list[list[str]]:
        tokens = self._tokenizer.forms(phrase, chain.from_iterable(self._tokenizer.sentences(phrase)))
        return [tokens, phrase.split()] if tokens else []

    # These are made on first use, since starting the tokenizer is a tenth of a tagger's start-up.
    @cached_property
    def _spellings(self) -> _Phrases[list[str]]:
        spelt = [*self._language.spellings, *(entry.phrase for entry in self._lines if entry.heard is None)]
        return _Phrases((tokens, tokens) for phrase in spelt for tokens in self._cuts(phrase))

    @cached_property
    def _entities(self) -> _Phrases[str]:
        typed = ((name, kind) for phrase, kind, heard in self._lines if kind for name in (heard or phrase, phrase))
        return _Phrases((tokens, kind) for name, kind in typed for tokens in self._cuts(name))

    @cached_property
    def _corrections(self) -> _Phrases[str]:
        return _Phrases((tokens, meant) for meant, _, heard in self._lines if heard for tokens in self._cuts(heard))

    @property
    def phrases(self) -> list[list[str]]:
        """The tokens of each spelling."""
        return list(self._spellings.values.values())

    @property
    def entities(self) -> list[tuple[list[str], str]]:
        """The case-folded tokens of each phrase that has a type, and that type."""
        return [(list(tokens), kind) for tokens, kind in self._entities.values.items()]

    def spell(self, tokens: Sequence[str]) -> dict[int, str]:
        """The spelling of each token that a phrase covers, by position."""
        if not (found := self._meant(self._spellings, tokens)):
            return {}
        spelt = {at: word for start, _, words in found for at, word in enumerate(words, start)}
        # A user's `kubectl` is so even at the start of a sentence, but the language's own words are not.
        if 0 in spelt and "".join(found[0][2]) in self._language.spellings:
            spelt[0] = spelt[0] if casing.has_capital(spelt[0]) else casing.title(spelt[0])
        return spelt

    def _meant(self, phrases: _Phrases[T], tokens: Sequence[str]) -> list[tuple[int, int, T]]:
        """The phrases that are found, less each name that is an ordinary word there: `he will`, `the bill`."""
        found = phrases.find(tokens)
        return found and [one for one in found if one[1] - one[0] > 1 or not self._is_ordinary(tokens, one[0])]

    def _is_ordinary(self, tokens: Sequence[str], at: int) -> bool:
        language, word = self._language, casing.fold(tokens[at])
        if word not in language.common_names and word not in language.rare_names:
            return False
        before, after = (casing.fold(tokens[near]) if 0 <= near < len(tokens) else "" for near in (at - 1, at + 1))
        if word in language.common_names:
            return not language.ordinary_cues.isdisjoint([before, f"{before} _ {after}"])
        return before not in language.before_names and after not in language.after_names

    def corrections(self, tokens: Sequence[str]) -> list[tuple[int, int, str]]:
        """Where each phrase that was misheard starts and ends, and what is meant."""
        return self._corrections.find(tokens)

    def mark(self, tokens: Sequence[str], tags: list[str]) -> list[str]:
        """A sentence's IOB2 tags with the typed phrases marked. An entity that overlaps one gives way, whole."""
        if not (self._lines and (found := self._meant(self._entities, tokens))):
            return tags
        marked = [spans.OUTSIDE] * len(tags)
        for start, end, kind in [*found, *((start, end, kind) for kind, start, end in spans.to_spans(tags))]:
            if set(marked[start:end]) == {spans.OUTSIDE}:
                marked[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
        return marked
