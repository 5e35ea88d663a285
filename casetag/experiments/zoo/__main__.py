"""Train the shipped models: `python -m casetag.experiments.zoo`, which `make zoo` calls. A killed run goes on."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from casetag.api.tagger import load
from casetag.corpora.registry import load_corpus
from casetag.experiments.runs import Runs, Training
from casetag.experiments.zoo.english import finish_english, train_english
from casetag.runtime.folder import is_model, save_bundle
from casetag.zoo.presets import preset_settings
from casetag.zoo.shipped import CHARACTER_TRUECASER, WEIGHTS


def main(
    spacy_model: Annotated[Path, typer.Argument(help="The data folder of spaCy's en_core_web_lg.")],
    weights: Annotated[Path, typer.Option(help="Where the finished models go.")] = WEIGHTS,
    work: Annotated[Path, typer.Option(help="Where unfinished work is kept.")] = Path("out"),
) -> None:
    """Train `en-truecase-char` and `en`."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("casetag").setLevel(logging.INFO)
    wiki, settings = load_corpus("wiki"), preset_settings("paper-truecase", "truecase", "cpu")
    (characters,) = (
        Runs(work / "runs").trained({CHARACTER_TRUECASER: Training(settings, wiki.train, wiki.dev)}).values()
    )
    save_bundle(characters.bundle, weights / CHARACTER_TRUECASER, dtype="float16")
    first, checkpoint = work / "en-first-stage", work / "en.checkpoint"
    if not is_model(first):
        save_bundle(train_english(spacy_model, checkpoint=checkpoint), first, dtype="float16")
        checkpoint.unlink(missing_ok=True)
    save_bundle(finish_english(load(first).bundle, checkpoint=checkpoint), weights / "en", dtype="float16")


typer.run(main)
