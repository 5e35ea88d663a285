"""Corpora too large for memory, behind the same `Sequence` as a list."""

import hashlib
import json
import os
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import overload

import numpy as np

from casetag.text.sentence import Sentence

TOKENS_IN_MEMORY = 500_000


def _encode(sentence: Sentence) -> bytes:
    return json.dumps([sentence.tokens, sentence.columns, sentence.column]).encode()


class DiskCorpus(Sequence[Sentence]):
    """Sentences in an unnamed temporary file. Memory holds eight bytes for each."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as this object)
        weakref.finalize(self, self._file.close)
        self._offsets = array("q", [0])
        for sentence in sentences:
            self._offsets.append(self._offsets[-1] + self._file.write(_encode(sentence)))
        self._file.flush()

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @overload
    def __getitem__(self, index: int) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sentence]: ...
    def __getitem__(self, index: int | slice) -> Sentence | list[Sentence]:
        at = range(len(self))[index]
        if isinstance(at, range):
            return [self[position] for position in at]
        start, end = self._offsets[at : at + 2]
        # pread keeps no file position, so tf.data's threads can share the file.
        tokens, columns, column = json.loads(os.pread(self._file.fileno(), end - start, start))
        return Sentence(tokens, columns=columns, column=column)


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
    train, dev = (spool(sentences[int(at)] for at in np.flatnonzero(chosen)) for chosen in (~is_dev, is_dev))
    return train, dev


def fingerprint(*parts: Iterable[Sentence]) -> str:
    """A short digest of the text and labels, to tell whether stored work was done on the same data."""
    digest = hashlib.sha256()
    for part in parts:
        for sentence in part:
            digest.update(_encode(sentence))
        digest.update(b"\n")
    return digest.hexdigest()[:16]
