"""From tokens to answers: the case in which each head reads them, and the rules that follow the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from casetag.corpora.flavors import get_flavor
from casetag.rewriting.capitals import Recaser, is_caseless
from casetag.runtime.batching import Batch, groups
from casetag.runtime.decoding import Scores
from casetag.runtime.labels import Output
from casetag.runtime.model import Model
from casetag.runtime.prediction import GROUP_UNITS, STRETCH_UNITS, Prediction, Scorer, decode, score
from casetag.text import casing, spans
from casetag.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class Labeller:
    """A model that is ready to run. Raw text and given tokens both get their answers from it.

    Attributes:
        model: The trained model.
        scorer: What runs it.
        tokenizer: What cuts raw text as its training corpus was cut.
        recaser: The rules around its truecasing head, with the word list.
        further: The head of dates, amounts and the like, if its entities are to join the names.
        truecaser: What a model of a truecasing flavor passes its input through.
    """

    model: Model
    scorer: Scorer
    tokenizer: Tokenizer
    recaser: Recaser
    further: Output | None = None
    truecaser: "Labeller | None" = None

    def in_training_case(self, batch: Batch) -> Batch:
        """The tokens as the model's casing flavor reads them: unchanged, lowercased or truecased."""
        flavor = get_flavor(self.model.settings.training.casing)
        return flavor.transform(batch, self.truecaser._guess_capitals if self.truecaser else None)

    def _guess_capitals(self, batch: Batch) -> list[list[str]]:
        head = next(output for output in self.model.outputs if output.task.recases)
        return [prediction.labels for prediction in self.predict(batch, [head])[0]]

    def score(self, batch: Batch, outputs: Sequence[Output], *, window: int = STRETCH_UNITS) -> list[Scores]:
        """For each output, the (units, labels) scores of the sentences, each in the case that its head reads."""
        model, scorer, batch = self.model, self.scorer, self.in_training_case(batch)
        texts = list(map("".join, batch))
        if casing.fold(whole := "".join(texts)) == whole:
            return score(model, scorer, batch, outputs, window=window)
        has_capitals = [casing.fold(text) != text for text in texts]
        # A head that learns from well-written text reads it lowercased, so a sentence with capitals takes two passes.
        caseless = [output for output in outputs if output.task.learns_from_text]
        if len(caseless) == len(outputs):
            return score(model, scorer, list(map(casing.fold_each, batch)), outputs, window=window)
        if model.settings.features.fold_shouting:
            shouts = [has and casing.upper(text) == text for has, text in zip(has_capitals, texts, strict=True)]
            batch = [casing.fold_each(one) if is_so else one for one, is_so in zip(batch, shouts, strict=True)]
            has_capitals = [has and not is_so for has, is_so in zip(has_capitals, shouts, strict=True)]
        scores = score(model, scorer, batch, outputs, window=window)
        if caseless:
            folded = list(map(casing.fold_each, compress(batch, has_capitals)))
            again = score(model, scorer, folded, caseless, window=window)
            rows = np.flatnonzero(np.repeat(has_capitals, list(map(len, batch))))
            for output, redone in zip(caseless, again, strict=True):
                scores[outputs.index(output)][rows] = redone
        return scores

    def needed(self, outputs: Sequence[Output]) -> list[Output]:
        """The outputs, and then the head of further entity types if it is to join their entities."""
        is_joined = self.further not in outputs and any(output.task.has_spans for output in outputs)
        return [*outputs, self.further] if self.further and is_joined else list(outputs)

    def answers(
        self, batch: Batch, outputs: Sequence[Output], scores: Sequence[Scores], *, confidence: bool
    ) -> list[list[Prediction]]:
        """For each output, each sentence's prediction, from the scores of all the `needed` heads."""
        found = [
            decode(self.model, output, batch, one, confidence=confidence)
            for output, one in zip(self.needed(outputs), scores, strict=True)
        ]
        for at, output in enumerate(outputs):
            if output.task.has_spans and len(found) > len(outputs):
                found[at] = list(map(_joined, found[at], found[-1]))
            if output.task.has_spans and self.recaser.words.entities:
                found[at] = list(map(self._with_listed_entities, batch, found[at]))
        return found[: len(outputs)]

    def _with_listed_entities(self, tokens: Sequence[str], found: Prediction) -> Prediction:
        """With the word list's entities, which are certain."""
        labels = self.recaser.words.mark(tokens, found.labels)
        if labels is found.labels or not found.confidence:
            return found._replace(labels=labels)
        listed = zip(self.recaser.words.mark(tokens, [spans.OUTSIDE] * len(tokens)), found.confidence, strict=True)
        return Prediction(labels, [value if tag == spans.OUTSIDE else 1.0 for tag, value in listed])

    def predict(self, batch: Batch, outputs: Sequence[Output], *, confidence: bool = False) -> list[list[Prediction]]:
        """For each output, a prediction for each sentence of tokens. A truecaser's are its bare guesses."""
        predictions: list[list[Prediction]] = [[] for _ in outputs]
        for group in groups(batch, GROUP_UNITS):
            answers = self.answers(group, outputs, self.score(group, self.needed(outputs)), confidence=confidence)
            for found, more in zip(predictions, answers, strict=True):
                found += more
        return predictions

    def label(
        self, batch: Batch, outputs: Sequence[Output], *, keep_capitals: bool, confidence: bool = False
    ) -> list[list[Prediction]]:
        """As `predict`, with the recasing rules applied to a truecaser's guesses."""

        def recased(tokens: Sequence[str], guess: Prediction) -> Prediction:
            keep = keep_capitals and not is_caseless(tokens)
            return guess._replace(labels=self.recaser.tokens(tokens, guess.labels, keep_capitals=keep))

        return [
            list(map(recased, batch, found)) if output.task.recases else found
            for output, found in zip(outputs, self.predict(batch, outputs, confidence=confidence), strict=True)
        ]


def _joined(names: Prediction, further: Prediction) -> Prediction:
    """The entities of both heads. Of two that overlap, the name stays."""
    labels, confidence = list(names.labels), names.confidence and list(names.confidence)
    for _, start, end in spans.to_spans(further.labels):
        if set(labels[start:end]) == {spans.OUTSIDE}:
            labels[start:end] = further.labels[start:end]
            if confidence and further.confidence:
                confidence[start:end] = further.confidence[start:end]
    return Prediction(labels, confidence)
