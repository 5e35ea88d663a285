"""Cross-validation of any tagger on any corpus."""

import logging
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from statistics import mean, stdev
from typing import Any

import numpy as np

from casetag.api import inputs
from casetag.api.evaluation import Report
from casetag.api.tagger import Tagger
from casetag.corpora.spool import spool
from casetag.errors import SettingsError
from casetag.text.sentence import Sentence

logger = logging.getLogger(__name__)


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


def cross_validate(
    tagger: Tagger,
    sentences: Iterable[Sentence],
    *,
    folds: int = 5,
    dev: Iterable[Sentence] | None = None,
    shuffle: bool = True,
    **fit_options: Any,
) -> CrossValidation:
    """Train a copy of `tagger` on all folds but one and score it on that one, for each fold in turn.

    The tagger's seed draws the folds. Without `shuffle` each is a run of neighbours, which keeps documents together.
    Epochs are chosen on `dev`, or on a tenth of the training folds, and never on the fold that is scored.
    """
    from sklearn.model_selection import KFold

    sentences = inputs.corpus(sentences, "training")
    dev = None if dev is None else inputs.corpus(dev, "dev")
    if not 2 <= folds <= len(sentences):
        raise SettingsError(f"folds must be from 2 to the number of sentences, {len(sentences)}, not {folds}")
    splitter = KFold(folds, shuffle=shuffle, random_state=tagger.settings.training.seed if shuffle else None)
    reports = []
    for number, parts in enumerate(splitter.split(np.arange(len(sentences))), 1):
        train, test = (spool(sentences[at] for at in part.tolist()) for part in parts)
        reports.append(copy(tagger).fit(train, dev, **fit_options).evaluate(test))
        logger.info("fold %d of %d: %.2f as written", number, folds, reports[-1]["as_written"]["score"])
    return CrossValidation(reports)
