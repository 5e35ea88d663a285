"""A model as plain data: all that a model folder holds, and all that Keras or ONNX Runtime needs to run it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from casetag.baselines.base import Baseline
from casetag.features.featurizer import Featurizer
from casetag.runtime.labels import Chain, Output
from casetag.text.learned_tokenizer import LearnedTokenizer
from casetag.text.mark_style import MarkStyle
from casetag.zoo.settings import Head, Settings

#: Each Keras layer's weights, in its own order, under its name.
Weights = Mapping[str, list[NDArray[Any]]]
FURTHER_ENTITIES = "entities"
#: The layer that corrects the marks by word times, and the layers that a head may have.
PAUSES = "pauses"
HEAD_PARTS = ("highway", "dense", "scores", "decoder")


def layer_name(head: Head, part: str) -> str:
    """The name of one of a head's layers, from `HEAD_PARTS`."""
    return f"{head.name}_{part}".replace("/", "-")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The settings, what was counted in the training text, and what was learned from it.

    The first three fields are enough to build a network. A trained model has `weights`, or else is a `baseline`.
    """

    settings: Settings
    featurizer: Featurizer
    outputs: tuple[Output, ...]
    weights: Weights = field(default_factory=dict)
    #: The arithmetic that it tags in: `float32` or `int8`.
    precision: str = "float32"
    baseline: Baseline | None = None
    #: How the training corpus was cut, if not as its language usually is.
    tokenizer: LearnedTokenizer | None = None
    #: What a model of a truecasing flavor passes its input through.
    truecaser: "Model | None" = None
    #: Words and phrases that are always spelt as given.
    spellings: tuple[str, ...] = ()
    #: How its training text writes the marks.
    mark_style: MarkStyle = field(default_factory=MarkStyle)
    #: The folded words of the training text, one on each line, for out-of-vocabulary scores.
    known_words: str = ""
    history: tuple[Mapping[str, float], ...] = ()

    @classmethod
    def of_baseline(cls, settings: Settings, output: Output, baseline: Baseline) -> "Model":
        """A tagger that is not a network. It has one head, and no features of ours."""
        return cls(settings, Featurizer(settings.features, {}, {}, {}), (output,), baseline=baseline)

    @cached_property
    def digest(self) -> str:
        """Tells this model from any other, so that work which started from it is not resumed from another."""
        digest = hashlib.sha256(json.dumps([self.settings.to_json(), self.known_words]).encode())
        for array in (array for layer in sorted(self.weights) for array in self.weights[layer]):
            digest.update(array.tobytes())
        return digest.hexdigest()

    @cached_property
    def marks_output(self) -> Output | None:
        """The head that predicts punctuation."""
        return next((output for output in self.outputs if output.task.adds_marks), None)

    @property
    def reads_pauses(self) -> bool:
        """Whether word times bear on its marks."""
        return self.marks_output is not None and PAUSES in self.weights

    @cached_property
    def further_entities(self) -> Output | None:
        """The second head for spans, with dates, amounts and the like, whose entities can join the first's."""
        later = [output for output in self.outputs if output.task.has_spans][1:]
        return next((output for output in later if output.column == FURTHER_ENTITIES), None)

    @cached_property
    def usual_outputs(self) -> tuple[Output, ...]:
        """The heads that answer unasked. Those two serve other heads, unless the model is first a punctuator."""
        first, *others = self.outputs
        return first, *(output for output in others if output not in (self.marks_output, self.further_entities))

    def with_outputs(self, *outputs: Output) -> "Model":
        """The same network with only these heads."""
        settings = replace(self.settings, heads=tuple(output.head for output in outputs))
        return replace(self, settings=settings, outputs=outputs)

    def has_crf(self, head: Head) -> bool:
        return (head.decoder or self.settings.network.decoder) == "crf"

    def depth(self, head: Head) -> int:
        """How many BiLSTM layers lie under a head."""
        network = self.settings.network
        return (head.depth or network.layers) if network.encoder == "bilstm" else 0

    def chain(self, output: Output) -> Chain | None:
        """The scores that tie a head's neighbouring labels together, if any do."""
        if not self.has_crf(output.head):
            return output.constraints()
        return Chain(*self.weights[layer_name(output.head, "decoder")]).within(output.constraints())
