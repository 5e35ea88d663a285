"""The training loop.

Keras's `fit` fails under `MultiWorkerMirroredStrategy` and mishandles uneven batches under `MirroredStrategy`.
This loop works under every strategy, and drives ordinary Keras callbacks.
"""

import logging
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from casetag.errors import DivergedError, SettingsError
from casetag.network.build import build_network, decoder_of
from casetag.runtime.model import Blueprint
from casetag.training.checkpoint import Checkpoint, Progress
from casetag.training.optimizers import build_optimizer
from casetag.training.pipeline import NO_LABEL, Pipeline, labels_of
from casetag.training.schedule import Epoch, schedule_after
from casetag.training.strategies import from_all_workers, is_chief

logger = logging.getLogger(__name__)

Arrays = list[NDArray[Any]]
_SNAPSHOTS_PER_EPOCH = 24


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Keras draws each initializer's and dropout layer's seed from Python's global generator."""
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)


def _read(variables: Sequence[Any]) -> Arrays:
    # A scalar variable gives a NumPy scalar, which safetensors cannot write.
    return [np.asarray(variable.numpy()) for variable in variables]


def _write(variables: Sequence[Any], values: Arrays) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)


def _traced(function: Callable[[Any], tf.Tensor], batches: Any) -> Any:
    # Calling a `tf.function` itself would warn of retracing once a process has trained a few networks.
    return tf.function(function, autograph=False).get_concrete_function(batches.element_spec)


def _diverged(what: str, epoch: int, rate: float) -> DivergedError:
    return DivergedError(f"{what} in epoch {epoch + 1}; try a learning rate under {rate}")


class Trainer:
    """A network and its optimizer under a strategy."""

    def __init__(self, blueprint: Blueprint, strategy: tf.distribute.Strategy) -> None:
        self._blueprint, self._settings, self._strategy = blueprint, blueprint.settings.training, strategy
        with strategy.scope(), _seeded(self._settings.seed):
            self.network = build_network(blueprint)
            self.optimizer = build_optimizer(self._settings, self.network)
        self._traced_step: Callable[[Any], tf.Tensor] | None = None
        self._traced_loss: Callable[[Any], tf.Tensor] | None = None

    def _summed_loss(self, batch: dict[str, tf.Tensor], training: bool) -> tf.Tensor:
        scores = self.network({name: batch[name] for name in self.network.input}, training=training)
        losses = []
        for output in self._blueprint.outputs:
            labels = batch[labels_of(output.head.name)]
            losses.append(decoder_of(self.network, output).loss(scores[output.head.name], labels, labels != NO_LABEL))
        return tf.reduce_sum(losses)

    def _replica_step(self, batch: dict[str, tf.Tensor]) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = self._summed_loss(batch, training=True)
            # By the size of the whole batch, so that the replicas' gradients add up to one device's.
            mean_loss = loss / batch["sentences"]
        weights = self.network.trainable_weights
        self.optimizer.apply(tape.gradient(mean_loss, weights), weights)
        return loss

    def _step(self, batch: Any) -> tf.Tensor:
        return self._strategy.reduce("SUM", self._strategy.run(self._replica_step, (batch,)), axis=None)

    def steps(self, pipeline: Pipeline, epoch: int, rate: float) -> Iterator[float]:
        """Train through an epoch, yielding each batch's summed loss."""
        batches = pipeline.distributed(self._strategy, epoch)
        self._traced_step = self._traced_step or _traced(self._step, batches)
        warmup, remaining = self._settings.warmup_steps, iter(batches)
        for step in range(pipeline.steps):
            done = epoch * pipeline.steps + step
            if step == 0 or done < warmup:
                self.optimizer.learning_rate.assign(rate * min(1, (done + 1) / max(warmup, 1)))
            loss = float(self._traced_step(next(remaining)))
            if not math.isfinite(loss):
                raise _diverged(f"the loss became {loss}", epoch, rate)
            yield loss

    def mean_loss(self, pipeline: Pipeline) -> float:
        """The loss for each token, with no dropout."""
        batches = pipeline.dataset(0, training=False)
        self._traced_loss = self._traced_loss or _traced(lambda batch: self._summed_loss(batch, False), batches)
        return sum(float(self._traced_loss(batch)) for batch in batches) / pipeline.tokens

    def _epoch(self, pipeline: Pipeline, epoch: int, rate: float, hooks: Any) -> tuple[float, Arrays]:
        """The epoch's loss for each token, and the weights to judge it by."""
        weights, total_loss = self.network.trainable_weights, 0.0
        interval = max(1, pipeline.steps // _SNAPSHOTS_PER_EPOCH) if self._settings.average_weights else pipeline.steps
        mean: Arrays = []
        snapshots = 0
        losses = self.steps(pipeline, epoch, rate)
        for step in range(pipeline.steps):
            hooks.on_train_batch_begin(step)
            total_loss += next(losses)
            hooks.on_train_batch_end(step)
            if (pipeline.steps - 1 - step) % interval == 0:
                # The nth snapshot counts n times, which all but forgets an untrained start.
                snapshots += 1
                latest, share = _read(weights), 2 / (snapshots + 1)
                mean = [old + share * (new - old) for old, new in zip(mean, latest, strict=True)] if mean else latest
        # No loss has yet been computed from the last step's weights.
        if not all(np.isfinite(weight).all() for weight in mean):
            raise _diverged("the weights overflowed", epoch, rate)
        return total_loss / pipeline.tokens, mean

    def train(
        self,
        pipeline: Pipeline,
        validate: Callable[[], Epoch],
        *,
        checkpoint: Checkpoint | None = None,
        callbacks: Sequence[keras.callbacks.Callback] = (),
    ) -> list[Epoch]:
        """Train until the schedule ends, leave the best epoch's weights in the network, and return the history."""
        weights, variables = self.network.trainable_weights, [*self.network.variables, *self.optimizer.variables]
        progress = checkpoint.read() if checkpoint else Progress()
        if len(set(from_all_workers(self._strategy, [len(progress.history)]))) > 1:
            raise SettingsError("the workers see different checkpoints; give them one shared folder, or delete them")
        if progress.history:
            logger.info("resuming after epoch %d", len(progress.history))
            _write(variables, progress.variables)
        hooks = keras.callbacks.CallbackList(
            list(callbacks), model=self.network, epochs=self._settings.epochs, steps=pipeline.steps
        )
        # What Keras's callbacks expect of a model that is being fitted.
        self.network.stop_training, self.network.optimizer = False, self.optimizer
        hooks.on_train_begin()
        history = progress.history
        while not ((schedule := schedule_after(history, self._settings)).is_finished or self.network.stop_training):
            epoch, start, cpu_start = len(history), time.perf_counter(), time.process_time()
            hooks.on_epoch_begin(epoch)
            loss, judged = self._epoch(pipeline, epoch, schedule.learning_rate, hooks)
            progress.variables, latest = _read(variables), _read(weights)
            _write(weights, judged)
            figures = {"loss": loss, "learning_rate": schedule.learning_rate, "tokens": pipeline.tokens, **validate()}
            # Unlike machines round differently, and a worker that stopped alone would leave the others waiting.
            figures = dict(zip(figures, from_all_workers(self._strategy, figures.values())[0], strict=True))
            history.append(figures | {"seconds": time.perf_counter() - start})
            history[-1]["cpu_seconds"] = time.process_time() - cpu_start
            _write(weights, latest)
            if schedule_after(history, self._settings).best_epoch == epoch:
                progress.best_weights = judged
            if checkpoint and is_chief(self._strategy):
                checkpoint.write(progress)
            logger.info("epoch %d: loss %.4f, dev score %.2f", epoch + 1, loss, figures["val_score"])
            hooks.on_epoch_end(epoch, dict(history[-1]))
        _write(weights, progress.best_weights)
        hooks.on_train_end()
        return history
