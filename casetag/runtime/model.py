"""Trained models as plain data, which either back end can run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from casetag.baselines.base import Baseline
from casetag.features.featurizer import Featurizer
from casetag.runtime.labels import Chain, Output
from casetag.text.learned_tokenizer import LearnedTokenizer
from casetag.zoo.settings import Head, Settings

#: Each Keras layer's weights, in its own order, under its name.
Weights = Mapping[str, list[NDArray[Any]]]


@dataclass(frozen=True)
class Blueprint:
    """All that it takes to build a network: the settings, and what was counted in the training text."""

    settings: Settings
    featurizer: Featurizer
    outputs: tuple[Output, ...]

    def has_crf(self, head: Head) -> bool:
        return (head.decoder or self.settings.network.decoder) == "crf"

    def depth(self, head: Head) -> int:
        """How many BiLSTM layers lie under a head."""
        network = self.settings.network
        return (head.depth or network.layers) if network.encoder == "bilstm" else 0


def layer_name(head: Head, part: str) -> str:
    """The name of one of a head's layers: `highway`, `dense`, `scores` or `decoder`."""
    return f"{head.name}_{part}".replace("/", "-")


@dataclass(frozen=True)
class NeuralModel:
    """A blueprint with its weights. `precision` is the arithmetic that its BiLSTMs tag in."""

    blueprint: Blueprint
    weights: Weights
    precision: str = "float32"

    @property
    def settings(self) -> Settings:
        return self.blueprint.settings

    @property
    def outputs(self) -> tuple[Output, ...]:
        return self.blueprint.outputs

    def with_outputs(self, *outputs: Output) -> "NeuralModel":
        """The same network with only these of its heads."""
        settings = replace(self.settings, heads=tuple(output.head for output in outputs))
        return replace(self, blueprint=Blueprint(settings, self.blueprint.featurizer, outputs))

    def chain(self, output: Output) -> Chain | None:
        """The scores that tie a head's neighbouring labels together, if any do."""
        constraints = output.constraints()
        if not self.blueprint.has_crf(output.head):
            return constraints
        return Chain(*self.weights[layer_name(output.head, "decoder")]).within(constraints)


@dataclass(frozen=True)
class BaselineModel:
    """A tagger that is not a network. It has one output."""

    settings: Settings
    outputs: tuple[Output, ...]
    tagger: Baseline


@dataclass(frozen=True)
class Bundle:
    """All that a model folder holds."""

    model: NeuralModel | BaselineModel
    #: How the training corpus was cut, if not as English is.
    tokenizer: LearnedTokenizer | None = None
    #: What a model of a truecasing flavor passes its input through.
    truecaser: "Bundle | None" = None
    #: Words and phrases that a truecaser always spells as given.
    spellings: tuple[str, ...] = ()
    #: The folded words of the training text, one on each line, for out-of-vocabulary scores.
    known_words: str = ""
    history: tuple[Mapping[str, float], ...] = ()
