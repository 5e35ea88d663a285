"""From settings and sentences to a trained model."""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import keras
from tensorflow.python.framework import ops

from casetag.corpora.flavors import get_flavor
from casetag.corpora.spool import fingerprint
from casetag.network.backend import KerasBackend
from casetag.network.build import get_weights, set_weights
from casetag.runtime.model import Blueprint, NeuralModel, Weights
from casetag.runtime.predictor import Predictor
from casetag.text.sentence import Sentence
from casetag.training.checkpoint import Checkpoint
from casetag.training.loop import Trainer
from casetag.training.pipeline import Pipeline
from casetag.training.preparation import draw_blueprint, inherit_blueprint, to_examples
from casetag.training.schedule import Epoch
from casetag.training.strategies import Strategy, get_strategy
from casetag.training.validation import check_dev, dev_chunks, dev_figures
from casetag.zoo.settings import Settings

logger = logging.getLogger(__name__)

#: int8 is used where it costs less than this many points, on a dev set large enough to show it.
_INT8_TOLERANCE = 0.05
_INT8_DEV_TOKENS = 10_000


def _cache_contextual_vectors(blueprint: Blueprint, examples: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
    settings = blueprint.settings.training
    flavor = get_flavor(settings.casing)
    for contextual in blueprint.featurizer.contextuals.values():
        # A fresh draw can give any sentence in any casing.
        every_case = replace(flavor, mix="copies") if flavor.mix == "draw" else flavor
        contextual.prepare([example.tokens for example in every_case.apply(examples, seed=settings.seed)])
        for output in blueprint.outputs:
            for inputs, _ in dev_chunks(dev, output, settings):
                contextual.prepare(inputs)


def _digest(weights: Weights) -> str:
    digest = hashlib.sha256()
    for array in (array for layer in sorted(weights) for array in weights[layer]):
        digest.update(array.tobytes())
    return digest.hexdigest()


def choose_precision(model: NeuralModel, dev: Sequence[Sentence]) -> NeuralModel:
    """The model, set to tag in int8 if dev shows that this costs next to nothing."""
    from casetag.runtime.backend import OnnxBackend

    blueprint = model.blueprint
    has_choice = blueprint.settings.network.encoder == "bilstm" and not blueprint.featurizer.contextuals
    if not has_choice or sum(map(len, dev)) < _INT8_DEV_TOKENS:
        return model
    exact, quick = (replace(model, precision=precision) for precision in ("float32", "int8"))
    before, after = (dev_figures(Predictor(one, OnnxBackend(one)), dev)["val_score"] for one in (exact, quick))
    logger.debug("dev score %.3f in float32 and %.3f in int8", before, after)
    return quick if before - after < _INT8_TOLERANCE else exact


@contextmanager
def _leaving_no_graphs() -> Iterator[None]:
    """Each traced `tf.custom_gradient` enters a global registry, which would keep its graph and weights for good."""
    registry = ops.gradient_registry._registry
    before = set(registry)
    try:
        yield
    finally:
        for name in set(registry) - before:
            if name.startswith("CustomGradient-"):
                del registry[name]


@_leaving_no_graphs()
def fit_network(
    settings: Settings,
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    *,
    strategy: Strategy = "mirrored",
    start: NeuralModel | None = None,
    checkpoint: Path | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
) -> tuple[NeuralModel, list[Epoch]]:
    """Train a new network, or `start` further, and return its best epoch and the history.

    With `checkpoint`, a file, a run that was killed goes on from its last finished epoch to the same result.
    """
    strategy = get_strategy(strategy)
    examples = to_examples(train, settings)
    if start:
        blueprint, first_weights = inherit_blueprint(settings, train, examples, start)
    else:
        blueprint, first_weights = draw_blueprint(settings, train, examples), {}
    check_dev(dev, blueprint.outputs)
    _cache_contextual_vectors(blueprint, examples, dev)
    trainer = Trainer(blueprint, strategy)
    set_weights(trainer.network, first_weights)
    backend = KerasBackend(trainer.network, blueprint.featurizer)
    dev_pipeline = Pipeline(to_examples(dev, settings), blueprint) if settings.training.monitor == "loss" else None

    def current_model() -> NeuralModel:
        return NeuralModel(blueprint, get_weights(trainer.network))

    def validate() -> Epoch:
        figures = dev_figures(Predictor(current_model(), backend), dev)
        return figures | ({"val_loss": trainer.mean_loss(dev_pipeline)} if dev_pipeline else {})

    store = None
    if checkpoint:
        origin = start is not None and _digest(first_weights)
        store = Checkpoint(checkpoint, json.dumps([settings.to_json(), fingerprint(train, dev), origin]))
    history = trainer.train(Pipeline(examples, blueprint), validate, checkpoint=store, callbacks=callbacks)
    return current_model(), history
