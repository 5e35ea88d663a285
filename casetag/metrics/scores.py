"""Scores, in percent. Each is a function of counts summed over sentences, which is what a bootstrap resamples."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import eq

from casetag.errors import InputError
from casetag.text.casing import has_capital
from casetag.text.spans import to_spans

Labels = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Counts:
    """How many items were found, how many were there to find, and how many of those found were right."""

    right: int = 0
    found: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.right + other.right, self.found + other.found, self.gold + other.gold)

    @property
    def precision(self) -> float:
        return 100 * self.right / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.right / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        """Where every token counts once as found and once as gold, this is accuracy."""
        return 200 * self.right / (self.found + self.gold) if self.right else 0.0

    def summary(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, "support": self.gold}


def total(counts: Iterable[Counts]) -> Counts:
    """The sum of many counts."""
    return sum(counts, Counts())


def _pairs(gold: Labels, predicted: Labels) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    if len(gold) != len(predicted):
        raise InputError(f"{len(gold)} gold sentences but {len(predicted)} predicted ones")
    for number, (wanted, given) in enumerate(zip(gold, predicted, strict=True), 1):
        if len(wanted) != len(given):
            raise InputError(f"sentence {number} has {len(wanted)} gold labels but {len(given)} predicted ones")
        yield wanted, given


def token_counts(gold: Labels, predicted: Labels) -> list[Counts]:
    """For each sentence, the tokens tagged right."""
    return [Counts(sum(map(eq, wanted, given)), len(given), len(wanted)) for wanted, given in _pairs(gold, predicted)]


def token_counts_by_label(gold: Labels, predicted: Labels) -> dict[str, Counts]:
    """For each label, its counts over all tokens."""
    pairs = Counter(pair for wanted, given in _pairs(gold, predicted) for pair in zip(wanted, given, strict=True))
    found, there = Counter[str](), Counter[str]()
    for (wanted, given), count in pairs.items():
        there[wanted] += count
        found[given] += count
    return {label: Counts(pairs[label, label], found[label], there[label]) for label in sorted(found + there)}


def span_counts(gold: Labels, predicted: Labels, *, strict: str | None = None) -> list[Counts]:
    """For each sentence, the spans whose label and both ends are right."""
    spans = ([set(to_spans(tags, strict=strict)) for tags in pair] for pair in _pairs(gold, predicted))
    return [Counts(len(wanted & given), len(given), len(wanted)) for wanted, given in spans]


def span_counts_by_label(gold: Labels, predicted: Labels, *, strict: str | None = None) -> dict[str, Counts]:
    """For each span label, its counts over all sentences."""
    right, found, there = Counter[str](), Counter[str](), Counter[str]()
    for pair in _pairs(gold, predicted):
        wanted, given = (set(to_spans(tags, strict=strict)) for tags in pair)
        for counter, spans in ((right, wanted & given), (found, given), (there, wanted)):
            counter.update(span.label for span in spans)
    return {label: Counts(right[label], found[label], there[label]) for label in sorted(found + there)}


def capital_counts(gold: Labels, predicted: Labels) -> list[Counts]:
    """For each sentence, the words that hold a capital; one is right only if it matches exactly.

    This is Susanto et al.'s word-level score, in which a sentence's first word counts too.
    """
    return [
        Counts(
            sum(has_capital(word) for word, other in zip(wanted, given, strict=True) if word == other),
            sum(map(has_capital, given)),
            sum(map(has_capital, wanted)),
        )
        for wanted, given in _pairs(gold, predicted)
    ]


def capital_letter_counts(gold: Labels, predicted: Labels) -> list[Counts]:
    """`capital_counts` over characters: the score of Kuster et al.'s Table 1."""
    return capital_counts(["".join(words) for words in gold], ["".join(words) for words in predicted])


def weighted_f1(gold: Labels, predicted: Labels) -> float:
    """The mean of each tag's F1, weighted by how often the tag is the gold one."""
    # Not scikit-learn's, which casetag-lite lacks; a test holds the two together.
    by_label = token_counts_by_label(gold, predicted).values()
    return sum(counts.f1 * counts.gold for counts in by_label) / max(total(by_label).gold, 1)
