"""ELMo from its published files, `options.json` and `lm_weights.hdf5`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from casetag.corpora.download import Resource, locate, places
from casetag.errors import MissingDataError, ModelError
from casetag.features.shapes import Inputs, Shapes
from casetag.files import read_json
from casetag.network.contextual.bilm import PADDING, WORD_END, WORD_START, BiLM
from casetag.network.contextual.encoder import Encoder, Sentences, padded_length

DEFAULT_ELMO = "original"
ELMO_NAMES = {
    "small": "2x1024_128_2048cnn_1xhighway",
    "medium": "2x2048_256_2048cnn_1xhighway",
    "original": "2x4096_512_2048cnn_2xhighway",
    "5.5b": "2x4096_512_2048cnn_2xhighway_5.5B",
}
ELMO_URL = "https://s3-us-west-2.amazonaws.com/allennlp/models/elmo"

_ENDINGS = ("options.json", "weights.hdf5")


class Elmo(Encoder):
    """The biLM that `options`, the content of an `options.json`, describes."""

    kind, exportable = "elmo", True

    def __init__(self, options: dict[str, Any], weights: list[NDArray[Any]] | None) -> None:
        self._options, self.weights = options, weights
        self.depth, self.width = options["lstm"]["n_layers"] + 1, 2 * options["lstm"]["projection_dim"]
        self._word_length: int = options["char_cnn"]["max_characters_per_token"]

    @classmethod
    def open(cls, source: str | None) -> Self:
        """From a folder, or by one of `ELMO_NAMES`."""
        import h5py

        options_file, weights_file = find_elmo(source) or _download(source or DEFAULT_ELMO)
        options = read_json(options_file)
        try:
            network = BiLM(options)
            elmo = cls(options, None)
        except (KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{options_file} does not describe an ELMo: {error!r}") from None
        try:
            with h5py.File(weights_file, "r") as file:
                for variable, array in _published_weights(network, file):
                    variable.assign(array)
        except (OSError, KeyError, ValueError) as error:
            raise ModelError(f"{weights_file} is damaged or does not fit {options_file.name}: {error}") from None
        elmo.weights = network.get_weights()
        return elmo

    def settings(self) -> dict[str, Any]:
        return {"options": self._options}

    def inputs(self, sentences: Sentences) -> Inputs:
        """Character ids (batch, time, characters), with padding spelled as the empty word; lengths (batch,)."""
        characters = np.full((len(sentences), padded_length(sentences), self._word_length), PADDING, np.int32)
        characters[:, :, :2] = WORD_START, WORD_END
        for row, sentence in enumerate(sentences):
            for column, token in enumerate(sentence):
                spelling = token.encode(errors="ignore")[: self._word_length - 2]
                characters[row, column, 1 : len(spelling) + 2] = *spelling, WORD_END
        return {"elmo_characters": characters, "elmo_lengths": np.array(list(map(len, sentences)), np.int32)}

    def graph_inputs(self, tokens: Any, mask: Any) -> dict[str, Any]:
        room = self._word_length - 2
        missing_time = tf.maximum(0, 1 - tf.shape(tokens)[1])
        tokens = tf.pad(tf.where(mask, tokens, ""), [[0, 0], [0, missing_time]], constant_values="")
        spellings = tf.cast(tf.io.decode_raw(tokens, tf.uint8, fixed_length=room), tf.int32)
        ends = tf.minimum(tf.strings.length(tokens), room)[:, :, None] + 1
        slots = tf.range(self._word_length)
        characters = tf.pad(spellings, [[0, 0], [0, 0], [1, 1]], constant_values=WORD_START)
        characters = tf.where(slots < ends, characters, tf.where(tf.equal(slots, ends), WORD_END, PADDING))
        return {"elmo_characters": characters, "elmo_lengths": tf.reduce_sum(tf.cast(mask, tf.int32), axis=1)}

    def input_shapes(self) -> Shapes:
        return {"elmo_characters": ((None, None, self._word_length), "int32"), "elmo_lengths": ((None,), "int32")}

    def network(self, *, bfloat16: bool = False) -> BiLM:
        network = BiLM(self._options)
        if self.weights is not None:
            network.set_weights(self.weights)
        return network


def _published_weights(network: BiLM, file: Any) -> Iterator[tuple[Any, NDArray[Any]]]:
    """Each variable of the network, with its value from the makers' HDF5 file."""
    characters = network.characters
    yield characters.embedding.embeddings, file["char_embed"][()]
    for index, convolution in enumerate(characters.convolutions):
        yield convolution.kernel, file[f"CNN/W_cnn_{index}"][0]
        yield convolution.bias, file[f"CNN/b_cnn_{index}"][()]
    # The file's "carry" gate weighs the transformed input, not the carried one.
    denses = [(f"CNN_high_{index}", "carry", gate) for index, gate in enumerate(characters.gates)]
    denses += [(f"CNN_high_{index}", "transform", dense) for index, dense in enumerate(characters.transforms)]
    denses += [("CNN_proj", "proj", characters.projection)] if characters.projection is not None else []
    for group, name, dense in denses:
        yield dense.kernel, file[f"{group}/W_{name}"][()]
        yield dense.bias, file[f"{group}/b_{name}"][()]
    for direction, lstms in enumerate((network.forwards, network.backwards)):
        for index, lstm in enumerate(lstms):
            cell = file[f"RNN_{direction}/RNN/MultiRNNCell/Cell{index}/LSTMCell"]
            yield lstm.kernel, cell["W_0"][: lstm.width]
            yield lstm.recurrent_kernel, cell["W_0"][lstm.width :]
            yield lstm.bias, cell["B"][()]
            yield lstm.projection, cell["W_P_0"][()]


def find_elmo(source: str | None) -> list[Path] | None:
    """The options and weight files, if they are on this machine. Their names may begin as the makers' do."""
    source = source or DEFAULT_ELMO
    named = places(f"elmo/{source.lower()}") if source.lower() in ELMO_NAMES else []
    for folder in Path(source).expanduser(), *named:
        options, weights = (list(folder.glob(f"*{ending}")) for ending in _ENDINGS)
        if len(options) == len(weights) == 1:
            return options + weights
    return None


def _download(source: str) -> list[Path]:
    name = source.lower()
    if name not in ELMO_NAMES:
        raise MissingDataError(
            f"{source} is not a folder with one options.json and one lm_weights.hdf5, a TensorFlow Hub handle, "
            f"or one of {', '.join(ELMO_NAMES)}"
        )
    files = [f"elmo_{ELMO_NAMES[name]}_{ending}" for ending in _ENDINGS]
    return [locate(Resource(f"elmo/{name}/{file}", f"{ELMO_URL}/{ELMO_NAMES[name]}/{file}", None)) for file in files]
