"""`en`: two BiLSTM layers under all six heads. It learns from labels first, and then from `en-large`."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from casetag import Tagger
from casetag.runtime.model import Model
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Head
from recipes.rounds import Course, Round
from recipes.sources import Sources

# The POS heads read the first layer, so that `en-pos` runs only that one.
HEADS = (
    Head("pos", "xpos", "softmax", depth=1),
    Head("pos", "upos", "softmax", depth=1, weight=0.5),
    Head("ner", "ner", "crf"),
    Head("truecase", "truecased", "softmax", weight=1.5),
    Head("punctuate", "marks", "softmax", weight=2.0),
    Head("ner", "entities", "softmax", weight=0.7),
)
_EVERY_ROUND: dict[str, Any] = {"heads": HEADS, "language": "english", "epochs": 1, "rate_decay": 0.0, "dropout": 0.2}
_FURTHER = {"batch_size": 32, "dropout": 0.15, "unknown_rate": 0.05, "monitor": "loss", "average_weights": False}

_SMALL_SOURCES = {"state-union": 100, "snips": 80, "tweets": 80}
_EVEN = {"earnings22": 900, "rev16": 250, "qmsum": 350, "masc": 350, "ewt": 400, "wikipedia": 900, **_SMALL_SOURCES}
_SPOKEN = _EVEN | {"earnings22": 1200, "rev16": 300, "qmsum": 300, "masc": 400, "ewt": 300, "wikipedia": 450}
# Capitals give the marks away, so most text is shown lowercased.
LABELLED = (
    Round(_EVEN, {"learning_rate": 0.003, "casing_shares": (0.22, 0.74, 0.01, 0.03)}),
    Round(
        _SPOKEN | {"state-union": 220},
        {
            **_FURTHER,
            "learning_rate": 0.0025,
            "rate_decay": 0.5,
            "epochs": 2,
            "casing_shares": (0.1, 0.88, 0.005, 0.015),
        },
    ),
)
TAUGHT = (
    Round(_EVEN, {**_FURTHER, "learning_rate": 0.0012, "decay": "linear", "casing_shares": (0.2, 0.76, 0.01, 0.03)}),
)


def _for_teacher(examples: Sequence[Sentence], seed: int) -> Iterator[Sentence]:
    """With half of the marks forgotten: where a writer chose one of several, the teacher gives each its share."""
    draw = random.Random(seed)
    for example in examples:
        forgotten = {"marks"} if draw.random() < 0.5 else set()
        yield Sentence(example.tokens, columns={k: v for k, v in example.columns.items() if k not in forgotten})


def train(work: Path, sources: Sources, first: Tagger, weights: Path) -> Model:
    """The trained model, in int8. It starts from `first`, whose word vectors and vocabularies it keeps."""
    course, tagger = Course(work / "en", sources), first
    for seed, (thousands, own) in enumerate(LABELLED + TAUGHT):
        pupil = Tagger(preset=first.settings, init=tagger, seed=seed, values={**_EVERY_ROUND, **own})
        examples = course.examples(thousands)
        if seed < len(LABELLED):
            tagger = course.train(pupil, examples)
        else:
            tagger = course.train(pupil, list(_for_teacher(examples, seed)), weights / "en-large")
    return replace(tagger.model, precision="int8")
