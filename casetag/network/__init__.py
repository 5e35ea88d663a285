"""Keras layers, and the function that builds a network from its settings.

Importing this package imports TensorFlow and registers the layers, so that `keras.saving.load_model` knows them.
"""

from casetag.process import prepare_for_tensorflow

prepare_for_tensorflow()

from casetag.network.contextual.embeddings import LayerMix  # noqa: E402
from casetag.network.heads import CrfHead, SoftmaxHead  # noqa: E402
from casetag.network.layers import CharacterCnn, CharacterLstm, Highway, Lookup, Place, Rows, Window  # noqa: E402
from casetag.network.model import Network  # noqa: E402
from casetag.network.own_encoder import OwnEncoder  # noqa: E402
from casetag.network.recurrent import BiLstm  # noqa: E402

__all__ = [
    "BiLstm",
    "CharacterCnn",
    "CharacterLstm",
    "CrfHead",
    "Highway",
    "LayerMix",
    "Lookup",
    "Network",
    "OwnEncoder",
    "Place",
    "Rows",
    "SoftmaxHead",
    "Window",
]
