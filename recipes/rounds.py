"""Training in rounds, each on fresh examples and from the model that the last one saved. A killed run goes on."""

import logging
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from casetag import Tagger, load
from casetag.runtime.folder import is_model
from casetag.runtime.model import Model
from casetag.text.marks import WINDOW
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings
from recipes.mixture import Mixture
from recipes.rewording import reworded
from recipes.sources import Sources

logger = logging.getLogger(__name__)

#: Most rounds are one epoch, so the dev set does little more than show that all is well.
_DEV_TOKENS = 5000


class Round(NamedTuple):
    """One training, on the next text that the mixture deals."""

    #: How many thousand tokens of each source are shown.
    thousands: Mapping[str, int]
    #: Those that differ from the round before.
    settings: Mapping[str, Any]
    #: For some sources, another share of run-on text than their style's.
    run_on: Mapping[str, float] = {}
    #: How many short questions are added.
    questions: int = 0
    #: For some columns, the share of the examples whose labels a teacher's probabilities replace, which give each of
    #: several fair answers its due. If there are any, the teacher also fills in every missing label.
    taught: Mapping[str, float] = {}
    #: The fewest and the most tokens in a window of run-on text.
    window: tuple[int, int] = WINDOW
    #: The share of the examples that have some words changed, and that the teacher alone labels.
    reworded: float = 0.0


def examples(mixture: Mixture, plan: Round, *, seed: int) -> list[Sentence]:
    """A round's text, which is the next that the mixture deals."""
    tokens, draw = {source: 1000 * count for source, count in plan.thousands.items()}, random.Random(seed)

    def for_teacher(example: Sentence) -> Sentence:
        kept = (name for name in example.columns if draw.random() >= plan.taught.get(name, 0))
        return Sentence(example.tokens, columns={name: example.columns[name] for name in kept})

    text = mixture.examples(tokens, seed=seed, run_on=plan.run_on, window=plan.window)
    text = [*(map(for_teacher, text) if plan.taught else text), *mixture.questions(plan.questions, seed=seed)]
    return reworded(text, plan.reworded, seed=seed) if plan.reworded else text


def halfway(model: Model, earlier: Model) -> Model:
    """The model with the mean of its weights and those that it had in an earlier round."""
    weights = {
        name: [(new + old) / 2 for new, old in zip(layer, earlier.weights[name], strict=True)]
        for name, layer in model.weights.items()
    }
    return replace(model, weights=weights)


class Course:
    """The rounds of one model, which are saved as `folder/1`, `folder/2` and so on."""

    def __init__(self, folder: Path, sources: Sources, teachers: Sequence[Path] = ()) -> None:
        self._folder, self._teachers, self._finished = folder, teachers, 0
        self._mixture = Mixture(sources, sources.inside)
        self._dev = Mixture(lambda _: sources("ewt-dev"), sources.inside).examples({"ewt": _DEV_TOKENS}, seed=0)

    def run(self, rounds: Sequence[Round], settings: Settings, start: Tagger | None = None) -> Model:
        """The model after all the rounds, in int8. `settings` are those that the first round changes."""
        for plan in rounds:
            start = self.train(plan, settings, start)
            settings = start.settings
        assert start is not None
        return replace(start.model, precision="int8")

    def further(self, rounds: Sequence[Round], model: Model) -> Model:
        """As `run`, from a trained model and its settings."""
        return self.run(rounds, model.settings, Tagger.from_model(replace(model, precision="float32")))

    def train(self, plan: Round, settings: Settings, start: Tagger | None) -> Tagger:
        """One round, unless an earlier run has saved it. Its text is dealt either way, so the next gets the same."""
        seed, self._finished = self._finished, self._finished + 1
        folder, text = self._folder / str(self._finished), examples(self._mixture, plan, seed=seed)
        if not is_model(folder):
            logger.info("%s learns from %d tokens", folder, sum(map(len, text)))
            tagger = Tagger(preset=settings, init=start, seed=seed, values=plan.settings)
            checkpoint = folder.with_suffix(".checkpoint")
            teachers = self._teachers if plan.taught else ()
            self._folder.mkdir(parents=True, exist_ok=True)
            tagger.fit(text, self._dev, strategy="single", checkpoint=checkpoint, teacher=[*teachers]).save(folder)
            checkpoint.unlink(missing_ok=True)
            logger.info("%s: %s", folder, tagger.history[-1])
        return load(folder)
