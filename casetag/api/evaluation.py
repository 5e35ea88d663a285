"""A model's scores on labelled text, in each casing, and the mistakes behind them."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, Protocol

from casetag.api import inputs
from casetag.api.mistakes import Mistake, find_mistakes
from casetag.errors import InputError, SettingsError
from casetag.metrics.scores import Labels, token_counts, total
from casetag.runtime.batching import Batch
from casetag.runtime.labels import Output
from casetag.runtime.model import Model
from casetag.runtime.prediction import Prediction
from casetag.text import casing, spans
from casetag.text.sentence import Sentence

logger = logging.getLogger(__name__)

Report = dict[str, dict[str, Any]]


class Scored(Protocol):
    """What scoring asks of a `Tagger`."""

    @property
    def model(self) -> Model: ...

    def predict(self, sentences: Batch, *, column: str, keep_capitals: bool) -> list[list[str]]: ...

    def predictions(self, batch: Batch, outputs: Sequence[Output], *, confidence: bool) -> list[list[Prediction]]: ...


def without_labels(tags: Labels, ignored: Collection[str]) -> list[list[str]]:
    """Span tags with those of the ignored labels made `O`."""
    return [[spans.OUTSIDE if tag[2:] in ignored else tag for tag in sentence] for sentence in tags]


def _closest_output(sentences: Sequence[Sentence], outputs: Sequence[Output], rename: Mapping[str, str]) -> Output:
    """The output whose labels the sentences have; for text with no labels, one that needs none."""
    tags = Counter(rename.get(tag, tag) for sentence in sentences for tag in sentence.tags)

    def overlap(output: Output) -> int:
        if not tags:
            return output.task.learns_from_text
        return -1 if output.task.recases else sum(tags[label] for label in output.labels)

    return max(outputs, key=overlap)


def _answers(sentences: Sequence[Sentence], output: Output) -> Iterator[list[str]]:
    """The right answers. Of CoNLL-U's two tag columns, it takes the kind that the output gives."""
    for number, sentence in enumerate(sentences, 1):
        is_open = not output.task.learns_from_text and (output.head.column or sentence.column in ("upos", "xpos"))
        answers = (is_open and sentence.columns.get(output.column)) or output.task.gold(sentence) or []
        if len(answers) != len(sentence):
            raise InputError(f"test sentence {number} has no labels")
        yield answers


def _scheme_of(gold: Labels) -> str:
    """The span scheme in which most of these spans are well formed."""
    return max(
        sorted(spans.SCHEMES, key=lambda scheme: scheme != "iob2"),
        key=lambda scheme: sum(len(spans.to_spans(tags, strict=scheme)) for tags in gold),
    )


def _renamed_spans(tags: Sequence[str], rename: Mapping[str, str], scheme: str | None) -> list[str]:
    """IOB2 tags. The spans are read first, so that neighbours which come to share a label stay apart."""
    renamed = (one._replace(label=rename.get(one.label, one.label)) for one in spans.to_spans(tags, strict=scheme))
    return spans.from_spans((span for span in renamed if span.label != spans.OUTSIDE), len(tags))


class Evaluation:
    """One head of a tagger on some test sentences. The options are those of `Tagger.evaluate`.

    Of `outputs`, it takes the one whose labels the sentences have.
    """

    def __init__(
        self,
        tagger: Scored,
        test: Iterable[Sentence],
        outputs: Sequence[Output],
        *,
        ignore: Collection[str] = (),
        strict: str | bool | None = None,
        rename: Mapping[str, str] | None = None,
    ) -> None:
        sentences, rename = inputs.corpus(test, "test"), rename or {}
        self.tagger, self.output, self.ignore = tagger, _closest_output(sentences, outputs, rename), ignore
        self.task, column = self.output.task, self.output.column
        if (ignore or strict) and not self.task.has_spans:
            raise SettingsError(f"ignore and strict are for entities, but the answers being scored are {column}")
        if rename and self.task.recases:
            raise SettingsError(f"there are no labels to map: the answers being scored are {column}")
        sentences = list(self.task.prepare(sentences))
        self.tokens, answers = inputs.token_lists(sentences), list(_answers(sentences, self.output))
        if not any(self.tokens):
            raise InputError("there are no test tokens")
        if self.task.has_spans:
            scheme = _scheme_of(answers) if strict is True else strict or None
            self.gold = without_labels([_renamed_spans(tags, rename, scheme) for tags in answers], ignore)
        else:
            self.gold = [[rename.get(tag, tag) for tag in tags] for tags in answers]
        if not self.task.recases:
            self._warn_of_labels(answers, rename)

    def _warn_of_labels(self, answers: Labels, rename: Mapping[str, str]) -> None:
        written = {self.task.class_of(tag) for tags in answers for tag in tags}
        known = set(map(self.task.class_of, self.output.labels))
        for verb, asked, there in (("map", rename, written), ("ignore", self.ignore, {*written, *known})):
            for label in sorted(set(asked) - there - set(rename.values() if verb == "ignore" else ())):
                logger.warning("there is no %s to %s; the labels are %s", label, verb, " ".join(sorted(there)))
        # A span counts once, by its first tag.
        counted = (tag for tags in self.gold for tag in tags if not (self.task.has_spans and tag.startswith("I-")))
        if unseen := Counter(label for label in map(self.task.class_of, counted) if label not in known):
            names = " ".join(sorted(unseen)[:12])
            logger.warning("%d test labels were never seen in training, and count as wrong: %s", unseen.total(), names)

    def _predict(self, batch: Batch) -> list[list[str]]:
        found = self.tagger.predict(batch, column=self.output.column, keep_capitals=False)
        return list(map(spans.convert, without_labels(found, self.ignore))) if self.task.has_spans else found

    @cached_property
    def _as_written(self) -> list[list[str]]:
        return self._predict(self.tokens)

    def report(self) -> Report:
        """For each casing its figures in percent, with the task's main one as `score` too."""
        known = set(self.tagger.model.known_words.split("\n"))
        is_new = [casing.fold(word) not in known for tokens in self.tokens for word in tokens]
        report: Report = {}
        for name, change in casing.TEST_CASINGS.items():
            found = self._predict([list(map(change, tokens)) for tokens in self.tokens])
            pairs = (pair for sides in zip(self.gold, found, strict=True) for pair in zip(*sides, strict=True))
            new = [wanted == given for wanted, given in compress(pairs, is_new)]
            figures = self.task.figures(self.gold, found) | {
                "accuracy": total(token_counts(self.gold, found)).f1,
                "oov_accuracy": 100 * sum(new) / len(new) if new else None,
                "tokens": len(is_new),
                "oov_tokens": len(new),
            }
            report[name] = {"score": figures[self.task.score], **figures}
        return report

    def classes(self) -> tuple[Labels, Labels]:
        """Each token's gold and predicted row of a confusion matrix, on the text as written."""
        sides = self.gold, self._as_written
        gold, found = ([list(map(self.task.class_of, labels)) for labels in side] for side in sides)
        return gold, found

    def mistakes(self) -> Iterator[Mistake]:
        """Each wrong tag or span in the text as written."""
        (guesses,) = self.tagger.predictions(self.tokens, [self.output], confidence=True)
        found = (guess._replace(labels=labels) for guess, labels in zip(guesses, self._as_written, strict=True))
        return find_mistakes(zip(self.tokens, self.gold, found, strict=True), has_spans=self.task.has_spans)
