from collections import Counter

import numpy as np
import pytest

from casetag.features import keys
from casetag.features.featurizer import Featurizer, own_rows
from casetag.features.settings import LEARNED, FeatureSettings
from casetag.features.vectors import load_vectors
from casetag.features.vocabulary import PADDING, UNKNOWN, Vocabulary

COUNTS = [Counter({"the": 5, "The": 2, "dog": 3, "yak": 1, "1984": 2})]


@pytest.fixture(scope="module")
def featurizer():
    return Featurizer.fit(FeatureSettings(embeddings=LEARNED), COUNTS, {}, {})


def by_token(inputs, name):
    return inputs[name][inputs["positions"][inputs["mask"]]]


@pytest.mark.parametrize(
    ("word", "shape", "normalised"),
    [
        ("McDonald", "XxXx", "mcdonald"),
        ("U.S.", "X.X.", "u.s."),
        ("1,200000", "d,dddd", "0,0"),
        ("ÅSA€", "XX*", "åsa€"),
    ],
)
def test_shape_and_normal_form(word, shape, normalised):
    assert (keys.shape(word), keys.normalise(word)) == (shape, normalised)


def test_a_long_word_loses_its_middle():
    assert [keys.characters(word, 5) for word in ("abcdefgh", "abc", "")] == ["abfgh", "abc", " "]


def test_the_rarest_keys_are_dropped_until_they_make_up_the_share():
    counts = Counter(a=990, b=4, c=3, d=2, e=1)
    assert Vocabulary.from_counts(counts, rare_share=0.005).keys == ["a", "b"]
    assert Vocabulary.from_counts(counts, min_count=3).ids("acdz") == [2, 4, UNKNOWN, UNKNOWN]


def test_words_are_folded_and_characters_are_not(featurizer):
    inputs = featurizer.inputs([["the", "The", "2020", "yak"]])
    the, capital, year, rare = by_token(inputs, "words")[:, 0]
    assert the == capital != year != rare == UNKNOWN
    assert by_token(inputs, "char-cnn")[0, 0] != by_token(inputs, "char-cnn")[1, 0]


@pytest.mark.parametrize("batch", [[[]], [["", "dog", "x" * 10_000], [], ["dog"]]])
def test_inputs_have_the_declared_shapes(featurizer, batch):
    inputs = featurizer.inputs(batch)
    assert inputs.keys() == featurizer.input_shapes().keys()
    assert inputs["mask"].sum(axis=1).tolist() == list(map(len, batch))
    for name, (shape, dtype) in featurizer.input_shapes().items():
        assert inputs[name].dtype == dtype
        assert shape[1] in (None, inputs[name].shape[1])


def test_a_word_s_inputs_are_the_same_alone_together_and_from_a_full_cache(featurizer, monkeypatch):
    monkeypatch.setattr("casetag.features.featurizer._CACHED_WORDS", 3)
    words = ["", "The", "dog", "a" * 40, "é1", "dog"]
    together = featurizer.word_inputs(words)
    for at in [*range(len(words))] * 2:
        expected = {name: values[at : at + 2] for name, values in together.items()}
        for cache in False, True:
            np.testing.assert_equal(featurizer.word_inputs(words[at : at + 2], cache=cache), expected)


def test_hiding_a_token_hides_only_that_token_and_only_its_word(featurizer):
    plain = featurizer.inputs([["dog", "the"], ["dog"]])
    hidden = featurizer.inputs([["dog", "the"], ["dog"]], np.array([True, False, False]))
    assert by_token(hidden, "words")[:, 0].tolist() == [UNKNOWN, *by_token(plain, "words")[1:, 0]]
    np.testing.assert_array_equal(by_token(hidden, "suffixes"), by_token(plain, "suffixes"))


@pytest.mark.parametrize(
    ("options", "trained"),
    [
        ({}, [False, False, True, True]),
        ({"fine_tune": True}, [True, False, True, True]),
        ({"fine_tune": True, "missing_vectors": "zero"}, [True, False, False, False]),
    ],
)
def test_which_words_add_a_trained_part_to_their_static_vector(tmp_path, options, trained):
    (file := tmp_path / "vectors.txt").write_text("dog 1 2\ncat 3 4\n")
    settings = FeatureSettings(embeddings=("glove",), **options)
    featurizer = Featurizer.fit(settings, COUNTS, {"glove": load_vectors("glove", str(file))}, {})
    inputs = featurizer.word_inputs(["Dog", "cat", "the", "unseen"])
    assert inputs["glove"].tolist() == [[1, 2], [3, 4], [0, 0], [0, 0]]
    assert (inputs[own_rows("glove")][:, 0] != PADDING).tolist() == trained
