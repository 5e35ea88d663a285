"""Training in rounds, each on fresh examples and from the model that the last one saved. A killed run goes on."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from casetag import Tagger, load
from casetag.runtime.folder import is_model
from casetag.text.sentence import Sentence
from recipes.mixture import Mixture
from recipes.sources import Sources

logger = logging.getLogger(__name__)

#: A round's last epoch is kept whatever it scores, so its dev set only shows that all is well.
_DEV_TOKENS = 5000


class Round(NamedTuple):
    """How many thousand tokens of each source are shown, and the settings that are this round's own."""

    thousands: Mapping[str, int]
    settings: Mapping[str, Any]


class Course:
    """The rounds of one model, which are saved as `folder/1`, `folder/2` and so on."""

    def __init__(self, folder: Path, sources: Sources) -> None:
        self._folder, self._finished = folder, 0
        self._mixture = Mixture(sources, sources.inside)
        self._dev = Mixture(lambda _: sources("ewt-dev"), sources.inside).examples({"ewt": _DEV_TOKENS}, seed=0)

    def examples(self, thousands: Mapping[str, int]) -> list[Sentence]:
        """The next round's text."""
        tokens = {source: 1000 * count for source, count in thousands.items()}
        return self._mixture.examples(tokens, seed=self._finished)

    def train(self, tagger: Tagger, examples: Sequence[Sentence], teacher: Path | None = None) -> Tagger:
        """One round, unless an earlier run has saved it."""
        self._finished += 1
        folder = self._folder / str(self._finished)
        if not is_model(folder):
            logger.info("%s learns from %d tokens", folder, sum(map(len, examples)))
            checkpoint = folder.with_suffix(".checkpoint")
            self._folder.mkdir(parents=True, exist_ok=True)
            tagger.fit(examples, self._dev, strategy="single", checkpoint=checkpoint, teacher=teacher).save(folder)
            checkpoint.unlink(missing_ok=True)
            logger.info("%s: %s", folder, tagger.history[-1])
        return load(folder)
