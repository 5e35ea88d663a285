"""One trial's training. It makes no model folder, since a search keeps only the scores."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from casetag.api.engine import Engine
from casetag.api.loading import open_bundle
from casetag.corpora.flavors import get_flavor
from casetag.corpora.spool import spool
from casetag.text.sentence import Sentence
from casetag.training.schedule import Epoch
from casetag.zoo.settings import Settings
from casetag.zoo.shipped import CHARACTER_TRUECASER


@contextmanager
def _leaving_no_graphs() -> Iterator[None]:
    """Each traced `tf.custom_gradient` enters a global registry, which would keep its graph and weights for good."""
    import keras
    from tensorflow.python.framework import ops

    registry = ops.gradient_registry._registry
    before = set(registry)
    try:
        yield
    finally:
        for name in set(registry) - before:
            if name.startswith("CustomGradient-"):
                del registry[name]
        keras.backend.clear_session(free_memory=False)
        gc.collect()


def train_trial(
    settings: Settings, train: Sequence[Sentence], dev: Sequence[Sentence], *, strategy: str, checkpoint: Path
) -> list[Epoch]:
    """Train as `Tagger.fit` would, and return the history."""
    from casetag.training.fit import fit_network

    flavor = get_flavor(settings.training.casing)
    if flavor.trains_on_truecased:
        truecase = Engine(open_bundle(CHARACTER_TRUECASER)).truecase
        train, dev = (spool(flavor.source_text(split, truecase)) for split in (train, dev))
    with _leaving_no_graphs():
        return fit_network(settings, train, dev, strategy=strategy, checkpoint=checkpoint)[1]
