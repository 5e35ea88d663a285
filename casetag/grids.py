"""Rows of cells as CSV and as Markdown."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

#: A spreadsheet computes a cell that starts so, unless it is a number.
_FORMULA = re.compile(r"(?![-+]?\d*\.?\d+(?:e[-+]?\d+)?\Z)\s*[-+=@]")


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which text stays text: a cell that would be a formula gets the apostrophe that spreadsheets use."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def to_markdown(rows: Iterable[Sequence[str]], *, labels: int = 0) -> list[str]:
    """The lines of a table under its first row, padded to line up as plain text. The first `labels` columns go left."""
    header, *body = ([cell.replace("|", r"\|") for cell in row] for row in rows)
    widths = [max(3, *map(len, cells)) for cells in zip(header, *body, strict=True)]
    rule = [("" if at < labels else ":").rjust(width, "-") for at, width in enumerate(widths)]

    def line(cells: list[str]) -> str:
        padded = (cell.ljust(widths[at]) if at < labels else cell.rjust(widths[at]) for at, cell in enumerate(cells))
        return f"| {' | '.join(padded)} |"

    return list(map(line, (header, rule, *body)))
