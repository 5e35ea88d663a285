import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import empty_pb2, json_format, unknown_fields
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tensorflow.core.framework.tensor_pb2 import TensorProto
from tensorflow.core.protobuf.meta_graph_pb2 import SignatureDef
from tensorflow.python.tools import saved_model_cli

import casetag
from casetag.runtime.prediction import STRETCH_UNITS
from casetag.serving import rest
from casetag.serving.export import export
from casetag.serving.graph.module import WARM_UP_FILE, TaggerModule
from tests.network.contextual.conftest import tiny_bert, tiny_elmo
from tests.runtime.support import BATCH, WORDS, random_model, tiny_model, tiny_settings
from tests.serving.support import sentences

__all__ = ["tiny_bert", "tiny_elmo"]

pytestmark = pytest.mark.slow
fewer = settings(max_examples=settings().max_examples // 3)
PLAIN_WORDS = (
    np.random.default_rng(0)
    .choice([word.lower() for word in WORDS if word.isascii() and word.isalpha()], 1200)
    .tolist()
)
EMPTY = [[], [[]], [[], []], [[""]], [["", ""], ["", "a"]]]


def padded(batch):
    width = max(map(len, batch), default=0)
    return [[*row, *[""] * (width - len(row))] for row in batch]


def plain(outputs):
    return json.loads(
        json.dumps({name: value.numpy().tolist() for name, value in outputs.items()}, default=bytes.decode)
    )


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name in expected:
        if name.endswith("confidence"):
            np.testing.assert_allclose(found[name], expected[name], atol=2e-3, err_msg=name)
        else:
            assert found[name] == expected[name], name


def assert_as_library(found, tagger, batch):
    """Each head's answers are those of `predict`, and the whole is what the server gives."""
    tokens = [row[: max((at + 1 for at, token in enumerate(row) if token), default=0)] for row in batch]
    width = max(map(len, batch), default=0)
    for name in {"tags", *tagger.columns}.intersection(found):
        expected = tagger.predict(tokens, column=None if name == "tags" else name)
        assert found[name] == [row + [""] * (width - len(row)) for row in expected]
    assert_same(found, rest.predict(tagger, {"inputs": padded(batch)})["outputs"])


@pytest.fixture(scope="module")
def plain_tensorflow():
    command = [sys.executable, "-I", Path(__file__).with_name("plain_tensorflow.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(folder, batch):
            print(json.dumps([str(folder), batch]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask
        process.kill()


@pytest.fixture(scope="module")
def exported(tagger, tmp_path_factory):
    return export(tagger, tmp_path_factory.mktemp("export"))


@pytest.fixture(scope="module")
def loaded(exported):
    return tf.saved_model.load(exported)


@fewer
@given(batch=st.lists(sentences, max_size=6))
@example(batch=BATCH)
@example(batch=[["x" * 10_000], WORDS * (STRETCH_UNITS // len(WORDS) + 1)])
def test_plain_tensorflow_gives_the_tags_of_the_library(tagger, exported, plain_tensorflow, batch):
    assert_as_library(plain_tensorflow(exported, batch), tagger, batch)


@pytest.mark.parametrize("batch", EMPTY)
def test_an_empty_batch_keeps_its_shape(tagger, exported, plain_tensorflow, batch):
    assert_as_library(plain_tensorflow(exported, batch), tagger, batch)


@pytest.mark.parametrize("texts", [[], [""], [" \t"], ["we  met\xa0in\u2003oslo\x1c\n", "", " a\u200bb"]])
def test_the_second_signature_splits_as_python_does(tagger, loaded, texts):
    found = plain(loaded.signatures["split_on_whitespace"](sentences=tf.constant(texts, tf.string)))
    assert_same(found, rest.predict(tagger, {"signature_name": "split_on_whitespace", "inputs": texts})["outputs"])
    assert found["tokens"] == padded([text.split() for text in texts])


def assert_punctuates_as_python(signature, tagger, words, lengths):
    random = np.random.default_rng(0)
    texts = [
        "",
        "did you see her",
        *(" ".join(words[start:][:length]) for length in lengths for start in random.integers(0, 300, 3)),
    ]
    found = plain(signature(text=tf.constant(texts)))
    assert found == {"text": list(map(tagger.punctuate, texts))}
    assert all(mark in "".join(found["text"]) for mark in (", ", ". ", "?"))
    assert rest.predict(tagger, {"signature_name": "punctuate", "instances": texts}) == {"predictions": found["text"]}


def test_run_on_text_comes_back_readable(tagger, loaded):
    assert_punctuates_as_python(loaded.signatures["punctuate"], tagger, PLAIN_WORDS, (1, 2, 30, 384, 385, 900))
    assert plain(loaded.signatures["punctuate"](text=tf.constant([], tf.string))) == {"text": []}
    usual = {"tags", "confidence", *tagger.columns, *(f"{column}_confidence" for column in tagger.columns)}
    assert loaded.signatures["serving_default"].structured_outputs.keys() == usual


def test_bytes_that_are_not_utf8_are_read_as_replacement_characters(tagger, loaded):
    found = loaded.signatures["serving_default"](tokens=tf.constant([[b"a\xffb", b"\xc3"]]))
    assert_as_library(plain(found), tagger, [["a\ufffdb", "\ufffd"]])


def test_each_signature_runs_its_warm_up_request(exported, loaded):
    def fields(data):
        return {
            field.field_number: field.data for field in unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(data))
        }

    warmed = set()
    for record in tf.data.TFRecordDataset(exported / WARM_UP_FILE).as_numpy_iterator():
        request = fields(fields(fields(record)[6])[1])
        signature, entry = fields(request[1])[3].decode(), fields(request[2])
        strings = tf.constant(tf.make_ndarray(TensorProto.FromString(entry[2])))
        outputs = loaded.signatures[signature](**{entry[1].decode(): strings})
        assert outputs["text" if signature == "punctuate" else "tags"].numpy().flat[0]
        warmed.add(signature)
    assert warmed == set(loaded.signatures) == {"serving_default", "split_on_whitespace", "punctuate"}


def test_the_server_s_metadata_is_that_of_the_export(tagger, exported):
    served = rest.metadata(tagger, "tiny")["metadata"]["signature_def"]["signature_def"]
    saved = saved_model_cli.get_signature_def_map(str(exported), "serve")
    for name in ("serving_default", "split_on_whitespace", "punctuate"):
        pair = json_format.ParseDict(served[name], SignatureDef()), saved[name]
        for signature in pair:
            for tensor in (*signature.inputs.values(), *signature.outputs.values()):
                tensor.name = "a node of the graph"
        assert pair[0] == pair[1]


def test_saved_model_cli_runs_it_in_a_session_as_tensorflow_serving_does(tagger, exported, tmp_path):
    with tf.Graph().as_default():
        inputs = {"tokens": padded(BATCH)}
        saved_model_cli.run_saved_model_with_feed_dict(
            str(exported), "serve", "serving_default", inputs, tmp_path, False
        )
    tags = np.load(tmp_path / "tags.npy", allow_pickle=True)
    assert [[tag.decode() for tag in row] for row in tags] == padded(tagger.predict(BATCH))


def in_graph(tagger):
    """The default signature without saving, loading and optimising it, which take most of an export's time."""
    function = TaggerModule(tagger).signature("serving_default")

    def run(batch):
        tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
        try:
            return plain(function(tf.constant(padded(batch) or np.empty((0, 0), object), tf.string)))
        finally:
            tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": False})

    return run


@pytest.mark.parametrize("architecture", ["window", "characters"])
def test_other_architectures_give_the_tags_of_the_library(architecture):
    tagger = casetag.Tagger.from_model(tiny_model(architecture))
    run = in_graph(tagger)

    @fewer
    @given(st.lists(sentences, max_size=6) | st.sampled_from(EMPTY))
    @example([*BATCH, ["long" * (STRETCH_UNITS // 3)]])
    def check(batch):
        assert_as_library(run(batch), tagger, batch)

    check()


def test_further_entities_and_the_word_list_join_the_names_in_the_graph(tagger):
    model = tagger.model
    heads = model.with_outputs(*tagger.outputs(["ner", "entities"]))
    joined = casetag.Tagger.from_model(heads).with_words(["met\tVERB", "in new\tPAIR"]).with_entities("all")
    batch = [*BATCH, *([word, other] for word in WORDS for other in WORDS)]
    found = in_graph(joined)(batch)
    assert {"VERB", "PAIR", "PER", "DATE"} <= {tag[2:] for row in found["tags"] for tag in row}
    assert_as_library(found, joined, batch)


def test_a_punctuator_answers_with_its_marks(tagger):
    punctuator = casetag.Tagger.from_model(tagger.model.with_outputs(*tagger.outputs(["marks", "upos"])))
    found = in_graph(punctuator)(BATCH)
    assert found["tags"] == found["marks"]
    assert_as_library(found, punctuator, BATCH)


def test_a_bundled_truecaser_goes_into_the_graph():
    model = tiny_model("paper-ner")
    settings = model.settings.change(casing="truecase-test")
    tagger = casetag.Tagger.from_model(replace(model, settings=settings, truecaser=tiny_model("characters")))
    assert tagger.predict(BATCH) != casetag.Tagger.from_model(model).predict(BATCH)
    assert_as_library(in_graph(tagger)(BATCH), tagger, BATCH)


def with_embedding(embedding, **values):
    values |= {"embeddings": (embedding,), "encoder": "window", "decoder": "softmax"}
    return casetag.Tagger.from_model(random_model(tiny_settings("bilstm", "pos", values)))


def test_a_fine_tuned_elmo_goes_into_the_graph(tiny_elmo):
    tagger = with_embedding(f"elmo:{tiny_elmo}", fine_tune=True)
    assert_as_library(in_graph(tagger)(BATCH), tagger, BATCH)


@pytest.mark.parametrize(("kind", "values"), [("elmo", {}), ("bert", {"fine_tune": True, "bert_layers": 1})])
def test_a_frozen_elmo_and_a_fine_tuned_bert_are_saved_whole(request, kind, values, tmp_path, plain_tensorflow):
    tagger = with_embedding(f"{kind}:{request.getfixturevalue(f'tiny_{kind}')}", **values)
    folder = export(tagger, tmp_path)
    for batch in (BATCH, [[]]):
        assert_as_library(plain_tensorflow(folder, batch), tagger, batch)
