"""Punctuation: the mark that is missing after each word."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any, ClassVar

from casetag.errors import InputError
from casetag.metrics import scores
from casetag.metrics.scores import Counts, Labels
from casetag.tasks.base import PRECISION_AND_RECALL, Task
from casetag.text import casing, marks
from casetag.text.sentence import Sentence

NO_MARK = "O"


def _mark_counts(wanted: Iterable[str], given: Iterable[str]) -> Counts:
    pairs = Counter(zip(wanted, given, strict=True))
    return Counts(
        sum(count for (one, other), count in pairs.items() if one == other != NO_MARK),
        sum(count for (_, other), count in pairs.items() if other != NO_MARK),
        sum(count for (one, _), count in pairs.items() if one != NO_MARK),
    )


def _ends(labels: Labels) -> Labels:
    return [["END" if label in marks.STOPS else NO_MARK for label in sentence] for sentence in labels]


def _inherent_case(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Without the capital that a word has only for opening a sentence.

    A rule puts it back after each predicted stop. A head that had learnt it would also give it where there is none.
    """
    inside = Counter[str]()
    for sentence in sentences:
        first, rest = "".join(sentence.tokens[:1]), sentence.tokens[1:]
        inside.update(rest)
        is_common = first == casing.title(first) and inside[casing.lower(first)] > inside[first]
        yield sentence.with_tokens([casing.lower(first), *rest]) if is_common else sentence


class Punctuation(Task):
    """None, a comma, a full stop or a question mark. A network for it learns capitals too, from the same text.

    It learns from windows of run-on text. From sentences it would learn only that the last word has a full stop.
    """

    name = "punctuate"
    column = marks.COLUMN
    learns_from_text = adds_marks = True
    preset = "bilstm"
    defaults: ClassVar[Mapping[str, Any]] = {"casing": "uncased"}
    companions = ("truecase",)
    score, score_name = "f1", "marks F1"
    headings: ClassVar[Mapping[str, str]] = {**PRECISION_AND_RECALL, "f1": "marks F1", "ends_f1": "sentence ends F1"}

    def prepare(self, sentences: Iterable[Sentence], *, training: bool = False, seed: int = 0) -> Iterable[Sentence]:
        """Well-written text as windows with its marks taken out. What has the column `marks` already is left so."""
        for is_labelled, run in groupby(sentences, lambda sentence: self.column in sentence.columns):
            if is_labelled:
                yield from run
            elif training:
                yield from marks.run_on(_inherent_case(map(marks.in_characters, run)), seed=seed)
            else:
                yield from marks.run_on(_inherent_case(map(marks.in_characters, run)), keep_marks=0)

    def check_training_text(self, sentences: Iterable[Sentence], column: str = "") -> None:
        def has_marks(sentence: Sentence) -> bool:
            return bool(set(self.gold(sentence, column) or ()) - {NO_MARK, ""}) or any(
                map(marks.is_mark, sentence.tokens)
            )

        if not any(map(has_marks, sentences)):
            raise InputError(
                "the training text has no comma, full stop or question mark to learn from; "
                "give text that is punctuated as you want it"
            )

    def gold(self, sentence: Sentence, column: str = "") -> list[str] | None:
        return sentence.columns.get(column or self.column)

    def label_set(self, seen: Collection[str], scheme: str, *, by_character: bool = False) -> tuple[str, ...]:
        return tuple(marks.MARKS)

    def counts(self, gold: Labels, found: Labels) -> list[Counts]:
        return [_mark_counts(wanted, given) for wanted, given in zip(gold, found, strict=True)]

    def figures(self, gold: Labels, found: Labels, *, strict: str | None = None) -> dict[str, Any]:
        by_label = scores.token_counts_by_label(gold, found)
        return {
            **scores.total(self.counts(gold, found)).summary(),
            "ends_f1": scores.total(self.counts(_ends(gold), _ends(found))).f1,
            "by_label": {label: counts.summary() for label, counts in by_label.items() if label != NO_MARK},
        }
