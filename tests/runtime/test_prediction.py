"""Long sentences in windows."""

from types import SimpleNamespace

import numpy as np
import pytest

from casetag.runtime.prediction import CONTEXT_UNITS, score
from casetag.zoo.settings import Settings


@pytest.mark.parametrize("window", [40, 96, 384])
def test_windows_are_few_and_even_and_give_each_unit_its_context(window):
    def scores(windows, outputs):
        read.extend(map(len, windows))
        return [np.array([(unit, at, len(one) - 1 - at) for one in windows for at, unit in enumerate(one)])]

    for length in [1, window, *range(window + 1, 5 * window, 7)]:
        read = []
        model, scorer = SimpleNamespace(settings=Settings()), SimpleNamespace(scores=scores)
        units, before, after = score(model, scorer, [range(length)], (), window=window)[0].T
        assert units.tolist() == list(range(length))
        assert (before >= np.minimum(units, CONTEXT_UNITS)).all()
        assert (after >= np.minimum(units[::-1], CONTEXT_UNITS)).all()
        assert max(read) <= window
        assert sum(read) - length <= (len(read) - 1) * (2 * CONTEXT_UNITS + 1)
