"""Kurniawan and Aji's two baselines that ignore context."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from casetag.baselines.base import Baseline, labelled
from casetag.features.keys import normalise
from casetag.text.sentence import Sentence


def _commonest(tags: Iterable[str]) -> str:
    """Of tags that tie, the first."""
    return Counter(tags).most_common(1)[0][0]


@dataclass(frozen=True)
class Majority(Baseline):
    """Gives every token the commonest tag of the training data."""

    tag: str

    @classmethod
    def fit(cls, train: Iterable[Sentence]) -> Self:
        """Count the tags of `train`."""
        return cls(_commonest(tag for sentence in labelled(train) for tag in sentence.tags))

    def predict(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """One tag for each token of each sentence."""
        return [[self.tag] * len(tokens) for tokens in sentences]

    def stored_tags(self) -> Iterable[str]:
        return [self.tag]


@dataclass(frozen=True)
class Memo(Baseline):
    """Remembers one tag for each word. An unknown word gets the tag that the most distinct words have."""

    tags: dict[str, str] = field(repr=False)
    unknown_tag: str

    @classmethod
    def fit(cls, train: Iterable[Sentence], *, most_frequent: bool = False) -> Self:
        """Keep the last tag seen for each word, as the paper did, or with `most_frequent` its commonest one."""
        seen = defaultdict(list)
        for sentence in labelled(train):
            for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
                seen[normalise(token)].append(tag)
        tags = {word: _commonest(tags) if most_frequent else tags[-1] for word, tags in seen.items()}
        return cls(tags, _commonest(tags.values()))

    def predict(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """One tag for each token of each sentence."""
        return [[self.tags.get(normalise(token), self.unknown_tag) for token in tokens] for tokens in sentences]

    def stored_tags(self) -> Iterable[str]:
        return [*self.tags.values(), self.unknown_tag]
