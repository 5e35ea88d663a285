"""What every task offers. The defaults are those of plain tagging, so a task overrides only what differs."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from casetag.metrics import scores
from casetag.metrics.scores import Counts, Labels
from casetag.text.sentence import Sentence

PRECISION_AND_RECALL = {"precision": "precision", "recall": "recall", "f1": "F1"}


class Task:
    """A kind of question about each token.

    An *answer* is what a user gets for a token and what a corpus holds: `B-PER`, `McAllister`. A *label* is what the
    network chooses for it: `S-PER`, `mixed`.
    """

    name: ClassVar[str]
    #: What the answers are called in documents and files.
    column: ClassVar[str]
    #: Whether the answers are span tags, such as `B-PER`.
    has_spans: ClassVar[bool] = False
    #: Whether well-written text holds the answers, so that a corpus needs no labels.
    learns_from_text: ClassVar[bool] = False
    #: Whether the answer is the token in another case. Such a head reads lowercased text, or it would only copy.
    recases: ClassVar[bool] = False
    #: Whether the answer is the mark that is missing after the token.
    adds_marks: ClassVar[bool] = False

    #: The preset to train with, the casing paper's preset if it has one, and settings that override any preset's.
    preset: ClassVar[str] = "bilstm-crf"
    paper_preset: ClassVar[str | None] = None
    defaults: ClassVar[Mapping[str, Any]] = {}
    #: The tasks of further heads that a network for this task learns from the same text.
    companions: ClassVar[tuple[str, ...]] = ()

    #: The main figure's key in a report, and what to call it.
    score: ClassVar[str] = "accuracy"
    score_name: ClassVar[str] = "accuracy"
    #: The figures that a report shows, with their headings.
    headings: ClassVar[Mapping[str, str]] = {"accuracy": "accuracy", "oov_accuracy": "OOV accuracy"}

    def prepare(self, sentences: Iterable[Sentence], *, training: bool = False, seed: int = 0) -> Iterable[Sentence]:
        """A corpus as this task learns from it (`training`) or is scored on it."""
        return sentences

    def check_training_text(self, sentences: Iterable[Sentence], column: str = "") -> None:
        """Raise an `InputError` if what `prepare` gave cannot teach this task."""

    def gold(self, sentence: Sentence, column: str = "") -> list[str] | None:
        """The right answers in `column`, or in the sentence's chosen one; `None` if it has no such column."""
        return sentence.columns.get(column or sentence.column or "")

    def to_labels(self, answers: Sequence[str], scheme: str) -> list[str]:
        """The labels that teach these answers. `scheme` is the span scheme. The answer `""` is unknown, and stays."""
        return list(answers)

    def label_set(self, seen: Collection[str], scheme: str, *, by_character: bool = False) -> tuple[str, ...]:
        """The labels that a head chooses among, given those of its training text."""
        return tuple(sorted(seen))

    def learn_forms(self, sentences: Iterable[Sentence]) -> dict[str, str]:
        """Whatever spellings `to_answers` needs, by their folded form."""
        return {}

    def column_for(self, labels: Collection[str]) -> str:
        """`column`, for a head with these labels."""
        return self.column

    def repair(self, labels: list[str]) -> list[str]:
        """A valid sequence, from the labels of a tagger that may give any label after any other."""
        return labels

    def to_answers(self, tokens: Sequence[str], labels: list[str], forms: Mapping[str, str]) -> list[str]:
        """Each token's answer. Unless the task `recases`, it must depend on that token's label alone."""
        return labels

    def counts(self, gold: Labels, found: Labels) -> list[Counts]:
        """For each sentence, the counts whose F1 is the main figure."""
        return scores.token_counts(gold, found)

    def figures(self, gold: Labels, found: Labels, *, strict: str | None = None) -> dict[str, Any]:
        """The task's own figures in percent, beside the accuracy that all tasks report. `strict` is a span scheme."""
        return {}

    def selection_score(self, gold: Labels, found: Labels) -> float:
        """The figure by which a baseline's candidates are compared on dev."""
        return scores.total(self.counts(gold, found)).f1

    def class_of(self, answer: str) -> str:
        """The row of a confusion matrix that an answer counts in."""
        return answer
