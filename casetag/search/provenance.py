"""What a search's scores depend on besides its settings."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from casetag.corpora.spool import fingerprint
from casetag.features.digests import file_digests
from casetag.provenance import environment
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


def embedding_digests(settings: Settings, space: Space) -> dict[str, str]:
    """A digest of each embedding of any trial that is read from a path."""
    return file_digests(chain.from_iterable(space.get("embeddings", [settings.features.embeddings])))


def describe_environment(strategy: str, workers: int) -> dict[str, Any]:
    """The machine, the versions, and how the trials were run."""
    import tensorflow as tf

    gpus = len(tf.config.list_physical_devices("GPU"))
    return environment() | {"gpus": gpus, "strategy": strategy, "workers": workers}
