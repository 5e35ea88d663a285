"""Until its last users have moved to `casetag.runtime.prediction`."""

from functools import partial
from typing import Any

from casetag.runtime.prediction import STRETCH_UNITS as STRETCH_UNITS
from casetag.runtime.prediction import Prediction as Prediction
from casetag.runtime.prediction import predict


class Predictor:
    def __init__(self, model: Any, scorer: Any) -> None:
        self.model, self.predict = model, partial(predict, model, scorer)
