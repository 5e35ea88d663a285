"""From raw text to documents: tokenise, predict, and set the annotations."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from casetag import limits
from casetag.api import inputs
from casetag.api.document import Document, TaggedSentence
from casetag.api.recasing import is_caseless
from casetag.runtime.batching import Batch, groups
from casetag.runtime.decoding import Scores
from casetag.runtime.labels import Output
from casetag.runtime.prediction import GROUP_UNITS, Prediction, decode, score
from casetag.text import casing
from casetag.text.tokenizer import Offsets

if TYPE_CHECKING:
    from casetag.api.tagger import Tagger

#: Text with no sentence end in sight is cut after this many tokens.
_LONGEST_SENTENCE = 4096
_LINE_END = re.compile(r"\r\n?|\n")


def _split(tagger: "Tagger", text: str) -> list[list[Offsets]]:
    inputs.check_text(text)
    sentences = tagger.tokenizer.sentences(text)
    if len(text) > limits.TOKEN_CHARACTERS:
        limits.check_token_lengths(end - start for sentence in sentences for start, end in sentence)
    return [one[at : at + _LONGEST_SENTENCE] for one in sentences for at in range(0, len(one), _LONGEST_SENTENCE)]


def _in_mixed_case(text: str, sentences: Sequence[Sequence[Offsets]]) -> list[bool]:
    """For each sentence, whether its line has both capitals and small letters."""
    if not casing.has_capital(text):
        return [False] * len(sentences)
    ends = [match.end() for match in _LINE_END.finditer(text)]
    lines = [bisect_right(ends, sentence[0][0]) for sentence in sentences]
    words: dict[int, list[str]] = {}
    for line, sentence in zip(lines, sentences, strict=True):
        words.setdefault(line, []).extend(text[start:end] for start, end in sentence)
    is_mixed = {line: not is_caseless(tokens) for line, tokens in words.items()}
    return [is_mixed[line] for line in lines]


def _score(tagger: "Tagger", batch: Batch, outputs: Sequence[Output]) -> list[Scores]:
    """For each output, the (units, labels) scores of the sentences, each in the case that its head reads."""
    model, scorer, batch = tagger.model, tagger.scorer, tagger.in_training_case(batch)
    if model.settings.features.fold_shouting:
        batch = [list(map(casing.fold, tokens)) if casing.is_shouted(tokens) else tokens for tokens in batch]
    # A head that learns from well-written text reads it lowercased, so a sentence with capitals takes a second pass.
    caseless = [output for output in outputs if output.task.learns_from_text]
    has_capitals = [casing.fold(text) != text for text in map("".join, batch)] if caseless else []
    if not any(has_capitals):
        return score(model, scorer, batch, outputs)
    if len(caseless) == len(outputs):
        return score(model, scorer, [list(map(casing.fold, tokens)) for tokens in batch], outputs)
    scores = score(model, scorer, batch, outputs)
    again = score(model, scorer, [list(map(casing.fold, one)) for one in compress(batch, has_capitals)], caseless)
    rows = np.repeat(has_capitals, list(map(len, batch)))
    for output, redone in zip(caseless, again, strict=True):
        scores[outputs.index(output)][rows] = redone
    return scores


def predict(tagger: "Tagger", batch: Batch, outputs: Sequence[Output], *, confidence: bool) -> list[list[Prediction]]:
    """For each output, the model's own prediction for each sentence of tokens."""
    predictions: list[list[Prediction]] = [[] for _ in outputs]
    for group in groups(batch, GROUP_UNITS):
        for found, output, scores in zip(predictions, outputs, _score(tagger, group, outputs), strict=True):
            found += decode(tagger.model, output, group, scores, confidence=confidence)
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


def predict_tokens(engine: Any, *arguments: Any, **options: Any) -> list[list[Prediction]]:
    """Until its last users have moved to `label`."""
    return label(engine.tagger, *arguments, **options)


def label_tokens(engine: Any, *arguments: Any, **options: Any) -> list[list[list[str]]]:
    """Until its last users have moved to `Tagger.predict`."""
    return [[one.labels for one in found] for found in label(engine.tagger, *arguments, **options)]


def annotate(
    tagger: "Tagger", texts: Sequence[str], outputs: Sequence[Output], *, keep_capitals: bool, confidence: bool = True
) -> list[Document]:
    """Tokenise and tag some texts in one batch."""
    splits, form = [_split(tagger, text) for text in texts], tagger.tokenizer.form
    batch = [
        [form(text[start:end]) for start, end in offsets]
        for text, sentences in zip(texts, splits, strict=True)
        for offsets in sentences
    ]
    names = [output.column for output in outputs]
    answers = zip(*predict(tagger, batch, outputs, confidence=confidence), strict=True)
    keep_capitals = keep_capitals and "truecased" in names
    documents = []
    for text, sentences in zip(texts, splits, strict=True):
        keeps = _in_mixed_case(text, sentences) if keep_capitals else [False] * len(sentences)
        tagged = []
        for offsets, keep in zip(sentences, keeps, strict=True):
            columns = dict(zip(names, next(answers), strict=True))
            if guess := columns.get("truecased"):
                words = tagger.recaser.sentence(text, offsets, guess.labels, keep_capitals=keep)
                columns["truecased"] = guess._replace(labels=words)
            tagged.append(TaggedSentence(offsets, columns))
        documents.append(Document(text, tagged))
    return documents
