"""Until its last users have moved to `Tagger`."""

from typing import Any

from casetag.runtime.prediction import predict_baseline as predict_baseline


class _Engine(type):
    def __call__(cls, model: Any) -> Any:
        from casetag.api.tagger import Tagger

        return Tagger.from_model(model).engine


Engine: Any = _Engine("Engine", (), {})
