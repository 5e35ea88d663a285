import random
from dataclasses import replace

import numpy as np
import pytest

from casetag import Sentence, Tagger
from casetag.training.calibration import calibrated
from tests.training.support import FLAT, NO_NOISE

pytestmark = pytest.mark.slow


def noisy(share, seed):
    """One word, whose tag is `A` in that share of the sentences."""
    draw = random.Random(seed)
    return [Sentence(["la"], ["A" if draw.random() < share else "B"]) for _ in range(400)]


def confidence(tagger):
    (found,) = tagger.predictions([["la"]], tagger.outputs(), confidence=True)[0]
    assert found.labels == ["A"]
    return found.confidence[0]


def test_confidences_come_to_fit_dev_and_answers_stay():
    settings = FLAT.change(decoder="crf", casing="cased", batch_size=20, epochs=1, calibrate=True, **NO_NOISE)
    tagger = Tagger(preset=settings).fit(noisy(0.9, seed=0), dev := noisy(0.8, seed=1), strategy="single")
    right = np.mean([one.tags == ["A"] for one in dev])
    assert confidence(tagger) == pytest.approx(right, abs=0.015)
    weights = {
        name: [1.5 * one for one in arrays] if "pos_" in name else arrays
        for name, arrays in tagger.model.weights.items()
    }
    bold = Tagger.from_model(replace(tagger.model, weights=weights))
    assert confidence(bold) > right + 0.05
    assert confidence(Tagger.from_model(calibrated(bold.model, bold.scorer, dev))) == pytest.approx(right, abs=0.015)
