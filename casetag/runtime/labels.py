"""A head with its labels: how a sentence becomes its labels, and how its labels become an answer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import add
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from casetag.errors import InputError
from casetag.tasks import TASKS, Task
from casetag.text import casing, spans
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Head, Settings

T = TypeVar("T")


def to_units(tokens: Sequence[str], settings: Settings) -> Sequence[str]:
    """What the network steps over: the tokens, or their characters with spaces between."""
    return " ".join(tokens) if settings.features.unit == "character" else tokens


def gold_labels(sentence: Sentence, head: Head) -> list[str] | None:
    """A head's right answers, or `None` if the sentence does not have them."""
    return TASKS[head.task].gold(sentence, head.column)


def to_example(sentence: Sentence, settings: Settings) -> Sentence:
    """A sentence as the network learns it: its units, with a column of labels for each head that it has."""
    columns = {
        head.name: TASKS[head.task].to_labels(to_units(answers, settings), settings.network.scheme)
        for head in settings.heads
        if (answers := gold_labels(sentence, head)) is not None
    }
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


@cache
def _span_constraints(labels: tuple[str, ...], scheme: str) -> Chain:
    valid = [[spans.may_follow(before, after, scheme) for after in labels] for before in labels]
    scores, outside = np.where(valid, np.float32(0), FORBIDDEN), labels.index(spans.OUTSIDE)
    return Chain(scores[outside], scores, scores[:, outside])


@dataclass(frozen=True)
class Output:
    """A head, with the labels that it chooses among. `forms` are a truecaser's irregular spellings."""

    head: Head
    labels: tuple[str, ...]
    scheme: str
    forms: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def fit(cls, head: Head, settings: Settings, examples: Iterable[Sentence], forms: Mapping[str, str]) -> "Output":
        """Collect the head's labels from what `to_example` gave."""
        task, scheme, by_character = TASKS[head.task], settings.network.scheme, settings.features.unit == "character"
        seen = {label for example in examples for label in example.columns.get(head.name, ()) if label}
        if not (seen or task.learns_from_text):
            raise InputError(f"no training sentence has {head.name} labels")
        labels = task.label_set(seen, scheme, by_character=by_character)
        return cls(head, labels, scheme, forms if task.recases and not by_character else {})

    @property
    def task(self) -> Task:
        return TASKS[self.head.task]

    @property
    def column(self) -> str:
        """What the answers are called in documents and files: the head's own name for them, or its task's."""
        return self.head.column or self.task.column_for(self.labels)

    def is_sound(self, *, by_character: bool) -> bool:
        """Whether the labels are a set that this head's task can have."""
        if not self.labels or not all(isinstance(label, str) for label in self.labels):
            return False
        expected = self.task.label_set(self.labels, self.scheme, by_character=by_character)
        # A tag set may come in any order. Any other task's labels have their places.
        return self.labels == expected or not (self.task.has_spans or self.task.learns_from_text)

    def constraints(self) -> Chain | None:
        """For spans, a chain that forbids every invalid sequence."""
        return _span_constraints(self.labels, self.scheme) if self.task.has_spans else None

    def label_answers(self) -> list[str]:
        """The answer that each label stands for, in a task that does not recase."""
        return self.answer(self.labels, list(self.labels))

    def answer(self, tokens: Sequence[str], labels: list[str]) -> list[str]:
        """What a user gets for each token, from the label of each token or of each character."""
        if len(labels) == len(tokens):
            return self.task.to_answers(tokens, labels, self.forms)
        letters = self.task.to_answers(casing.lower(" ".join(tokens)), labels, self.forms)
        return ["".join(part) for part in split_like(tokens, letters)]


def split_like(tokens: Sequence[str], by_character: list[T]) -> list[list[T]]:
    """Cut a sequence with one item for each character of `" ".join(tokens)` into one part for each token."""
    parts, start = [], 0
    for token in tokens:
        parts.append(by_character[start : start + len(token)])
        start += len(token) + 1
    return parts
