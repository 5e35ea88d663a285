"""From sentences to a network's inputs.

A batch lists each distinct word once, and `positions` says where each stands. Whatever depends on a word alone
is then computed once, however often the word occurs.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from casetag.features.contextual import Contextual
from casetag.features.keys import Keys, key_function
from casetag.features.settings import LEARNED, FeatureSettings
from casetag.features.shapes import Inputs, Shapes
from casetag.features.vectors import VectorTable
from casetag.features.vocabulary import PADDING, UNKNOWN, Vocabulary

_CACHED_WORDS = 200_000


def own_rows(kind: str) -> str:
    """The name of the input that picks a word's trainable addition to its static vector."""
    return f"{kind}-own"


def _counts(passes: Iterable[Counter[str]], keys: Keys) -> Counter[str]:
    """Each key's highest count in any one pass over the text."""
    highest = Counter[str]()
    for word_counts in passes:
        counts = Counter[str]()
        for found, count in zip(keys(list(word_counts)), word_counts.values(), strict=True):
            for key in found:
                counts[key] += count
        highest |= counts
    return highest


def _own_key(table: VectorTable, word: str) -> str:
    row = table.row(word)
    return table.words[row] if row >= 0 else word


def _trainable_keys(settings: FeatureSettings, table: VectorTable, words: Sequence[str]) -> list[Sequence[str]]:
    """The key of each word that adds a trained part to its static vector, and none for any other."""
    learns_missing = settings.missing_vectors == "learned"
    are_trained = (settings.fine_tune if table.row(word) >= 0 else learns_missing for word in words)
    return [[_own_key(table, word)] * is_trained for word, is_trained in zip(words, are_trained, strict=True)]


class Featurizer:
    """A model's vocabularies, static vectors and contextual embeddings, each under its kind."""

    def __init__(
        self,
        settings: FeatureSettings,
        vocabularies: Mapping[str, Vocabulary],
        tables: Mapping[str, VectorTable],
        contextuals: Mapping[str, Contextual],
    ) -> None:
        self.settings, self.vocabularies, self.tables, self.contextuals = settings, vocabularies, tables, contextuals
        self._keys = {kind: key_function(kind, settings) for kind in settings.sources if kind in LEARNED}
        #: How many ids a word has in each integer input.
        self.columns = {kind: width for kind, (_, width) in self._keys.items()}
        self.columns |= {own_rows(kind): 1 for kind in tables if kind in vocabularies}
        self._known: dict[str, bytes] = {}

    @classmethod
    def fit(
        cls,
        settings: FeatureSettings,
        passes: Sequence[Counter[str]],
        tables: Mapping[str, VectorTable],
        contextuals: Mapping[str, Contextual],
    ) -> "Featurizer":
        """Build the vocabularies from the training text's word counts, as `Flavor.word_counts` gives them."""
        least = dict.fromkeys(("prefixes", "suffixes"), settings.min_affix_count) | {"words": settings.min_word_count}
        vocabularies = {
            kind: Vocabulary.from_counts(
                _counts(passes, key_function(kind, settings)[0]),
                min_count=least.get(kind, 2),
                rare_share=settings.rare_share if kind == "words" else 0.0,
            )
            for kind in settings.sources
            if kind in LEARNED
        }
        for kind, table in tables.items():
            if settings.fine_tune or settings.missing_vectors == "learned":
                counts = _counts(passes, partial(_trainable_keys, settings, table))
                vocabularies[kind] = Vocabulary.from_counts(counts, min_count=settings.min_word_count)
        return cls(settings, vocabularies, tables, contextuals)

    def _own_id(self, kind: str, word: str) -> int:
        table = self.tables[kind]
        (own,) = self.vocabularies[kind].ids([_own_key(table, word)])
        adds_nothing = own == UNKNOWN and (table.row(word) >= 0 or self.settings.missing_vectors == "zero")
        return PADDING if adds_nothing else own

    def _ids(self, words: Sequence[str]) -> NDArray[np.int32]:
        """The words' ids in all integer inputs, side by side. They are looked up an input at a time, which is quick."""
        ids, start = np.full((len(words), sum(self.columns.values())), PADDING, np.int32), 0
        for kind, (keys, width) in self._keys.items():
            found = keys(words)
            is_key = np.arange(width) < np.fromiter(map(len, found), np.intp, len(words))[:, None]
            ids[:, start : start + width][is_key] = self.vocabularies[kind].ids(chain.from_iterable(found))
            start += width
        for column, kind in enumerate(filter(self.vocabularies.__contains__, self.tables), start):
            ids[:, column] = [self._own_id(kind, word) for word in words]
        return ids

    def _cached_ids(self, words: Sequence[str]) -> NDArray[np.int32]:
        if len(known := self._known) > _CACHED_WORDS:
            known = self._known = {}  # A new one, since another thread may be reading the old.
        if new := [word for word in words if word not in known]:
            known.update(zip(new, map(bytes, self._ids(new)), strict=True))
        packed = bytearray().join(map(known.__getitem__, words))
        return np.frombuffer(packed, np.int32).reshape(len(words), sum(self.columns.values()))

    def word_inputs(self, words: Sequence[str], *, cache: bool = False) -> Inputs:
        """The inputs that depend on a word alone: (words, columns) ids, and (words, width) static vectors."""
        ids = self._cached_ids(words) if cache else self._ids(words)
        inputs: Inputs = {kind: table.lookup(words) for kind, table in self.tables.items()}
        start = 0
        for name, width in self.columns.items():
            inputs[name] = ids[:, start : start + width]
            start += width
        return inputs

    def inputs(self, sentences: Sequence[Sequence[str]], hidden: NDArray[np.bool_] | None = None) -> Inputs:
        """All of a network's inputs for a batch, with the shapes in `input_shapes`.

        `hidden` marks, for all tokens in a row, those that the `words` embedding must take as unknown.
        """
        tokens = list(chain.from_iterable(sentences))
        # Padding points at the empty word, so that even a batch with no tokens has a word.
        words = list(dict.fromkeys(["", *tokens]))
        row_of = {word: row for row, word in enumerate(words)}
        rows = np.fromiter(map(row_of.__getitem__, tokens), np.int32, len(tokens))
        inputs = self.word_inputs(words, cache=True)
        if hidden is not None and "words" in inputs:
            copied, copy_of = np.unique(rows[hidden], return_inverse=True)
            rows[hidden] = len(words) + copy_of
            inputs = {name: np.concatenate([values, values[copied]]) for name, values in inputs.items()}
            inputs["words"][len(words) :] = UNKNOWN
        lengths = np.array([len(sentence) for sentence in sentences])
        mask = np.arange(lengths.max(initial=1)) < lengths[:, None]
        inputs["mask"], inputs["positions"] = mask, np.zeros(mask.shape, np.int32)
        inputs["positions"][mask] = rows
        for contextual in self.contextuals.values():
            inputs |= contextual.inputs(sentences)
        return inputs

    def word_shapes(self) -> Shapes:
        """The shape and dtype of each of `word_inputs`."""
        shapes: Shapes = {name: ((None, width), "int32") for name, width in self.columns.items()}
        return shapes | {kind: ((None, table.width), "float32") for kind, table in self.tables.items()}

    def input_shapes(self) -> Shapes:
        """The shape and dtype of each of `inputs`. `positions` and `mask` are (batch, time)."""
        shapes = self.word_shapes() | {"positions": ((None, None), "int32"), "mask": ((None, None), "bool")}
        for contextual in self.contextuals.values():
            shapes |= contextual.input_shapes()
        return shapes
