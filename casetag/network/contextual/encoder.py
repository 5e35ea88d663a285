"""What a pretrained sentence encoder offers, whether it will be frozen or fine-tuned."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casetag.errors import MissingDataError, ModelError
from casetag.features.contextual import SETTINGS_FILE
from casetag.features.shapes import Inputs, Shapes
from casetag.files import write_json

WEIGHTS_FILE = "encoder.safetensors"

Sentences = Sequence[Sequence[str]]


class Encoder(ABC):
    """Turns sentences into numbers, and builds the network that turns those into vectors.

    It holds arrays and no variables, so that each network can be built in its own strategy's scope.
    """

    #: "bert" or "elmo": how its inputs' names begin.
    kind: str
    #: How many vectors it gives each token, and their size.
    depth: int
    width: int
    #: The network's pretrained weights, in order. None when whoever builds the network will set them.
    weights: list[NDArray[Any]] | None = None
    exportable = False

    @abstractmethod
    def inputs(self, sentences: Sentences) -> Inputs:
        """The network's inputs for a batch. The first axis of each is the batch."""

    @abstractmethod
    def input_shapes(self) -> Shapes:
        """Each input's shape and dtype."""

    @abstractmethod
    def network(self, *, bfloat16: bool = False) -> Any:
        """A new callable from the inputs to float32 vectors (batch, time, depth, width), with zeros for padding.

        `bfloat16` allows it to compute with less precision.
        """

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """As JSON, all that decides its vectors besides `weights`."""

    def steps(self, sentence: Sequence[str]) -> int:
        """How long the sentence is to the network."""
        return len(sentence) + 2

    def graph_inputs(self, tokens: Any, mask: Any) -> dict[str, Any]:
        """As `inputs`, in TensorFlow ops, from padded strings and a boolean mask, both of shape (batch, time)."""
        raise ModelError(f"this {self.kind} embedding cannot be exported; only ELMo from its weight files can")

    def save(self, folder: Path, *, fine_tune: bool) -> None:
        """Write the settings, and the weights unless they are fine-tuned, and so saved with the tagger's."""
        from safetensors.numpy import save

        write_json(folder / SETTINGS_FILE, {"kind": self.kind, "fine_tune": fine_tune, **self.settings()})
        if self.weights is not None and not fine_tune:
            arrays = {str(index): np.ascontiguousarray(array) for index, array in enumerate(self.weights)}
            (folder / WEIGHTS_FILE).write_bytes(save(arrays))


def padded_length(sentences: Sentences) -> int:
    """The size of a batch's time axis, which is never empty."""
    return max([1, *map(len, sentences)])


def import_extra(module: str, extra: str) -> Any:
    """Import an optional package, or raise a `MissingDataError` that says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingDataError(
            f'this embedding needs {module}, which cannot be imported ({error}); run pip install ".[{extra}]"'
        ) from None
