"""Aligned tables of plain text."""

from collections.abc import Collection, Sequence

from casetag.grids import to_text

table_lines = to_text


def print_table(rows: Sequence[Sequence[str]], *, right: Collection[int] = ()) -> None:
    """Print `table_lines`."""
    print(*table_lines(rows, right=right), sep="\n")
