"""The recipe's steps, in order. Each asks for those that it needs, and only `install` touches the shipped weights."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from casetag import Tagger, load
from casetag.corpora import registry
from casetag.errors import ModelError
from casetag.files import checksum, read_json, write_json, write_text
from casetag.runtime.folder import MANIFEST, save_model
from casetag.runtime.model import Model
from casetag.zoo.presets import preset_settings
from recipes import (
    agreement,
    general_text,
    labelling,
    labels,
    mixture,
    names,
    numbers,
    pauses,
    scoring,
    sources,
    speech_scores,
    teacher,
    text,
    training,
    vectors,
    writing,
)
from recipes.cache import cached
from recipes.sources import DEV, DEV_NAME, SOURCES

logger = logging.getLogger(__name__)

_SCORES = "scores.json"
_TRUECASER = preset_settings("paper-truecase", "truecase", "cpu").change(
    epochs=3, rate_decay=0.2, monitor="loss", patience=0, min_gain=0.0, halve_after=0
)


@dataclass(frozen=True)
class Recipe:
    """How the shipped models are made. A step returns the folder of its result.

    Attributes:
        work: Where the results are kept.
        release: The weights folder of an earlier release, whose models label the text and start `en-large`.
        spacy_model: The folder of spaCy's `en_core_web_lg`, whose vectors `en` gets.
        scale: The share of each amount of text that is used. Under 1 it is a trial.
    """

    work: Path
    release: Path
    spacy_model: Path
    scale: float = 1.0

    def _model_step(
        self, name: str, make: Callable[[Path], Model], inputs: Sequence[object], code: Sequence[ModuleType]
    ) -> Path:
        """A step that makes a model, given a file for its checkpoint. Later steps see the weights as they ship."""

        def save(folder: Path, checkpoint: Path) -> None:
            save_model(make(checkpoint), folder, dtype="float16")

        return cached(self.work, name, save, inputs=inputs, code=code)

    def fetch(self) -> None:
        """Download every corpus, so that no later step stops for one."""
        trained_on = {name for source in SOURCES.values() for name in source.corpora}
        for name in trained_on.union(text.HELD_OUT, speech_scores.SPEECH):
            registry.fetch(name)

    def vectors(self) -> Path:
        """Cut the word vectors of `en` from spaCy's."""
        return cached(
            self.work,
            "vectors",
            lambda folder, _: vectors.english_vectors(self.spacy_model, **vectors.SHIPPED).save(folder),
            inputs=[checksum(self.spacy_model / "meta.json")],
            code=[vectors],
        )

    def label(self, name: str) -> Path:
        """Give one source's text the labels that it lacks."""
        source = DEV if name == DEV_NAME else SOURCES[name]
        tagger, tokens, named = (
            self.release / source.tagger,
            *(1000 * self.scale * n for n in (source.size, source.named)),
        )
        return cached(
            self.work,
            f"label-{name}",
            lambda folder, _: labelling.write_labelled(folder, name, load(tagger), tokens=tokens, named=named),
            inputs=[_identity(tagger), tokens, named],
            code=[labelling, labels, teacher, text],
        )

    def train(self, name: str) -> Path:
        """Train `en` or `en-large`."""
        table = self.vectors() if name == "en" else None
        labelled, dev = {source: self.label(source) for source in SOURCES}, self.label(DEV_NAME)
        released = self.release / name

        def make(checkpoint: Path) -> Model:
            if table:
                return training.train_small(labelled, dev, table, load(released).model, self.scale, checkpoint)
            return training.train_large(labelled, dev, load(released).model, self.scale, checkpoint)

        inputs = [*labelled.values(), dev, table, _identity(released), self.scale]
        return self._model_step(f"train-{name}", make, inputs, [training, mixture, sources, names, numbers, writing])

    def calibrate(self, model: Path) -> Path:
        """Fit a model's confidences, and its readiness to add marks, to dev, and make its heads agree."""
        dev, code = self.label(DEV_NAME), [scoring, speech_scores, mixture, agreement]
        return self._model_step(
            "calibrate", lambda _: scoring.calibrate(load(model).model, dev), [_identity(model), dev], code
        )

    def pauses(self, model: Path) -> Path:
        """Teach a model to use word times."""
        return self._model_step(
            "pauses",
            lambda _: pauses.with_pauses_learnt(load(model).model, self.scale),
            [_identity(model), self.scale],
            [pauses, speech_scores],
        )

    def score(self, model: Path) -> dict[str, dict[str, float]]:
        """A model's scores on dev."""
        folder = cached(
            self.work,
            "score",
            lambda folder, _: write_json(folder / _SCORES, scoring.dev_scores(load(model).model)),
            inputs=[_identity(model)],
            code=[scoring, speech_scores],
        )
        return dict(read_json(folder / _SCORES))

    def install(self, model: Path, target: Path) -> None:
        """Put a model in the place of a shipped one, unless it is worse on dev."""
        if target.exists():
            new, old = self.score(model), self.score(target)
            for corpus, figures in new.items():
                logger.info("%s: %s; now shipped: %s", corpus, figures, old[corpus])
            if scoring.mean_score(new) < scoring.mean_score(old):
                raise ModelError(f"{model} is worse on dev than {target}, which is left as it is")
        save_model(load(model).model, target, dtype="float16")

    def install_truecaser(self, target: Path) -> None:
        """Train the casing paper's character truecaser, which needs none of the other steps."""

        def make(checkpoint: Path) -> Model:
            wiki = registry.load_corpus("wiki")
            return Tagger(preset=_TRUECASER).fit(wiki.train, wiki.dev, checkpoint=checkpoint).model

        trained = self._model_step("train-truecaser", make, [_TRUECASER.to_json()], [])
        save_model(load(trained).model, target, dtype="float16")

    def install_general_text(self, target: Path) -> None:
        """Generate the text that a model rehearses when a user trains it further."""
        write_text(target, general_text.general_text())


def _identity(model: Path) -> str:
    """A model's manifest holds the checksums of all its files."""
    return checksum(model / MANIFEST)
