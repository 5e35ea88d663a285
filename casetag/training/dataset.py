"""The tf.data input: an epoch's examples, in buckets of similar length, shared out among replicas."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, count, repeat
from operator import itemgetter
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from casetag.corpora.flavors import get_flavor
from casetag.features.shapes import Inputs, Shapes
from casetag.features.timing import FEATURES, TIMING, TIMING_SHAPE, sentence_timing
from casetag.network.heads import NO_LABEL
from casetag.network.scorer import tensor_specs
from casetag.runtime.labels import Output
from casetag.runtime.model import Model
from casetag.text import casing
from casetag.text.sentence import Sentence
from casetag.training.teacher import Teacher

#: A fine-tuned BERT pays so much for padding that it gets more buckets, by its number of word pieces.
_MOST_BUCKETS, _MOST_BERT_BUCKETS = 24, 128
_SHUFFLED_BATCHES = 1024
#: What TensorFlow pairs an operation's seed with, unless the program has set a global one.
_PAIRED_SEED = 87654321
_RECASED_WORDS = 50_000
#: The share of timed examples that are shown without their times, so that text with none is no worse for them.
_UNTIMED = 0.5
_LOOKS_OUT = "experimental_enable_get_next_as_optional"

#: Examples as `Flavor.plan` lists them: a sentence's number, and its casing's.
Rows = NDArray[np.int64]


def labels_of(head_name: str) -> str:
    """The key of a head's labels in a batch: ids (batch, time), or with a teacher (batch, time, labels)."""
    return f"labels of {head_name}"


def _shuffled_range(size: int, seed: int) -> tf.data.Dataset:
    """`Dataset.shuffle` would mix in the global seed, which may differ between workers or after a restart."""
    numbers = tf.data.Dataset.range(size)
    shuffled = tf.raw_ops.ShuffleDataset(
        input_dataset=tf.data.experimental.to_variant(numbers),
        buffer_size=_SHUFFLED_BATCHES,
        seed=_PAIRED_SEED,
        seed2=seed,
        reshuffle_each_iteration=False,
        output_types=[tf.int64],
        output_shapes=[[]],
    )
    return tf.data.experimental.from_variant(shuffled, numbers.element_spec)


class Batches:
    """Batches for a network, from sentences that `to_example` has prepared.

    Only sentence numbers are shuffled and bucketed, and tf.data fetches the text a batch at a time, so the sentences
    can stay on disk. Besides inputs and labels, a batch holds `sentences`: what all replicas divide their loss by.
    """

    def __init__(self, examples: Sequence[Sentence], model: Model, teachers: Sequence[Teacher] = ()) -> None:
        self._examples, self._model, self._settings = examples, model, model.settings.training
        heads = [output.head for output in model.outputs]
        self._teachers = {head: [one for one in teachers if head.name in one.lessons] for head in heads}
        self._flavor = get_flavor(self._settings.casing)
        self._casings = [lru_cache(_RECASED_WORDS)(change) for change in self._flavor.casings]
        self._lengths = np.fromiter(map(len, examples), np.int32, len(examples))
        self._label_ids = {output.head: dict(zip(output.labels, count())) for output in model.outputs}
        self._inputs = model.featurizer.input_shapes() | (TIMING_SHAPE if model.reads_pauses else {})
        shapes: Shapes = self._inputs | {"sentences": ((), "float32")}
        for output in model.outputs:
            soft, ids = ((None, None, len(output.labels)), "float32"), ((None, None), "int32")
            shapes[labels_of(output.head.name)] = soft if self._teachers[output.head] else ids
        self.specs = tensor_specs(shapes)

        self._sizes, most = self._lengths, _MOST_BUCKETS
        if model.settings.features.fine_tune and (bert := model.featurizer.contextuals.get("bert")):
            self._sizes, most = np.array([bert.steps(one.tokens) for one in examples], np.int32), _MOST_BERT_BUCKETS
        rows = self._plan(0)[:, 0]
        buckets = min(most, len(rows) // (2 * self._settings.batch_size)) if self._settings.buckets else 1
        quantiles = np.quantile(self._sizes[rows], np.linspace(0, 1, buckets + 1)[1:-1])
        self._boundaries = np.unique(quantiles.astype(int) + 1)
        self.steps, self.tokens = len(self.batches(0)), int(self._lengths[rows].sum())

    def _plan(self, epoch: int) -> Rows:
        settings = self._settings
        return self._flavor.plan(len(self._examples), seed=settings.seed, epoch=epoch, shares=settings.casing_shares)

    def batches(self, epoch: int) -> list[Rows]:
        """An epoch's plan, shuffled and cut in batches of similar length.

        `Dataset.bucket_by_sequence_length` gives the very same batches, but takes a tenth of the training time.
        """
        plan = np.random.default_rng([self._settings.seed, epoch, 1]).permutation(self._plan(epoch))
        sizes = self._sizes[plan[:, 0]]
        buckets = np.digitize(sizes, self._boundaries)
        batches: list[tuple[int, Rows]] = []
        for rows in (np.flatnonzero(buckets == bucket) for bucket in np.unique(buckets)):
            size = self._batch_size(sizes[rows].mean())
            parts = (rows[at : at + size] for at in range(0, len(rows), size))
            # A batch is due when it fills, and at the end if it never does.
            batches += [(part[-1] if len(part) == size else len(plan), plan[part]) for part in parts]
        return [rows for _, rows in sorted(batches, key=itemgetter(0))]

    def _batch_size(self, length: float) -> int:
        """How many sentences of this length make a batch."""
        tokens = self._settings.batch_tokens
        return max(1, round(tokens / max(1, length))) if tokens else self._settings.batch_size

    def batch(self, rows: Rows, *, total: int, epoch: int = 0, training: bool = True) -> Inputs:
        """The batch for some rows of an epoch's plan. With no rows it holds one empty sentence, which adds nothing."""
        numbers, kinds = rows.T.tolist()
        examples = [self._examples[at] for at in numbers] or [Sentence([])]
        texts = [list(map(self._casings[kind], one.tokens)) for one, kind in zip(examples, kinds or [0], strict=True)]
        random = np.random.default_rng([self._settings.seed, epoch, *numbers[:1]])
        hidden = random.random(sum(map(len, texts))) < self._settings.unknown_rate if training else None
        batch = self._model.featurizer.inputs(texts, hidden)
        # ELMo and BERT give vectors up to the batch's longest sentence, and no further.
        if not (self._settings.buckets or self._model.featurizer.contextuals):
            extra = max(0, self._lengths.max() - batch["mask"].shape[1])
            batch |= {name: np.pad(batch[name], [(0, 0), (0, extra)]) for name in ("mask", "positions")}
        if self._model.reads_pauses:
            batch[TIMING] = np.zeros((*batch["mask"].shape, FEATURES), np.float32)
            for row, example in enumerate(examples):
                if not training or random.random() >= _UNTIMED:
                    batch[TIMING][row, : len(example)] = sentence_timing(example)
        for output in self._model.outputs:
            batch[labels_of(output.head.name)] = labels = self._labels(output, examples, batch["mask"])
            if output.task.recases:
                # Beside other heads a truecaser sees text with capitals too, where it would only learn to copy.
                is_given_away = [casing.has_capital("".join(tokens)) for tokens in texts]
                labels[is_given_away] = NO_LABEL if labels.ndim == 2 else 0
        return batch | {"sentences": np.array(total, np.float32)}

    def _labels(self, output: Output, examples: Sequence[Sentence], mask: NDArray[np.bool_]) -> NDArray[Any]:
        """A head's labels. A missing column, the label `""` and a label that the head lacks are all unknown."""
        name, ids = output.head.name, np.full(mask.shape, NO_LABEL, np.int32)
        given = chain.from_iterable(example.columns.get(name) or [""] * len(example) for example in examples)
        ids[mask] = np.fromiter(map(self._label_ids[output.head].get, given, repeat(NO_LABEL)), np.int32)
        if teachers := self._teachers[output.head]:
            return np.asarray(np.mean([teacher.soft_labels(output, examples, ids) for teacher in teachers], axis=0))
        return ids

    def pair(self, batch: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """A batch as Keras takes it: the network's inputs, and each head's labels."""
        inputs = {name: batch[name] for name in self._inputs}
        return inputs, {head.name: batch[labels_of(head.name)] for head in self._model.settings.heads}

    def dataset(
        self,
        epoch: int,
        *,
        replicas: Sequence[int] = (0,),
        replica_count: int = 1,
        training: bool = True,
        skip: int = 0,
    ) -> tf.data.Dataset:
        """An epoch's batches after the first `skip`.

        Each is cut in `replica_count` parts, and those of `replicas` follow one another.
        """
        batches, specs = self.batches(epoch), self.specs

        def fetch(number: int, replica: int) -> list[NDArray[Any]]:
            rows = batches[number]
            # Batches of equally many tokens count equally, however many sentences they hold.
            total = self._settings.batch_size if self._settings.batch_tokens else len(rows)
            batch = self.batch(rows[replica::replica_count], total=total, epoch=epoch, training=training)
            return [batch[name] for name in specs]

        def encode(number: tf.Tensor, replica: tf.Tensor) -> dict[str, tf.Tensor]:
            tensors = tf.numpy_function(fetch, [number, replica], [spec.dtype for spec in specs.values()])
            return {
                name: tf.ensure_shape(tensor, specs[name].shape) for name, tensor in zip(specs, tensors, strict=True)
            }

        # Shuffling again spreads out the part-filled batches, which all come last.
        numbers = _shuffled_range(len(batches), self._settings.seed + epoch + 1)
        parts = (
            numbers.skip(skip)
            .map(lambda number: (tf.fill([len(replicas)], number), tf.constant(list(replicas))))
            .unbatch()
        )
        return parts.map(encode).prefetch(2)

    def distributed(
        self, strategy: tf.distribute.Strategy, epoch: int, skip: int = 0
    ) -> tf.distribute.DistributedDataset:
        """`dataset` for a strategy. Every worker makes the same plan, and encodes only its own replicas' parts."""

        def for_worker(context: tf.distribute.InputContext) -> tf.data.Dataset:
            replicas = context.num_replicas_in_sync
            local = replicas // context.num_input_pipelines
            first = context.input_pipeline_id * local
            return self.dataset(epoch, replicas=range(first, first + local), replica_count=replicas, skip=skip)

        # Every replica has a part of every batch, and looking out for one that has none takes another tenth.
        looks_out = getattr(strategy.extended, _LOOKS_OUT, False)
        setattr(strategy.extended, _LOOKS_OUT, False)
        try:
            return strategy.distribute_datasets_from_function(for_worker)
        finally:
            setattr(strategy.extended, _LOOKS_OUT, looks_out)

    def for_keras(self, *, training: bool) -> tf.data.Dataset:
        """Pairs for `fit` and `predict`: in order, or for `training` with a new epoch's draws on every pass."""
        size, epochs = self._settings.batch_size, count()
        plan = np.column_stack([np.arange(len(self._examples)), np.zeros(len(self._examples), np.int64)])
        in_order = [plan[at : at + size] for at in range(0, len(plan), size)]

        def generate() -> Iterator[tuple[Inputs, Inputs]]:
            epoch = next(epochs)
            batches = self.batches(epoch) if training else in_order
            order = np.random.default_rng([self._settings.seed, epoch, 2]).permutation(len(batches))
            for rows in [batches[at] for at in order] if training else batches:
                yield self.pair(self.batch(rows, total=len(rows), epoch=epoch, training=training))

        known_length = tf.data.experimental.assert_cardinality(self.steps if training else len(in_order))
        pairs = tf.data.Dataset.from_generator(generate, output_signature=self.pair(self.specs))
        return pairs.apply(known_length).prefetch(2)
