"""From settings and sentences to a trained model."""

import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import keras

from casetag.corpora.flavors import get_flavor
from casetag.corpora.spool import fingerprint
from casetag.network.build import get_weights, set_weights
from casetag.network.internals import leaving_no_graphs
from casetag.runtime.model import Model
from casetag.text.sentence import Sentence
from casetag.training.checkpoint import Checkpoint, digest
from casetag.training.loop import Trainer
from casetag.training.pipeline import Pipeline
from casetag.training.preparation import has_labels, new_model, to_examples
from casetag.training.schedule import Epoch
from casetag.training.strategies import Strategy, get_strategy, report_devices
from casetag.training.teacher import Teacher
from casetag.training.validation import check_dev, dev_chunks, dev_figures
from casetag.zoo.settings import Settings

logger = logging.getLogger(__name__)

#: int8 is used where it costs less than this many points, on a dev set large enough to show it.
_INT8_TOLERANCE = 0.05
_INT8_DEV_TOKENS = 10_000


def _cache_contextual_vectors(model: Model, examples: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
    settings = model.settings.training
    flavor = get_flavor(settings.casing)
    # A fresh draw can give any sentence in any casing.
    every_case = replace(flavor, mix="copies") if flavor.mix == "draw" else flavor
    for contextual in model.featurizer.contextuals.values():
        text = [example.tokens for example in every_case.apply(examples, seed=settings.seed)]
        text += [one for output in model.outputs for inputs, _ in dev_chunks(dev, output, settings) for one in inputs]
        contextual.prepare(text)


def choose_precision(model: Model, dev: Sequence[Sentence]) -> Model:
    """The model, set to tag in int8 if dev shows that this costs next to nothing."""
    from casetag.runtime.scorer import OnnxScorer

    has_choice = model.settings.network.encoder == "bilstm" and not model.featurizer.contextuals
    if not has_choice or sum(map(len, dev)) < _INT8_DEV_TOKENS:
        return model
    exact, quick = (replace(model, precision=precision) for precision in ("float32", "int8"))
    before, after = (dev_figures(one, OnnxScorer(one), dev)["val_score"] for one in (exact, quick))
    logger.debug("dev score %.3f in float32 and %.3f in int8", before, after)
    return quick if before - after < _INT8_TOLERANCE else exact


@leaving_no_graphs()
def fit_network(
    settings: Settings,
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    *,
    strategy: Strategy = "mirrored",
    start: Model | None = None,
    teachers: Sequence[Teacher] = (),
    checkpoint: Path | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
) -> tuple[Model, list[Epoch]]:
    """Train a new network, or `start` further, and return its best epoch and the history.

    With `checkpoint`, a file, a run that was killed goes on from its last finished epoch to the same result.
    """
    strategy = get_strategy(strategy)
    examples = to_examples(train, settings, taught=bool(teachers))
    model = new_model(settings, train, examples, start=start, teachers=teachers)
    check_dev(dev, model.outputs)
    report_devices(strategy)
    _cache_contextual_vectors(model, examples, dev)
    for teacher in teachers:
        teacher.prepare(examples)
    trainer = Trainer(model, strategy)
    set_weights(trainer.network, model.weights)
    dev_pipeline = Pipeline(to_examples((one for one in dev if has_labels(one, settings)), settings), model)

    def current_model() -> Model:
        return replace(model, weights=get_weights(trainer.network))

    def validate() -> Epoch:
        return dev_figures(current_model(), trainer.scorer, dev) | {"val_loss": trainer.mean_loss(dev_pipeline)}

    store = None
    if checkpoint:
        origin = [start is not None and digest(model.weights), *(teacher.identity for teacher in teachers)]
        store = Checkpoint(checkpoint, json.dumps([settings.to_json(), fingerprint(train, dev), *origin]))
    history = trainer.train(Pipeline(examples, model, teachers), validate, checkpoint=store, callbacks=callbacks)
    return current_model(), history
