"""The one network: embed, encode, predict."""

from typing import Any

import keras

from casetag.errors import ModelError
from casetag.features.featurizer import Featurizer, own_rows
from casetag.features.timing import FEATURES, TIMING
from casetag.network import layers
from casetag.network.heads import CrfHead, SoftmaxHead
from casetag.network.model import Network
from casetag.network.own_encoder import OwnEncoder
from casetag.network.recurrent import BiLstm
from casetag.runtime.labels import Output
from casetag.runtime.model import PAUSES, Model, Weights, layer_name
from casetag.zoo.settings import NetworkSettings

Tensor = Any


def _embed_word(kind: str, inputs: dict[str, Tensor], featurizer: Featurizer, sizes: NetworkSettings) -> Tensor:
    """One embedding of each distinct word: (words, width)."""
    if kind in featurizer.tables:
        if kind not in featurizer.vocabularies:
            return inputs[kind]
        entries, width = len(featurizer.vocabularies[kind]), featurizer.tables[kind].width
        own = layers.Lookup(entries, width, spread=0.0, name=f"{kind}_table")(inputs[own_rows(kind)])
        return keras.layers.Add(name=f"{kind}_sum")([inputs[kind], keras.layers.Flatten(name=f"{kind}_flat")(own)])
    size = {"words": sizes.word_size, "prefixes": sizes.affix_size, "suffixes": sizes.affix_size}
    size |= {"shape": sizes.shape_size, "char-cnn": sizes.character_size, "char-lstm": sizes.character_size}
    ids = inputs[kind]
    vectors = layers.Lookup(len(featurizer.vocabularies[kind]), size[kind], name=f"{kind}_table")(ids)
    if kind == "char-cnn":
        return layers.CharacterCnn(sizes.character_filters, sizes.filter_width, name=f"{kind}_encoder")(vectors, ids)
    if kind == "char-lstm":
        return layers.CharacterLstm(sizes.character_units, name=f"{kind}_encoder")(vectors, ids)
    return keras.layers.Flatten(name=f"{kind}_flat")(vectors)


def _join(parts: list[Tensor], dropout: float, name: str) -> Tensor:
    joined = keras.layers.Concatenate(name=name)(parts) if len(parts) > 1 else parts[0]
    return keras.layers.Dropout(dropout, name=f"{name}_dropout")(joined)


def _embed(inputs: dict[str, Tensor], featurizer: Featurizer, sizes: NetworkSettings) -> tuple[Tensor, Tensor]:
    """Vectors (rows, width), and the row of each token (batch, time)."""
    kinds = [kind for kind in featurizer.settings.sources if kind not in featurizer.contextuals]
    parts = [_embed_word(kind, inputs, featurizer, sizes) for kind in kinds]
    words = _join(parts, sizes.dropout, "word_vectors") if parts else None
    if not featurizer.contextuals:
        return words, inputs["positions"]
    parts = []
    for kind, contextual in featurizer.contextuals.items():
        mix = contextual.layer(f"{kind}_encoder")
        if featurizer.settings.freeze_pieces:
            mix.freeze_pieces()
        parts.append(mix({name: inputs[name] for name in contextual.input_shapes()}))
    tokens = _join(parts, sizes.dropout, "contextual_vectors")
    if words is not None:
        placed = layers.Place(name="placed_words")(words, inputs["positions"])
        tokens = keras.layers.Concatenate(name="token_vectors")([placed, tokens])
    vectors, positions = layers.Rows(name="token_rows")(tokens, inputs["mask"])
    return vectors, positions


def _encode(vectors: Tensor, positions: Tensor, mask: Tensor, sizes: NetworkSettings) -> dict[int, Tensor]:
    """Token vectors in context, (batch, time, width), by the number of BiLSTM layers under them."""
    if sizes.encoder == "window":
        return {0: layers.Window(sizes.window, name="window")(layers.Place(name="tokens")(vectors, positions), mask)}
    if sizes.encoder == "custom":
        own = OwnEncoder(sizes.encoder_config, name="encoder")(layers.Place(name="tokens")(vectors, positions), mask)
        return {0: keras.layers.Dropout(sizes.dropout, name="encoder_dropout")(own)}
    encoded: dict[int, Tensor] = {}
    for depth in range(1, sizes.layers + 1):
        if depth > 1:
            vectors, positions = layers.Rows(name=f"bilstm_{depth}_rows")(encoded[depth - 1], mask)
        bilstm = BiLstm(sizes.hidden_units, recurrent_dropout=sizes.recurrent_dropout, name=f"bilstm_{depth}")
        dropout = keras.layers.Dropout(sizes.dropout, name=f"bilstm_{depth}_dropout")
        encoded[depth] = dropout(bilstm(vectors, positions, mask))
    return encoded


def _predict(tokens: Tensor, inputs: dict[str, Tensor], output: Output, model: Model) -> Tensor:
    """A head's scores, (batch, time, labels)."""
    head, sizes = output.head, model.settings.network
    if sizes.highway:
        tokens = layers.Highway(name=layer_name(head, "highway"))(tokens)
    # Dense on three axes is time-distributed; TimeDistributed itself gives wrong shapes in graph mode.
    if sizes.dense_units:
        tokens = keras.layers.Dense(sizes.dense_units, activation="tanh", name=layer_name(head, "dense"))(tokens)
        tokens = keras.layers.Dropout(sizes.dropout, name=layer_name(head, "dropout"))(tokens)
    scores = keras.layers.Dense(len(output.labels), sizes.score_activation, name=layer_name(head, "scores"))(tokens)
    if model.reads_pauses and output is model.marks_output:
        scores = layers.Pauses(name=PAUSES)(scores, inputs["mask"], inputs[TIMING])
    decoder = CrfHead if model.has_crf(head) else SoftmaxHead
    return decoder(loss_weight=head.weight, name=layer_name(head, "decoder"))(scores)


def build_network(model: Model, weights: Weights | None = None) -> Network:
    """A functional model from `Featurizer.inputs` to each head's scores, (batch, time, labels), by head name.

    A model that reads pauses has one more input, `timing`, which may be left out.
    """
    featurizer, sizes = model.featurizer, model.settings.network
    shapes = featurizer.input_shapes()
    inputs = {name: keras.Input(batch_shape=shape, dtype=dtype, name=name) for name, (shape, dtype) in shapes.items()}
    if model.reads_pauses:
        inputs[TIMING] = keras.Input((None, FEATURES), name=TIMING, optional=True)
    encoded = _encode(*_embed(inputs, featurizer, sizes), inputs["mask"], sizes)
    scores = {
        output.head.name: _predict(encoded[model.depth(output.head)], inputs, output, model) for output in model.outputs
    }
    network = Network(inputs, scores, name="casetag")
    if weights is not None:
        try:
            set_weights(network, weights)
        except ValueError as error:
            raise ModelError(f"the model is damaged: its weights do not fit its settings ({error})") from None
    return network


def get_weights(network: keras.Model) -> Weights:
    """A copy of each layer's weights."""
    return {layer.name: layer.get_weights() for layer in network.layers if layer.weights}


def set_weights(network: keras.Model, weights: Weights) -> None:
    """Load what `get_weights` gave, into the layers that have an entry."""
    for layer in network.layers:
        if layer.name in weights:
            layer.set_weights(weights[layer.name])


def decoder_of(network: Network, output: Output) -> SoftmaxHead:
    """The layer that holds a head's `loss` and `decode`."""
    return network.head(output.head.name)
