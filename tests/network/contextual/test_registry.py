"""What every contextual embedding promises, whatever its kind."""

import sys
from types import SimpleNamespace

import keras
import numpy as np
import pytest
import tensorflow as tf

from casetag.errors import MissingDataError, ModelError, SettingsError
from casetag.network.contextual.registry import contextual_available, open_contextual, restore_contextual

SENTENCES = [["The", "dogs", "bark", "."], [], ["", "é\0\ud800", "[SEP]", "x" * 10_000, " "], ["dog"]]
CASES = {
    "frozen bert": ("bert", "tiny_bert", False),
    "tuned bert": ("bert", "tiny_bert", True),
    "frozen elmo": ("elmo", "tiny_elmo", False),
    "tuned elmo": ("elmo", "tiny_elmo", True),
    "hub elmo": ("elmo", "tiny_hub_elmo", False),
}


def model_of(embedding):
    shapes = embedding.input_shapes().items()
    inputs = {name: keras.Input(batch_shape=shape, dtype=dtype, name=name) for name, (shape, dtype) in shapes}
    layer = embedding.layer("context")
    model = keras.Model(inputs, layer(inputs))
    signature = {name: tf.TensorSpec(*shape) for name, shape in shapes}
    run = tf.function(model, input_signature=[signature])
    return SimpleNamespace(layer=layer, model=model, embed=lambda sentences: run(embedding.inputs(sentences)).numpy())


@pytest.fixture(scope="module", params=CASES)
def case(request):
    kind, fixture, fine_tune = CASES[request.param]
    source = request.getfixturevalue(fixture)
    assert contextual_available(kind, source)
    embedding = open_contextual(kind, source, fine_tune=fine_tune)
    return SimpleNamespace(kind=kind, fine_tune=fine_tune, embedding=embedding, **vars(model_of(embedding)))


def test_a_sentence_has_the_same_vectors_alone_and_in_a_batch(case):
    batch = case.embed([*SENTENCES, ["the", "cat"] * 1500])
    assert batch.shape == (5, 3000, case.embedding.width)
    assert np.abs(batch[4]).sum(axis=1).all()
    for sentence, vectors in zip(SENTENCES, batch, strict=False):
        alone = case.embed([sentence])
        assert alone.shape == (1, max(1, len(sentence)), case.embedding.width)
        np.testing.assert_allclose(vectors[: len(sentence)], alone[0, : len(sentence)], atol=3e-3)
        assert not vectors[len(sentence) :].any()
    assert case.embed([]).shape == (0, 1, case.embedding.width)
    assert all(name.startswith(f"{case.kind}_") for name in case.embedding.input_shapes())


def test_saving_and_restoring_keeps_the_vectors(case, tmp_path):
    case.embedding.save(tmp_path / "saved")
    assert {file.suffix for file in (tmp_path / "saved").iterdir()} <= {".json", ".safetensors"}
    restored = model_of(restore_contextual(case.kind, tmp_path / "saved"))
    restored.layer.set_weights(case.layer.get_weights())
    np.testing.assert_array_equal(restored.embed(SENTENCES), case.embed(SENTENCES))


def test_every_weight_learns_in_a_strategy_loop_fed_by_a_numpy_function(case):
    shapes = case.embedding.input_shapes()
    batches = [SENTENCES, [[]]]

    def load(index):
        arrays = tf.numpy_function(
            lambda index: [case.embedding.inputs(batches[index])[name] for name in shapes],
            [index],
            [dtype for _, dtype in shapes.values()],
        )
        arrays = tf.nest.flatten(arrays)
        return {name: tf.ensure_shape(array, shapes[name][0]) for name, array in zip(shapes, arrays, strict=True)}

    strategy = tf.distribute.MirroredStrategy(["CPU:0"])
    with strategy.scope():
        built = model_of(case.embedding)

    def step(inputs):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.sin(built.model(inputs, training=True)))
        return [tf.convert_to_tensor(gradient) for gradient in tape.gradient(loss, built.layer.trainable_weights)]

    run = tf.function(lambda inputs: strategy.run(step, (inputs,)), reduce_retracing=True)
    full, empty = (run(inputs) for inputs in tf.data.Dataset.range(2).map(load).prefetch(1))
    assert all(np.isfinite(gradient).all() and np.any(gradient) for gradient in full)
    assert not any(np.any(gradient) for gradient in empty)
    assert bool(built.layer.pretrained_weights) == case.fine_tune
    assert len(full) - len(built.layer.pretrained_weights) == {"bert": 0, "elmo": 2}[case.kind]


def test_a_saved_model_gives_the_same_inputs_or_the_embedding_refuses(case, tmp_path):
    specs = [tf.TensorSpec((None, None), tf.string), tf.TensorSpec((None, None), tf.bool)]
    if not case.embedding.exportable:
        with pytest.raises(ModelError, match="cannot be exported"):
            case.embedding.graph_inputs(tf.constant([["a"]]), tf.constant([[True]]))
        return
    module = tf.Module()
    module.resources = case.embedding.graph_resources
    module.inputs = tf.function(case.embedding.graph_inputs, input_signature=specs)
    tf.saved_model.save(module, str(tmp_path / "exported"))
    loaded = tf.saved_model.load(str(tmp_path / "exported"))
    for sentences in [["Åsa", "", "a\0b", "12345678", "1234567é", "y" * 10_000], [], ["x"]], [[]], []:
        time = max(map(len, sentences), default=0)
        shape = len(sentences), time
        tokens = tf.constant([row + ["pad"] * (time - len(row)) for row in sentences], tf.string, shape)
        mask = tf.constant([[place < len(row) for place in range(time)] for row in sentences], tf.bool, shape)
        found, expected = loaded.inputs(tokens, mask), case.embedding.inputs(sentences)
        assert found.keys() == expected.keys()
        for name, array in expected.items():
            np.testing.assert_allclose(found[name].numpy(), array, atol=3e-3, strict=True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "encoder.json").write_text("[]"),
        lambda folder: (folder / "encoder.json").unlink(),
        lambda folder: (folder / "encoder.safetensors").write_bytes(b"cut"),
        lambda folder: (folder / "encoder.json").write_text(
            (folder / "encoder.json").read_text().replace('"dim": 6', '"dim": 7')
        ),
    ],
)
def test_a_damaged_folder_is_a_model_error(tiny_elmo, tmp_path, damage):
    open_contextual("elmo", tiny_elmo).save(tmp_path)
    damage(tmp_path)
    with pytest.raises(ModelError, match="damaged"):
        restore_contextual("elmo", tmp_path)


def test_wrong_settings_are_explained(tiny_elmo):
    with pytest.raises(SettingsError, match="elmo, bert"):
        open_contextual("flair", None)
    with pytest.raises(SettingsError, match="only BERT"):
        open_contextual("elmo", tiny_elmo, layers=1)


@pytest.mark.parametrize(
    ("kind", "source", "module", "extra"),
    [("bert", None, "keras_hub", "bert"), ("elmo", "https://hub.invalid/elmo", "tensorflow_hub", "hub")],
)
def test_a_missing_extra_names_the_pip_command(monkeypatch, kind, source, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert not contextual_available(kind, source)
    with pytest.raises(MissingDataError, match=rf'pip install "\.\[{extra}\]"'):
        open_contextual(kind, source)
