"""A trained network as plain data, which either back end can run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from casetag.features.featurizer import Featurizer
from casetag.runtime.labels import Chain, Output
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

    def chain(self, output: Output) -> Chain | None:
        """The scores that tie a head's neighbouring labels together, if any do."""
        constraints = output.constraints()
        if not self.blueprint.has_crf(output.head):
            return constraints
        learned = Chain(*self.weights[layer_name(output.head, "decoder")])
        return learned + constraints if constraints else learned
