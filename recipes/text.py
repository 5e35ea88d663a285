"""Cased English text whose licences allow commercial use, tokenised much as UD English-EWT is.

| source | text | licence |
|---|---|---|
| `wikipedia` | the training text of the `wiki` corpus | CC BY-SA |
| `masc` | NLTK's `masc_tagged`: e-mail, blogs, tweets, speech, news, fiction | free, also for commercial use |
| `state-union` | State of the Union addresses since 1975 | public domain |
| `stories` | Chesterton, Carroll and two books for children, from Project Gutenberg | public domain |
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from casetag.corpora.registry import load_corpus
from casetag.errors import MissingDataError
from casetag.text import casing
from casetag.text.sentence import Sentence
from casetag.text.tokenizer import Tokenizer

#: Corpora whose dev and test sentences must stay unseen. All of WikiGold is test.
HELD_OUT = ("ud-en-ewt", "uner-en-ewt", "wiki", "wikineural-en", "btc", "wnut17", "wikigold")

_FIRST_ADDRESS = "1975"
_AUTHORS = ("bryant", "burgess", "carroll", "chesterton")
_STAGE_DIRECTION = re.compile(r"(?i)[([](applause|laughter)[^)\]]*[)\]]")
_SHORTEST, _LONGEST = 3, 80
_SPELLINGS = {
    **dict.fromkeys(["``", "''", "“", "”"], '"'),
    **dict.fromkeys(["`", "‘"], "'"),
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}
_HYPHENATED = re.compile(r"[^\W_]+(-[^\W\d_]+)+")
# The English Web Treebank splits a word at its hyphens, but not after these.
_BOUND_PREFIX = re.compile(r"(?i)(e|anti|co|counter|ex|inter|mid|mm|multi|neo|non|post|pre|pro|re|semi|sub|uh|un)-")
# MASC's tokenizer did not know the curly apostrophe, and cut `don’t` into three.
_BROKEN_CLITIC = re.compile(r"\w ' (s|t|d|m|ll|re|ve)\b")


@cache
def held_out() -> list[Sentence]:
    """Every dev and test sentence of the written corpora."""
    return [sentence for corpus in map(load_corpus, HELD_OUT) for sentence in (*corpus.dev, *corpus.test)]


def free_text(source: str) -> list[Sentence]:
    """Every usable sentence of a source once, with no sentence of a dev or test set."""
    return clean(WRITTEN[source](), held_out=held_out())


def clean(sentences: Iterable[Sentence], *, held_out: Iterable[Sentence]) -> list[Sentence]:
    """Respell each sentence, and drop those that are held out, repeated or not carefully cased prose."""
    seen, kept = {fingerprint(sentence.tokens) for sentence in held_out}, []
    for sentence in map(respell, sentences):
        key = fingerprint(sentence.tokens)
        if key not in seen and is_cased_prose(sentence.tokens):
            seen.add(key)
            kept.append(sentence)
    return kept


def fingerprint(tokens: Iterable[str]) -> str:
    """A sentence's letters and digits in lowercase, which two tokenisations of it share."""
    return "".join(filter(str.isalnum, "".join(_SPELLINGS.get(token, token) for token in tokens).casefold()))


def respell(sentence: Sentence) -> Sentence:
    """The tokens with plain quotes and brackets, and hyphenated words split."""
    tokens: list[str] = []
    for written in sentence.tokens:
        token = _SPELLINGS.get(written, written).replace("’", "'")
        tokens += re.split("(-)", token) if _HYPHENATED.fullmatch(token) and not _BOUND_PREFIX.match(token) else [token]
    return Sentence(tokens)


def is_cased_prose(tokens: Sequence[str]) -> bool:
    """Whether the writer used capitals with care. Where they did not, a cased teacher misses the names."""
    words = [token for token in tokens if token[:1].isalpha()]
    return (
        _SHORTEST <= len(tokens) <= _LONGEST
        and 2 * len(words) > len(tokens)
        and all(tokens)
        and casing.has_capital(words[0])
        and "i" not in words
        and not casing.is_shouted(words)
        and not _BROKEN_CLITIC.search(" ".join(tokens))
    )


def _nltk_corpus(name: str) -> Any:
    import nltk

    corpus = getattr(nltk.corpus, name)
    try:
        corpus.ensure_loaded()
    except LookupError:
        raise MissingDataError(
            f"NLTK cannot open {name}; run `python -m nltk.downloader {name}`, "
            "or point NLTK_DATA at a copy that only you can write"
        ) from None
    return corpus


def _masc() -> Iterator[Sentence]:
    corpus = _nltk_corpus("masc_tagged")
    for genre in corpus.categories():
        # Scripts write names in capitals, and spam much else.
        if genre not in ("movie-script", "spam"):
            yield from (Sentence(token for token, _ in pairs) for pairs in corpus.tagged_sents(categories=genre))


def _sentences(texts: Iterable[str]) -> Iterator[Sentence]:
    tokenizer = Tokenizer()
    for text in texts:
        for offsets in tokenizer.sentences(text):
            yield Sentence(tokenizer.forms(text, offsets))


def _state_union() -> Iterator[Sentence]:
    corpus = _nltk_corpus("state_union")
    return _sentences(_STAGE_DIRECTION.sub("", corpus.raw(file)) for file in corpus.fileids() if file >= _FIRST_ADDRESS)


def _stories() -> Iterator[Sentence]:
    corpus = _nltk_corpus("gutenberg")
    books = (corpus.raw(file) for file in corpus.fileids() if file.startswith(_AUTHORS))
    # Underscores stand for italics.
    return _sentences(" ".join(part.split()).replace("_", "") for book in books for part in re.split(r"\n\s*\n", book))


WRITTEN: dict[str, Callable[[], Iterable[Sentence]]] = {
    "wikipedia": lambda: load_corpus("wiki").train,
    "masc": _masc,
    "state-union": _state_union,
    "stories": _stories,
}
