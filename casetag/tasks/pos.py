"""Part-of-speech tagging."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar

from casetag.metrics.scores import Labels, weighted_f1
from casetag.tasks.base import Task

UNIVERSAL_TAGS = frozenset("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())  # noqa: SIM905


class PosTagging(Task):
    """One tag for each token, from the corpus's own tag set."""

    name = "pos"
    column = "xpos"
    paper_preset = "paper-pos"
    headings: ClassVar[Mapping[str, str]] = {**Task.headings, "weighted_f1": "weighted F1"}

    def column_for(self, labels: Collection[str]) -> str:
        return "upos" if UNIVERSAL_TAGS.issuperset(labels) else self.column

    def figures(self, gold: Labels, found: Labels, *, strict: str | None = None) -> dict[str, Any]:
        return {"weighted_f1": weighted_f1(gold, found)}

    def selection_score(self, gold: Labels, found: Labels) -> float:
        return weighted_f1(gold, found)
