"""Train the shipped models: `python -m recipes`, which `make zoo` calls. A killed run goes on."""

import gc
import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from casetag import load
from casetag.corpora.registry import load_corpus
from casetag.errors import check_choice
from casetag.experiments.runs import trained
from casetag.runtime.folder import save_model
from casetag.runtime.model import Model
from casetag.zoo.presets import preset_settings
from casetag.zoo.shipped import CHARACTER_TRUECASER, WEIGHTS
from recipes import large, small
from recipes.calibration import calibrated
from recipes.sources import Sources

MODELS = (CHARACTER_TRUECASER, "draft", "en", "en-large", "narrowed", "pruned")
#: Each stage of a model is saved in the place of the one before, where it teaches the next.
_SAVED_AS = {"draft": "en-large", "narrowed": "en", "pruned": "en-large"}


def _character_truecaser(work: Path) -> Model:
    wiki, settings = (
        load_corpus("wiki"),
        preset_settings("paper-truecase", "truecase", "cpu").change(
            epochs=3, rate_decay=0.2, monitor="loss", patience=0, min_gain=0.0, halve_after=0
        ),
    )
    return trained({CHARACTER_TRUECASER: (settings, wiki)}, work / "runs", jobs=1)[CHARACTER_TRUECASER].model


def _with_spellings(model: Model, first: Model) -> Model:
    """With the first model's irregular spellings, such as `iPhone`, for the words that the training text lacks."""
    (forms,) = (output.forms for output in first.outputs if output.task.recases)
    outputs = [replace(one, forms={**forms, **one.forms}) if one.task.recases else one for one in model.outputs]
    return replace(model.with_outputs(*outputs), spellings=first.spellings)


def main(
    first: Annotated[Path, typer.Argument(help="The folder of the first `en`, which labels text and starts `en`.")],
    spacy_python: Annotated[Path, typer.Argument(help="A Python that has spaCy's en_core_web_lg.")],
    only: Annotated[list[str] | None, typer.Option(help="A model to train; by default all.")] = None,
    weights: Annotated[Path, typer.Option(help="Where the finished models go.")] = WEIGHTS,
    work: Annotated[Path, typer.Option(help="Where unfinished work is kept.")] = Path("out/zoo"),
) -> None:
    """Train `en-truecase-char`; a draft of `en-large`; `en`, which it teaches; and `en-large`, which both teach.

    Then narrow `en` and prune `en-large`, so that they are faster.
    """
    logging.basicConfig(format="%(asctime)s %(message)s")
    for name in "casetag", "recipes":
        logging.getLogger(name).setLevel(logging.INFO)
    # The examples are millions of small lists with no cycles, and searching them takes half of the preparation's time.
    gc.disable()
    start = load(first)
    sources = Sources(work / "sources", start, spacy_python)
    teachers = [weights / "en-large", weights / "en"]
    english = {
        "draft": partial(large.draft, work, sources),
        "en": partial(small.train, work, sources, start, teachers[0]),
        "en-large": partial(large.train, work, sources, teachers),
        "narrowed": partial(small.narrow, work, sources, start, teachers[0]),
        "pruned": partial(large.prune, work, sources, teachers),
    }
    for name in only or MODELS:
        check_choice("model", name, MODELS)
        if name == CHARACTER_TRUECASER:
            model = _character_truecaser(work)
        else:
            model = calibrated(_with_spellings(english[name](), start.model), sources)
        save_model(model, weights / _SAVED_AS.get(name, name), dtype="float16")


if __name__ == "__main__":
    typer.run(main)
