"""Soft labels: a trained model's probabilities, which a network learns wherever its text has no label."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casetag.files import cache_folder
from casetag.network.contextual.cache import VectorCache
from casetag.network.heads import NO_LABEL
from casetag.runtime.batching import Batch, groups
from casetag.runtime.decoding import marginals, softmax
from casetag.runtime.labels import Output
from casetag.runtime.model import Model
from casetag.runtime.prediction import GROUP_UNITS, Scorer, run_on_window, score
from casetag.text import casing
from casetag.text.sentence import Sentence


class Teacher:
    """A trained model, whose probabilities for each sentence are computed once and cached on disk.

    Args:
        model: A network over words.
        scorer: What runs it.
        read: Its input transform, from its casing flavor.
        scratch: A folder to use in place of casetag's cache. It holds only what was last prepared.
    """

    def __init__(
        self, model: Model, scorer: Scorer, read: Callable[[Batch], Batch], scratch: Path | None = None
    ) -> None:
        self.model, self._scorer, self._read = model, scorer, read
        self.identity = f"{model.digest[:32]}-{model.precision}"
        self._scratch, self._cache = scratch, VectorCache(scratch or cache_folder("teacher", self.identity))
        bounds = pairwise([0, *accumulate(len(output.labels) for output in model.outputs)])
        self._columns = {head.name: slice(*span) for head, span in zip(model.settings.heads, bounds, strict=True)}
        #: By the name of each head that it teaches, the one of its own that does so.
        self.lessons: dict[str, Output] = {}

    def prepare(self, examples: Iterable[Sentence]) -> None:
        """Compute the probabilities for the examples that lack a label."""
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
            self._cache = VectorCache(self._scratch, quiet=True)
        wanted = (one.tokens for one in examples if any("" in one.columns.get(name, [""]) for name in self.lessons))
        self._cache.fill(wanted, self._probabilities, sum(len(output.labels) for output in self.model.outputs))

    def soft_labels(self, pupil: Output, examples: Sequence[Sentence], ids: NDArray[np.int32]) -> NDArray[np.float32]:
        """A batch's label ids, (batch, time), made one-hot, with the teacher's probabilities for the unknown ones."""
        tutor = self.lessons[pupil.head.name]
        soft = np.array(ids[..., None] == np.arange(len(pupil.labels)), np.float32)
        places = list(map(pupil.labels.index, tutor.labels))
        for row, example in enumerate(examples):
            if len(unknown := np.flatnonzero(ids[row, : len(example)] == NO_LABEL)):
                cached = self._cache.get(example.tokens)
                assert cached is not None
                found = cached[unknown, self._columns[tutor.head.name]].astype(np.float32)
                # Rounding to float16 leaves their sum a little off.
                soft[row, unknown[:, None], places] = found / found.sum(axis=1, keepdims=True)
        return soft

    def _probabilities(self, sentences: Batch) -> list[NDArray[np.float16]]:
        """For each sentence, all heads' probabilities side by side: (tokens, labels)."""
        found: list[NDArray[Any]] = []
        window = run_on_window(self.model)
        for group in groups(sentences, GROUP_UNITS):
            lengths, by_head = list(map(len, group)), {}
            read, folded = self._read(group), list(map(casing.fold_each, group))
            # A head that learns from well-written text reads it lowercased, which may take a second pass.
            caseless = [output for output in self.model.outputs if output.task.learns_from_text or read == folded]
            others = [output for output in self.model.outputs if output not in caseless]
            for batch, outputs in (folded, caseless), (read, others):
                all_scores = score(self.model, self._scorer, batch, outputs, window=window) if outputs else []
                for output, scores in zip(outputs, all_scores, strict=True):
                    chain = self.model.chain(output)
                    by_head[output.head] = marginals(scores, lengths, chain) if chain else softmax(scores)
            joined = np.hstack([by_head[output.head] for output in self.model.outputs]).astype(np.float16)
            found += np.split(joined, np.cumsum(lengths)[:-1])
        return found
