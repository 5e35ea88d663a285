"""From tokens to answers: the case in which each head reads them, and the rules that follow the model."""

from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from casetag.api.recasing import is_caseless
from casetag.runtime.batching import Batch, groups
from casetag.runtime.decoding import Scores
from casetag.runtime.labels import Output
from casetag.runtime.prediction import GROUP_UNITS, STRETCH_UNITS, Prediction, decode, score
from casetag.text import casing, spans

if TYPE_CHECKING:
    from casetag.api.tagger import Tagger


def score_tokens(
    tagger: "Tagger", batch: Batch, outputs: Sequence[Output], *, window: int = STRETCH_UNITS
) -> list[Scores]:
    """For each output, the (units, labels) scores of the sentences, each in the case that its head reads."""
    model, scorer, batch = tagger.model, tagger.scorer, tagger.in_training_case(batch)
    has_capitals = [casing.fold(text) != text for text in map("".join, batch)]
    if not any(has_capitals):
        return score(model, scorer, batch, outputs, window=window)
    # A head that learns from well-written text reads it lowercased, so a sentence with capitals takes a second pass.
    caseless = [output for output in outputs if output.task.learns_from_text]
    if len(caseless) == len(outputs):
        return score(model, scorer, list(map(casing.fold_each, batch)), outputs, window=window)
    if model.settings.features.fold_shouting:
        is_shouted = list(map(casing.is_shouted, batch))
        batch = [casing.fold_each(one) if shouts else one for one, shouts in zip(batch, is_shouted, strict=True)]
        has_capitals = [has and not shouts for has, shouts in zip(has_capitals, is_shouted, strict=True)]
    scores = score(model, scorer, batch, outputs, window=window)
    if caseless:
        folded = list(map(casing.fold_each, compress(batch, has_capitals)))
        again = score(model, scorer, folded, caseless, window=window)
        for output, redone in zip(caseless, again, strict=True):
            scores[outputs.index(output)][np.repeat(has_capitals, list(map(len, batch)))] = redone
    return scores


def needed(tagger: "Tagger", outputs: Sequence[Output]) -> list[Output]:
    """The outputs, and then the head of further entity types if it is to join their entities."""
    further = tagger.model.further_entities if tagger.entities == "all" else None
    is_joined = further and further not in outputs and any(output.task.has_spans for output in outputs)
    return [*outputs, further] if further and is_joined else list(outputs)


def _joined(names: Prediction, further: Prediction) -> Prediction:
    """The entities of both heads. Of two that overlap, the name stays."""
    labels, confidence = list(names.labels), names.confidence and list(names.confidence)
    for _, start, end in spans.to_spans(further.labels):
        if set(labels[start:end]) == {spans.OUTSIDE}:
            labels[start:end] = further.labels[start:end]
            if confidence and further.confidence:
                confidence[start:end] = further.confidence[start:end]
    return Prediction(labels, confidence)


def _with_words(tagger: "Tagger", tokens: Sequence[str], found: Prediction) -> Prediction:
    """With the word list's entities, which are certain."""
    labels = tagger.recaser.words.mark(tokens, found.labels)
    if labels is found.labels or not found.confidence:
        return found._replace(labels=labels)
    listed = tagger.recaser.words.mark(tokens, [spans.OUTSIDE] * len(tokens))
    confidence = [value if tag == spans.OUTSIDE else 1.0 for tag, value in zip(listed, found.confidence, strict=True)]
    return Prediction(labels, confidence)


def answers(
    tagger: "Tagger", batch: Batch, outputs: Sequence[Output], scores: Sequence[Scores], *, confidence: bool
) -> list[list[Prediction]]:
    """For each output, each sentence's prediction, from the scores of all the `needed` heads."""
    found = [
        decode(tagger.model, output, batch, one, confidence=confidence)
        for output, one in zip(needed(tagger, outputs), scores, strict=True)
    ]
    for at, output in enumerate(outputs):
        if output.task.has_spans and len(found) > len(outputs):
            found[at] = list(map(_joined, found[at], found[-1]))
        if output.task.has_spans and tagger.recaser.words.entities:
            found[at] = [_with_words(tagger, *pair) for pair in zip(batch, found[at], strict=True)]
    return found[: len(outputs)]


def predict(tagger: "Tagger", batch: Batch, outputs: Sequence[Output], *, confidence: bool) -> list[list[Prediction]]:
    """For each output, a prediction for each sentence of tokens. A truecaser's are its bare guesses."""
    predictions: list[list[Prediction]] = [[] for _ in outputs]
    for group in groups(batch, GROUP_UNITS):
        scores = score_tokens(tagger, group, needed(tagger, outputs))
        for found, more in zip(
            predictions, answers(tagger, group, outputs, scores, confidence=confidence), strict=True
        ):
            found += more
    return predictions


def label(
    tagger: "Tagger", batch: Batch, outputs: Sequence[Output], *, keep_capitals: bool, confidence: bool = False
) -> list[list[Prediction]]:
    """As `predict`, with the recasing rules applied to a truecaser's guesses."""

    def recased(tokens: Sequence[str], guess: Prediction) -> Prediction:
        keep = keep_capitals and not is_caseless(tokens)
        return guess._replace(labels=tagger.recaser.tokens(tokens, guess.labels, keep_capitals=keep))

    return [
        list(map(recased, batch, found)) if output.task.recases else found
        for output, found in zip(outputs, predict(tagger, batch, outputs, confidence=confidence), strict=True)
    ]
