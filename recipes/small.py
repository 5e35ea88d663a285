"""`en`: two BiLSTM layers under all six heads. It learns from labels first, and then from `en-large`."""

import random
from dataclasses import replace
from pathlib import Path

from casetag import Tagger
from casetag.runtime.model import Model
from casetag.zoo.settings import Head
from recipes.mixture import Mixture
from recipes.rounds import Course, Round
from recipes.sources import Sources

# The POS heads read the first layer, so that tagging tokens with `en-pos` runs only that one.
HEADS = (
    Head("pos", "xpos", "softmax", depth=1),
    Head("pos", "upos", "softmax", depth=1, weight=0.5),
    Head("ner", "ner", "crf"),
    Head("truecase", "truecased", "softmax", weight=1.5),
    Head("punctuate", "marks", "softmax", weight=2.0),
    Head("ner", "entities", "softmax", weight=0.7),
)
_EVERY_ROUND = {"heads": HEADS, "language": "english", "epochs": 1, "rate_decay": 0.0, "dropout": 0.2}
_FURTHER = {"batch_size": 32, "dropout": 0.15, "unknown_rate": 0.05, "monitor": "loss", "average_weights": False}

_SMALL_SOURCES = {"state-union": 100, "snips": 80, "tweets": 80}
_EVEN = {"earnings22": 900, "rev16": 250, "qmsum": 350, "masc": 350, "ewt": 400, "wikipedia": 900, **_SMALL_SOURCES}
_SPOKEN = _EVEN | {"earnings22": 1200, "rev16": 300, "qmsum": 300, "masc": 400, "ewt": 300, "wikipedia": 450}
# The treebank is the only gold data for tags and names, so it is a larger share at the end.
_LAST = _EVEN | {"earnings22": 750, "rev16": 200, "qmsum": 120, "masc": 200, "ewt": 600, "wikipedia": 450}
# Capitals give the marks away, so most text is shown lowercased.
_CASINGS = (0.22, 0.74, 0.01, 0.03), (0.1, 0.88, 0.005, 0.015), (0.2, 0.76, 0.01, 0.03)
ROUNDS = (
    Round(_EVEN, {"learning_rate": 0.003}),
    Round(_SPOKEN | {"state-union": 220}, {**_FURTHER, "learning_rate": 0.0025, "rate_decay": 0.5, "epochs": 2}),
    Round(_LAST, {**_FURTHER, "learning_rate": 0.0015, "decay": "linear"}),
)

_TAUGHT = {"earnings22": 170, "rev16": 50, "qmsum": 20, "masc": 70, "state-union": 20, "ewt": 150, "wikipedia": 100}


def taught(course: Course, sources: Sources, start: Tagger, teacher: Path) -> Tagger:
    """A last round, in which the teacher gives the labels that the text lacks, and a third of the marks."""
    mixture, draw = Mixture(sources, sources.inside, seed=1), random.Random(0)
    examples = mixture.examples({source: 1000 * count for source, count in _TAUGHT.items()}, seed=len(ROUNDS))
    for example in examples:
        # Where a writer chose one of several marks, the teacher gives each its share.
        if draw.random() < 1 / 3:
            example.columns.pop("marks", None)
    examples += mixture.questions(["rev16", "masc", "ewt", "qmsum", "earnings22"], seed=0)[:3000]
    pupil = Tagger(preset=start.settings, init=start, seed=len(ROUNDS), learning_rate=0.0005, warmup_steps=30)
    return course.train(pupil, examples, teacher)


def train(work: Path, sources: Sources, first: Tagger, teacher: Path) -> Model:
    """The trained model, in int8. It starts from `first`, whose word vectors and vocabularies it keeps."""
    course, tagger = Course(work / "en", sources), first
    for seed, ((thousands, own), shares) in enumerate(zip(ROUNDS, _CASINGS, strict=True)):
        pupil = Tagger(
            preset=first.settings, init=tagger, seed=seed, casing_shares=shares, values={**_EVERY_ROUND, **own}
        )
        tagger = course.train(pupil, course.examples(thousands))
    return replace(taught(course, sources, tagger, teacher).model, precision="int8")
