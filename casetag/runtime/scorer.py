"""Tagging on ONNX Runtime, with no TensorFlow."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from casetag.errors import ModelError
from casetag.runtime.batching import Batch, groups, like_sized
from casetag.runtime.decoding import Scores
from casetag.runtime.graphs import LENGTHS, VECTORS, embed_words, score_batch
from casetag.runtime.labels import Output
from casetag.runtime.model import Model
from casetag.runtime.onnx_writer import Graph
from casetag.runtime.prediction import STRETCH_UNITS

# Unless this is set before the import, ONNX Runtime keeps a device id in the home folder and tries to upload events.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument

#: The cache starts afresh once it has passed either of these.
_CACHED_WORDS = 32_768
_CACHED_CHARACTERS = 2_000_000
_WORDS_AT_ONCE = 256
#: Sentences run together while each is this share of the longest, and all fit the processor's cache.
_LIKE_LENGTH = 0.8
_PADDED_UNITS = 320


def _session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # One call is too little work to share out; callers' own threads run side by side.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@contextmanager
def _weights_must_fit() -> Iterator[None]:
    try:
        yield
    except (LookupError, ValueError, Fail, InvalidArgument) as error:
        raise ModelError(f"the model is damaged: its weights do not fit its settings ({error!r})") from None


class _WordVectors:
    """Each distinct word's vector, computed once and kept in a bounded table."""

    def __init__(self, model: Model) -> None:
        graph = Graph()
        self._session = _session(graph.finish({VECTORS: embed_words(graph, model)}))
        self._featurizer = model.featurizer
        self.width = self._compute([""]).shape[1]
        self._lock = threading.Lock()
        self._start_afresh()

    def _start_afresh(self) -> None:
        # A new table, since another thread may be reading the old one. Only rows that get used take memory.
        self._table = np.zeros((1 + _CACHED_WORDS + 2 * STRETCH_UNITS, self.width), np.float32)
        self._rows: dict[str, int] = {}
        self._characters = 0

    def _compute(self, words: Sequence[str]) -> NDArray[np.float32]:
        inputs = self._featurizer.word_inputs(words)
        with _weights_must_fit():
            vectors: NDArray[np.float32] = self._session.run(None, inputs)[0]
        return vectors

    def __call__(self, tokens: list[str]) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
        """A table, and the rows in it of up to two stretches of tokens, followed by a row of zeros."""
        with self._lock:
            if len(self._rows) > _CACHED_WORDS or self._characters > _CACHED_CHARACTERS:
                self._start_afresh()
            new = list(set(tokens).difference(self._rows))
            for start in range(0, len(new), _WORDS_AT_ONCE):
                words, first = new[start : start + _WORDS_AT_ONCE], 1 + len(self._rows)
                self._table[first : first + len(words)] = self._compute(words)
                self._rows.update(zip(words, range(first, first + len(words)), strict=True))
                self._characters += sum(map(len, words))
            return self._table, np.array([*map(self._rows.__getitem__, tokens), 0])


class OnnxScorer:
    """Computes scores in batches. A sentence's scores are the same in any batch."""

    def __init__(self, model: Model) -> None:
        with _weights_must_fit():
            self._model, self._vectors = model, _WordVectors(model)
        self._sessions: dict[tuple[str, ...], onnxruntime.InferenceSession] = {}

    def _session_for(self, outputs: Sequence[Output]) -> onnxruntime.InferenceSession:
        names = tuple(output.head.name for output in outputs)
        if names not in self._sessions:
            graph = Graph()
            steps = graph.input(VECTORS, ["time", "batch", self._vectors.width], "float32")
            lengths = graph.input(LENGTHS, ["batch"], "int32")
            with _weights_must_fit():
                scores = score_batch(graph, self._model, steps, lengths, outputs)
                self._sessions[names] = _session(graph.finish(scores))
        return self._sessions[names]

    def _group_scores(self, sentences: Batch, outputs: Sequence[Output]) -> list[Scores]:
        session = self._session_for(outputs)
        table, word_rows = self._vectors(list(chain.from_iterable(sentences)))
        lengths = np.array(list(map(len, sentences)), np.int32)
        starts = lengths.cumsum() - lengths
        results = [np.empty((len(word_rows), len(output.labels)), np.float32) for output in outputs]
        for chosen in like_sized(lengths.tolist(), _PADDED_UNITS, share=_LIKE_LENGTH):
            steps, chosen_lengths = np.arange(lengths[chosen[0]])[:, None], lengths[chosen]
            # Padding reads the zeros, and writes to a last row of the scores that is then dropped.
            rows = np.where(steps < chosen_lengths, starts[chosen] + steps, -1)
            inputs = {VECTORS: table.take(word_rows[rows], axis=0), LENGTHS: chosen_lengths}
            with _weights_must_fit():
                found = session.run(None, inputs)
            for result, scores in zip(results, found, strict=True):
                result[rows.ravel()] = scores
        return [result[:-1] for result in results]

    def scores(self, sentences: Batch, outputs: Sequence[Output]) -> list[Scores]:
        """For each output, the (units, labels) scores of the sentences, none longer than a stretch, end to end."""
        by_group = [self._group_scores(group, outputs) for group in groups(sentences, STRETCH_UNITS)]
        return [np.concatenate(scores) for scores in zip(*by_group, strict=True)]
