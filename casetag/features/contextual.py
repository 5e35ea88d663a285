"""What a featurizer needs of an embedding that reads whole sentences. `casetag.network.contextual` supplies them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from casetag.features.shapes import Inputs, Shapes

#: In the folder that an embedding is saved in.
SETTINGS_FILE = "encoder.json"


class Contextual(Protocol):
    """ELMo or BERT, frozen or fine-tuned."""

    @property
    def width(self) -> int:
        """The size of the vector that it gives each token."""

    @property
    def exportable(self) -> bool:
        """Whether it can be part of a SavedModel. If not, `graph_inputs` raises a `ModelError`."""

    @property
    def graph_resources(self) -> list[Any]:
        """The variables that `graph_inputs` reads, which a SavedModel must track."""

    def steps(self, sentence: Sequence[str]) -> int:
        """How long a sentence is to its encoder: for a BERT, in word pieces."""

    def inputs(self, sentences: Sequence[Sequence[str]]) -> Inputs:
        """The network's inputs for a batch, by name. Only the axes that `input_shapes` leaves open may vary."""

    def graph_inputs(self, tokens: Any, mask: Any) -> dict[str, Any]:
        """As `inputs`, in TensorFlow ops, from padded strings and a boolean mask, both of shape (batch, time)."""

    def input_shapes(self) -> Shapes:
        """Each input's full shape, with `None` for an open axis, and its dtype."""

    def prepare(self, sentences: Sequence[Sequence[str]]) -> None:
        """Get ready to see these sentences many times: a frozen embedding computes and caches their vectors."""

    def layer(self, name: str) -> Any:
        """A Keras layer from the dictionary of inputs to vectors of shape (batch, max(1, longest sentence), width).

        Each call makes a new layer, with its variables in the current strategy's scope. The layer's property
        `pretrained_weights` lists those of its weights that want a lower learning rate.
        """

    def save(self, folder: Path) -> None:
        """Write into a new folder whatever it needs besides the weights of `layer`."""
