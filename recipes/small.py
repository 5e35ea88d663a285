"""`en`: two BiLSTM layers under all six heads. It learns from labels first, and then from `en-large`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from casetag import Tagger
from casetag.runtime.model import Model
from casetag.zoo.settings import Head
from recipes.mixture import MORE_RUN_ON
from recipes.narrowing import narrowed
from recipes.rounds import Course, Round
from recipes.sample import sample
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

_SMALL_SOURCES = {"state-union": 100, "snips": 80, "tweets": 80}
_EVEN = {"earnings22": 900, "rev16": 250, "qmsum": 350, "masc": 350, "ewt": 400, "wikipedia": 900, **_SMALL_SOURCES}
_SPOKEN = _EVEN | {"earnings22": 1200, "rev16": 300, "qmsum": 300, "masc": 400, "ewt": 300, "wikipedia": 450}
_GOLD = _EVEN | {"earnings22": 750, "rev16": 200, "qmsum": 120, "masc": 200, "ewt": 600, "wikipedia": 450}
_TAUGHT = {"earnings22": 170, "rev16": 50, "qmsum": 20, "masc": 70, "state-union": 20, "ewt": 150, "wikipedia": 100}
_CALLS = {"earnings22": 1150, "rev16": 130, "qmsum": 150, "masc": 380, "ewt": 400, "wikipedia": 450}
_ALL = {"earnings22": 1200, "rev16": 200, "qmsum": 330, "masc": 600, "ewt": 420, "wikipedia": 720, "stories": 330}
_NAMES = {"earnings22": 340, "rev16": 110, "qmsum": 30, "masc": 300, "ewt": 300, "wikipedia": 190}
_RUN_ON = MORE_RUN_ON | {"ewt": 0.55, "wikipedia": 0.55}
_WHOLE = {"earnings22": 1230, "rev16": 200, "masc": 440, "ewt": 600, "state-union": 130, "snips": 30, "tweets": 120}
_LAST = {"earnings22": 1500, "rev16": 200, "qmsum": 80, "masc": 400, "ewt": 700, "wikipedia": 550}
_LAST |= {"stories": 60, "state-union": 110, "snips": 30, "tweets": 120}
#: From long windows, such as it tags in, the BiLSTM learns to use more context.
_long = partial(Round, run_on=_RUN_ON, questions=2000, window=(60, 300))

# Capitals give the marks away, so `casing_shares` shows most text lowercased.
ROUNDS = (
    Round(
        _EVEN,
        {"heads": HEADS, "language": "english", "epochs": 1, "learning_rate": 0.003, "rate_decay": 0.0}
        | {"dropout": 0.2, "casing_shares": (0.22, 0.74, 0.01, 0.03)},
    ),
    Round(
        _SPOKEN | {"state-union": 220},
        {"epochs": 2, "learning_rate": 0.0025, "rate_decay": 0.5, "batch_size": 32, "monitor": "loss"}
        | {"dropout": 0.15, "unknown_rate": 0.05, "average_weights": False, "casing_shares": (0.1, 0.88, 0.005, 0.015)},
    ),
    Round(
        _GOLD,
        {"epochs": 1, "learning_rate": 0.0015, "rate_decay": 0.0, "decay": "linear"}
        | {"casing_shares": (0.2, 0.76, 0.01, 0.03)},
    ),
    Round(_TAUGHT, {"learning_rate": 0.0005, "warmup_steps": 30}, questions=3000, taught={"marks": 1 / 3}),
    Round(
        _CALLS | {"state-union": 120, "snips": 30, "tweets": 60},
        {"learning_rate": 0.003, "warmup_steps": 60, "batch_tokens": 1200}
        | {"dropout": 0.1, "casing_shares": (0.12, 0.86, 0.005, 0.015)},
        MORE_RUN_ON,
        questions=1500,
    ),
    Round(
        _ALL | {"state-union": 220, "snips": 40, "tweets": 110},
        {"epochs": 2, "learning_rate": 0.002, "dropout": 0.15},
        _RUN_ON,
        questions=3000,
    ),
    Round(
        _NAMES | {"stories": 40, "state-union": 40, "snips": 15, "tweets": 60},
        {"epochs": 1, "learning_rate": 0.001},
        _RUN_ON,
        questions=1500,
        taught={"marks": 0.5, "ner": 0.7},
    ),
    _long(
        _WHOLE | {"qmsum": 130, "wikipedia": 550, "stories": 120},
        {"epochs": 2, "learning_rate": 0.0025, "batch_tokens": 2400},
        taught={"marks": 0.6, "ner": 0.5},
    ),
    _long(
        _WHOLE | {"qmsum": 100, "wikipedia": 500, "stories": 80},
        {"dropout": 0.1},
        taught={"marks": 0.4, "ner": 0.3},
        reworded=0.4,
    ),
    _long(_LAST, {}, taught={"marks": 0.4, "ner": 0.3}, reworded=0.5),
    _long(_LAST | {"wikipedia": 700, "state-union": 200}, {}, taught={"marks": 0.4, "ner": 0.6}, reworded=0.5),
)

#: Of 128. With the runtime's two pins they make 112, a multiple of the 16 that vector instructions take at once.
_NARROWED_UNITS = 110
_AGAIN = ROUNDS[-1]._replace(taught={"marks": 0.4, "ner": 0.4})
_MORE_NAMES = tuple(replace(head, weight=2.0) if head.column == "ner" else head for head in HEADS)
NARROWED_ROUNDS = (
    _AGAIN,
    _AGAIN,
    _AGAIN._replace(
        thousands=_LAST | {"earnings22": 1350, "masc": 600, "ewt": 900, "wikipedia": 650},
        settings={"heads": _MORE_NAMES, "learning_rate": 0.002},
        run_on=_RUN_ON | {"ewt": 0.7, "wikipedia": 0.65},
        taught={"marks": 0.4, "ner": 0.7},
    ),
)


def train(work: Path, sources: Sources, first: Tagger, teacher: Path) -> Model:
    """The trained model. It starts from `first`, whose word vectors and vocabularies it keeps."""
    return Course(work / "en", sources, [teacher]).run(ROUNDS, first.settings, first)


def narrow(work: Path, sources: Sources, first: Tagger, teacher: Path) -> Model:
    """The trained model with fewer units, taught again to win back what that cost."""
    smaller = narrowed(train(work, sources, first, teacher), _NARROWED_UNITS, sample())
    return Course(work / "en-narrowed", sources, [teacher]).further(NARROWED_ROUNDS, smaller)
