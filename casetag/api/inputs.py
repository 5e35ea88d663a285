"""Checks on what a caller passes, made before any work is done on it."""

from collections.abc import Iterable, Sequence
from math import isnan
from numbers import Real
from pathlib import Path

from casetag import limits
from casetag.corpora.spool import spool
from casetag.errors import InputError, LimitError
from casetag.text.sentence import Sentence

Tokens = Sequence[str] | Sentence


def texts(given: Iterable[str]) -> Iterable[str]:
    """Refuse one text in place of many, which would be read a character at a time."""
    if isinstance(given, str):
        raise TypeError("this takes a list of texts; for one text, call tagger(text), restore or punctuate")
    return given


def is_missing(text: object) -> bool:
    """Whether a value is what pandas and NumPy put in place of a text: `None`, NaN, `NA` or `NaT`."""
    if isinstance(text, str):
        return False
    return text is None or type(text).__name__ in ("NAType", "NaTType") or (isinstance(text, Real) and isnan(text))


def check_text(text: str) -> None:
    """Refuse what is not raw text, or is too much of it for one call."""
    if not isinstance(text, str):
        raise TypeError(f"raw text is a string, not {type(text).__name__}; for lists of tokens, call predict")
    if len(text) > limits.LINE_CHARACTERS:
        raise LimitError(f"a text may have at most {limits.LINE_CHARACTERS:,} characters; pass it in parts")


def token_lists(sentences: Iterable[Tokens]) -> list[list[str]]:
    """The tokens of each sentence."""
    batch = []
    for number, sentence in enumerate([sentences] if isinstance(sentences, str) else sentences, 1):
        if isinstance(sentence, str | bytes):
            raise TypeError('predict takes lists of tokens, as in [["a", "dog"]]; for raw text, call tagger(text)')
        tokens = sentence.tokens if isinstance(sentence, Sentence) else list(sentence)
        if len(tokens) > limits.SENTENCE_TOKENS:
            raise LimitError(f"sentence {number} has more than the limit of {limits.SENTENCE_TOKENS:,} tokens")
        try:
            characters = sum(map(str.__len__, tokens))
        except TypeError:
            raise TypeError(f"sentence {number} has a token that is not a string") from None
        if characters > limits.TOKEN_CHARACTERS:
            limits.check_token_lengths(map(len, tokens))
        if characters > limits.LINE_CHARACTERS:
            raise LimitError(f"sentence {number} has more than the limit of {limits.LINE_CHARACTERS:,} characters")
        batch.append(tokens)
    return batch


def corpus(sentences: Iterable[Sentence], role: str) -> Sequence[Sentence]:
    """The sentences, which can now be read many times. `role` is what messages call them: training, dev or test."""
    if isinstance(sentences, str | Path):
        raise TypeError(f"the {role} set is sentences, not a path; pass casetag.read({str(sentences)!r})")

    def checked(sentence: object) -> Sentence:
        if not isinstance(sentence, Sentence):
            raise TypeError(f"the {role} set holds casetag.Sentence(tokens, tags), not {type(sentence).__name__}")
        return sentence

    held = spool(sentences if isinstance(sentences, Sequence) else map(checked, sentences))
    if not held:
        raise InputError(f"there are no {role} sentences")
    checked(held[0])
    return held
