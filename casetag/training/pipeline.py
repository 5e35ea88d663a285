"""The tf.data pipeline: an epoch's examples, in buckets of similar length, shared out among replicas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from casetag.corpora.flavors import get_flavor
from casetag.features.shapes import Inputs, Shapes
from casetag.network.backend import tensor_specs
from casetag.runtime.model import Blueprint
from casetag.text import casing
from casetag.text.sentence import Sentence

#: The label id of padding, and of a sentence that a head learns nothing from.
NO_LABEL = -1
_MOST_BUCKETS = 24
_SHUFFLED_BATCHES = 1024
_LOOKS_OUT = "experimental_enable_get_next_as_optional"


def labels_of(head_name: str) -> str:
    """The key of a head's label ids, (batch, time), in a batch."""
    return f"labels of {head_name}"


class Pipeline:
    """Batches for a network, from sentences that `to_example` has prepared.

    Only sentence numbers are shuffled and bucketed, and tf.data fetches the text a batch at a time, so the sentences
    can stay on disk. Besides inputs and labels, a batch holds `sentences`: how many all replicas have together.
    """

    def __init__(self, examples: Sequence[Sentence], blueprint: Blueprint) -> None:
        self._examples, self._blueprint, self._settings = examples, blueprint, blueprint.settings.training
        self._flavor = get_flavor(self._settings.casing)
        self._lengths = np.fromiter(map(len, examples), np.int32, len(examples))
        self._label_ids = [{label: at for at, label in enumerate(output.labels)} for output in blueprint.outputs]
        self.shapes: Shapes = blueprint.featurizer.input_shapes() | {"sentences": ((), "float32")}
        self.shapes |= {labels_of(output.head.name): ((None, None), "int32") for output in blueprint.outputs}

        lengths = self._lengths[self._plan(0)[:, 0]]
        buckets = min(_MOST_BUCKETS, len(lengths) // (2 * self._settings.batch_size)) if self._settings.buckets else 1
        self._boundaries = np.unique(np.quantile(lengths, np.linspace(0, 1, buckets + 1)[1:-1]).astype(int) + 1)
        self.steps, self.tokens = len(self._batches(0)), int(lengths.sum())

    def _plan(self, epoch: int) -> NDArray[np.int64]:
        settings = self._settings
        return self._flavor.plan(len(self._examples), seed=settings.seed, epoch=epoch, shares=settings.casing_shares)

    def batch(self, rows: NDArray[np.int64], *, total: int, epoch: int = 0, training: bool = True) -> Inputs:
        """The batch for some rows of an epoch's plan. With no rows it holds one empty sentence, which adds nothing."""
        sentences = [self._flavor.recase(self._examples[at], kind) for at, kind in rows.tolist()] or [Sentence([])]
        random = np.random.default_rng([self._settings.seed, epoch, *rows[:1, 0]])
        hidden = random.random(sum(map(len, sentences))) < self._settings.unknown_rate if training else None
        batch = self._blueprint.featurizer.inputs([sentence.tokens for sentence in sentences], hidden)
        # ELMo and BERT give vectors up to the batch's longest sentence, and no further.
        if not (self._settings.buckets or self._blueprint.featurizer.contextuals):
            extra = self._lengths.max() - batch["mask"].shape[1]
            batch |= {name: np.pad(batch[name], [(0, 0), (0, extra)]) for name in ("mask", "positions")}
        for output, ids in zip(self._blueprint.outputs, self._label_ids, strict=True):
            labels = np.full(batch["mask"].shape, NO_LABEL, np.int32)
            for row, sentence in enumerate(sentences):
                # Beside other heads a truecaser sees text with capitals too, where it would only learn to copy.
                is_given_away = output.task.recases and casing.has_capital("".join(sentence.tokens))
                if output.head.name in sentence.columns and not is_given_away:
                    labels[row, : len(sentence)] = [ids[label] for label in sentence.columns[output.head.name]]
            batch[labels_of(output.head.name)] = labels
        return batch | {"sentences": np.array(total, np.float32)}

    def _batches(self, epoch: int) -> list[NDArray[np.int64]]:
        """An epoch's plan, shuffled and cut in batches of similar length.

        `Dataset.bucket_by_sequence_length` gives the very same batches, but takes a tenth of the training time.
        """
        plan = np.random.default_rng([self._settings.seed, epoch, 1]).permutation(self._plan(epoch))
        size, buckets = self._settings.batch_size, np.digitize(self._lengths[plan[:, 0]], self._boundaries)
        members = (np.flatnonzero(buckets == bucket) for bucket in np.unique(buckets))
        batches = [rows[at : at + size] for rows in members for at in range(0, len(rows), size)]
        return [plan[rows] for rows in sorted(batches, key=lambda rows: rows[-1] if len(rows) == size else len(plan))]

    def dataset(
        self, epoch: int, *, replicas: Sequence[int] = (0,), replica_count: int = 1, training: bool = True
    ) -> tf.data.Dataset:
        """An epoch's batches. Each is cut in `replica_count` parts, and those of `replicas` follow one another."""
        batches, specs = self._batches(epoch), tensor_specs(self.shapes)

        def fetch(number: int, replica: int) -> list[NDArray[Any]]:
            rows = batches[number]
            batch = self.batch(rows[replica::replica_count], total=len(rows), epoch=epoch, training=training)
            return [batch[name] for name in specs]

        def encode(number: tf.Tensor, replica: tf.Tensor) -> dict[str, tf.Tensor]:
            tensors = tf.numpy_function(fetch, [number, replica], [spec.dtype for spec in specs.values()])
            return {
                name: tf.ensure_shape(tensor, specs[name].shape) for name, tensor in zip(specs, tensors, strict=True)
            }

        # Shuffling again spreads out the part-filled batches, which all come last.
        numbers = tf.data.Dataset.range(len(batches)).shuffle(
            _SHUFFLED_BATCHES, seed=self._settings.seed + epoch + 1, reshuffle_each_iteration=False
        )
        parts = numbers.map(lambda number: (tf.fill([len(replicas)], number), tf.constant(list(replicas)))).unbatch()
        return parts.map(encode).prefetch(2)

    def distributed(self, strategy: tf.distribute.Strategy, epoch: int) -> tf.distribute.DistributedDataset:
        """`dataset` for a strategy. Every worker makes the same plan, and encodes only its own replicas' parts."""

        def for_worker(context: tf.distribute.InputContext) -> tf.data.Dataset:
            count = context.num_replicas_in_sync
            local = count // context.num_input_pipelines
            first = context.input_pipeline_id * local
            return self.dataset(epoch, replicas=range(first, first + local), replica_count=count)

        # Every replica has a part of every batch, and looking out for one that has none takes another tenth.
        looks_out = getattr(strategy.extended, _LOOKS_OUT, False)
        setattr(strategy.extended, _LOOKS_OUT, False)
        try:
            return strategy.distribute_datasets_from_function(for_worker)
        finally:
            setattr(strategy.extended, _LOOKS_OUT, looks_out)
