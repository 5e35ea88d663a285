"""From raw text to documents."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from casetag import limits
from casetag.api.document import Document, TaggedSentence
from casetag.api.engine import Engine
from casetag.api.recasing import Recaser, is_caseless
from casetag.errors import LimitError
from casetag.runtime.labels import Output
from casetag.text import casing
from casetag.text.tokenizer import Offsets

#: Text with no sentence end in sight is cut after this many tokens.
_LONGEST_SENTENCE = 4096
_LINE_END = re.compile(r"\r\n?|\n")


def _split(engine: Engine, text: str) -> list[list[Offsets]]:
    if not isinstance(text, str):
        raise TypeError(f"raw text is a string, not a {type(text).__name__}; for lists of tokens, call predict")
    if len(text) > limits.LINE_CHARACTERS:
        raise LimitError(f"the text is over {limits.LINE_CHARACTERS:,} characters; pass it in parts")
    sentences = engine.tokenizer.sentences(text)
    return [one[at : at + _LONGEST_SENTENCE] for one in sentences for at in range(0, len(one), _LONGEST_SENTENCE)]


def _forms(engine: Engine, text: str, offsets: Sequence[Offsets], *, same_length: bool) -> list[str]:
    typed = [text[start:end] for start, end in offsets]
    forms = list(map(engine.tokenizer.form, typed))
    if same_length and forms != typed:
        return [form if len(form) == len(word) else word for form, word in zip(forms, typed, strict=True)]
    return forms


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


def annotate(
    engine: Engine,
    texts: Sequence[str],
    outputs: Sequence[Output],
    recaser: Recaser,
    *,
    keep_capitals: bool = True,
    confidence: bool = True,
) -> list[Document]:
    """Tokenise and tag some texts in one batch."""
    truecases = any(output.head.task == "truecase" for output in outputs)
    splits = [_split(engine, text) for text in texts]
    batch = [
        _forms(engine, text, offsets, same_length=truecases)
        for text, sentences in zip(texts, splits, strict=True)
        for offsets in sentences
    ]
    names, answers = (
        [output.column for output in outputs],
        zip(*engine.predict(batch, outputs, confidence=confidence), strict=True),
    )
    documents = []
    for text, sentences in zip(texts, splits, strict=True):
        keeps = _in_mixed_case(text, sentences) if truecases and keep_capitals else [False] * len(sentences)
        tagged = []
        for offsets, keep in zip(sentences, keeps, strict=True):
            columns = dict(zip(names, next(answers), strict=True))
            if guess := columns.get("truecased"):
                words = recaser.sentence(text, offsets, guess.labels, keep_capitals=keep)
                columns["truecased"] = replace(guess, labels=words)
            tagged.append(TaggedSentence(offsets, columns))
        documents.append(Document(text, tagged))
    return documents
