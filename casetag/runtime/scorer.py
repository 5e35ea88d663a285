"""Tagging on ONNX Runtime, with no TensorFlow."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from casetag.errors import ModelError
from casetag.features.bert import FineTunedBert
from casetag.forking import delaying_forks
from casetag.runtime.batching import Batch, groups, like_sized
from casetag.runtime.decoding import Scores
from casetag.runtime.graphs import LENGTHS, VECTORS, embed_words, score_batch
from casetag.runtime.idle_units import without_idle_units
from casetag.runtime.labels import Output
from casetag.runtime.model import Model
from casetag.runtime.onnx_writer import Graph
from casetag.runtime.prediction import GROUP_UNITS, STRETCH_UNITS
from casetag.runtime.transformer import FAMILIES, encode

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
#: With fewer sentences than this, the LSTM mostly waits for its weights.
_LEAST_BATCH = 6
_PIECES_AT_ONCE = 192
_PIECES = "pieces"

#: The ids of word pieces that a BERT reads together.
Window = tuple[int, ...]


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    """What runs a graph, on one thread."""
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


def _by_step(starts: NDArray[np.integer], lengths: NDArray[np.integer]) -> NDArray[np.intp]:
    """The places of some sentences' tokens, (time, batch), padded with -1."""
    steps = np.arange(lengths.max())[:, None]
    return np.where(steps < lengths, starts + steps, -1)


class _WordVectors:
    """Each distinct word's vector, computed once and kept in a bounded table."""

    def __init__(self, model: Model) -> None:
        graph = Graph()
        self._session = open_session(graph.finish({VECTORS: embed_words(graph, model)}))
        self._featurizer = model.featurizer
        self.width = self._compute([""]).shape[1]
        self._lock = threading.Lock()
        self._start_afresh()

    def _start_afresh(self) -> None:
        # A new table, since another thread may be reading the old one. Only rows that get used take memory.
        self._table = np.zeros((1 + _CACHED_WORDS + GROUP_UNITS + STRETCH_UNITS, self.width), np.float32)
        self._rows: dict[str, int] = {}
        self._characters = 0

    def _compute(self, words: Sequence[str]) -> NDArray[np.float32]:
        inputs = self._featurizer.word_inputs(words)
        with _weights_must_fit():
            vectors: NDArray[np.float32] = self._session.run(None, inputs)[0]
        return vectors

    def __call__(self, sentences: Batch) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
        """A table, and the rows in it of a group's tokens, followed by a row of zeros."""
        tokens = list(chain.from_iterable(sentences))
        with self._lock:
            if len(self._rows) > _CACHED_WORDS or self._characters > _CACHED_CHARACTERS:
                self._start_afresh()
            new = list(set(tokens).difference(self._rows))
            for start in range(0, len(new), _WORDS_AT_ONCE):
                words, first = new[start : start + _WORDS_AT_ONCE], 1 + len(self._rows)
                self._table[first : first + len(words)] = self._compute(words)
                self._rows.update(zip(words, range(first, first + len(words)), strict=True))
                self._characters += sum(map(len, words))
            return self._table, np.fromiter(chain(map(self._rows.__getitem__, tokens), [0]), np.intp, len(tokens) + 1)


class _BertVectors:
    """Each token's vector from a fine-tuned BERT, after that of its word if the model has other embeddings."""

    def __init__(self, model: Model, bert: FineTunedBert, *, int8: bool) -> None:
        (self._pieces, *weights), graph = model.weights["bert_encoder"], Graph()
        pieces = graph.input(_PIECES, ["pieces", "windows", bert.width], "float32")
        self._session = open_session(graph.finish({VECTORS: encode(graph, pieces, bert.family, weights, int8=int8)}))
        self._bert, self._words = bert, _WordVectors(model) if model.featurizer.word_shapes() else None
        self.width = bert.width + (self._words.width if self._words else 0)
        # Text with capitals is read again in lowercase, which to an uncased BERT is the same text.
        self._latest: dict[Window, NDArray[np.float32]] = {}

    def _encoded(self, windows: Iterable[Window]) -> dict[Window, NDArray[np.float32]]:
        """Each window's vectors, (pieces, width). Those of one length run together, so the weights are read once."""
        latest, wanted = self._latest, set(windows)
        found = {window: latest[window] for window in wanted & latest.keys()}
        new = list(wanted - latest.keys())
        for chosen in like_sized(list(map(len, new)), _PIECES_AT_ONCE, share=1.0):
            batch = [new[at] for at in chosen]
            with _weights_must_fit():
                (vectors,) = self._session.run(None, {_PIECES: self._pieces[np.array(batch).T]})
            by_window = vectors.reshape(-1, len(batch), self._bert.width).swapaxes(0, 1)
            found.update(zip(batch, by_window, strict=True))
        self._latest = found
        return found

    def __call__(self, sentences: Batch) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
        """As `_WordVectors`."""
        cuts = [self._bert.pieces.windows(sentence, self._bert.window) for sentence in sentences]
        by_sentence = [list(map(tuple, windows.tolist())) for windows, _ in cuts]
        found = self._encoded(chain.from_iterable(by_sentence))
        parts = [
            np.array([found[window] for window in windows])[places[:, 0], places[:, 1]]
            for windows, (_, places) in zip(by_sentence, cuts, strict=True)
        ]
        table = np.concatenate([*parts, np.zeros((1, self._bert.width), np.float32)])
        if self._words:
            words, rows = self._words(sentences)
            table = np.hstack([words[rows], table])
        return table, np.arange(len(table))


class OnnxScorer:
    """Computes scores in batches. A sentence's scores are the same in any batch."""

    def __init__(self, model: Model) -> None:
        bert = model.featurizer.contextuals.get("bert")
        self._vectors: _BertVectors | _WordVectors
        with delaying_forks(), _weights_must_fit():
            if isinstance(bert, FineTunedBert):
                # The int8 BiLSTM needs inputs of a known range, and beside a transformer it would save little.
                self._model = replace(model, precision="float32")
                self._vectors = _BertVectors(self._model, bert, int8=model.precision == "int8")
            else:
                self._model, self._vectors = model, _WordVectors(model)
            # Older ONNX Runtimes do not check a float32 LSTM's input.
            first, width = model.weights.get("bilstm_1"), self._vectors.width
            if first and self._model.precision != "int8" and len(first[0]) != width:
                raise ValueError(f"the BiLSTM reads {len(first[0])} columns, and is given {width}")
            self._model = without_idle_units(self._model)
        self._sessions: dict[tuple[str, ...], onnxruntime.InferenceSession] = {}

    @staticmethod
    def can_run(model: Model) -> bool:
        """Whether the network has no encoder of the user's own, no ELMo, no frozen BERT and no ALBERT."""
        contextuals = model.featurizer.contextuals.values()
        has_kernels = all(isinstance(one, FineTunedBert) and one.family in FAMILIES for one in contextuals)
        return has_kernels and model.settings.network.encoder != "custom"

    def _session_for(self, outputs: Sequence[Output]) -> onnxruntime.InferenceSession:
        names = tuple(output.head.name for output in outputs)
        if names not in self._sessions:
            graph = Graph()
            steps = graph.input(VECTORS, ["time", "batch", self._vectors.width], "float32")
            lengths = graph.input(LENGTHS, ["batch"], "int32")
            with _weights_must_fit():
                scores = score_batch(graph, self._model, steps, lengths, outputs)
                self._sessions[names] = open_session(graph.finish(scores))
        return self._sessions[names]

    def _group_scores(self, sentences: Batch, outputs: Sequence[Output]) -> list[Scores]:
        session = self._session_for(outputs)
        table, word_rows = self._vectors(sentences)
        lengths = np.array(list(map(len, sentences)), np.int32)
        starts = lengths.cumsum() - lengths
        batches = list(like_sized(lengths.tolist(), _PADDED_UNITS, share=_LIKE_LENGTH, least=_LEAST_BATCH))
        # Padding stands for the last row, which holds zeros and whose scores are dropped.
        grids = [_by_step(starts[chosen], lengths[chosen]) for chosen in batches]
        inputs = [(word_rows[grid], lengths[chosen]) for grid, chosen in zip(grids, batches, strict=True)]
        with _weights_must_fit():
            found = [session.run(None, {VECTORS: table.take(rows, axis=0), LENGTHS: sizes}) for rows, sizes in inputs]
        order, places = np.concatenate(grids, axis=None), np.empty(len(word_rows), np.intp)
        places[order] = np.arange(len(order))
        return [np.concatenate(scores).take(places[:-1], axis=0) for scores in zip(*found, strict=True)]

    def scores(self, sentences: Batch, outputs: Sequence[Output]) -> list[Scores]:
        """For each output, the (units, labels) scores of the sentences, none longer than a stretch, end to end."""
        by_group = []
        for group in groups(sentences, GROUP_UNITS):
            with delaying_forks():
                by_group.append(self._group_scores(group, outputs))
        return by_group[0] if len(by_group) == 1 else list(map(np.concatenate, zip(*by_group, strict=True)))
