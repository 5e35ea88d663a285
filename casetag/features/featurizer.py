"""From sentences to a network's inputs.

A batch lists each distinct word once, and `positions` says where each stands. Whatever depends on a word alone
is then computed once, however often the word occurs.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from casetag.features.contextual import Contextual
from casetag.features.keys import key_function
from casetag.features.settings import LEARNED, FeatureSettings
from casetag.features.shapes import Inputs, Shapes
from casetag.features.vectors import VectorTable
from casetag.features.vocabulary import PADDING, UNKNOWN, Vocabulary

_CACHED_WORDS = 200_000


def own_rows(kind: str) -> str:
    """The name of the input that picks a word's trainable addition to its static vector."""
    return f"{kind}-own"


def _counts(passes: Iterable[Counter[str]], keys: Callable[[str], list[str]]) -> Counter[str]:
    """Each key's highest count in any one pass over the text."""
    highest = Counter[str]()
    for word_counts in passes:
        counts = Counter[str]()
        for word, count in word_counts.items():
            for key in keys(word):
                counts[key] += count
        highest |= counts
    return highest


def _own_key(table: VectorTable, word: str) -> str:
    row = table.row(word)
    return table.words[row] if row >= 0 else word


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
        self._cached_ids = lru_cache(_CACHED_WORDS)(self._ids)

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

                def trainable(word: str, table: VectorTable = table) -> list[str]:
                    is_trained = settings.fine_tune if table.row(word) >= 0 else settings.missing_vectors == "learned"
                    return [_own_key(table, word)] if is_trained else []

                counts = _counts(passes, trainable)
                vocabularies[kind] = Vocabulary.from_counts(counts, min_count=settings.min_word_count)
        return cls(settings, vocabularies, tables, contextuals)

    def _ids(self, word: str) -> bytes:
        """A word's ids in all integer inputs, packed so that a batch's rows join into one array."""
        ids = []
        for kind, (keys, width) in self._keys.items():
            found = self.vocabularies[kind].ids(keys(word))
            ids += found + [PADDING] * (width - len(found))
        for kind, table in self.tables.items():
            if kind in self.vocabularies:
                (own,) = self.vocabularies[kind].ids([_own_key(table, word)])
                adds_nothing = own == UNKNOWN and (table.row(word) >= 0 or self.settings.missing_vectors == "zero")
                ids.append(PADDING if adds_nothing else own)
        return array("i", ids).tobytes()

    def word_inputs(self, words: Sequence[str], *, cache: bool = False) -> Inputs:
        """The inputs that depend on a word alone: (words, columns) ids, and (words, width) static vectors."""
        packed = bytearray().join(map(self._cached_ids if cache else self._ids, words))
        ids = np.frombuffer(packed, np.int32).reshape(len(words), sum(self.columns.values()))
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
