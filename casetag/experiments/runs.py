"""Trainings that are done once. Each is an ordinary model folder, named by its settings and its data.

joblib's `Memory` would keep a pickle, where a model is never one, and could not go on with a training that was killed.
"""

import hashlib
import json
import logging
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from casetag.api.tagger import Tagger, load
from casetag.corpora.registry import Splits
from casetag.corpora.spool import fingerprint
from casetag.features.digests import file_digests
from casetag.runtime.folder import is_model
from casetag.training.schedule import schedule_after
from casetag.training.workers import side_by_side
from casetag.zoo.settings import Settings

logger = logging.getLogger(__name__)

#: What decides a model.
Training = tuple[Settings, Splits]


def _key(settings: Settings, corpus: Splits) -> str:
    files = sorted(file_digests(settings.features.embeddings).values())
    identity = json.dumps([settings.to_json(), fingerprint(corpus.train, corpus.dev), files], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


def record_of(tagger: Tagger, settings: Settings, corpus: Splits) -> dict[str, Any]:
    """The settings, the data, and a network's dev scores and time."""
    times = {name: round(sum(epoch[name] for epoch in tagger.history), 1) for name in ("seconds", "cpu_seconds")}
    return {
        "settings": settings.to_json(),
        "data": fingerprint(corpus.train, corpus.dev),
        "train_tokens": sum(map(len, corpus.train)),
        "dev_scores": [round(epoch["val_score"], 2) for epoch in tagger.history],
        "cut_short": schedule_after(tagger.history, settings.training).is_cut_short,
        **(times if tagger.history else {}),
    }


def _train(label: str, model: Path, settings: Settings, corpus: Splits) -> None:
    with FileLock(model.with_suffix(".lock")):
        if not is_model(model):
            logger.info("training %s", label)
            checkpoint = model.with_suffix(".checkpoint")
            Tagger(preset=settings).fit(corpus.train, corpus.dev, checkpoint=checkpoint).save(model)
            checkpoint.unlink(missing_ok=True)


def _train_in_worker(log_level: int, label: str, *training: Any) -> None:
    logging.basicConfig(format=f"[{label.replace('%', '%%')}] %(message)s", force=True)
    logging.getLogger("casetag").setLevel(log_level)
    _train(label, *training)


def trained(trainings: Mapping[str, Training], folder: Path, jobs: int) -> dict[str, Tagger]:
    """Each label's model: the one that `folder` keeps, else one trained now. Several processes may share the folder.

    A small network gains little from a second core, so `jobs` of them are trained side by side.
    """
    folder.mkdir(parents=True, exist_ok=True)
    models = {label: folder / _key(*training) for label, training in trainings.items()}
    missing = [(label, model, *trainings[label]) for label, model in models.items() if not is_model(model)]
    if len(missing) < len(models):
        logger.info("%d of %d models are kept from an earlier run", len(models) - len(missing), len(models))
    if min(jobs, len(missing)) > 1:
        train = partial(_train_in_worker, logger.getEffectiveLevel())
        list(side_by_side([(f"the training of {job[0]}", partial(train, *job)) for job in missing], jobs))
    else:
        for job in missing:
            _train(*job)
    return {label: load(model) for label, model in models.items()}
