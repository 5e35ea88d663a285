"""The tags that an Indonesian word can have, from the lexicon and the word's form."""

import re
import unicodedata
from typing import NamedTuple

from casetag.baselines.indonesian.lexicon import Tags, data_lines, entries

_NUMBER = re.compile(r"[-+]?\d[\d.,:/-]*+(?:an)?")
_ORDINAL = re.compile(r"ke ?- ?\w+|ke\d+")
# Letters, clusters and endings that Indonesian spelling replaces when it takes a word in.
_FOREIGN = re.compile(r"[qx]|c[^aeiou]|[tpsw]h|oo|ee|ou|ll|ss|tt|ff|[^aeiou]y$|[cvw]e?$|[^aeioukn][sdt]$|n[dt]$|tion")
_SYMBOLS = "%#@"
_SHORTEST_STEM = 3
_LONGEST_WORD = 60


class Analysis(NamedTuple):
    """A word's possible tags, and those of the properties in `rules.txt` that do not depend on context or case."""

    tags: Tags
    properties: tuple[str, ...] = ()


class _Formation(NamedTuple):
    prefix: str
    suffix: str
    stem: str
    tags: Tags


class Analyser:
    """Stands where Rashel et al. call MorphInd."""

    def __init__(self) -> None:
        self.lexicon = dict(entries())
        self._formations = []
        for form, stem, *tags in map(str.split, data_lines("affixes.txt")):
            prefix, suffix = form.split("_")
            self._formations.append(_Formation(prefix, suffix, stem, tuple(tags)))

    def analyse(self, word: str) -> Analysis:
        """Analyse a lowercase word, or an expression with single spaces."""
        if word in self.lexicon:
            return Analysis(self.lexicon[word])
        if not word or len(word) > _LONGEST_WORD:
            return Analysis(("X",))
        if not any(map(str.isalnum, word)):
            return Analysis(("SYM",) if word[0] in _SYMBOLS or unicodedata.category(word[0])[0] == "S" else ("Z",))
        if _NUMBER.fullmatch(word):
            return Analysis(("CD",))
        if _ORDINAL.fullmatch(word):
            return Analysis(("OD",))
        if " " in word:
            # Indonesian phrases have their head first.
            return self.analyse(word.partition(" ")[0])
        if "-" in word.strip("-"):
            return self._reduplicated(word)
        if _FOREIGN.search(word) and not self._derived(word, listed_stem=True):
            return Analysis(("NN", "FW"), ("<unknown>", "<foreign>"))
        if tags := self._derived(word):
            return Analysis(tags)
        return Analysis(("NN",), ("<unknown>",))

    def _reduplicated(self, word: str) -> Analysis:
        first, _, second = word.strip("-").partition("-")
        if second == f"{first}an":
            return Analysis(("NN",))  # obat-obatan
        if second.endswith(first[1:]) and second.startswith("me"):
            return Analysis(("VB",))  # tolong-menolong
        return self.analyse(first)

    def _derived(self, word: str, *, listed_stem: bool = False) -> Tags:
        for prefix, suffix, needs, tags in self._formations:
            if not (word.startswith(prefix) and word.endswith(suffix)):
                continue
            stem = word[len(prefix) : len(word) - len(suffix)]
            stem_tags = self.lexicon.get(stem, ())
            if needs in stem_tags or (stem_tags and needs in ("known", "any")):
                return stem_tags if tags == ("same",) else tags
            if needs == "any" and len(stem) >= _SHORTEST_STEM and not listed_stem:
                return tags
        return ()
