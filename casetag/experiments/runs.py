"""Trainings that are done once. Each model is kept under a key made of its settings and its data."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from casetag.api.tagger import Tagger, load
from casetag.corpora.spool import fingerprint
from casetag.features.settings import LEARNED
from casetag.runtime.folder import is_model
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings

logger = logging.getLogger(__name__)


def _local_files(settings: Settings) -> list[tuple[str, int, int]]:
    """The size and time of each embedding file, so that a file that was replaced does not pass for the old one."""
    sources = (Path(source) for kind, source in settings.features.sources.items() if source and kind not in LEARNED)
    files = (file for source in sources for file in (source, *sorted(source.glob("*"))) if file.is_file())
    return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def cpu_seconds(tagger: Tagger) -> float:
    """The processor time of a network's epochs, which other work on the machine does not inflate."""
    return sum(epoch["cpu_seconds"] for epoch in tagger.history)


@dataclass
class Runs:
    """A folder of trained models, which several processes may share. `records` describes those handed out."""

    folder: Path
    records: dict[str, dict[str, Any]] = field(default_factory=dict)

    def trained(self, label: str, settings: Settings, train: Sequence[Sentence], dev: Sequence[Sentence]) -> Tagger:
        """The model for these settings and sentences: the kept one, else one trained now or resumed."""
        data = fingerprint(train, dev)
        identity = json.dumps([settings.to_json(), data, _local_files(settings)], sort_keys=True)
        model = self.folder / hashlib.sha256(identity.encode()).hexdigest()[:16]
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(model.with_suffix(".lock")):
            logger.info("%s: %s", label, "kept from an earlier run" if is_model(model) else "training")
            if not is_model(model):
                checkpoint = model.with_suffix(".checkpoint")
                Tagger(preset=settings).fit(train, dev, checkpoint=checkpoint).save(model)
                checkpoint.unlink(missing_ok=True)
        tagger = load(model)
        self.records[label] = {
            "settings": settings.to_json(),
            "data": data,
            "train_tokens": sum(map(len, train)),
            "dev_scores": [round(epoch["val_score"], 2) for epoch in tagger.history],
            "seconds": round(sum(epoch["seconds"] for epoch in tagger.history), 1),
            "cpu_seconds": round(cpu_seconds(tagger), 1),
        }
        return tagger
