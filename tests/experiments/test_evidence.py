import numpy as np
import pytest
from scipy.stats import ttest_ind

from casetag.experiments.evidence import by_seed, difference, qualified
from casetag.experiments.table import Table, Verdict

TABLE = Table("Scores", "flavor", [], [], {}, [Verdict("It helps.", "supported", ["both minus cased: +1"])])


def tallies(*scores):
    """For each seed, a model that has this score on each of 20 sentences, so that resampling them changes nothing."""
    return np.array([[[(score, 100, 100)] * 20] for score in scores])


def test_the_interval_over_seeds_is_students():
    found = difference(tallies(91, 94, 97), tallies(90, 92, 94))
    expected = ttest_ind([91, 94, 97], [90, 92, 94]).confidence_interval()
    assert by_seed(tallies(91, 94, 97)) == [91, 94, 97]
    assert (found.points, found.low, found.high) == pytest.approx((2, expected.low, expected.high))


def test_seeds_that_agree_leave_the_luck_of_the_sentences():
    first, second = tallies(90), tallies(90)
    first[0, 0, :5, 0] = 100
    once, thrice = difference(first, second), difference(first.repeat(3, axis=0), second.repeat(3, axis=0))
    assert 0 < once.low < once.points == 2.5 < once.high
    assert vars(thrice) == pytest.approx(vars(once))


def run(epochs, *, cut_short=False):
    return {"dev_scores": [90.0] * epochs, "cut_short": cut_short}


def test_a_table_gives_its_epochs_and_a_verdict_its_seeds():
    table = qualified(TABLE, {"cased, seed 0": run(7), "both, seed 0": run(5), "cased, seed 1": run(9)}, 2)
    assert table.setup["epochs"] == "5 to 9; each network stopped improving on dev"
    assert table.notes == ["Epochs run. cased: 7 9; both: 5."]
    assert "**Supported (over 2 seeds):** It helps." in table.to_markdown()
    assert "**Supported (of one seed):**" in qualified(TABLE, {"cased": run(7)}, 1).to_markdown()


def test_no_verdict_rests_on_a_network_that_was_still_improving():
    (verdict,) = qualified(TABLE, {"cased": run(4, cut_short=True), "both": run(4), "memo": run(0)}, 1).verdicts
    assert verdict.outcome == "undecided"
    assert "1 of 2 networks were still improving" in verdict.basis
