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
from casetag.network.build import build_network
from casetag.network.scorer import KerasScorer
from casetag.runtime.model import Model
from casetag.training.checkpoint import Checkpoint, Progress
from casetag.training.dataset import Batches
from casetag.training.optimizers import build_optimizer
from casetag.training.schedule import Epoch, schedule_after
from casetag.training.strategies import from_all_workers, is_chief

logger = logging.getLogger(__name__)

Arrays = list[NDArray[Any]]
_SNAPSHOTS_PER_EPOCH = 24
#: Within an epoch, a checkpoint is written this often.
CHECKPOINT_SECONDS = 300.0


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
    return [variable.numpy() for variable in variables]


def _write(variables: Sequence[Any], values: Arrays) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)


def _traced(function: Callable[[Any], tf.Tensor], spec: Any) -> Any:
    # Calling a `tf.function` itself would warn of retracing once a process has trained a few networks.
    return tf.function(function, autograph=False).get_concrete_function(spec)


class Trainer:
    """A network and its optimizer under a strategy. `scorer` tags with the weights as they stand."""

    def __init__(self, model: Model, strategy: tf.distribute.Strategy) -> None:
        self._settings, self._strategy = model.settings.training, strategy
        with strategy.scope(), _seeded(self._settings.seed):
            self.network = build_network(model)
            self.optimizer = build_optimizer(self._settings, self.network)
        # What Keras's callbacks expect of a model that is being fitted.
        self.network.stop_training, self.network.optimizer = False, self.optimizer
        self.scorer = KerasScorer(self.network, model.featurizer)
        self._traced_step: Callable[[Any], tf.Tensor] | None = None
        self._traced_loss: Callable[[Any], tf.Tensor] | None = None

    @property
    def _rate(self) -> float:
        """The optimizer's rate, in the fewest digits that give its float32."""
        return float(str(self.optimizer.learning_rate.numpy()))

    def _diverged(self, what: str, epoch: int) -> DivergedError:
        return DivergedError(f"{what} in epoch {epoch + 1}; try a learning rate under {self._rate}")

    def steps(self, data: Batches, epoch: int, skip: int = 0) -> Iterator[tuple[float, float]]:
        """Train through an epoch but for its first `skip` batches, yielding each batch's summed loss and its tokens."""

        def replica_step(batch: dict[str, tf.Tensor]) -> tf.Tensor:
            inputs, labels = data.pair(batch)
            with tf.GradientTape() as tape:
                loss = self.network.summed_loss(labels, self.network(inputs, training=True))
                # By the size of the whole batch, so that the replicas' gradients add up to one device's.
                mean_loss = loss / batch["sentences"]
            weights = self.network.trainable_weights
            self.optimizer.apply(tape.gradient(mean_loss, weights), weights)
            return tf.stack([loss, tf.reduce_sum(tf.cast(inputs["mask"], tf.float32))])

        def step(batch: Any) -> tf.Tensor:
            return self._strategy.reduce("SUM", self._strategy.run(replica_step, (batch,)), axis=None)

        batches = data.distributed(self._strategy, epoch, skip)
        if self._traced_step is None:
            self._traced_step = _traced(step, batches.element_spec)
        remaining = iter(batches)
        for _ in range(skip, data.steps):
            loss, tokens = self._traced_step(next(remaining)).numpy().tolist()
            if not math.isfinite(loss):
                raise self._diverged(f"the loss became {loss}", epoch)
            yield loss, tokens

    def mean_loss(self, data: Batches) -> float:
        """The loss for each token, with no dropout."""

        def summed_loss(batch: dict[str, tf.Tensor]) -> tf.Tensor:
            inputs, labels = data.pair(batch)
            return self.network.summed_loss(labels, self.scorer.run(inputs))

        self._traced_loss = self._traced_loss or _traced(summed_loss, data.specs)
        batches = (data.batch(rows, total=len(rows), training=False) for rows in data.batches(0))
        return sum(float(self._traced_loss(batch)) for batch in batches) / data.tokens

    @property
    def _variables(self) -> list[Any]:
        return [*self.network.variables, *self.optimizer.variables]

    def _epoch(
        self, data: Batches, progress: Progress, hooks: keras.callbacks.CallbackList, save: Callable[[], None]
    ) -> tuple[float, Arrays]:
        """Finish the epoch that `progress` is in. Returns its loss for each token, and the weights to judge it by."""
        interval = max(1, data.steps // _SNAPSHOTS_PER_EPOCH) if self._settings.average_weights else data.steps
        epoch, due = len(progress.history), time.monotonic() + CHECKPOINT_SECONDS
        results = self.steps(data, epoch, progress.steps)
        for step in range(progress.steps, data.steps):
            hooks.on_train_batch_begin(step)
            loss, tokens = next(results)
            progress.steps, progress.loss, progress.tokens = step + 1, progress.loss + loss, progress.tokens + tokens
            hooks.on_train_batch_end(step, {"loss": progress.loss / progress.tokens})
            if (data.steps - 1 - step) % interval == 0 or self.network.stop_training:
                # The nth snapshot counts n times, which all but forgets an untrained start.
                snapshot = len(range((data.steps - 1) % interval, step, interval)) + 1
                latest, share = _read(self.network.trainable_weights), 2 / (snapshot + 1)
                pairs = zip(progress.mean_weights, latest, strict=False)
                progress.mean_weights = [old + share * (new - old) for old, new in pairs] or latest
            if self.network.stop_training:
                break
            if time.monotonic() >= due:
                progress.variables = _read(self._variables)
                save()
                due = time.monotonic() + CHECKPOINT_SECONDS
        loss, mean = progress.loss / progress.tokens, progress.mean_weights
        progress.mean_weights, progress.steps, progress.loss, progress.tokens = [], 0, 0.0, 0.0
        # No loss has yet been computed from the last step's weights.
        if not all(np.isfinite(weight).all() for weight in mean):
            raise self._diverged("the weights overflowed", epoch)
        return loss, mean

    def _follow_schedule(self, history: Sequence[Epoch]) -> None:
        """Slow the rate as the settings say. Whatever a callback has done to it stays, as a factor."""
        before, after = (schedule_after(epochs, self._settings).learning_rate for epochs in (history[:-1], history))
        if after != before:
            factor = float(self.optimizer.learning_rate.numpy() / np.float32(before))
            self.optimizer.learning_rate.assign(after * factor)

    def _resume(self, checkpoint: Checkpoint | None) -> Progress:
        progress = checkpoint.read() if checkpoint else Progress()
        if len(set(from_all_workers(self._strategy, [len(progress.history), progress.steps]))) > 1:
            raise SettingsError("the workers see different checkpoints; give them one shared folder, or delete them")
        if progress.steps:
            logger.info("resuming after batch %d of epoch %d", progress.steps, len(progress.history) + 1)
        elif progress.history:
            logger.info("resuming after epoch %d", len(progress.history))
        if progress.variables:
            _write(self._variables, progress.variables)
        return progress

    def train(
        self,
        data_for: Callable[[int], Batches],
        validate: Callable[[], Epoch],
        *,
        checkpoint: Checkpoint | None = None,
        callbacks: Sequence[keras.callbacks.Callback] = (),
        start_share: float = 0.0,
    ) -> list[Epoch]:
        """Train until the schedule ends, leave the best epoch's weights in the network, and return the history.

        `data_for` gives an epoch's batches, from its number. The first epoch's size sets the rate's decay.
        With `start_share`, each epoch is judged, and kept, as its weights mixed with those that the network has now.
        """

        def save() -> None:
            if checkpoint and is_chief(self._strategy):
                checkpoint.write(progress)

        weights = self.network.trainable_weights
        first = _read(weights) if start_share else []
        progress, data = self._resume(checkpoint), data_for(0)
        history, self.optimizer.total_steps = progress.history, self._settings.epochs * data.steps
        hooks = keras.callbacks.CallbackList(
            list(callbacks), model=self.network, epochs=self._settings.epochs, steps=data.steps, verbose=1
        )
        hooks.on_train_begin()
        while not (schedule_after(history, self._settings).is_finished or self.network.stop_training):
            epoch, start, cpu_start = len(history), time.perf_counter(), time.process_time()
            data = data_for(epoch)
            if not progress.steps:
                self._follow_schedule(history)
            hooks.on_epoch_begin(epoch)
            loss, judged = self._epoch(data, progress, hooks, save)
            if start_share:
                judged = [new + start_share * (old - new) for old, new in zip(first, judged, strict=True)]
            progress.variables, latest = _read(self._variables), _read(weights)
            _write(weights, judged)
            figures = {"loss": loss, "learning_rate": self._rate, "tokens": data.tokens, **validate()}
            # Unlike machines round differently, and a worker that stopped alone would leave the others waiting.
            figures = dict(zip(figures, from_all_workers(self._strategy, figures.values())[0], strict=True))
            times = {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time() - cpu_start}
            history.append(figures | times)
            if schedule_after(history, self._settings).best_epoch == epoch:
                progress.best_weights = judged
            save()
            logger.info("epoch %d: loss %.4f, dev score %.2f", epoch + 1, loss, figures["val_score"])
            # Callbacks see, and save, the weights that the figures are of.
            hooks.on_epoch_end(epoch, dict(history[-1]))
            if self._settings.average_weights or start_share:
                _write(weights, latest)
        if history:
            _write(weights, progress.best_weights)
        hooks.on_train_end(dict(history[-1]) if history else {})
        return history
