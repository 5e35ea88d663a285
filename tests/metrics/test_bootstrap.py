import numpy as np
import pytest

from casetag.errors import InputError
from casetag.metrics.bootstrap import Difference, compare

SENTENCES = 400


def one_token_sentences(right):
    """Counts of shape (1, sentences, 3), of which the first `right` sentences are tagged right."""
    counts = np.ones((1, SENTENCES, 3))
    counts[0, right:, 0] = 0
    return counts


def variance(share):
    return share * (1 - share) / SENTENCES


@pytest.mark.parametrize(("paired", "spread"), [(True, variance(0.1)), (False, variance(0.7) + variance(0.6))])
def test_the_interval_is_the_binomial_one(paired, spread):
    found, margin = compare(one_token_sentences(280), one_token_sentences(240), paired=paired), 196 * spread**0.5
    assert found.points == pytest.approx(10)
    assert (found.low, found.high) == pytest.approx((10 - margin, 10 + margin), abs=margin / 8)
    assert found == compare(one_token_sentences(280), one_token_sentences(240), paired=paired)


def test_a_system_does_not_differ_from_itself():
    assert compare(one_token_sentences(280), one_token_sentences(280), samples=20) == Difference(0, 0, 0)


def test_casings_are_averaged():
    first, second = (np.concatenate([one_token_sentences(280), one_token_sentences(last)]) for last in (280, 200))
    assert compare(first, second, samples=5).points == pytest.approx(10)


def test_pairing_takes_the_same_sentences():
    with pytest.raises(InputError, match="the same sentences, not 400 and 3"):
        compare(one_token_sentences(1), one_token_sentences(1)[:, :3])
