"""What a BERT-family embedding reads, and what a fine-tuned one is to a model, with no TensorFlow."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from casetag.errors import ModelError
from casetag.features.contextual import SETTINGS_FILE
from casetag.features.pieces import WordPieces
from casetag.features.shapes import Inputs, Shapes
from casetag.files import write_json

#: Each family, and its backbone in keras-hub.
BACKBONES = {
    "bert": "BertBackbone",
    "distilbert": "DistilBertBackbone",
    "roberta": "RobertaBackbone",
    "xlm-roberta": "XLMRobertaBackbone",
    "albert": "AlbertBackbone",
}
_LONGEST_WINDOW = 512


class BertPreprocessor:
    """From tokens to the inputs of a transformer.

    Args:
        settings: Its `family`, the `sizes` that its backbone takes, and the text of its `tokenizer`.
    """

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.family, self.sizes = settings["family"], settings["sizes"]
        if self.family not in BACKBONES or not all(isinstance(size, int | float) for size in self.sizes.values()):
            raise ModelError(f"not the settings of a BERT: {self.family!r}, {self.sizes}")
        self.pieces, self.width = WordPieces(settings["tokenizer"]), int(self.sizes["hidden_dim"])
        #: The most pieces that it reads at once.
        self.window = min(int(self.sizes["max_sequence_length"]), _LONGEST_WINDOW)

    def settings(self) -> dict[str, Any]:
        """What it was made from."""
        return {"family": self.family, "sizes": self.sizes, "tokenizer": self.pieces.definition}

    def steps(self, sentence: Sequence[str]) -> int:
        """How long the sentence is to the network."""
        return 2 + sum(len(self.pieces.split(token)) for token in sentence)

    def inputs(self, sentences: Sequence[Sequence[str]]) -> Inputs:
        """Pieces (batch, windows, pieces), padded with -1; each token's window and place in it (batch, time, 2)."""
        cuts = [self.pieces.windows(sentence, self.window) for sentence in sentences]
        largest = np.max([(1, 2), *(windows.shape for windows, _ in cuts)], axis=0)
        pieces = np.full((len(sentences), *largest), -1, np.int32)
        places = np.zeros((len(sentences), max([1, *map(len, sentences)]), 2), np.int32)
        for row, (windows, firsts) in enumerate(cuts):
            pieces[row, : windows.shape[0], : windows.shape[1]] = windows
            places[row, : len(firsts)] = firsts
        return {"bert_pieces": pieces, "bert_places": places}

    def input_shapes(self) -> Shapes:
        """Each input's shape and dtype."""
        return {"bert_pieces": ((None, None, None), "int32"), "bert_places": ((None, None, 2), "int32")}


class FineTunedBert(BertPreprocessor):
    """A `Contextual` whose weights are the model's own. Only `layer` needs TensorFlow, so the caller supplies it."""

    exportable = False

    def __init__(self, settings: Mapping[str, Any], make_layer: Callable[[str], Any]) -> None:
        super().__init__(settings)
        self._make_layer = make_layer
        self.graph_resources: list[Any] = []

    def graph_inputs(self, tokens: Any, mask: Any) -> dict[str, Any]:
        """Refuse, since an export makes the word pieces itself."""
        raise ModelError("a bert embedding cannot be exported by itself; casetag.serving makes its inputs")

    def prepare(self, sentences: Sequence[Sequence[str]]) -> None:
        """Do nothing, since the vectors change with every step."""

    def layer(self, name: str) -> Any:
        """A new copy of the network."""
        return self._make_layer(name)

    def save(self, folder: Path) -> None:
        """Write the settings."""
        write_json(folder / SETTINGS_FILE, {"kind": "bert", "fine_tune": True, **self.settings()})
