"""Where training runs."""

import json
import logging
import os
import subprocess
from collections.abc import Iterable
from functools import cache
from typing import TypeAlias

import tensorflow as tf

from casetag.errors import SettingsError, check_choice

logger = logging.getLogger(__name__)

STRATEGIES = ("mirrored", "multi-worker", "single")
Strategy: TypeAlias = str | tf.distribute.Strategy


def _check_cluster() -> None:
    try:
        config = json.loads(os.environ["TF_CONFIG"])
        config["cluster"][config["task"]["type"]][config["task"]["index"]]
    except (LookupError, TypeError, ValueError):
        example = '{"cluster": {"worker": ["one:2222", "two:2222"]}, "task": {"type": "worker", "index": 0}}'
        raise SettingsError(f"the multi-worker strategy needs TF_CONFIG to be like {example}") from None


def _local_devices() -> list[tf.config.LogicalDevice]:
    return list(tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU"))


@cache
def _shared_strategy(name: str) -> tf.distribute.Strategy:
    """One for the whole process.

    Each new strategy numbers its collective operations from the start, while TensorFlow remembers the shape that each
    number had. A second strategy would therefore fail on any network whose shapes differ from the first's.
    """
    if name == "multi-worker":
        _check_cluster()
        return tf.distribute.MultiWorkerMirroredStrategy()
    return tf.distribute.MirroredStrategy(_local_devices())


def get_strategy(strategy: Strategy = "mirrored") -> tf.distribute.Strategy:
    """`mirrored` spans all visible GPUs, or else the CPU. `multi-worker` must come before any other TensorFlow work."""
    if not isinstance(strategy, str):
        return strategy
    check_choice("strategy", strategy, STRATEGIES)
    return tf.distribute.get_strategy() if strategy == "single" else _shared_strategy(strategy)


def _has_nvidia_gpu() -> bool:
    """Whether the driver lists a GPU that the user has not hidden."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    try:
        return subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, timeout=20).stdout.startswith(b"GPU")
    except (OSError, subprocess.TimeoutExpired):
        return False


def report_devices(strategy: tf.distribute.Strategy) -> None:
    """Log the devices that this process trains on, and warn if TensorFlow cannot use the machine's GPU."""
    if strategy is tf.distribute.get_strategy() and not tf.distribute.has_strategy():
        devices = [_local_devices()[0].name]
    else:
        devices = strategy.extended.worker_devices
    names = ", ".join(device.rpartition("device:")[2] for device in devices)
    replicas = strategy.num_replicas_in_sync
    logger.info("training on %s%s", names, f", of {replicas} replicas" if replicas > len(devices) else "")
    if not tf.config.list_physical_devices("GPU") and _has_nvidia_gpu():
        logger.warning(
            'this machine has a GPU that TensorFlow cannot use; on Linux, pip install ".[gpu]" adds the CUDA libraries'
        )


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
