"""The rule-based tagger: look-up, morphological analysis, then disambiguation, after Rashel et al."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from casetag.baselines.base import Baseline
from casetag.baselines.indonesian.disambiguation import Word, disambiguate, read_rules
from casetag.baselines.indonesian.morphology import Analyser
from casetag.languages.indonesian import INDONESIAN
from casetag.text.casing import fold, has_capital, is_shouted
from casetag.text.learned_tokenizer import LearnedTokenizer
from casetag.text.sentence import Sentence

_OPEN_CLASSES = ("NN", "VB", "JJ")
_BEFORE_FIRST_WORD = ('"', "“", ".", "?", "!", ":")
_CACHED_WORDS = 50_000


class IndonesianRules(Baseline):
    """Tags Indonesian tokens with the tagset of the IDN Tagged Corpus. It needs no training."""

    tags = tuple("CC CD DT FW IN JJ MD NEG NN NND NNP OD PR PRP RB RP SC SYM UH VB WH X Z".split())  # noqa: SIM905

    def __init__(self) -> None:
        self._analyser = Analyser()
        self._analyse = lru_cache(_CACHED_WORDS)(self._analyser.analyse)
        self._rules = read_rules()

    @classmethod
    def fit(cls, train: Iterable[Sentence]) -> Self:
        """The tagger, which owes nothing to `train`."""
        return cls()

    @cached_property
    def tokenizer(self) -> LearnedTokenizer:
        """Cuts raw text for this tagger: it splits off `-nya` and keeps the lexicon's entries whole."""
        return LearnedTokenizer(INDONESIAN, units=self._analyser.lexicon, clitics={"nya": None})

    def predict(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """One tag for each token of each sentence. A token may be an expression of several words."""
        return [disambiguate(self._words(tokens), self._rules) for tokens in sentences]

    def save(self, folder: Path) -> None:
        """Write nothing: the lexicon and the rules are part of the package."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The tagger."""
        return cls()

    def _words(self, tokens: Sequence[str]) -> list[Word]:
        caseless = is_shouted(tokens) or not any(map(has_capital, tokens))
        words = []
        for index, token in enumerate(tokens):
            text = " ".join(fold(token).split())
            tags, properties = self._analyse(text)
            facts = {text, *properties}
            if index == 0 or tokens[index - 1] in _BEFORE_FIRST_WORD:
                facts.add("<first>")
            if caseless:
                facts.add("<caseless>")
            elif has_capital(token[:1]):
                facts.add("<capital>")
            words.append(Word(frozenset(facts), (*tags, "NNP") if tags[0] in _OPEN_CLASSES else tags))
        return words
