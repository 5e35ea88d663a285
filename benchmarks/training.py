"""Training speed of the default model on CoNLL-2000, against padded batches. Writes results/training-speed.json.

Usage: python benchmarks/training.py [SENTENCES]     (with a number it uses only so many, and writes nothing)

Speeds are real tokens for each CPU second, on one thread, without tracing or dev scores. The default model is timed
over a whole epoch. The padded ones are timed over a few batches, which spares them the epoch's shuffle.
The input pipeline is also timed alone, over a second epoch, since a GPU would wait on it.
"""

import sys
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from casetag.corpora.registry import load_corpus
from casetag.features.shapes import Inputs
from casetag.files import write_json
from casetag.network.recurrent import BiLstm
from casetag.provenance import environment
from casetag.text.sentence import Sentence
from casetag.training.dataset import Batches
from casetag.training.loop import Trainer
from casetag.training.preparation import new_model, to_examples
from casetag.training.strategies import get_strategy
from casetag.zoo.presets import preset_settings
from casetag.zoo.settings import Settings

RESULTS = Path(__file__).parents[1] / "results" / "training-speed.json"
PADDED_BATCHES = 40

#: What each run changes in the default settings. All train a network of the same sizes.
RUNS: dict[str, dict[str, Any]] = {
    "default": {},
    "padded": {"buckets": False},
    "padded_stock": {"buckets": False, "optimizer": "adam"},
}
DESCRIPTIONS = {
    "default": "length buckets, features once for each distinct word, casetag's LSTM loop, lazy Adam",
    "padded": "the same, with every batch padded to the corpus's longest sentence",
    "padded_stock": "as the paper ran: padded, features at every position, Keras's LSTM, dense Adam; the character "
    "CNN, the CRF and the loop are still casetag's",
}


class EveryPosition(Batches):
    """Gives each position of a batch, padded or not, a row of features of its own."""

    def batch(self, *args: Any, **options: Any) -> Inputs:
        batch = super().batch(*args, **options)
        rows = batch["positions"]
        batch |= {name: batch[name][rows.ravel()] for name in self._model.featurizer.word_shapes()}
        return batch | {"positions": np.arange(rows.size, dtype=np.int32).reshape(rows.shape)}


def tokens_per_second(settings: Settings, sentences: Sequence[Sentence], *, stock: bool) -> float:
    """The speed of one way to train."""
    examples = to_examples(sentences, settings)
    model = new_model(settings, sentences, examples)
    pipeline = (EveryPosition if stock else Batches)(examples, model)
    trainer = Trainer(model, get_strategy())
    for layer in trainer.network.layers:
        if isinstance(layer, BiLstm):
            layer.stock = stock
    timed = trainer.steps(pipeline, 0)
    next(timed)
    if settings.training.buckets:
        timed, tokens = trainer.steps(pipeline, 1), pipeline.tokens
    else:
        timed = islice(timed, PADDED_BATCHES)
        tokens = sum(int(np.sum(batch["mask"])) for batch in pipeline.dataset(0).skip(1).take(PADDED_BATCHES))
    start = time.process_time()
    list(timed)
    return tokens / (time.process_time() - start)


def pipeline_tokens_per_second(settings: Settings, sentences: Sequence[Sentence]) -> float:
    """The speed at which the batches arrive when nothing trains on them."""
    examples = to_examples(sentences, settings)
    pipeline, strategy = Batches(examples, new_model(settings, sentences, examples)), get_strategy()
    for epoch in range(2):
        start = time.process_time()
        for _ in pipeline.distributed(strategy, epoch):
            pass
    return pipeline.tokens / (time.process_time() - start)


def main(limit: str | None = None) -> None:
    """Time each run, and compare the default with the others."""
    import tensorflow as tf

    tf.config.set_visible_devices([], "GPU")
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    sentences, default = load_corpus("conll2000").train[: int(limit) if limit else None], preset_settings(None, "pos")
    speeds = {
        name: tokens_per_second(default.change(**values), sentences, stock=name == "padded_stock")
        for name, values in RUNS.items()
    }
    runs = {}
    for name, speed in speeds.items():
        times = round(speeds["default"] / speed, 1)
        runs[name] = {"what": DESCRIPTIONS[name], "tokens_per_second": round(speed), "default_is_times_as_fast": times}
        print(f"{name:14}{speed:8,.0f} tokens/s {times:5} x   {DESCRIPTIONS[name]}")
    alone = pipeline_tokens_per_second(default, sentences)
    pipeline = {"tokens_per_second": round(alone), "times_the_default_run": round(alone / speeds["default"], 1)}
    print(f"{'pipeline':14}{alone:8,.0f} tokens/s, {pipeline['times_the_default_run']} times the default run's")
    if not limit:
        corpus = {"name": "conll2000", "tokens": sum(map(len, sentences)), "longest": max(map(len, sentences))}
        write_json(RESULTS, {"corpus": corpus, "runs": runs, "pipeline": pipeline, **environment()})


if __name__ == "__main__":
    main(*sys.argv[1:])
