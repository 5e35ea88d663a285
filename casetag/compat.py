"""The names of earlier releases, which keep working. Nothing else in casetag uses them."""

from types import SimpleNamespace
from typing import Any


class ReleasedModel:
    """A bundle, its model and that model's blueprint are all one `Model`."""

    @property
    def model(self) -> Any:
        return self

    @property
    def blueprint(self) -> Any:
        return self


class ReleasedTagger:
    """`Tagger.model` under its earlier name, and the engine, whose parts are the tagger's own."""

    @classmethod
    def from_bundle(cls: Any, bundle: Any) -> Any:
        return cls.from_model(bundle)

    @property
    def bundle(self: Any) -> Any:
        return self.model

    @property
    def engine(self: Any) -> Any:
        return _Engine(self)


class _Engine(SimpleNamespace):
    def __init__(self, tagger: Any) -> None:
        super().__init__(bundle=tagger.model, outputs=tuple(tagger.outputs()), tagger=tagger)
        self.tokenizer, self.recaser, self.predict = tagger.tokenizer, tagger.recaser, tagger.predictions

    @property
    def network(self) -> Any:
        return None if self.bundle.baseline else self.tagger.network

    def output_for(self, task: str) -> Any:
        return {output.head.task: output for output in reversed(self.outputs)}.get(task)

    def truecase(self, batch: Any) -> Any:
        return [found.labels for found in self.predict(batch, [self.tagger.truecasing_output()])[0]]
