import keras
import numpy as np
import pytest
import tensorflow as tf

from casetag.training.axes import matrix_shape
from casetag.training.optimizers import build_optimizer
from casetag.zoo.settings import TrainingSettings


def table_after(optimizer_for, rows_by_step):
    """A table of ones, after steps whose gradients are sparse."""
    layer = keras.layers.Embedding(3, 2, embeddings_initializer="ones")
    model = keras.Sequential([keras.Input((1,), dtype="int32"), layer])
    optimizer = optimizer_for(model)
    for step, rows in enumerate(rows_by_step):
        values = tf.random.stateless_normal((len(rows), 2), (step, 0))
        gradient = tf.IndexedSlices(values, tf.constant(rows), tf.constant([3, 2]))
        is_keras_s = type(optimizer).__module__.startswith("keras")
        optimizer.apply([tf.convert_to_tensor(gradient) if is_keras_s else gradient], model.trainable_weights)
    return layer.get_weights()[0]


def ours(name, clip_norm=0.0):
    settings = TrainingSettings(optimizer=name, learning_rate=0.1, clip_norm=clip_norm)
    return lambda model: build_optimizer(settings, model)


@pytest.mark.parametrize("clip_norm", [0.0, 0.5])
@pytest.mark.parametrize("name", ["lazy-adam", "adam", "sgd"])
def test_the_update_is_keras_s_when_rows_repeat(name, clip_norm):
    def stock(_):
        options = {"learning_rate": 0.1, "global_clipnorm": clip_norm or None}
        return keras.optimizers.SGD(momentum=0.9, **options) if name == "sgd" else keras.optimizers.Adam(**options)

    steps = [[0, 1, 1, 2], [2, 1, 0, 0], [1, 2, 0]]
    np.testing.assert_allclose(table_after(ours(name, clip_norm), steps), table_after(stock, steps), atol=1e-5)


@pytest.mark.parametrize(("name", "moves_on"), [("lazy-adam", False), ("soap", False), ("adam", True), ("sgd", True)])
def test_only_the_lazy_ones_leave_unused_rows_alone(name, moves_on):
    before, after = table_after(ours(name), [[0]]), table_after(ours(name), [[0], [1]])
    assert (before[0] != after[0]).any() == moves_on


@pytest.mark.parametrize("name", ["adam", "sgd"])
def test_pretrained_weights_move_at_their_share_of_the_rate(name):
    def as_pretrained(model):
        model.layers[0].pretrained_weights = tuple(model.weights)
        return ours(name)(model)

    slow, quick = table_after(as_pretrained, [[0]]) - 1, table_after(ours(name), [[0]]) - 1
    np.testing.assert_allclose(slow, TrainingSettings().pretrained_rate * quick, atol=1e-6)


def kernel_after(name, inputs, targets, steps):
    """A linear layer's kernel, from zeros, after steps on the mean squared error."""
    layer = keras.layers.Dense(targets.shape[1], use_bias=False, kernel_initializer="zeros")
    model = keras.Sequential([keras.Input(inputs.shape[1:]), layer])
    settings = TrainingSettings(optimizer=name, learning_rate=0.05, clip_norm=0.0, decay="linear")
    optimizer = build_optimizer(settings, model)
    optimizer.total_steps = steps

    @tf.function(autograph=False)
    def step():
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(model(inputs) - targets))
        optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)

    for _ in range(steps):
        step()
    return layer.get_weights()[0]


def test_soap_finds_weights_that_correlated_inputs_hide_from_adam():
    draw = np.random.default_rng(0)
    rotation, right = np.linalg.qr(draw.normal(size=(8, 8)))[0], draw.normal(size=(8, 8))
    inputs = np.float32(draw.normal(size=(200, 8)) * np.geomspace(1, 0.03, 8) @ rotation)
    found = {name: kernel_after(name, inputs, np.float32(inputs @ right), 600) for name in ("soap", "adam")}
    errors = {name: np.abs(kernel - right).mean() for name, kernel in found.items()}
    assert errors["soap"] < errors["adam"] / 2


@pytest.mark.parametrize(("shape", "kept"), [((8, 2), [8, 2]), ((1025, 2), [2]), ((2, 1025), [2])])
def test_soap_keeps_no_axes_for_a_very_long_side(shape, kept):
    model = keras.Sequential([keras.Input(shape[:1]), keras.layers.Dense(shape[1], use_bias=False)])
    optimizer = build_optimizer(TrainingSettings(optimizer="soap"), model)
    squares = [one.shape[0] for one in optimizer.variables if one.ndim == 2 and one.shape != shape]
    assert squares == kept * 2


def test_soap_takes_the_heads_of_attention_as_one_side():
    attention = keras.layers.MultiHeadAttention(num_heads=3, key_dim=2)
    attention.build((1, 5, 8), (1, 5, 8))
    assert list(filter(None, map(matrix_shape, attention.weights))) == [(8, 6), (8, 6), (8, 6), (6, 8)]


def test_soap_leaves_a_pruned_input_at_zero():
    draw = np.random.default_rng(0)
    inputs, targets = np.float32(draw.normal(size=(50, 6))), np.float32(draw.normal(size=(50, 3)))
    inputs[:, [1, 4]] = 0
    assert kernel_after("soap", inputs, targets, 50).any(axis=1).tolist() == [True, False, True, True, False, True]
