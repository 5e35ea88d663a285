"""Truecasing: which letters of a lowercased word are capitals."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from casetag.errors import InputError
from casetag.metrics import scores
from casetag.metrics.scores import Counts, Labels
from casetag.tasks.base import PRECISION_AND_RECALL, Task
from casetag.text import casing
from casetag.text.sentence import Sentence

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
    if label == "title" and word.isascii() and word.lower() not in forms:
        return word.capitalize()  # Nearly every word that has a capital.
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


class Truecasing(Task):
    """The answer is the token with its capitals. The label is its kind of case, or that of one character."""

    name = "truecase"
    column = "truecased"
    learns_from_text = recases = True
    preset = "bilstm"
    defaults: ClassVar[Mapping[str, Any]] = {"casing": "uncased"}
    score, score_name = "f1", "word F1"
    headings: ClassVar[Mapping[str, str]] = {
        **PRECISION_AND_RECALL,
        "f1": "word F1",
        "character_f1": "character F1",
        **Task.headings,
    }

    def check_training_text(self, sentences: Iterable[Sentence], column: str = "") -> None:
        if not any(casing.has_capital("".join(self.gold(one, column) or ())) for one in sentences):
            raise InputError("the training text has no capital to learn from; give text that is cased as you want it")

    def gold(self, sentence: Sentence, column: str = "") -> list[str] | None:
        return sentence.columns.get(column) if column else sentence.tokens

    def to_labels(self, answers: Sequence[str], scheme: str) -> list[str]:
        return [answer and case_label(answer) for answer in answers]

    def label_set(self, seen: Collection[str], scheme: str, *, by_character: bool = False) -> tuple[str, ...]:
        return CASE_LABELS[:2] if by_character else CASE_LABELS

    def learn_forms(self, sentences: Iterable[Sentence]) -> dict[str, str]:
        """The words whose most frequent spelling with a capital is in mixed case."""
        counts = Counter(word for sentence in sentences for word in sentence.tokens if casing.has_capital(word))
        commonest = by_folded(word for word, _ in reversed(counts.most_common()))
        return {folded: word for folded, word in sorted(commonest.items()) if case_label(word) == "mixed"}

    def to_answers(self, tokens: Sequence[str], labels: list[str], forms: Mapping[str, str]) -> list[str]:
        # Most tokens have no capital, and gain none.
        return [
            token if label == "lower" and token == token.lower() else apply_case(token, label, forms)
            for token, label in zip(tokens, labels, strict=True)
        ]

    def counts(self, gold: Labels, found: Labels) -> list[Counts]:
        return scores.capital_counts(gold, found)

    def figures(self, gold: Labels, found: Labels, *, strict: str | None = None) -> dict[str, Any]:
        letters = scores.total(scores.capital_letter_counts(gold, found))
        return {**scores.total(self.counts(gold, found)).summary(), "character_f1": letters.f1}

    def class_of(self, answer: str) -> str:
        return case_label(answer)
