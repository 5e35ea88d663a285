"""What a search's scores depend on besides its settings."""

import hashlib
import os
import platform
from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import casetag
from casetag.corpora.spool import fingerprint
from casetag.features.settings import split_embedding
from casetag.search.record import digest_of
from casetag.search.space import Space
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings


def describe_data(corpus: str, train: Sequence[Sentence], dev: Sequence[Sentence]) -> dict[str, Any]:
    """The corpus's name, size and fingerprint."""
    sizes = {
        name: {"sentences": len(split), "tokens": sum(map(len, split))}
        for name, split in (("train", train), ("dev", dev))
    }
    return {"corpus": corpus, **sizes, "fingerprint": fingerprint(train, dev)}


def _digest(file: Path) -> str:
    with file.open("rb") as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()


def embedding_digests(settings: Settings, space: Space) -> dict[str, str]:
    """A digest of each embedding that is read from a path. By content, since a copy on another machine must match."""
    digests = {}
    for embeddings in space.get("embeddings", [settings.features.embeddings]):
        for source in filter(None, (split_embedding(embedding)[1] for embedding in embeddings)):
            path = Path(source.removeprefix("train:"))
            # A parent is a file where the path leads into a zip archive.
            files = [file for file in (*path.parents, path, *sorted(path.glob("*"))) if file.is_file()]
            if files and source != "train":
                digests[source] = digest_of(*map(_digest, files))
    return digests


def describe_environment(strategy: str, workers: int) -> dict[str, Any]:
    """Today's date, the versions, and the machine."""
    import keras
    import tensorflow as tf

    versions = {"casetag": casetag.__version__, "python": platform.python_version(), "tensorflow": tf.__version__}
    return {
        "date": date.today().isoformat(),
        "versions": versions | {"keras": keras.__version__, "keras-tuner": version("keras-tuner")},
        "machine": f"{platform.system()} {platform.machine()}",
        "cores": os.cpu_count(),
        "gpus": len(tf.config.list_physical_devices("GPU")),
        "strategy": strategy,
        "workers": workers,
    }
