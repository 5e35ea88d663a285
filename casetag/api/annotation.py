"""From raw text to documents, and from tokens to their labels."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from casetag import limits
from casetag.api import inputs
from casetag.api.document import Document, TaggedSentence
from casetag.api.engine import Engine
from casetag.api.recasing import is_caseless
from casetag.runtime.batching import Batch
from casetag.runtime.labels import Output
from casetag.runtime.predictor import Prediction
from casetag.text import casing
from casetag.text.tokenizer import Offsets

#: Text with no sentence end in sight is cut after this many tokens.
_LONGEST_SENTENCE = 4096
_LINE_END = re.compile(r"\r\n?|\n")


def _split(engine: Engine, text: str) -> list[list[Offsets]]:
    inputs.check_text(text)
    sentences = engine.tokenizer.sentences(text)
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


def predict_tokens(
    engine: Engine, batch: Batch, outputs: Sequence[Output], *, keep_capitals: bool, confidence: bool = False
) -> list[list[Prediction]]:
    """For each output, each sentence's answers, with a truecaser's rules applied."""

    def recased(tokens: Sequence[str], guess: Prediction) -> Prediction:
        keep = keep_capitals and not is_caseless(tokens)
        return replace(guess, labels=engine.recaser.tokens(tokens, guess.labels, keep_capitals=keep))

    return [
        list(map(recased, batch, found)) if output.head.task == "truecase" else found
        for output, found in zip(outputs, engine.predict(batch, outputs, confidence=confidence), strict=True)
    ]


def label_tokens(
    engine: Engine, batch: Batch, outputs: Sequence[Output], *, keep_capitals: bool
) -> list[list[list[str]]]:
    """Just the labels of `predict_tokens`."""
    answers = predict_tokens(engine, batch, outputs, keep_capitals=keep_capitals)
    return [[prediction.labels for prediction in found] for found in answers]


def annotate(
    engine: Engine, texts: Sequence[str], outputs: Sequence[Output], *, keep_capitals: bool, confidence: bool = True
) -> list[Document]:
    """Tokenise and tag some texts in one batch."""
    splits, form = [_split(engine, text) for text in texts], engine.tokenizer.form
    batch = [
        [form(text[start:end]) for start, end in offsets]
        for text, sentences in zip(texts, splits, strict=True)
        for offsets in sentences
    ]
    names = [output.column for output in outputs]
    answers = zip(*engine.predict(batch, outputs, confidence=confidence), strict=True)
    keep_capitals = keep_capitals and "truecased" in names
    documents = []
    for text, sentences in zip(texts, splits, strict=True):
        keeps = _in_mixed_case(text, sentences) if keep_capitals else [False] * len(sentences)
        tagged = []
        for offsets, keep in zip(sentences, keeps, strict=True):
            columns = dict(zip(names, next(answers), strict=True))
            if guess := columns.get("truecased"):
                words = engine.recaser.sentence(text, offsets, guess.labels, keep_capitals=keep)
                columns["truecased"] = replace(guess, labels=words)
            tagged.append(TaggedSentence(offsets, columns))
        documents.append(Document(text, tagged))
    return documents
