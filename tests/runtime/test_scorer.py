from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag.runtime import prediction, scorer
from casetag.runtime.graphs import sentence_graph
from casetag.runtime.labels import to_units
from casetag.runtime.scorer import OnnxScorer
from casetag.text import spans
from tests.runtime.support import ARCHITECTURES, BATCH, WORDS, random_model, tiny_model, tiny_settings

pytestmark = pytest.mark.slow
batches = st.lists(st.lists(st.sampled_from(WORDS) | st.text(max_size=40), max_size=60), min_size=1, max_size=6)


def new_predictor(architecture, precision="float32"):
    model = replace(tiny_model(architecture), precision=precision)
    return model, OnnxScorer(model)


shared_predictor = cache(new_predictor)


def predict(predictor, batch):
    """For each sentence, each head's labels."""
    found = prediction.predict(*predictor, batch, predictor[0].outputs)
    return [[one.labels for one in sentence] for sentence in zip(*found, strict=True)]


def scores(model, batch, runner=None):
    units = [to_units(tokens, model.settings) for tokens in batch if tokens]
    return np.hstack((runner or OnnxScorer(model)).scores(units, model.outputs))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_float32_gives_the_scores_and_tags_of_keras(architecture):
    from casetag.network.build import build_network
    from casetag.network.scorer import KerasScorer

    model = tiny_model(architecture)
    keras = KerasScorer(build_network(model, model.weights), model.featurizer)
    np.testing.assert_allclose(scores(model, BATCH), scores(model, BATCH, keras), atol=1e-4)
    assert predict(shared_predictor(architecture), BATCH) == predict((model, keras), BATCH)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_written_graph_is_valid_onnx(architecture):
    onnx.checker.check_model(onnx.load_from_string(sentence_graph(tiny_model(architecture))), full_check=True)


@pytest.mark.parametrize("architecture", ["heads", "paper-ner", "characters", "relu"])
def test_int8_scores_are_near_the_exact_ones(architecture):
    model = tiny_model(architecture)
    exact, quick = scores(model, BATCH), scores(replace(model, precision="int8"), BATCH)
    assert 0 < np.abs(exact - quick).mean() < 0.05 * exact.std()


@pytest.mark.parametrize("highway", [False, True])
@pytest.mark.parametrize("dense_units", [0, 7])
def test_every_kind_of_head_reads_past_the_pins_of_two_int8_layers(highway, dense_units):
    settings = tiny_settings("bilstm", "pos", {"layers": 2, "highway": highway, "dense_units": dense_units})
    model = random_model(replace(settings, heads=tiny_model("heads").settings.heads))
    exact, quick = scores(model, BATCH), scores(replace(model, precision="int8"), BATCH)
    assert 0 < np.abs(exact - quick).mean() < 0.05 * exact.std()


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_a_head_s_scores_do_not_depend_on_which_others_are_asked_for(precision):
    (model, runner), batch = shared_predictor("heads", precision), [WORDS]
    alone = {output.head: runner.scores(batch, [output])[0] for output in model.outputs}
    for outputs in permutations(model.outputs, 3):
        for output, found in zip(outputs, runner.scores(batch, outputs), strict=True):
            np.testing.assert_allclose(found, alone[output.head], atol=1e-6)


@pytest.mark.parametrize(("architecture", "precision"), [("paper-ner", "int8"), ("truecaser", "float32")])
@given(batch=batches)
def test_tags_do_not_depend_on_the_batch(architecture, precision, batch):
    tagger = shared_predictor(architecture, precision)
    assert predict(tagger, batch) == [predict(tagger, [tokens])[0] for tokens in batch]


@pytest.mark.parametrize("precision", ["float32", "int8"])
@pytest.mark.parametrize("architecture", ["heads", "paper-ner", "window", "characters"])
def test_not_even_the_last_bit_of_a_score_depends_on_the_batch(architecture, precision):
    model, random = replace(tiny_model(architecture), precision=precision), np.random.default_rng(0)
    batch = BATCH + [random.choice(WORDS, length).tolist() for length in random.integers(1, 30, 80)]
    runner = OnnxScorer(model)
    alone = [scores(model, [tokens], runner) for tokens in batch if tokens]
    np.testing.assert_array_equal(scores(model, batch), np.vstack(alone))


@pytest.mark.parametrize("architecture", ["heads", "characters"])
@pytest.mark.parametrize("batch", [[], [[]], [[""]], [[], ["", "hi"], []], [["x" * 10_000]], [["word"] * 9000]])
def test_every_token_gets_a_tag_and_a_probability(architecture, batch):
    model, runner = shared_predictor(architecture)
    for found in prediction.predict(model, runner, batch, model.outputs, confidence=True):
        assert [len(one.labels) for one in found] == [len(one.confidence) for one in found] == list(map(len, batch))
        assert all(0 < value <= 1 + 1e-6 for one in found for value in one.confidence)


@pytest.mark.parametrize("architecture", ["paper-ner", "window"])
def test_entities_are_valid_iob2(architecture):
    batch = np.random.default_rng(0).choice(WORDS, (200, 6)).tolist()
    for (tags,) in predict(shared_predictor(architecture), batch):
        assert tags == spans.convert(tags, "iob2")


def test_groups_do_not_change_the_answers(monkeypatch):
    expected = predict(shared_predictor("heads"), BATCH)
    monkeypatch.setattr(prediction, "GROUP_UNITS", 3)
    assert predict(shared_predictor("heads"), BATCH) == expected


def test_a_word_is_computed_once_until_the_cache_is_full(monkeypatch):
    monkeypatch.setattr(scorer, "_CACHED_WORDS", 4)
    tagger, computed = new_predictor("crf"), []
    featurizer = tagger[0].featurizer
    inputs = featurizer.word_inputs
    monkeypatch.setattr(featurizer, "word_inputs", lambda words: computed.extend(words) or inputs(words))
    predict(tagger, [["a", "b", "a"]])
    predict(tagger, [["b", "c"]])
    assert sorted(computed) == ["a", "b", "c"]
    predict(tagger, [["d", "e"]])
    predict(tagger, [["a"]])
    assert computed.count("a") == 2


def test_the_cache_is_bounded_in_characters_too(monkeypatch):
    monkeypatch.setattr(scorer, "_CACHED_CHARACTERS", 1000)
    tagger = new_predictor("crf")
    for letter in "abcdefgh":
        predict(tagger, [[letter * 400]])
        assert sum(map(len, tagger[1]._vectors._rows)) <= 1400


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_threads_that_share_a_small_cache_get_the_answers_of_one(monkeypatch, precision):
    expected = predict(shared_predictor("heads", precision), BATCH)
    monkeypatch.setattr(scorer, "_CACHED_WORDS", 7)
    tagger = new_predictor("heads", precision)
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda tokens: predict(tagger, [tokens])[0], BATCH * 20))
    assert found == expected * 20
