"""A tokenizer for corpora that join multi-word expressions and split clitics, as the IDN Tagged Corpus does.

It cuts text into the smallest pieces that the corpus might have, then joins those that the corpus writes as one.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, Self

from casetag.errors import ModelError
from casetag.languages import LANGUAGES, Language, guess_language, unnamed_language
from casetag.text.casing import fold
from casetag.text.scanner import Offsets, is_address
from casetag.text.tokenizer import Tokenizer, plain_form

_CLITIC = re.compile(r"-[^\W\d_]+")
# Of all tokens. Below this, a token with a space or a leading hyphen is a slip and not a convention.
_CONVENTION_SHARE = 0.002
_LONGEST_UNIT = 6
_SHORTEST_HOST = 3
_SHARED_LETTERS = 3


def _key(surface: str) -> str:
    return " ".join(fold(plain_form(surface)).split())


def _is_reduplication(first: str, second: str) -> bool:
    """True of `anak-anak`, `berkali-kali`, `obat-obatan` and `tolong-menolong`."""
    if not (first.isalpha() and second.isalpha()):
        return False
    return first == second or (len(first) >= _SHARED_LETTERS and first[-_SHARED_LETTERS:] in second)


class LearnedTokenizer(Tokenizer):
    """Cuts raw text as a corpus was cut.

    Args:
        language: Whose rules make the first cuts.
        units: Lowercase words, abbreviations and expressions that stay whole.
        clitics: For each clitic, without its hyphen, the words from which it is split, or `None` for any word.
    """

    def __init__(
        self, language: Language, *, units: Iterable[str], clitics: Mapping[str, Collection[str] | None]
    ) -> None:
        super().__init__(language)
        self._clitics = {clitic: None if hosts is None else frozenset(hosts) for clitic, hosts in clitics.items()}
        self._endings = tuple(sorted(clitics, key=lambda clitic: (-len(clitic), clitic)))
        pieces = {unit: list(self._pieces(unit, 0, len(unit))) for unit in units}
        self._units = {unit for unit in pieces if 1 < len(pieces[unit]) <= _LONGEST_UNIT}
        self._unit_starts = {unit[:end] for unit in self._units for _, end in pieces[unit][:-1]}

    @classmethod
    def fit(cls, sentences: Iterable[Sequence[str]], language: Language | None = None) -> Self | None:
        """Learn from a corpus's tokens. `None` if it has neither tokens with spaces nor clitics written as `-nya`."""
        corpus = [[_key(token) for token in tokens] for tokens in sentences]
        counts = Counter(token for tokens in corpus for token in tokens)
        enough = _CONVENTION_SHARE * counts.total()
        clitics = _learn_clitics(corpus, counts, enough)
        if not clitics and sum(count for token, count in counts.items() if " " in token) <= enough:
            return None
        language = language or guess_language(counts, enough)
        candidates = cls(language, units=[token for token in counts if token[:1].isalnum()], clitics=clitics)
        apart = _count_apart(corpus, candidates._units, clitics)
        units = [unit for unit in candidates._units if counts[unit] >= apart[unit.replace(" ", "")]]
        return cls(language, units=units, clitics=clitics)

    def form(self, surface: str) -> str:
        """The corpus's spelling: a clitic has its hyphen, and an expression has single spaces."""
        form = " ".join(plain_form(surface).split())
        return f"-{form}" if fold(form) in self._clitics else form

    def are_forms(self, words: list[str]) -> bool:
        """Never certain, since any word may be a clitic."""
        return False

    def to_json(self) -> dict[str, Any]:
        """What `from_json` needs."""
        clitics = {clitic: None if hosts is None else sorted(hosts) for clitic, hosts in self._clitics.items()}
        language = {"language": self.language.name, "reduplicates": self.language.reduplicates}
        return {"units": sorted(self._units), "clitics": clitics, **language}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        """The tokenizer that `to_json` described. Raises a `ModelError` for anything else."""
        match saved:
            case {"units": list(units), "clitics": dict(clitics)} if language := _saved_language(saved):
                lists = [units, list(clitics), *(hosts for hosts in clitics.values() if hosts is not None)]
                if all(isinstance(words, list) and all(w and isinstance(w, str) for w in words) for words in lists):
                    return cls(language, units=units, clitics=clitics)
        raise ModelError("the saved tokenizer is damaged: it needs 'units', 'clitics' and a known 'language'")

    def _pieces(self, text: str, start: int, end: int) -> Iterator[Offsets]:
        # The last piece is held back, since a hyphen belongs to a clitic that follows it.
        held: list[Offsets] = []
        for left, right in super()._pieces(text, start, end):
            word = fold(text[left:right])
            if word in self._clitics and held[-1:] == [(left - 1, left)] and text[left - 1] == "-":
                held[-1] = (left - 1, right)
                continue
            yield from held
            host = word.endswith(self._endings) and self._host(word)
            held = [(left, left + len(host)), (left + len(host), right)] if host else [(left, right)]
        yield from held

    def _host(self, word: str) -> str | None:
        for clitic in self._endings:
            host, hosts = word.removesuffix(clitic), self._clitics[clitic]
            if host != word and (len(host) >= _SHORTEST_HOST if hosts is None else host in hosts):
                return None if is_address(word) else host
        return None

    def _joined(self, text: str, pieces: list[Offsets]) -> list[Offsets]:
        tokens, first, reduplicates = [], 0, self.language.reduplicates
        while first < len(pieces):
            start = pieces[first][0]
            last = first + 2 if reduplicates and _starts_reduplication(text, pieces[first : first + 3]) else first
            for index in range(first, min(first + _LONGEST_UNIT, len(pieces))):
                key = _key(text[start : pieces[index][1]])
                if key in self._units:
                    last = max(last, index)
                if key not in self._unit_starts:
                    break
            tokens.append((start, pieces[last][1]))
            first = last + 1
        return tokens


def _saved_language(saved: Mapping[str, Any]) -> Language | None:
    match saved:
        case {"language": str(name), "reduplicates": bool(reduplicates)} if name in LANGUAGES:
            return replace(LANGUAGES[name], reduplicates=reduplicates)
        case {"english": bool(english)}:  # Format 1.
            return unnamed_language(english=english)
    return None


def _starts_reduplication(text: str, pieces: list[Offsets]) -> bool:
    if len(pieces) < 3 or text[pieces[0][1] : pieces[2][0]] != "-":
        return False
    return _is_reduplication(_key(text[slice(*pieces[0])]), _key(text[slice(*pieces[2])]))


def _learn_clitics(corpus: list[list[str]], counts: Counter[str], enough: float) -> dict[str, set[str] | None]:
    hosts: dict[str, set[str]] = {
        token[1:]: set() for token, count in counts.items() if count > enough and _CLITIC.fullmatch(token)
    }
    for tokens in corpus:
        for host, token in pairwise(tokens):
            if token[:1] == "-" and token[1:] in hosts and host:
                hosts[token[1:]].add(re.split("[ -]", host)[-1] or host)
    clitics: dict[str, set[str] | None] = {}
    for clitic, seen in hosts.items():
        # An ending that is more often part of a word, like the `ku` of `pelaku`, is split only from known hosts.
        whole = sum(word.endswith(clitic) and len(word) >= _SHORTEST_HOST + len(clitic) for word in counts)
        clitics[clitic] = None if len(seen) > whole else seen
    return clitics


def _count_apart(corpus: list[list[str]], units: Iterable[str], clitics: Collection[str]) -> Counter[str]:
    """How often each unit, here without its spaces, is spelt by several tokens in a row."""
    spellings = {unit.replace(" ", "") for unit in units}
    apart: Counter[str] = Counter()
    for tokens in corpus:
        parts = [token[1:] if token[:1] == "-" and token[1:] in clitics else token.replace(" ", "") for token in tokens]
        for first, spelling in enumerate(parts):
            for part in parts[first + 1 : first + _LONGEST_UNIT]:
                spelling += part
                if spelling in spellings:
                    apart[spelling] += 1
    return apart
