"""The models that come with the package."""

from dataclasses import dataclass
from pathlib import Path

WEIGHTS = Path(__file__).parent / "weights"


@dataclass(frozen=True)
class Shipped:
    """A model folder in the package, or some of its heads. Its card is the Markdown file beside the folder."""

    description: str
    folder: str
    heads: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return WEIGHTS / self.folder

    @property
    def card(self) -> str:
        return self.path.with_suffix(".md").read_text(encoding="utf-8")


def general_text(language: str) -> list[str]:
    """Generated sentences of all kinds, with spaces between their tokens; none for a language with no shipped model."""
    file = WEIGHTS / f"general-{language}.txt"
    return file.read_text(encoding="utf-8").splitlines() if file.exists() else []


CHARACTER_TRUECASER = "en-truecase-char"

SHIPPED = {
    "en": Shipped("English punctuation, capitals, tags and entities in one call", "en"),
    "en-large": Shipped("the same from a slower transformer, with better tags and entities", "en-large"),
    # Each keeps the head for marks, which finds the sentences of run-on text.
    "en-pos": Shipped("English Penn and Universal tags", "en", ("xpos", "upos", "marks")),
    "en-ner": Shipped("English people, places and organisations", "en", ("ner", "marks", "entities")),
    "en-truecase": Shipped("English capitals", "en", ("truecased", "marks")),
    CHARACTER_TRUECASER: Shipped("the casing paper's character truecaser, trained on Wikipedia", CHARACTER_TRUECASER),
}
