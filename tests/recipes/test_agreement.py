import numpy as np

import casetag
from casetag.api.loading import scorer_for
from casetag.runtime.prediction import score
from recipes.agreement import with_heads_agreeing


def test_only_the_odds_of_a_name_move_and_by_those_of_a_capital():
    old = casetag.load("en", precision="float32").model
    outputs = [one for one in old.outputs if one.column in ("ner", "truecased")]
    (names, capitals), (new_names, new_capitals) = (
        score(model, scorer_for(model), [["we", "met", "sunny", "today"]], outputs)
        for model in (old, with_heads_agreeing(old, share=0.2))
    )
    np.testing.assert_allclose(names[:, 0] - new_names[:, 0], 0.2 * (capitals[:, 1] - capitals[:, 0]), atol=1e-3)
    np.testing.assert_allclose(new_names[:, 1:], names[:, 1:], atol=1e-3)
    np.testing.assert_allclose(new_capitals, capitals, atol=1e-3)
