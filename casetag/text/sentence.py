"""A sentence: tokens, and any number of named label columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from casetag.errors import InputError, check_choice

DEFAULT_COLUMN = "tags"


@dataclass(init=False, slots=True)
class Sentence:
    """Tokens with one label for each token in each column. `tags` is the chosen column.

    `source_lines` holds a CoNLL-U sentence as it was read, so that writing it back loses nothing.
    """

    tokens: list[str]
    columns: dict[str, list[str]]
    column: str | None
    source_lines: tuple[str, ...] = field(compare=False, repr=False)

    def __init__(
        self,
        tokens: Iterable[str],
        tags: Iterable[str] | None = None,
        *,
        columns: Mapping[str, Iterable[str]] | None = None,
        column: str | None = None,
        source_lines: tuple[str, ...] = (),
    ) -> None:
        if isinstance(tokens, str):
            raise TypeError(f"a sentence is a list of tokens, not the string {tokens[:40]!r}")
        self.tokens = list(tokens)
        self.columns = {name: list(labels) for name, labels in (columns or {}).items()}
        if tags is not None:
            column = column or DEFAULT_COLUMN
            self.columns[column] = list(tags)
        if column is not None:
            check_choice("column", column, self.columns)
        self.column = column or next(iter(self.columns), None)
        self.source_lines = source_lines
        for name, labels in self.columns.items():
            if len(labels) != len(self.tokens):
                raise InputError(f"{len(self.tokens)} tokens but {len(labels)} labels in column {name!r}")

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def tags(self) -> list[str]:
        """The labels of the chosen column; empty for a sentence with no labels."""
        return self.columns[self.column] if self.column is not None else []

    def with_tokens(self, tokens: Iterable[str]) -> "Sentence":
        """The same labels on other tokens, such as these in another case."""
        return Sentence(tokens, columns=self.columns, column=self.column)

    def with_tags(self, tags: Iterable[str], column: str | None = None) -> "Sentence":
        """A copy with `tags` in `column` (by default the chosen one), which becomes the chosen one."""
        column = column or self.column
        return Sentence(self.tokens, tags, columns=self.columns, column=column, source_lines=self.source_lines)

    def choose(self, column: str) -> "Sentence":
        """A copy whose `tags` is another of its columns."""
        return Sentence(self.tokens, columns=self.columns, column=column, source_lines=self.source_lines)
