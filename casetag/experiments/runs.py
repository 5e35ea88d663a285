"""Trainings that are done once. Each model is kept under a key made of its settings and its data."""

import hashlib
import json
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock
from joblib import Parallel, delayed

from casetag.api.tagger import Tagger, load
from casetag.corpora.spool import fingerprint
from casetag.features.digests import file_digests
from casetag.runtime.folder import is_model
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    """What decides a model."""

    settings: Settings
    train: Sequence[Sentence]
    dev: Sequence[Sentence]

    @cached_property
    def data(self) -> str:
        return fingerprint(self.train, self.dev)

    @cached_property
    def key(self) -> str:
        files = sorted(file_digests(self.settings.features.embeddings).values())
        identity = json.dumps([self.settings.to_json(), self.data, files], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()[:16]

    def record(self, tagger: Tagger) -> dict[str, Any]:
        """The settings, the data, and a network's dev scores and time."""
        times = {name: round(sum(epoch[name] for epoch in tagger.history), 1) for name in ("seconds", "cpu_seconds")}
        return {
            "settings": self.settings.to_json(),
            "data": self.data,
            "train_tokens": sum(map(len, self.train)),
            "dev_scores": [round(epoch["val_score"], 2) for epoch in tagger.history],
            **(times if tagger.history else {}),
        }


def _train(label: str, training: Training, model: Path) -> None:
    with FileLock(model.with_suffix(".lock")):
        if not is_model(model):
            logger.info("training %s", label)
            checkpoint = model.with_suffix(".checkpoint")
            Tagger(preset=training.settings).fit(training.train, training.dev, checkpoint=checkpoint).save(model)
            checkpoint.unlink(missing_ok=True)


def _train_in_worker(label: str, training: Training, model: Path, log_level: int) -> None:
    os.environ |= {"TF_NUM_INTRAOP_THREADS": "1", "TF_NUM_INTEROP_THREADS": "1"}
    logging.basicConfig(format=f"[{label.replace('%', '%%')}] %(message)s", force=True)
    logging.getLogger("casetag").setLevel(log_level)
    _train(label, training, model)


@dataclass
class Runs:
    """A folder of trained models, which several processes may share. `records` describes those handed out.

    A small network gains little from a second core, so `jobs` of them are trained side by side.
    """

    folder: Path
    jobs: int = 1
    records: dict[str, dict[str, Any]] = field(default_factory=dict)

    def trained(self, trainings: Mapping[str, Training]) -> dict[str, Tagger]:
        """Each label's model: the kept one, else one trained now or resumed."""
        self.folder.mkdir(parents=True, exist_ok=True)
        models = {label: self.folder / training.key for label, training in trainings.items()}
        missing = [(label, trainings[label], model) for label, model in models.items() if not is_model(model)]
        if len(missing) < len(models):
            logger.info("%d of %d models are kept from an earlier run", len(models) - len(missing), len(models))
        if min(self.jobs, len(missing)) > 1:
            level = logger.getEffectiveLevel()
            Parallel(self.jobs, batch_size=1)(delayed(_train_in_worker)(*job, level) for job in missing)
        else:
            for job in missing:
                _train(*job)
        taggers = {label: load(model) for label, model in models.items()}
        self.records |= {label: trainings[label].record(tagger) for label, tagger in taggers.items()}
        return taggers
