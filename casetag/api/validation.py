"""Cross-validation of any tagger on any corpus."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mean, stdev
from typing import Any, Protocol, Self

import numpy as np

from casetag.api import inputs
from casetag.corpora.spool import fingerprint, spool
from casetag.errors import InputError, SettingsError, require
from casetag.features.digests import file_digests
from casetag.files import PathLike, read_json, write_json
from casetag.runtime.model import Model
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings

logger = logging.getLogger(__name__)

#: For each casing of the test text, its figures by name.
Report = dict[str, dict[str, Any]]


class Trainable(Protocol):
    """A `Tagger`, as far as cross-validation needs one."""

    settings: Settings
    start: Model | None

    @property
    def truecaser(self) -> Model | None: ...
    def fit(self, train: Iterable[Sentence], dev: Iterable[Sentence] | None, *, checkpoint: Path | None) -> Self: ...
    def evaluate(self, test: Iterable[Sentence]) -> Report: ...


@dataclass(frozen=True)
class CrossValidation:
    """What `Tagger.evaluate` gave on each fold. `mean` and `std` have its shape, for figures that all folds have."""

    folds: list[Report]

    def _summary(self, statistic: Callable[[Sequence[float]], float]) -> Report:
        summary: Report = {}
        for casing, figures in self.folds[0].items():
            values = {name: [fold[casing][name] for fold in self.folds] for name in figures}
            summary[casing] = {
                name: statistic(found) for name, found in values.items() if all(type(one) is float for one in found)
            }
        return summary

    @property
    def mean(self) -> Report:
        return self._summary(mean)

    @property
    def std(self) -> Report:
        """The sample standard deviation."""
        return self._summary(stdev)


def _finished_folds(checkpoint: Path, key: str) -> list[Report]:
    """The reports in a checkpoint, or none if it is missing, damaged or another run's."""
    if not checkpoint.exists():
        return []
    try:
        saved = read_json(checkpoint)
        if saved["key"] == key:
            logger.info("going on after fold %d, which scored %.2f", len(saved["folds"]), _score(saved["folds"][-1]))
            return list(saved["folds"])
        logger.warning("%s is from a run with other settings or data; starting afresh", checkpoint)
    except (InputError, LookupError, TypeError):
        logger.warning("%s is damaged; starting afresh", checkpoint)
    return []


def _score(report: Report) -> float:
    return float(report["as_written"]["score"])


def cross_validate(
    tagger: Trainable,
    sentences: Iterable[Sentence],
    *,
    folds: int = 5,
    dev: Iterable[Sentence] | None = None,
    shuffle: bool = True,
    checkpoint: PathLike | None = None,
    **fit_options: Any,
) -> CrossValidation:
    """Train a copy of `tagger` on all folds but one and score it on that one, for each fold in turn.

    Args:
        tagger: The settings to train with. It is left untrained.
        sentences: The corpus to fold. The tagger's seed draws the folds.
        folds: How many.
        dev: The sentences that choose each model's epoch; by default a tenth of its training folds.
        shuffle: Without it each fold is a run of neighbours, which keeps documents together.
        checkpoint: A file for the finished folds' scores. A killed run goes on from its last finished epoch.
        **fit_options: For `Tagger.fit`.

    Example:
        >>> result = cross_validate(Tagger("pos"), casetag.read("corpus.conllu"), folds=5, checkpoint="folds.json")
        >>> result.mean["lowercased"]["score"], result.std["lowercased"]["score"]
    """
    require("sklearn")
    from sklearn.model_selection import KFold

    sentences = inputs.corpus(sentences, "training")
    dev = None if dev is None else inputs.corpus(dev, "dev")
    if not 2 <= folds <= len(sentences):
        raise SettingsError(f"folds must be from 2 to the number of sentences, {len(sentences)}, not {folds}")
    splitter = KFold(folds, shuffle=shuffle, random_state=tagger.settings.training.seed if shuffle else None)
    reports, key, epochs = [], "", Path(f"{checkpoint}.epoch") if checkpoint else None
    if checkpoint:
        models = [model and model.digest for model in (tagger.start, tagger.truecaser)]
        data = fingerprint(sentences, dev or ()), file_digests(tagger.settings.features.embeddings)
        key = hashlib.sha256(json.dumps([tagger.settings.to_json(), models, data, folds, shuffle]).encode()).hexdigest()
        reports = _finished_folds(Path(checkpoint), key)
    for parts in islice(splitter.split(np.arange(len(sentences))), len(reports), None):
        train, test = (spool(sentences[at] for at in part.tolist()) for part in parts)
        reports.append(copy(tagger).fit(train, dev, checkpoint=epochs, **fit_options).evaluate(test))
        logger.info("fold %d of %d: %.2f as written", len(reports), folds, _score(reports[-1]))
        if checkpoint and epochs:
            write_json(checkpoint, {"key": key, "folds": reports})
            epochs.unlink(missing_ok=True)
    return CrossValidation(reports)
