"""A served model's signatures, with the names of their inputs and outputs. The SavedModel and the server share them."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from casetag.api.tagger import Tagger

T = TypeVar("T")

DEFAULT, SPLITTING, PUNCTUATING = "serving_default", "split_on_whitespace", "punctuate"
TOKENS, SENTENCES, TEXT = "tokens", "sentences", "text"


class Signature(NamedTuple):
    """Its one input, and the columns that it answers with.

    Given `TOKENS` or `SENTENCES`, it has outputs for each column. Given `TEXT`, its one output is that text made
    readable, from the marks and, if the model has them, the capitals.
    """

    input: str
    columns: list[str]

    def name_outputs(self, answers: Mapping[str, tuple[T, T]], tokens: T) -> dict[str, T]:
        """From each column's answers and their probabilities, and the tokens that they are for.

        The first column's are `tags` and `confidence` and, where there are several, each also has its own name.
        """
        named: dict[str, T] = {}
        for column in self.columns if len(self.columns) > 1 else ():
            named[column], named[f"{column}_confidence"] = answers[column]
        named["tags"], named["confidence"] = answers[self.columns[0]]
        return named | {TOKENS: tokens} if self.input == SENTENCES else named


def signatures(tagger: Tagger) -> dict[str, Signature]:
    """By name."""
    found = {DEFAULT: Signature(TOKENS, tagger.columns), SPLITTING: Signature(SENTENCES, tagger.columns)}
    if marks := tagger.model.marks_output:
        capitals = [output.column for output in tagger.model.outputs if output.task.recases]
        found[PUNCTUATING] = Signature(TEXT, [marks.column, *capitals[:1]])
    return found
