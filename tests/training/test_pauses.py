"""Word times, from a timed corpus through Keras and a model folder to the fast runtime."""

import random

import keras
import numpy as np
import pytest

import casetag
from casetag import Sentence, Tagger
from casetag.errors import ModelError
from casetag.runtime.model import PAUSES
from casetag.runtime.pauses import with_pauses
from casetag.runtime.prediction import score
from casetag.text import marks
from tests.training.support import FLAT, NO_NOISE

pytestmark = pytest.mark.slow


def timed(count, seed=0):
    """Sentences of one word said over and over, so that only the pauses tell where they end."""
    draw, clock, sentences = random.Random(seed), 0.0, []
    for _ in range(count):
        bounds = clock + np.cumsum([draw.uniform(0.1, 0.9) for _ in range(draw.randint(4, 9))])
        columns = {"start": [*map(str, bounds[:-1]), ""], "end": [*map(str, bounds[1:]), ""]}
        sentences.append(Sentence([*["la"] * (len(bounds) - 1), "."], columns=columns))
        clock = bounds[-1] + 0.5
    return sentences


HEARD = marks.without_marks(marks.join(timed(10, seed=1)))
TIMES = [list(map(float, HEARD.columns[name])) for name in ("start", "end")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    settings = FLAT.change(heads="punctuate", casing="uncased", epochs=1, batch_size=2, learning_rate=0.01, **NO_NOISE)
    Tagger(preset=settings).fit(timed(2000), timed(20), strategy="single").save(
        path := tmp_path_factory.mktemp("timed")
    )
    return path


def untimed_scores(tagger):
    return score(tagger.model, tagger.scorer, [HEARD.tokens], tagger.model.outputs[:1])[0]


def test_a_timed_corpus_teaches_pauses(folder):
    tagger = casetag.load(folder)
    scores = untimed_scores(tagger)
    found = with_pauses(tagger.model, scores, HEARD.tokens, *TIMES).argmax(axis=1)
    assert [tagger.labels[at] for at in found[:-1]] == HEARD.tags[:-1]
    assert not scores.argmax(axis=1).any()
    even = np.arange(len(HEARD) + 1) * 0.4
    for starts, ends in (even[:-1], even[1:]), (even[1:] * np.nan,) * 2:
        np.testing.assert_array_equal(with_pauses(tagger.model, scores, HEARD.tokens, starts, ends), scores)


def test_keras_agrees_with_the_runtime_with_times_and_without(folder, tmp_path):
    tagger = casetag.load(folder)
    tagger.network.save(tmp_path / "network.keras")
    network, scores = keras.saving.load_model(tmp_path / "network.keras"), untimed_scores(tagger)
    ((inputs, _),) = tagger.dataset([HEARD, marks.join([HEARD, HEARD])])
    expected = with_pauses(tagger.model, scores, HEARD.tokens, *TIMES)
    np.testing.assert_allclose(network(inputs)["punctuate"][0, : len(HEARD)], expected, atol=1e-4)
    del inputs["timing"]
    np.testing.assert_allclose(network(inputs)["punctuate"][0, : len(HEARD)], scores, atol=1e-4)


def test_training_further_on_text_with_no_times_keeps_the_pauses(folder):
    text = [Sentence(one.tokens) for one in timed(90)]
    tagger = Tagger(init=folder, heads="punctuate", epochs=1).fit(text, strategy="single")
    np.testing.assert_equal(tagger.model.weights[PAUSES], casetag.load(folder).model.weights[PAUSES])


def test_pauses_of_the_wrong_shape_are_damage(folder, tmp_path):
    tagger = casetag.load(folder)
    tagger.model.weights[PAUSES][0] = tagger.model.weights[PAUSES][0][1:]
    tagger.save(tmp_path)
    with pytest.raises(ModelError, match="wrong shapes"):
        casetag.load(tmp_path)
