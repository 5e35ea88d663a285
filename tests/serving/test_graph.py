"""The operations in the graph, each against the Python that it follows."""

import json

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import example, given
from hypothesis import strategies as st

from casetag.features.bert import FineTunedBert
from casetag.languages import get_language
from casetag.rewriting.capitals import Recaser, is_caseless
from casetag.runtime.prediction import STRETCH_UNITS, score
from casetag.serving.graph import casing as graph_casing
from casetag.serving.graph.answers import GraphOutput
from casetag.serving.graph.features import GraphFeaturizer
from casetag.serving.graph.model import _windows
from casetag.serving.graph.pieces import GraphBertInputs
from casetag.serving.graph.recasing import GraphRecaser
from casetag.serving.graph.strings import every_character
from casetag.serving.graph.verbatim import is_verbatim as graph_is_verbatim
from casetag.tasks.truecase import CASE_LABELS
from casetag.text import casing
from casetag.text.tokenizer import Tokenizer, is_verbatim
from casetag.zoo.shipped import SHIPPED
from tests.runtime.support import VECTOR_WORDS, tiny_model
from tests.serving.support import PIECES, SPELLINGS, VERBATIM, sentences, tokens

pytestmark = pytest.mark.slow
words = st.lists(tokens, min_size=1, max_size=50)
STRINGS = tf.TensorSpec([None], tf.string)


def traced(function, *signature):
    """Outside a graph, each call would compile the patterns again."""
    return tf.function(function, input_signature=signature or [STRINGS], autograph=False)


def decoded(strings):
    return [string.decode() for string in strings.numpy()]


@pytest.mark.parametrize("name", ["fold", "lower", "upper"])
def test_case_changes_agree_on_every_character_of_the_scripts_with_case(name):
    text = ["".join(filter(str.isprintable, every_character()[:0x20000])), "ΣΑΣ ΣΣ Σ ΑΣ1 1Σ ²Σ ΑΣ_ ας", ""]
    assert decoded(getattr(graph_casing, name)(tf.constant(text))) == list(map(getattr(casing, name), text))


@pytest.mark.parametrize("architecture", ["heads", "paper-ner", "window", "relu"])
def test_features_agree(architecture):
    featurizer = tiny_model(architecture).featurizer
    word_inputs = traced(GraphFeaturizer(featurizer).word_inputs)

    @given(words)
    @example([change(word) for word in VECTOR_WORDS for change in (str, str.lower, str.upper, str.swapcase)])
    def check(words):
        found, expected = word_inputs(tf.constant(words)), featurizer.word_inputs(words)
        assert found.keys() == expected.keys()
        for name in expected:
            np.testing.assert_array_equal(found[name], expected[name], name)

    check()


@pytest.mark.parametrize("lowercase", [True, False])
def test_word_pieces_and_their_windows_agree(lowercase):
    settings = json.loads((SHIPPED["en-large"].path / "bert" / "encoder.json").read_text())
    tokenizer = json.loads(settings["tokenizer"])
    tokenizer["normalizer"]["lowercase"] = lowercase
    sizes = settings["sizes"] | {"max_sequence_length": 13}
    bert = FineTunedBert(settings | {"tokenizer": json.dumps(tokenizer), "sizes": sizes}, None)
    inputs = traced(GraphBertInputs(bert).__call__, tf.RaggedTensorSpec([None, None], tf.string))

    @given(st.lists(sentences.filter(len), min_size=1, max_size=4))
    @example(
        [["unaffable", "한국어", "中文x", "a" * 100, "b" * 101, "c." * 150, "naïve’s", "", "\u200b", "ΟΔΟΣ"], ["x"]]
    )
    def check(batch):
        found = inputs(tf.ragged.constant(batch))
        for name, expected in bert.inputs(batch).items():
            np.testing.assert_array_equal(found[name], expected, name)

    check()


def test_the_same_tokens_keep_their_case():
    in_graph, random = traced(graph_is_verbatim), np.random.default_rng(0)
    # Near misses: each real one cut short, and with each piece put in somewhere.
    cases = [whole[:end] for whole in VERBATIM for end in range(len(whole) + 1)]
    cases += [
        whole[:at] + piece + whole[at:]
        for whole in VERBATIM
        for piece in PIECES
        for at in (0, len(whole), random.integers(len(whole)))
    ]

    @given(words)
    @example(cases)
    def check(words):
        found = in_graph(tf.constant(words)).numpy()
        assert [word for word, answer in zip(words, found, strict=True) if answer != is_verbatim(word)] == []

    check()
    assert all(map(is_verbatim, VERBATIM))


def test_case_labels_are_applied_alike():
    (output,) = tiny_model("truecaser").outputs
    answer = traced(GraphOutput(output).answer, STRINGS, tf.TensorSpec([None], tf.int32))

    @given(words, st.sampled_from(CASE_LABELS))
    @example(["mcallister", "mcdonald", "o'brien", "mc'x", "jean-paul", "a_b", "-'a", "\n'a", "a--b", "ⓐ-ⓐ"], "mixed")
    def check(words, label):
        words = list(map(casing.fold, words))
        found = answer(tf.constant(words), tf.fill([len(words)], CASE_LABELS.index(label)))
        assert decoded(found) == output.answer(words, [label] * len(words))

    check()


@pytest.mark.parametrize("lengths", [[1, 0, 3], [STRETCH_UNITS, STRETCH_UNITS + 1], [2 * STRETCH_UNITS - 24, 9000]])
def test_each_unit_is_read_in_the_same_window(lengths):
    class Echo:
        def scores(self, sentences, outputs):
            return [np.array([[int(one[0]), len(one), int(unit)] for one in sentences for unit in one])]

    units = tf.RaggedTensor.from_row_lengths(tf.range(sum(lengths)), lengths)
    windows, steps = _windows(units, STRETCH_UNITS)
    rows = windows.to_list()
    found = [[rows[window][0], len(rows[window]), rows[window][step]] for window, step in steps.numpy()]
    assert found == score(tiny_model("truecaser"), Echo(), units.to_list(), ())[0].tolist()


def test_the_recasing_rules_agree():
    recaser = Recaser(SPELLINGS, Tokenizer(get_language("english")), get_language("english"))
    in_graph = GraphRecaser(recaser)
    recase = traced(in_graph.__call__, tf.RaggedTensorSpec([None, None], tf.string), STRINGS)

    @given(st.lists(sentences, min_size=1, max_size=8).filter(any), st.sampled_from(["lower", "upper", "title"]))
    @example([["new", "york", "times", "square"], ["new"], ["york", "3RD", "1St", "MACOS"], ["5PM", "@bob"]], "upper")
    @example([["mcdonald’s", "a\u030asa", "\u212bsa", "mac\u200bos", "İZMIR", "izmir", ".5PM"]], "lower")
    @example(
        list(map(str.split, ["he will", "will said the bill", "met will bill", "will", "mm-hmm mm - hmm"])), "lower"
    )
    def check(batch, guess):
        guesses = [list(map(getattr(casing, guess), typed)) for typed in batch]
        expected = [
            recaser.tokens(*pair, keep_capitals=not is_caseless(pair[0])) for pair in zip(batch, guesses, strict=True)
        ]
        found = recase(tf.ragged.constant(batch), tf.constant([word for one in guesses for word in one]))
        assert decoded(found) == [word for one in expected for word in one]

    check()
