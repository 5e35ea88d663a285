"""From settings and sentences to a trained model."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

import keras

from casetag.corpora.flavors import get_flavor
from casetag.corpora.spool import fingerprint, spool
from casetag.errors import SettingsError
from casetag.network.build import get_weights, set_weights
from casetag.network.internals import leaving_no_graphs
from casetag.runtime.labels import gold_labels
from casetag.runtime.model import Model
from casetag.text.sentence import Sentence
from casetag.training.calibration import calibrated
from casetag.training.checkpoint import Checkpoint, digest
from casetag.training.dataset import Batches
from casetag.training.loop import Trainer
from casetag.training.preparation import counterpart, has_labels, new_model, to_examples
from casetag.training.rehearsal import carries_on, general_examples, heads_to_train, with_kept_heads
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
    scored = [output for output in model.outputs if any(gold_labels(one, output.head) is not None for one in dev)]
    before, after = (
        dev_figures(one.with_outputs(*scored), OnnxScorer(one), dev)["val_score"] for one in (exact, quick)
    )
    logger.debug("dev score %.3f in float32 and %.3f in int8", before, after)
    return quick if before - after < _INT8_TOLERANCE else exact


def _check_lessons(teacher: Teacher) -> None:
    if not teacher.lessons:
        heads = ", ".join(head.name for head in teacher.model.settings.heads)
        raise SettingsError(f"the teacher's heads ({heads}) match none of this model's")
    logger.info("the teacher fills in the missing labels of %s", ", ".join(teacher.lessons))


def _assign_lessons(start: Teacher, model: Model, teachers: Sequence[Teacher]) -> None:
    """The starting model teaches each head that carries on from one of its own, and has no other teacher."""
    for output in model.outputs:
        tutor = counterpart(output.head, output.labels, start.model)
        if tutor and tutor.labels == output.labels and not any(output.head.name in one.lessons for one in teachers):
            start.lessons[output.head.name] = tutor


@leaving_no_graphs()
def fit_network(
    settings: Settings,
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    *,
    later: Callable[[int], Sequence[Sentence]] | None = None,
    strategy: Strategy = "mirrored",
    start: Teacher | None = None,
    teachers: Sequence[Teacher] = (),
    checkpoint: Path | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
) -> tuple[Model, list[Epoch]]:
    """Train a network, and return its best epoch and the history.

    Args:
        settings: The network, and how to train it.
        train: The text of the first epoch, which decides the vocabularies and the labels.
        dev: The text that chooses the epoch.
        later: Gives the text of each later epoch, from its number. Without it, that is `train` again.
        strategy: Where to train.
        start: The model to train further, as the teacher of what it knew. All its heads are kept.
        teachers: Their probabilities stand in for missing labels.
        checkpoint: A file, with which a run that was killed goes on to the same result.
        callbacks: Keras's.
    """
    strategy, taught = get_strategy(strategy), bool(teachers)
    if start:
        settings = heads_to_train(settings, start.model, train)
    examples = to_examples(train, settings, taught=taught)
    model = new_model(settings, train, examples, start=start.model if start else None, teachers=teachers)
    scored, rehearsed = model.outputs, 0
    check_dev(dev, scored)
    for teacher in teachers:
        _check_lessons(teacher)
    if start:
        model = with_kept_heads(model, start.model)
        if settings.features.unit == "word":
            _assign_lessons(start, model, teachers)
        if start.lessons:
            teachers, rehearsed = [*teachers, start], round(settings.training.rehearsal * sum(map(len, examples)))
    report_devices(strategy)

    @lru_cache(maxsize=1)
    def batches(epoch: int) -> Batches:
        text = to_examples(later(epoch), settings, taught=taught) if later and epoch else examples
        if start and rehearsed:
            text = spool(chain(text, general_examples(start.model, rehearsed, seed=settings.training.seed + epoch)))
        _cache_contextual_vectors(model, text, dev)
        for teacher in teachers:
            teacher.prepare(text)
        return Batches(text, model, teachers)

    # Before the network is built, so that a cache which does not fit the disk is found at once.
    batches(0)
    trainer = Trainer(model, strategy)
    set_weights(trainer.network, model.weights)
    dev_batches = Batches(to_examples((one for one in dev if has_labels(one, settings)), settings), model)

    def current_model() -> Model:
        return replace(model, weights=get_weights(trainer.network))

    def validate() -> Epoch:
        figures = dev_figures(current_model().with_outputs(*scored), trainer.scorer, dev)
        return figures | {"val_loss": trainer.mean_loss(dev_batches)}

    store = None
    if checkpoint:
        origin = [start is not None and digest(model.weights), *(teacher.identity for teacher in teachers)]
        store = Checkpoint(checkpoint, json.dumps([settings.to_json(), fingerprint(train, dev), *origin]))
    share = settings.training.start_share if start and carries_on(model, start.model) else 0.0
    data_for = batches if later or rehearsed else lambda _: batches(0)
    history = trainer.train(data_for, validate, checkpoint=store, callbacks=callbacks, start_share=share)
    return calibrated(current_model(), trainer.scorer, dev) if settings.training.calibrate else current_model(), history
