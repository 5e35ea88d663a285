"""ELMo's bidirectional language model (Peters et al. 2018) as Keras layers, sized by its `options.json`."""

from typing import Any

import keras
import tensorflow as tf

#: Ids 0 to 255 are the bytes of UTF-8.
SENTENCE_START, SENTENCE_END, WORD_START, WORD_END, PADDING = range(256, 261)


def _dense(inputs: int, outputs: int, *, name: str, activation: str | None = None) -> Any:
    layer = keras.layers.Dense(outputs, activation=activation, name=name)
    layer.build((None, inputs))
    return layer


class CharacterEncoder(keras.layers.Layer):
    """Character ids (words, characters) to vectors (words, projection): a CNN, highway layers and a projection."""

    def __init__(self, options: dict[str, Any], projection: int) -> None:
        super().__init__(name="characters")
        size = options["embedding"]["dim"]
        features = sum(count for _, count in options["filters"])
        self.embedding = keras.layers.Embedding(PADDING + 1, size, name="embedding")
        self.embedding.build()
        self.convolutions = [
            keras.layers.Conv1D(count, width, name=f"convolution_{index}")
            for index, (width, count) in enumerate(options["filters"])
        ]
        for convolution in self.convolutions:
            convolution.build((None, None, size))
        self.activation = {"relu": tf.nn.relu, "tanh": tf.tanh}[options["activation"]]
        highways = range(options.get("n_highway", 0))
        self.gates = [_dense(features, features, activation="sigmoid", name=f"gate_{index}") for index in highways]
        self.transforms = [_dense(features, features, activation="relu", name=f"highway_{index}") for index in highways]
        self.projection = _dense(features, projection, name="projection") if features != projection else None
        self.built = True

    def call(self, characters: Any) -> Any:
        # Padding is not masked: the original pools over it too.
        embedded = self.embedding(characters)
        pooled = [tf.reduce_max(convolution(embedded), axis=1) for convolution in self.convolutions]
        vectors = self.activation(tf.concat(pooled, axis=-1))
        for gate, transform in zip(self.gates, self.transforms, strict=True):
            vectors += gate(vectors) * (transform(vectors) - vectors)
        return vectors if self.projection is None else self.projection(vectors)


class ProjectedLSTM(keras.layers.Layer):
    """An LSTM whose cell is clipped and whose output is projected and clipped: (batch, time, projection) both ways."""

    def __init__(self, options: dict[str, Any], *, name: str) -> None:
        super().__init__(name=name)
        self.cells, self.width = options["dim"], options["projection_dim"]
        self.cell_clip, self.output_clip = options.get("cell_clip"), options.get("proj_clip")
        self.kernel = self.add_weight(shape=(self.width, 4 * self.cells), name="kernel")
        self.recurrent_kernel = self.add_weight(shape=(self.width, 4 * self.cells), name="recurrent_kernel")
        self.bias = self.add_weight(shape=(4 * self.cells,), initializer="zeros", name="bias")
        self.projection = self.add_weight(shape=(self.cells, self.width), name="projection")
        self.built = True

    def call(self, inputs: Any) -> Any:
        recurrent_kernel, projection = (
            tf.convert_to_tensor(self.recurrent_kernel),
            tf.convert_to_tensor(self.projection),
        )

        def step(state: tuple[Any, Any], driven: Any) -> tuple[Any, Any]:
            cell, output = state
            # The order of the gates and the forget bias of 1 are those of TensorFlow 1's LSTMCell.
            let_in, candidate, forget, let_out = tf.split(driven + output @ recurrent_kernel, 4, axis=-1)
            cell = _clip(tf.sigmoid(forget + 1) * cell + tf.sigmoid(let_in) * tf.tanh(candidate), self.cell_clip)
            return cell, _clip((tf.sigmoid(let_out) * tf.tanh(cell)) @ projection, self.output_clip)

        batch = tf.shape(inputs)[0]
        driven = tf.einsum("btw,wg->tbg", inputs, self.kernel) + self.bias
        _, outputs = tf.scan(step, driven, (tf.zeros((batch, self.cells)), tf.zeros((batch, self.width))))
        return tf.transpose(outputs, (1, 0, 2))


def _clip(values: Any, limit: float | None) -> Any:
    return values if limit is None else tf.clip_by_value(values, -limit, limit)


class BiLM(keras.layers.Layer):
    """`Elmo.inputs` to vectors of shape (batch, time, 1 + LSTM layers, 2 × projection).

    Each sentence starts from a state of zeros, so its vectors do not depend on the sentences before it.
    """

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(name="bilm")
        lstm = options["lstm"]
        self.word_length = options["char_cnn"]["max_characters_per_token"]
        self.skips = bool(lstm.get("use_skip_connections"))
        self.characters = CharacterEncoder(options["char_cnn"], lstm["projection_dim"])
        self.forwards = [ProjectedLSTM(lstm, name=f"forward_{index}") for index in range(lstm["n_layers"])]
        self.backwards = [ProjectedLSTM(lstm, name=f"backward_{index}") for index in range(lstm["n_layers"])]
        self.built = True

    def call(self, inputs: dict[str, Any]) -> Any:
        characters, lengths = inputs["elmo_characters"], inputs["elmo_lengths"]
        words = self._word_vectors(self._with_boundaries(characters, lengths))

        def reverse(vectors: Any) -> Any:
            return tf.reverse_sequence(vectors, lengths + 2, seq_axis=1)

        forward = self._stack(self.forwards, words)
        backward = reverse(self._stack(self.backwards, reverse(words)))
        is_token = tf.sequence_mask(lengths, tf.shape(characters)[1], tf.float32)
        return tf.concat([forward, backward], axis=-1)[:, 1:-1] * is_token[:, :, None, None]

    def _with_boundaries(self, characters: Any, lengths: Any) -> Any:
        padded = tf.pad(characters, [[0, 0], [1, 1], [0, 0]], constant_values=PADDING)
        places = tf.range(tf.shape(padded)[1])[None, :, None]
        for mark, place in (SENTENCE_START, 0), (SENTENCE_END, lengths[:, None, None] + 1):
            spelling = [WORD_START, mark, WORD_END] + [PADDING] * (self.word_length - 3)
            padded = tf.where(tf.equal(places, place), spelling, padded)
        return padded

    def _word_vectors(self, characters: Any) -> Any:
        # One word is added, since oneDNN's convolution gives an empty batch the wrong shape.
        words = tf.pad(tf.reshape(characters, (-1, self.word_length)), [[0, 1], [0, 0]])
        # Most of a batch is repeats and padding, so the CNN sees each distinct word once.
        distinct, rows = tf.raw_ops.UniqueV2(x=words, axis=[0])
        vectors = self.characters(tf.ensure_shape(distinct, (None, self.word_length)))
        return tf.gather_nd(vectors, tf.reshape(rows[:-1], (tf.shape(characters)[0], tf.shape(characters)[1], 1)))

    def _stack(self, lstms: list[ProjectedLSTM], words: Any) -> Any:
        layers = [words]
        for index, lstm in enumerate(lstms):
            outputs = lstm(layers[-1])
            layers.append(outputs + layers[-1] if self.skips and index else outputs)
        return tf.stack(layers, axis=2)
