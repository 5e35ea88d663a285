"""What each task's labels are: how they come from a sentence, and how they become an answer."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import add
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from casetag.errors import InputError
from casetag.text import casing, spans
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Head, Settings

T = TypeVar("T")

UNIVERSAL_TAGS = frozenset("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())  # noqa: SIM905
CASE_LABELS = ("lower", "title", "upper", "mixed")
#: Where a mixed-case word that no list knows gets capitals: `jean-paul`, `o'brien`, `mcallister`.
_PART_START = re.compile(r"(?:^|(?<=[-./&_])|(?<=^mc)|(?<=^.['’]))\w")


def case_label(word: str) -> str:
    """Which of `CASE_LABELS` a word is written in."""
    if not casing.has_capital(word):
        return "lower"
    if word == casing.title(word):
        return "title"
    return "upper" if word == casing.upper(word) else "mixed"


def apply_case(word: str, label: str, forms: Mapping[str, str]) -> str:
    """Write a word in a case. `forms` spells the words whose capitals are irregular, by their folded form."""
    if label == "lower":
        return casing.lower(word)
    if label == "upper":
        return casing.upper(word)
    if form := forms.get(casing.fold(word)):
        return form
    if label == "title":
        return casing.title(word)
    return _PART_START.sub(lambda match: casing.upper(match[0]), casing.lower(word))


def by_folded(words: Iterable[str]) -> dict[str, str]:
    """Each word under its folded form; of several spellings, the last."""
    return {casing.fold(word): word for word in words}


def learn_forms(sentences: Iterable[Sentence]) -> dict[str, str]:
    """The words whose most frequent spelling with a capital is in mixed case, by their folded form."""
    counts = Counter(word for sentence in sentences for word in sentence.tokens if casing.has_capital(word))
    commonest = by_folded(word for word, _ in reversed(counts.most_common()))
    return {folded: word for folded, word in sorted(commonest.items()) if case_label(word) == "mixed"}


@cache
def _as_iob2(label: str) -> str:
    return {"S": "B", "E": "I"}.get(label[0], label[0]) + label[1:]


def to_units(tokens: Sequence[str], settings: Settings) -> Sequence[str]:
    """What the network steps over: the tokens, or their characters with spaces between."""
    return " ".join(tokens) if settings.features.unit == "character" else tokens


def gold_labels(sentence: Sentence, head: Head) -> list[str] | None:
    """The right answer for a head, or `None` if the sentence has no such column. A truecaser's is the tokens."""
    if head.task == "truecase" and not head.column:
        return sentence.tokens
    return sentence.columns.get(head.column or sentence.column or "")


def to_example(sentence: Sentence, settings: Settings) -> Sentence:
    """A sentence as the network learns it: its units, with a column of labels for each head that it has."""
    columns = {}
    for head in settings.heads:
        if (labels := gold_labels(sentence, head)) is None:
            continue
        if head.task == "truecase":
            labels = list(map(case_label, to_units(labels, settings)))
        columns[head.name] = spans.convert(labels, settings.network.scheme) if head.task == "ner" else labels
    if not columns:
        wanted = " or ".join(head.name for head in settings.heads)
        raise InputError(f"the sentence {' '.join(sentence.tokens)[:60]!r} has no {wanted} labels to learn from")
    return Sentence(list(to_units(sentence.tokens, settings)), columns=columns)


class Chain(NamedTuple):
    """Scores for a sequence's first label (labels,), each pair of neighbours (from, to) and its last (labels,)."""

    start: NDArray[np.float32]
    transitions: NDArray[np.float32]
    end: NDArray[np.float32]

    def within(self, constraints: "Chain | None") -> "Chain":
        """These scores with the constraints' added."""
        return Chain(*map(add, self, constraints)) if constraints else self


#: A score that rules a step out, yet stays finite in sums.
FORBIDDEN = np.float32(-1e9)


@dataclass(frozen=True)
class Output:
    """A head, with the labels that it chooses among."""

    head: Head
    labels: tuple[str, ...]
    scheme: str
    forms: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def fit(cls, head: Head, settings: Settings, examples: Iterable[Sentence], forms: Mapping[str, str]) -> "Output":
        """Collect the head's labels from what `to_example` gave."""
        scheme = settings.network.scheme
        if head.task == "truecase":
            by_character = settings.features.unit == "character"
            return cls(head, CASE_LABELS[:2], scheme) if by_character else cls(head, CASE_LABELS, scheme, forms)
        seen = {label for example in examples for label in example.columns.get(head.name, ())}
        if not seen:
            raise InputError(f"no training sentence has {head.name} labels")
        if head.task == "ner":
            return cls(head, tuple(spans.all_tags({tag[2:] for tag in seen - {spans.OUTSIDE}}, scheme)), scheme)
        return cls(head, tuple(sorted(seen)), scheme)

    def is_sound(self) -> bool:
        """Whether the labels are a set that this head's task can have."""
        if not self.labels or not all(isinstance(label, str) for label in self.labels):
            return False
        if self.head.task == "truecase":
            return self.labels in (CASE_LABELS, CASE_LABELS[:2])
        if self.head.task == "ner":
            types = {label[2:] for label in self.labels if label != spans.OUTSIDE}
            return list(self.labels) == spans.all_tags(types, self.scheme)
        return True

    @property
    def column(self) -> str:
        """What the answers are called in documents and files: `upos`, `xpos`, `ner`, `truecased` or the head's own."""
        if self.head.task == "pos":
            return self.head.column or ("upos" if UNIVERSAL_TAGS.issuperset(self.labels) else "xpos")
        return self.head.column or {"ner": "ner", "truecase": "truecased"}[self.head.task]

    def constraints(self) -> Chain | None:
        """For spans, a chain that forbids every invalid sequence."""
        if self.head.task != "ner":
            return None
        valid = [[spans.may_follow(before, after, self.scheme) for after in self.labels] for before in self.labels]
        scores = np.where(valid, np.float32(0), FORBIDDEN)
        outside = self.labels.index(spans.OUTSIDE)
        return Chain(scores[outside], scores, scores[:, outside])

    def answer(self, tokens: Sequence[str], labels: list[str]) -> list[str]:
        """What a user gets for each token, from the label of each unit: a tag, an IOB2 tag or the token recased."""
        if self.head.task == "pos":
            return labels
        if self.head.task == "ner":
            return list(map(_as_iob2, labels))
        if len(self.labels) == len(CASE_LABELS):
            return [apply_case(token, label, self.forms) for token, label in zip(tokens, labels, strict=True)]
        text = casing.lower(" ".join(tokens))
        letters = (casing.upper(c) if label == "title" else c for c, label in zip(text, labels, strict=True))
        return ["".join(part) for part in split_like(tokens, list(letters))]


def split_like(tokens: Sequence[str], by_character: list[T]) -> list[list[T]]:
    """Cut a sequence with one item for each character of `" ".join(tokens)` into one part for each token."""
    parts, start = [], 0
    for token in tokens:
        parts.append(by_character[start : start + len(token)])
        start += len(token) + 1
    return parts
