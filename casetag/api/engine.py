"""Runs a trained model: its input transform, then whichever back end suits it."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from casetag.api.recasing import Recaser
from casetag.corpora.flavors import get_flavor
from casetag.runtime.batching import Batch
from casetag.runtime.labels import Output, to_units
from casetag.runtime.model import BaselineModel, Bundle, NeuralModel
from casetag.runtime.predictor import Prediction, Predictor
from casetag.text import casing, spans
from casetag.text.tokenizer import EnglishTokenizer, Tokenizer

if TYPE_CHECKING:
    import keras


def predict_baseline(model: BaselineModel, batch: Batch) -> list[Prediction]:
    """A baseline's answers. It has no probabilities."""
    (output,) = model.outputs
    found = model.tagger.predict([list(to_units(tokens, model.settings)) for tokens in batch])
    if output.head.task == "ner":
        found = [spans.convert(tags) for tags in found]
    return [Prediction(output.answer(tokens, labels)) for tokens, labels in zip(batch, found, strict=True)]


class Engine:
    """A bundle made ready to tag. It is safe to share between threads."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle, self.outputs = bundle, bundle.model.outputs
        self.tokenizer: Tokenizer = bundle.tokenizer or EnglishTokenizer()
        self.recaser = Recaser(bundle.spellings, self.tokenizer)
        self._flavor = get_flavor(bundle.model.settings.training.casing)
        self._truecaser = Engine(bundle.truecaser) if bundle.truecaser else None

    @cached_property
    def network(self) -> "keras.Model | None":
        """The Keras model; a baseline has none."""
        model = self.bundle.model
        if not isinstance(model, NeuralModel):
            return None
        from casetag.network.build import build_network

        return build_network(model.blueprint, model.weights)

    @cached_property
    def _predictor(self) -> Predictor:
        model = self.bundle.model
        assert isinstance(model, NeuralModel)
        if model.blueprint.featurizer.contextuals:
            from casetag.network.backend import KerasBackend

            return Predictor(model, KerasBackend(self.network, model.blueprint.featurizer))
        from casetag.runtime.backend import OnnxBackend

        return Predictor(model, OnnxBackend(model))

    def with_spellings(self, spellings: tuple[str, ...]) -> "Engine":
        """An engine that shares this one's back end and cache, for the bundle with other fixed spellings."""
        if isinstance(self.bundle.model, NeuralModel):
            _ = self._predictor  # Built now, or each copy would build its own.
        engine = copy(self)
        engine.bundle, engine.recaser = replace(self.bundle, spellings=spellings), Recaser(spellings, self.tokenizer)
        return engine

    def output_for(self, task: str) -> Output | None:
        """The first output for a task."""
        return next((output for output in self.outputs if output.head.task == task), None)

    def truecase(self, batch: Batch) -> list[list[str]]:
        """The tokens as the truecasing head alone would write them."""
        output = self.output_for("truecase")
        assert output is not None
        return [prediction.labels for prediction in self.predict(batch, [output])[0]]

    def predict(self, batch: Batch, outputs: Sequence[Output], *, confidence: bool = False) -> list[list[Prediction]]:
        """For each output, a prediction for each sentence."""
        batch = self._flavor.transform(batch, self._truecaser.truecase if self._truecaser else None)
        if self.bundle.model.settings.features.fold_shouting:
            batch = [list(map(casing.fold, tokens)) if casing.is_shouted(tokens) else tokens for tokens in batch]
        if isinstance(self.bundle.model, BaselineModel):
            return [predict_baseline(self.bundle.model, batch)]
        truecasing = [output for output in outputs if output.head.task == "truecase"]
        if not truecasing:
            return self._predictor.predict(batch, outputs, confidence=confidence)
        # A truecasing head reads lowercased text, so where there are capitals it needs a pass of its own.
        folded = [list(map(casing.fold, tokens)) for tokens in batch]
        if len(truecasing) == len(outputs):
            return self._predictor.predict(folded, outputs, confidence=confidence)
        predictions = self._predictor.predict(batch, outputs, confidence=confidence)
        changed = [at for at, tokens in enumerate(batch) if list(tokens) != folded[at]]
        again = self._predictor.predict([folded[at] for at in changed], truecasing, confidence=confidence)
        for output, redone in zip(truecasing, again, strict=True):
            for at, prediction in zip(changed, redone, strict=True):
                predictions[outputs.index(output)][at] = prediction
        return predictions
