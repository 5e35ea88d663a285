import keras
import numpy as np
import pytest
import tensorflow as tf

from casetag.network.recurrent import BiLstm


def problem(lengths, **options):
    random, layer = np.random.default_rng(0), BiLstm(3, **options)
    layer.build((None, 4))
    layer.set_weights([random.normal(0, 0.7, weight.shape) for weight in layer.weights])
    positions = tf.constant(random.integers(6, size=(len(lengths), max(lengths))), tf.int32)
    return layer, tf.constant(random.normal(size=(6, 4)), tf.float32), positions, tf.sequence_mask(lengths)


@pytest.mark.parametrize(("lengths", "stock"), [([5, 2, 0, 1], False), ([1], False), ([5, 2, 0, 1], True)])
def test_outputs_and_gradients_are_those_of_keras_s_bidirectional_lstm(lengths, stock):
    layer, vectors, positions, valid = problem(lengths, stock=stock)
    reference = keras.layers.Bidirectional(keras.layers.LSTM(3, return_sequences=True))
    reference.build((None, None, 4))
    reference.set_weights(layer.get_weights())
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(vectors)
        found = layer(vectors, positions, valid, training=True)[valid]
        expected = reference(tf.gather(vectors, positions), mask=valid)[valid]
    np.testing.assert_allclose(found, expected, atol=1e-5)
    np.testing.assert_allclose(layer(vectors, positions, valid)[valid], expected, atol=1e-5)
    upstream = tf.random.stateless_normal(found.shape, (0, 0))
    ours = tape.gradient(found, [vectors, *layer.weights], upstream)
    for one, other in zip(ours, tape.gradient(expected, [vectors, *reference.weights], upstream), strict=True):
        np.testing.assert_allclose(tf.convert_to_tensor(one), tf.convert_to_tensor(other), atol=1e-5)


def test_the_gradient_under_recurrent_dropout_is_the_slope_of_the_outputs():
    layer, vectors, positions, valid = problem([5, 4], recurrent_dropout=0.4, stock=False)
    seed, recurrent = layer.dropout.seed_generator.state, layer.weights[1]

    def total(training=True):
        seed.assign([1, 0])
        return tf.reduce_sum(layer(vectors, positions, valid, training=training)[valid])

    with tf.GradientTape() as tape:
        dropped = total()
    assert abs(dropped - total(training=False)) > 1e-2
    step, centre = tf.random.stateless_normal(recurrent.shape, (0, 0), stddev=3e-3), recurrent.numpy()
    sides = []
    for sign in (1, -1):
        recurrent.assign(centre + sign * step)
        sides.append(float(total()))
    predicted = float(tf.reduce_sum(tape.gradient(dropped, recurrent) * step))
    assert predicted == pytest.approx((sides[0] - sides[1]) / 2, rel=1e-2)
