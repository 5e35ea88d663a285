"""Where training runs."""

import json
import os
from collections.abc import Iterable
from typing import TypeAlias

import tensorflow as tf

from casetag.errors import SettingsError, check_choice

STRATEGIES = ("mirrored", "multi-worker", "single")
Strategy: TypeAlias = str | tf.distribute.Strategy


def _check_cluster() -> None:
    try:
        config = json.loads(os.environ["TF_CONFIG"])
        config["cluster"][config["task"]["type"]][config["task"]["index"]]
    except (LookupError, TypeError, ValueError):
        example = '{"cluster": {"worker": ["one:2222", "two:2222"]}, "task": {"type": "worker", "index": 0}}'
        raise SettingsError(f"the multi-worker strategy needs TF_CONFIG to be like {example}") from None


def get_strategy(strategy: Strategy = "mirrored") -> tf.distribute.Strategy:
    """`mirrored` spans all visible GPUs, or else the CPU. `multi-worker` must come before any other TensorFlow work."""
    if not isinstance(strategy, str):
        return strategy
    check_choice("strategy", strategy, STRATEGIES)
    if strategy == "single":
        return tf.distribute.get_strategy()
    if strategy == "multi-worker":
        _check_cluster()
        return tf.distribute.MultiWorkerMirroredStrategy()
    devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    return tf.distribute.MirroredStrategy(devices)


def is_chief(strategy: tf.distribute.Strategy) -> bool:
    """Whether this process is the one that writes files."""
    return bool(strategy.extended.should_checkpoint)


def from_all_workers(strategy: tf.distribute.Strategy, numbers: Iterable[float]) -> list[tuple[float, ...]]:
    """The numbers that each worker passes in, the chief's first."""
    own = tuple(numbers)
    if strategy.cluster_resolver is None:
        return [own]
    rows = strategy.experimental_distribute_values_from_function(lambda _: tf.constant([own], tf.float64))
    return list(map(tuple, strategy.gather(rows, axis=0).numpy().tolist()))
