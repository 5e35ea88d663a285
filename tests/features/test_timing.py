from math import nan

import numpy as np
import pytest

from casetag import Sentence
from casetag.errors import InputError
from casetag.features.timing import sentence_timing, timing_features

WORDS = ["so", "we", "finished", "the", "quarter", "on", "a", "high"]
STARTS, ENDS = [0.0, 0.3, 0.42, 0.9, 1.0, 2.1, 2.3, 2.36], [0.3, 0.42, 0.9, 0.98, 1.6, 2.3, 2.36, 2.9]
APPLIES, GAP, TURN = 0, 3, 6


def test_a_pause_belongs_to_the_word_before_it_and_the_last_word_has_none():
    features = timing_features(WORDS, STARTS, ENDS)
    assert features[:, GAP].argmax() == WORDS.index("quarter")
    assert features[:, APPLIES].tolist() == [1] * 7 + [0]


def test_only_a_word_s_last_token_has_its_pause_and_none_that_has_a_mark():
    features = timing_features(["it", "'s", "on", ",", "go"], [0, 0, 0.5, nan, 2], [0.2, 0.2, 0.9, nan, 2.2])
    assert features[:, APPLIES].tolist() == [0, 1, 0, 0, 0]
    assert (features[:, GAP] > 0).tolist() == [False, True, True, False, False]


@pytest.mark.parametrize("digits", [2, 3])
@pytest.mark.parametrize("size", [lambda _: 1, len, lambda word: len(word) + 1])
def test_times_that_were_spread_over_a_cue_say_nothing(size, digits):
    bounds = np.cumsum([0, *map(size, WORDS)])
    bounds = (17.3 + 2.9 * bounds / bounds[-1]).round(digits)
    assert not timing_features(WORDS, bounds[:-1], bounds[1:]).any()


def test_any_times_give_finite_features():
    draw = np.random.default_rng(0)
    for length in [*range(9)] * 30:
        tokens = draw.choice(["a", "", ",", "long"], length).tolist()
        starts, ends = draw.choice([nan, np.inf, -1, 0, 0.3, 2, 1e12], (2, length))
        features = timing_features(tokens, starts, ends, draw.random(length) < 0.5)
        assert len(features) == length and np.isfinite(features).all()


def test_a_sentence_s_columns_give_its_times_and_changes_of_speaker():
    columns = {"start": map(str, STARTS), "end": map(str, ENDS), "speaker": "AAAAABBB"}
    assert sentence_timing(Sentence(WORDS, columns=columns))[:, TURN].tolist() == [0, 0, 0, 0, 1, 0, 0, 0]
    with pytest.raises(InputError, match="hold seconds"):
        sentence_timing(Sentence(["so"], columns={"start": ["0:01"], "end": ["2"]}))
