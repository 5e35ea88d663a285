"""Named-entity recognition."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

from casetag.metrics import scores
from casetag.metrics.scores import Counts, Labels
from casetag.tasks.base import PRECISION_AND_RECALL, Task
from casetag.text import spans


def _as_iob2(label: str) -> str:
    return {"S": "B", "E": "I"}.get(label[0], label[0]) + label[1:]


class EntityRecognition(Task):
    """Spans with a type. A corpus may use any span scheme, and the answers are IOB2."""

    name = "ner"
    column = "ner"
    has_spans = True
    paper_preset = "paper-ner"
    score, score_name = "f1", "span F1"
    headings: ClassVar[Mapping[str, str]] = {
        **PRECISION_AND_RECALL,
        "accuracy": "token accuracy",
        "oov_accuracy": "OOV accuracy",
    }

    def to_labels(self, answers: Sequence[str], scheme: str) -> list[str]:
        labels = spans.convert([answer or spans.OUTSIDE for answer in answers], scheme)
        return [answer and label for answer, label in zip(answers, labels, strict=True)]

    def label_set(self, seen: Collection[str], scheme: str, *, by_character: bool = False) -> tuple[str, ...]:
        return tuple(spans.all_tags({tag[2:] for tag in seen if tag != spans.OUTSIDE}, scheme))

    def repair(self, labels: list[str]) -> list[str]:
        return spans.convert(labels)

    def to_answers(self, tokens: Sequence[str], labels: list[str], forms: Mapping[str, str]) -> list[str]:
        return list(map(_as_iob2, labels))

    def counts(self, gold: Labels, found: Labels) -> list[Counts]:
        return scores.span_counts(gold, found)

    def figures(self, gold: Labels, found: Labels, *, strict: str | None = None) -> dict[str, Any]:
        by_label = scores.span_counts_by_label(gold, found, strict=strict)
        summaries = {label: counts.summary() for label, counts in by_label.items()}
        return {**scores.total(by_label.values()).summary(), "by_label": summaries}

    def class_of(self, answer: str) -> str:
        return answer[2:] or spans.OUTSIDE
