from dataclasses import replace

import numpy as np
import pytest

from casetag.runtime import scorer
from casetag.runtime.idle_units import without_idle_units
from tests.runtime.support import BATCH, random_model, tiny_model, tiny_settings

UNITS = 8
#: The idle units of each layer's forward and backward direction.
IDLE = {
    "alike": [([0, 5], [2, 7]), ([1, 2, 3], [4, 5, 6])],
    "unequal": [([], [3]), ([0, 1, 6], [7])],
    "all": [(range(UNITS), range(UNITS)), ([4], [4])],
}


def with_idle(idle, **values):
    settings = tiny_settings("bilstm", "pos", {"layers": 2} | values)
    model = random_model(replace(settings, heads=tiny_model("heads").settings.heads))
    for depth, directions in enumerate(idle, 1):
        for at, array in enumerate(model.weights[f"bilstm_{depth}"]):
            array[..., [gate * UNITS + unit for gate in range(4) for unit in directions[at // 3]]] = 0
    return model


def scores(model, outputs=slice(None)):
    return np.hstack(scorer.OnnxScorer(model).scores(list(filter(None, BATCH)), model.outputs[outputs]))


@pytest.mark.parametrize(("idle", "units"), [("alike", [6, 5]), ("unequal", [8, 7]), ("all", [1, 7])])
def test_a_layer_is_as_wide_as_its_busier_direction(idle, units):
    weights = without_idle_units(with_idle(IDLE[idle])).weights
    assert [len(weights[f"bilstm_{depth}"][1]) for depth in (1, 2)] == units


@pytest.mark.parametrize("idle", IDLE)
@pytest.mark.parametrize("values", [{}, {"dense_units": 7}, {"highway": True}])
def test_the_scores_are_those_of_all_the_units(monkeypatch, idle, values):
    model = with_idle(IDLE[idle], **values)
    found, first_head, quick = scores(model), scores(model, slice(1)), scores(replace(model, precision="int8"))
    monkeypatch.setattr(scorer, "without_idle_units", lambda model: model)
    exact = scores(model)
    np.testing.assert_allclose(found, exact, atol=1e-4)
    np.testing.assert_allclose(first_head, scores(model, slice(1)), atol=1e-4)
    assert np.abs(exact - quick).mean() < 0.05 * exact.std()
