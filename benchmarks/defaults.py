"""The comparison by which the default presets' settings were chosen. Writes results/defaults.json.

Usage: python benchmarks/defaults.py [CANDIDATE[:CORPUS]...]     (by default all; the file keeps its other rows)

Each candidate trains a POS tagger on about 20,000 tokens of each language, with one seed, and is scored on the dev
set that also picks its epoch. No test set is read.
"""

import logging
import sys
import time
from pathlib import Path
from typing import Any

from casetag import Tagger, load_corpus
from casetag.experiments.lab import sample
from casetag.files import read_json, write_json
from casetag.provenance import environment
from casetag.zoo.settings import Settings

RESULTS = Path(__file__).parents[1] / "results" / "defaults.json"
CORPORA = ("ud-hu-szeged", "idn", "ud-en-ewt")
#: The most tokens of train and dev, which leave the Hungarian treebank whole.
TOKENS = 20_200, 12_000

_WIDE: dict[str, Any] = {
    "prefix_lengths": (1, 2, 3, 4),
    "suffix_lengths": (1, 2, 3, 4, 5),
    "max_characters": 20,
    "character_size": 32,
    "character_filters": 128,
    "filter_width": 4,
    "dropout": 0.5,
    "unknown_rate": 0.2,
    "patience": 5,
    "batch_size": 16,
}
_WITH_CHARACTER_LSTM = (*Settings().features.embeddings, "char-lstm")
#: What each changes in `Settings()`.
CANDIDATES: dict[str, dict[str, Any]] = {
    "narrow": {},
    "wide": _WIDE,
    "wide, halving the rate": _WIDE | {"halve_after": 2, "patience": 7, "epochs": 40},
    "wide, with no rare words": _WIDE | {"min_word_count": 4, "unknown_rate": 0.3},
    "wide, with a character BiLSTM": _WIDE | {"embeddings": _WITH_CHARACTER_LSTM, "character_units": 64},
    "wide, with longer affixes": _WIDE | {"affix_size": 32, "suffix_lengths": (1, 2, 3, 4, 5, 6), "dropout": 0.6},
}


def measure(corpus: str, values: dict[str, Any]) -> dict[str, Any]:
    """One candidate's dev accuracy on one corpus."""
    splits, start = load_corpus(corpus), time.process_time()
    train, dev = map(sample, (splits.train, splits.dev), TOKENS)
    tagger = Tagger(preset=Settings().change(**values)).fit(train, dev)
    scores = {casing: round(figures["accuracy"], 2) for casing, figures in tagger.evaluate(dev).items()}
    sizes = {"train_tokens": sum(map(len, train)), "dev_tokens": sum(map(len, dev))}
    return scores | sizes | {"epochs": len(tagger.history), "cpu_seconds": round(time.process_time() - start)}


def main(*names: str) -> None:
    """Measure the candidates, writing each row as it ends."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("casetag").setLevel(logging.INFO)
    candidates = read_json(RESULTS)["candidates"] if RESULTS.exists() else {}
    for name, _, only in (name.partition(":") for name in names or CANDIDATES):
        for corpus in [only] if only else CORPORA:
            row = measure(corpus, CANDIDATES[name])
            print(name, corpus, row, flush=True)
            candidates.setdefault(name, {"settings": CANDIDATES[name], "dev": {}})["dev"][corpus] = row
            write_json(RESULTS, {"candidates": candidates, **environment()})


if __name__ == "__main__":
    main(*sys.argv[1:])
