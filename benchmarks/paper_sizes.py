"""What Kuster et al.'s model costs at full size. Writes results/paper-sizes.json.

Usage: python benchmarks/paper_sizes.py

It writes an ELMo of the published size, with random weights, in the published files' format. With that it times
the cache and a training step on one thread, and takes Table 4, Table 9 and the search through one epoch of the paper
profile on a few sentences. Their scores mean nothing, and are thrown away.
"""

import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from casetag import load_corpus, tune
from casetag.corpora.registry import CORPORA
from casetag.experiments import reproduce
from casetag.files import write_json
from casetag.provenance import environment
from casetag.text.sentence import Sentence
from casetag.zoo.presets import preset_settings

RESULTS = Path(__file__).parents[1] / "results" / "paper-sizes.json"
#: Those of `elmo_2x4096_512_2048cnn_2xhighway`.
CELLS, PROJECTION, CHARACTER_SIZE = 4096, 512, 16
FILTERS = [[1, 32], [2, 32], [3, 64], [4, 128], [5, 256], [6, 512], [7, 1024]]
STEPS = 4


def write_elmo(folder: Path) -> int:
    """Write `options.json` and `lm_weights.hdf5`, and return the number of weights."""
    lstm = {"dim": CELLS, "projection_dim": PROJECTION, "n_layers": 2, "cell_clip": 3, "proj_clip": 3}
    cnn = {"embedding": {"dim": CHARACTER_SIZE}, "filters": FILTERS, "n_highway": 2, "activation": "relu"}
    cnn |= {"n_characters": 262, "max_characters_per_token": 50}
    write_json(folder / "options.json", {"lstm": lstm | {"use_skip_connections": True}, "char_cnn": cnn})
    features = sum(count for _, count in FILTERS)
    shapes: dict[str, tuple[int, ...]] = {"char_embed": (261, CHARACTER_SIZE)}
    shapes |= {"CNN_proj/W_proj": (features, PROJECTION), "CNN_proj/b_proj": (PROJECTION,)}
    for at, (width, count) in enumerate(FILTERS):
        shapes |= {f"CNN/W_cnn_{at}": (1, width, CHARACTER_SIZE, count), f"CNN/b_cnn_{at}": (count,)}
    for at, name in product(range(2), ("carry", "transform")):
        shapes |= {f"CNN_high_{at}/W_{name}": (features, features), f"CNN_high_{at}/b_{name}": (features,)}
    for direction, layer in product(range(2), range(2)):
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
        shapes |= {f"{cell}/W_0": (2 * PROJECTION, 4 * CELLS), f"{cell}/B": (4 * CELLS,)}
        shapes |= {f"{cell}/W_P_0": (CELLS, PROJECTION)}
    random = np.random.default_rng(0)
    with h5py.File(folder / "lm_weights.hdf5", "w") as file:
        for name, shape in shapes.items():
            file[name] = 0.02 * random.standard_normal(shape, np.float32)
    return sum(int(np.prod(shape)) for shape in shapes.values())


def cpu_seconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_megabytes() -> int:
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def measure_step(embedding: str, corpus: list[Sentence], cache: Path) -> dict[str, float]:
    """Cache the vectors of one batch of sentences of middling length, and train on that batch a few times."""
    from casetag.training.dataset import Batches
    from casetag.training.loop import Trainer
    from casetag.training.preparation import new_model, to_examples
    from casetag.training.strategies import get_strategy

    settings = preset_settings("paper-pos", "pos").change(embeddings=embedding, casing="cased")
    size, middle = settings.training.batch_size, np.median(list(map(len, corpus)))
    sentences = [sentence for sentence in corpus if len(sentence) == middle][:size]
    examples, tokens = to_examples(sentences, settings), sum(map(len, sentences))
    model = new_model(settings, corpus, examples)
    elmo = model.featurizer.contextuals["elmo"]
    elmo.inputs([["Trace"]])
    encoding = cpu_seconds(lambda: elmo.prepare([sentence.tokens for sentence in sentences]))
    trainer = Trainer(model, get_strategy())
    steps = trainer.steps(Batches(list(examples) * (1 + STEPS), model), 0)
    next(steps)
    step = cpu_seconds(lambda: list(steps)) / STEPS
    return {
        "tokens_in_a_step": tokens,
        "elmo_tokens_per_second": round(tokens / encoding),
        "cache_bytes_per_token": round(sum(file.stat().st_size for file in cache.rglob("*.*")) / tokens),
        "seconds_per_step": round(step, 2),
        "peak_megabytes": peak_megabytes(),
    }


def first_epochs(embedding: str, corpus: list[Sentence], out: Path) -> dict[str, float]:
    """The CPU seconds that each command takes for one row or trial, and one epoch."""
    short = [sentence for sentence in corpus if len(sentence) <= 8]
    train, dev, test = short[:32], short[32:36], short[36:40]
    CORPORA["few"] = replace(CORPORA["conll2000"], name="few", split=lambda _: (train, dev, test))
    shared: dict[str, Any] = {"profile": "paper", "embeddings": [embedding], "settings": {"epochs": 1}}
    commands = {
        "table4": lambda: reproduce("table4", corpus="few", only=["both"], out=out, **shared),
        "table9": lambda: reproduce("table9", corpus="few", only=["uncased"], out=out, **shared),
        "tune": lambda: tune(train, dev, out=out / "tune", random=1, **shared),
    }
    return {name: round(cpu_seconds(command)) for name, command in commands.items()}


def main() -> None:
    """Measure in a temporary folder, which needs 2 GB."""
    os.environ |= {"TF_NUM_INTRAOP_THREADS": "1", "TF_NUM_INTEROP_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    corpus = load_corpus("conll2000").train
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        # Offline, Table 9 runs only the embeddings that need no download.
        os.environ |= {"CASETAG_CACHE": str(folder / "cache"), "HF_HOME": str(folder / "hf"), "CASETAG_OFFLINE": "1"}
        found: dict[str, Any] = {"elmo_weights": write_elmo(folder)}
        found |= measure_step(f"elmo:{folder}", corpus, folder / "cache")
        print(found, flush=True)
        found["first_epoch_cpu_seconds"] = first_epochs(f"elmo:{folder}", corpus, folder / "out")
        found["peak_megabytes_of_those"] = peak_megabytes()
    print(found)
    write_json(RESULTS, found | environment())


if __name__ == "__main__":
    main()
