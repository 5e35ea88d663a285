"""A served model's signatures, with the names of their inputs and outputs. The SavedModel and the server share them."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from casetag.api.tagger import Tagger

T = TypeVar("T")

DEFAULT, SPLITTING, PUNCTUATING = "serving_default", "split_on_whitespace", "punctuate"
TOKENS, SENTENCES = "tokens", "sentences"


class Signature(NamedTuple):
    """Its one input, which is `TOKENS` or `SENTENCES`, and the columns that it answers with."""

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
    """By name. Marks have a signature of their own, so that a model's usual outputs stay those of its `columns`."""
    found = {DEFAULT: Signature(TOKENS, tagger.columns), SPLITTING: Signature(SENTENCES, tagger.columns)}
    if marks := tagger.model.marks_output:
        found[PUNCTUATING] = Signature(SENTENCES, list(dict.fromkeys([marks.column, *tagger.columns])))
    return found
