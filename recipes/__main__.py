"""Make the shipped models: `python -m recipes`, which `make zoo` calls. `steps.py` has the steps."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from casetag.errors import CasetagError, check_choice
from casetag.zoo.shipped import CHARACTER_TRUECASER, WEIGHTS
from recipes.steps import Recipe

GENERAL_TEXT = "general-text"
PRODUCTS = ("en", "en-large", CHARACTER_TRUECASER, GENERAL_TEXT)


def main(
    release: Annotated[Path, typer.Argument(help="The weights folder of the release that labels and teaches.")],
    spacy_model: Annotated[Path, typer.Argument(help="The folder of spaCy's en_core_web_lg, for its vectors.")],
    only: Annotated[list[str] | None, typer.Option(help=f"One of {', '.join(PRODUCTS)}; by default all.")] = None,
    scale: Annotated[float, typer.Option(min=1e-6, max=1, help="The English models' share of the text.")] = 1.0,
    weights: Annotated[Path, typer.Option(help="Where the finished models go.")] = WEIGHTS,
    work: Annotated[Path, typer.Option(help="Where each step's result is kept.")] = Path("out/zoo"),
) -> None:
    """Run every step that is not cached, and install each model that is no worse on dev. A killed run goes on."""
    for name in only or ():
        check_choice("--only", name, PRODUCTS)
    recipe = Recipe(work, release, spacy_model, scale)
    recipe.fetch()
    for name in only or PRODUCTS:
        if name == CHARACTER_TRUECASER:
            recipe.install_truecaser(weights / name)
        elif name == GENERAL_TEXT:
            recipe.install_general_text(weights / "general-english.txt")
        else:
            recipe.install(recipe.pauses(recipe.calibrate(recipe.train(name))), weights / name)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    for package in "casetag", "recipes":
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        typer.run(main)
    except CasetagError as error:
        raise SystemExit(f"error: {error}") from None
