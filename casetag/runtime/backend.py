"""Tagging on ONNX Runtime, with no TensorFlow."""

import threading
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from casetag.runtime.decoding import Scores
from casetag.runtime.graphs import VECTORS, embed_words, score_sentence
from casetag.runtime.labels import Output
from casetag.runtime.model import NeuralModel
from casetag.runtime.onnx_writer import Graph
from casetag.runtime.predictor import Batch

#: The cache starts afresh when it would pass either of these.
_CACHED_WORDS = 32_768
_CACHED_CHARACTERS = 2_000_000
_WORDS_AT_ONCE = 256


def _session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # One sentence is too little work to share out; callers' own threads run side by side.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class _WordVectors:
    """Each distinct word's vector, computed once and kept in a bounded table."""

    def __init__(self, model: NeuralModel) -> None:
        graph = Graph()
        self._session = _session(graph.finish({VECTORS: embed_words(graph, model)}))
        self._featurizer = model.blueprint.featurizer
        self.width = self._compute([""]).shape[1]
        self._table = np.empty((_CACHED_WORDS, self.width), np.float32)
        self._rows: dict[str, int] = {}
        self._characters = 0
        self._lock = threading.Lock()

    def _compute(self, words: Sequence[str]) -> NDArray[np.float32]:
        vectors: NDArray[np.float32] = self._session.run(None, self._featurizer.word_inputs(words))[0]
        return vectors

    def __call__(self, tokens: list[str]) -> NDArray[np.float32]:
        """(tokens, width), for no more tokens than the table has rows."""
        with self._lock:
            new = list(set(tokens).difference(self._rows))
            if len(self._rows) + len(new) > _CACHED_WORDS or self._characters > _CACHED_CHARACTERS:
                self._rows, self._characters, new = {}, 0, list(set(tokens))
            for start in range(0, len(new), _WORDS_AT_ONCE):
                words, first = new[start : start + _WORDS_AT_ONCE], len(self._rows)
                self._table[first : first + len(words)] = self._compute(words)
                self._rows.update(zip(words, range(first, first + len(words)), strict=True))
                self._characters += sum(map(len, words))
            return self._table[np.fromiter(map(self._rows.__getitem__, tokens), np.intp, len(tokens))]


class OnnxBackend:
    """Computes scores a sentence at a time. int8 scales its input by the range of the whole call, so in a batch
    one sentence would change another's tags."""

    def __init__(self, model: NeuralModel) -> None:
        self._model, self._vectors = model, _WordVectors(model)
        self._sessions: dict[tuple[str, ...], onnxruntime.InferenceSession] = {}

    def _session_for(self, outputs: Sequence[Output]) -> onnxruntime.InferenceSession:
        names = tuple(output.head.name for output in outputs)
        if names not in self._sessions:
            graph = Graph()
            vectors = graph.input(VECTORS, ["tokens", self._vectors.width], "float32")
            self._sessions[names] = _session(graph.finish(score_sentence(graph, self._model, vectors, outputs)))
        return self._sessions[names]

    def scores(self, sentences: Batch, outputs: Sequence[Output]) -> list[Scores]:
        """For each output, the (units, labels) scores of the sentences laid end to end."""
        run, names = self._session_for(outputs).run, [output.head.name for output in outputs]
        tokens = list(chain.from_iterable(sentences))
        parts = [self._vectors(tokens[at : at + _CACHED_WORDS]) for at in range(0, len(tokens), _CACHED_WORDS)]
        vectors = parts[0] if len(parts) == 1 else np.concatenate(parts)
        bounds = pairwise([0, *accumulate(map(len, sentences))])
        by_sentence = [run(names, {VECTORS: vectors[start:end]}) for start, end in bounds]
        return [np.concatenate(scores) for scores in zip(*by_sentence, strict=True)]
