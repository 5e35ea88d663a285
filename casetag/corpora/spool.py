"""Corpora too large for memory, behind the same `Sequence` as a list."""

import hashlib
import json
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, starmap
from typing import overload

import numpy as np

from casetag.text.sentence import Sentence

TOKENS_IN_MEMORY = 500_000
_ROWS_AT_ONCE = 64


def _encode(sentence: Sentence) -> bytes:
    return json.dumps([sentence.tokens, sentence.columns, sentence.column]).encode()


def _decode(stored: bytes) -> Sentence:
    tokens, columns, column = json.loads(stored)
    return Sentence(tokens, columns=columns, column=column)


class DiskCorpus(Sequence[Sentence]):
    """Sentences in a temporary SQLite database, which threads may share."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        # Cached statements are not safe to share among threads (CPython issue 118172).
        self._rows = sqlite3.connect("", check_same_thread=False, cached_statements=0)
        weakref.finalize(self, self._rows.close)
        try:
            with self._rows as rows:
                rows.execute("CREATE TABLE sentences (json)")
                self._count = rows.executemany(
                    "INSERT INTO sentences VALUES (?)", zip(map(_encode, sentences))
                ).rowcount
        except sqlite3.OperationalError as error:
            raise OSError(f"the corpus cannot be kept in the temporary folder: {error}; set TMPDIR") from None

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sentence]: ...
    def __getitem__(self, index: int | slice) -> Sentence | list[Sentence]:
        at = range(len(self))[index]
        if isinstance(at, range):
            return [self[position] for position in at]
        (stored,) = self._rows.execute("SELECT json FROM sentences WHERE rowid = ?", (at + 1,)).fetchone()
        return _decode(stored)

    def __iter__(self) -> Iterator[Sentence]:
        # A query for each sentence would take a third of the time of preparing a training.
        for done in range(0, self._count, _ROWS_AT_ONCE):
            query = "SELECT json FROM sentences WHERE rowid > ? ORDER BY rowid LIMIT ?"
            yield from starmap(_decode, self._rows.execute(query, (done, _ROWS_AT_ONCE)).fetchall())


def spool(sentences: Iterable[Sentence], *, tokens_in_memory: int = TOKENS_IN_MEMORY) -> Sequence[Sentence]:
    """Read the sentences once: into a list while they are few, else onto disk."""
    if isinstance(sentences, Sequence):
        return sentences
    remaining, held, tokens = iter(sentences), [], 0
    for sentence in remaining:
        held.append(sentence)
        tokens += len(sentence)
        if tokens > tokens_in_memory:
            return DiskCorpus(chain(held, remaining))
    return held


def hold_out(sentences: Sequence[Sentence], *, seed: int) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
    """Split off a seeded tenth, and at least one sentence, as a dev set. A lone sentence serves as both."""
    if len(sentences) < 2:
        return sentences, sentences
    is_dev = np.random.default_rng(seed).permutation(len(sentences)) < max(1, len(sentences) // 10)
    train, dev = (spool(compress(sentences, chosen)) for chosen in (~is_dev, is_dev))
    return train, dev


def fingerprint(*parts: Iterable[Sentence]) -> str:
    """A short digest of the text and labels, to tell whether stored work was done on the same data."""
    digest = hashlib.sha256()
    for part in parts:
        for sentence in part:
            digest.update(_encode(sentence))
        digest.update(b"\n")
    return digest.hexdigest()[:16]
