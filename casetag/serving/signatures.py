"""The names of a served model's signatures, inputs and outputs, which the SavedModel and the server share."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")

DEFAULT, SPLITTING = "serving_default", "split_on_whitespace"
#: Each signature's one input.
INPUTS = {DEFAULT: "tokens", SPLITTING: "sentences"}


def name_outputs(columns: Sequence[str], answers: Sequence[tuple[T, T]]) -> dict[str, T]:
    """The first head's answers as `tags` and `confidence` and, where there are several heads, each under its name."""
    named: dict[str, T] = {}
    for column, (tags, confidence) in zip(columns, answers, strict=True) if len(columns) > 1 else ():
        named |= {column: tags, f"{column}_confidence": confidence}
    return named | {"tags": answers[0][0], "confidence": answers[0][1]}
