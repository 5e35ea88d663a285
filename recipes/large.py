"""`en-large`: MiniLM, fine-tuned under all six heads."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from casetag import load
from casetag.files import read_json, write_json
from casetag.runtime.model import Model
from casetag.zoo.presets import preset_settings
from casetag.zoo.settings import Head
from recipes.mixture import MORE_RUN_ON
from recipes.rounds import Course, Round, halfway
from recipes.sample import sample
from recipes.sources import Sources

BERT = "sentence-transformers/all-MiniLM-L6-v2"

# MiniLM has no capitals in its vocabulary, so all text is read lowercased and every example teaches capitals.
SETTINGS = preset_settings("bert", "pos").change(
    heads=(
        Head("pos", "xpos", weight=0.7),
        Head("pos", "upos", weight=0.3),
        Head("ner", "ner"),
        Head("truecase", "truecased"),
        Head("punctuate", "marks"),
        Head("ner", "entities", weight=0.4),
    ),
    language="english",
    casing="uncased",
    freeze_pieces=True,
    dropout=0.0,
    batch_size=16,
    learning_rate=0.002,
    pretrained_rate=0.1,
    warmup_steps=40,
    rate_decay=0.0,
    average_weights=False,
    epochs=1,
)

_SMALL_SOURCES = {"state-union": 10, "snips": 12, "tweets": 25}
_FIRST = {"earnings22": 190, "rev16": 35, "qmsum": 50, "masc": 70, "ewt": 150, **_SMALL_SOURCES}
_SECOND = {"earnings22": 280, "rev16": 110, "qmsum": 25, "masc": 50, "ewt": 310, "wikipedia": 420, **_SMALL_SOURCES}
_THIRD = {"earnings22": 1150, "rev16": 170, "qmsum": 200, "masc": 380, "ewt": 440, "wikipedia": 660}
_FOURTH = {"earnings22": 2000, "rev16": 200, "qmsum": 250, "masc": 650, "ewt": 520, "wikipedia": 750}
_MORE_MARKS = tuple(replace(head, weight=2.0) if head.task == "punctuate" else head for head in SETTINGS.heads)
_MORE_NAMES = tuple(replace(head, weight=2.0) if head.column == "ner" else head for head in _MORE_MARKS)
ROUNDS = (
    Round(_FIRST, {}),
    Round(_SECOND, {"decay": "linear", "learning_rate": 0.0025}),
    Round(
        _THIRD | {"state-union": 130, "snips": 15, "tweets": 50},
        {"heads": _MORE_MARKS, "learning_rate": 0.0025, "batch_tokens": 1000, "warmup_steps": 80},
        run_on=MORE_RUN_ON,
        questions=2000,
    ),
    Round(
        _FOURTH | {"state-union": 230, "stories": 250, "snips": 20, "tweets": 60},
        {"dropout": 0.1, "batch_tokens": 1200, "warmup_steps": 100},
        run_on=MORE_RUN_ON | {"ewt": 0.6, "wikipedia": 0.6},
        questions=2000,
    ),
    Round(
        {"earnings22": 200, "rev16": 30, "masc": 80, "ewt": 330, "wikipedia": 330, "tweets": 60},
        {"heads": _MORE_NAMES, "learning_rate": 0.001, "warmup_steps": 40},
        run_on=MORE_RUN_ON | {"ewt": 0.75, "wikipedia": 0.75, "tweets": 0.5},
        questions=300,
    ),
)

_TAUGHT_TEXT = {"earnings22": 1000, "rev16": 100, "qmsum": 80, "masc": 230, "ewt": 300, "wikipedia": 380}
_LAST_TEXT = {"earnings22": 2500, "rev16": 260, "qmsum": 200, "masc": 560, "ewt": 800, "wikipedia": 1000}
_TAUGHT = Round(
    _TAUGHT_TEXT | {"state-union": 60, "stories": 40, "snips": 10, "tweets": 40},
    {"learning_rate": 0.002, "decay": "none", "warmup_steps": 60},
    run_on=MORE_RUN_ON | {"ewt": 0.6, "wikipedia": 0.6, "tweets": 0.5},
    questions=1000,
    taught={"marks": 0.5, "ner": 0.25},
    window=(50, 96),
    reworded=0.25,
)
TAUGHT_ROUNDS = (
    _TAUGHT,
    _TAUGHT._replace(
        thousands=_LAST_TEXT | {"state-union": 150, "stories": 100, "snips": 20, "tweets": 110},
        settings={"decay": "linear"},
        questions=2000,
    ),
)

#: On dev, losing this share of the products changes about as many answers as rounding to int8 does.
_PRUNED_SHARE = 0.2
#: Marks are the hardest head, so they are spared most.
_IMPORTANCE = {head.column or "": head.weight for head in SETTINGS.heads} | {"marks": 8.0}
PRUNED_ROUNDS = (
    TAUGHT_ROUNDS[-1]._replace(
        thousands={source: int(1.1 * count) for source, count in TAUGHT_ROUNDS[-1].thousands.items()},
        settings={"learning_rate": 0.0015},
    ),
)


def _without_dropout(folder: Path) -> Path:
    """A copy of the BERT. Most text is seen only a few times, so dropout would mostly cost time."""
    from casetag.network.contextual.bert import locate_bert

    shutil.copytree(locate_bert(BERT), folder, dirs_exist_ok=True)
    write_json(folder / "config.json", read_json(folder / "config.json") | {"hidden_dropout_prob": 0.0})
    return folder


def draft(work: Path, sources: Sources) -> Model:
    """The model before any teacher, in int8."""
    settings = SETTINGS.change(embeddings=(f"bert:{_without_dropout(work / 'minilm')}",))
    last = Course(work / "en-large", sources).run(ROUNDS, settings)
    # The last round gains on names and loses on marks. Halfway to it, a model keeps most of both.
    model = halfway(last, load(work / "en-large" / str(len(ROUNDS) - 1)).model)
    return replace(model, settings=model.settings.change(embeddings=(f"bert:{BERT}",)))


def train(work: Path, sources: Sources, teachers: Sequence[Path]) -> Model:
    """The draft, taught by itself and `en`. Their mistakes differ, so on dev their mean is better than either."""
    return Course(work / "en-large-taught", sources, teachers).further(TAUGHT_ROUNDS, draft(work, sources))


def prune(work: Path, sources: Sources, teachers: Sequence[Path]) -> Model:
    """The trained model with less to compute, taught again to win back what that cost."""
    from recipes.pruning import pruned

    smaller = pruned(train(work, sources, teachers), _PRUNED_SHARE, sample(), _IMPORTANCE)
    # On dev, halfway is better than either end.
    return halfway(Course(work / "en-large-pruned", sources, teachers).further(PRUNED_ROUNDS, smaller), smaller)
