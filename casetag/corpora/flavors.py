"""Casing flavors: the case in which a model sees its training text, and what it does to its input afterwards.

A flavor works on one split at a time. Doubling a corpus before splitting it puts the test set in the training set.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from casetag.errors import SettingsError, check_choice
from casetag.text import casing
from casetag.text.sentence import Sentence

Casing = Callable[[str], str]
Truecaser = Callable[[Sequence[Sequence[str]]], list[list[str]]]


@dataclass(frozen=True)
class Flavor:
    """One way to train for text with no reliable case.

    `mix` says how sentences meet `casings`: a copy in each, an even split fixed by the seed, or a fresh draw
    in each epoch. `input` is what the trained model does to any text before it reads it.
    """

    name: str
    paper_name: str
    casings: tuple[Casing, ...]
    mix: Literal["copies", "split", "draw"] = "copies"
    input: Literal["unchanged", "lowercased", "truecased"] = "unchanged"
    trains_on_truecased: bool = False

    def plan(self, count: int, *, seed: int, epoch: int = 0, shares: Sequence[float] = ()) -> NDArray[np.int64]:
        """An epoch's examples as rows of (sentence, index into `casings`). `shares` weights a draw's casings."""
        sentences, kinds = np.arange(count), len(self.casings)
        if self.mix == "copies":
            return np.column_stack([np.tile(sentences, kinds), np.repeat(np.arange(kinds), count)])
        if self.mix == "split":
            return np.column_stack([sentences, np.random.default_rng(seed).permutation(count) % kinds])
        odds = np.divide(shares, sum(shares)) if shares else None
        return np.column_stack([sentences, np.random.default_rng([seed, epoch]).choice(kinds, count, p=odds)])

    def recase(self, sentence: Sentence, kind: int) -> Sentence:
        """The sentence in one of `casings`."""
        return sentence.with_tokens(map(self.casings[kind], sentence.tokens))

    def apply(self, sentences: Sequence[Sentence], *, seed: int = 0, epoch: int = 0) -> Iterator[Sentence]:
        """One epoch's text, for sentences that have been through `source_text`."""
        return (self.recase(sentences[at], kind) for at, kind in self.plan(len(sentences), seed=seed, epoch=epoch))

    def source_text(self, sentences: Iterable[Sentence], truecaser: Truecaser | None = None) -> Iterator[Sentence]:
        """The sentences that training starts from: truecased once, if this flavor says so."""
        remaining = iter(sentences)
        while batch := list(islice(remaining, 512)):
            if self.trains_on_truecased:
                recased = self.transform([sentence.tokens for sentence in batch], truecaser)
                batch = [sentence.with_tokens(tokens) for sentence, tokens in zip(batch, recased, strict=True)]
            yield from batch

    def transform(self, batch: Sequence[Sequence[str]], truecaser: Truecaser | None = None) -> Sequence[Sequence[str]]:
        """Text as a model of this flavor reads it."""
        if self.input == "unchanged":
            return batch
        lowercased = list(map(casing.fold_each, batch))
        if self.input == "lowercased":
            return lowercased
        if truecaser is None:
            raise SettingsError(f"the flavor {self.name!r} needs a truecaser")
        return truecaser(lowercased)

    def word_counts(self, sentences: Sequence[Sentence], *, seed: int) -> list[Counter[str]]:
        """Word counts for each whole pass over the text. They stay apart so that copying makes no rare word common."""
        if self.mix == "split":
            return [Counter(chain.from_iterable(sentence.tokens for sentence in self.apply(sentences, seed=seed)))]
        written = Counter(chain.from_iterable(sentence.tokens for sentence in sentences))
        passes = [Counter[str]() for _ in self.casings]
        for counts, change in zip(passes, self.casings, strict=True):
            for word, count in written.items():
                counts[change(word)] += count
        return passes


_AS_WRITTEN, _TWO_CASES = (casing.as_written,), (casing.as_written, casing.fold)

FLAVORS = {
    flavor.name: flavor
    for flavor in (
        Flavor("cased", "C", _AS_WRITTEN),
        Flavor("uncased", "U", (casing.fold,), input="lowercased"),
        Flavor("both", "C+U", _TWO_CASES),
        Flavor("half", "C+U 50", _TWO_CASES, mix="split"),
        Flavor("truecase-test", "TT", _AS_WRITTEN, input="truecased"),
        Flavor("truecase-all", "TA", _AS_WRITTEN, input="truecased", trains_on_truecased=True),
        Flavor("random", "", (*_TWO_CASES, casing.upper, casing.title), mix="draw"),
    )
}
PAPER_FLAVORS = tuple(name for name, flavor in FLAVORS.items() if flavor.paper_name)


def get_flavor(name: str) -> Flavor:
    """The flavor of that name."""
    check_choice("casing flavor", name, FLAVORS)
    return FLAVORS[name]
