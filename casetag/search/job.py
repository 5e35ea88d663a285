"""All that a process needs to run trials. Importing it needs no TensorFlow, so a worker can first set itself up."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from casetag.api.tagger import Tagger
from casetag.errors import DivergedError
from casetag.search.record import CHECKPOINTS, COMMON_SCORE, Search, digest_of
from casetag.search.space import Values
from casetag.text.sentence import Sentence
from casetag.training.schedule import Epoch
from casetag.zoo.settings import Settings

logger = logging.getLogger(__name__)


def train_trial(
    settings: Settings,
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    *,
    init: Tagger | None,
    dev_casings: Sequence[str] = (),
    **options: Any,
) -> list[Epoch]:
    """Train a tagger, and return only its history. With `dev_casings`, the last epoch gets its mean score in those."""
    import keras

    try:
        tagger = Tagger(preset=settings, init=init, values=settings.flat()).fit(train, dev, **options)
        history = list(map(dict, tagger.history))
        if dev_casings:
            report = tagger.evaluate(dev)
            history[-1][COMMON_SCORE] = mean(report[casing]["score"] for casing in dev_casings if casing in report)
        return history
    finally:
        keras.backend.clear_session()


@dataclass(frozen=True)
class Job:
    """A search, its sentences, its folder and the model that its trials start from. `fit` is like `train_trial`."""

    search: Search
    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    out: Path
    strategy: str = "mirrored"
    fit: Callable[..., list[Epoch]] = train_trial
    init: Tagger | None = None

    def checkpoint(self, values: Values) -> Path:
        """Where the trial of these values keeps its last epoch."""
        settings = self.search.settings.change(**values)
        return self.out / CHECKPOINTS / digest_of(settings.to_json(), self.search.embedding_files)

    def run(self, values: Values) -> list[Epoch]:
        """The trial's history, or nothing if it diverged. Any other error, such as a full disk, is no result."""
        settings, checkpoint = self.search.settings.change(**values), self.checkpoint(values)
        options = {"init": self.init, "strategy": self.strategy, "checkpoint": checkpoint}
        try:
            history = self.fit(
                settings, self.train, self.dev, dev_casings=self.search.data.get("dev_casings", ()), **options
            )
        except DivergedError as error:
            logger.info("%s", error)
            return []
        return history if all(math.isfinite(figure) for epoch in history for figure in epoch.values()) else []
