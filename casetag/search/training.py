"""One trial's training. It makes no model folder, since a search keeps only the scores."""

from collections.abc import Sequence
from pathlib import Path

from casetag.api.engine import Engine
from casetag.api.loading import open_bundle
from casetag.corpora.flavors import get_flavor
from casetag.corpora.spool import spool
from casetag.text.sentence import Sentence
from casetag.training.schedule import Epoch
from casetag.zoo.settings import Settings
from casetag.zoo.shipped import CHARACTER_TRUECASER


def train_trial(
    settings: Settings, train: Sequence[Sentence], dev: Sequence[Sentence], *, strategy: str, checkpoint: Path
) -> list[Epoch]:
    """Train as `Tagger.fit` would, and return the history."""
    import keras

    from casetag.training.fit import fit_network

    flavor = get_flavor(settings.training.casing)
    if flavor.trains_on_truecased:
        truecase = Engine(open_bundle(CHARACTER_TRUECASER)).truecase
        train, dev = (spool(flavor.source_text(split, truecase)) for split in (train, dev))
    try:
        return fit_network(settings, train, dev, strategy=strategy, checkpoint=checkpoint)[1]
    finally:
        keras.backend.clear_session()
