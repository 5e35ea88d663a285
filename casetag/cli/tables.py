"""Aligned tables of plain text."""

from collections.abc import Collection, Sequence


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _harmless(text: str) -> str:
    """A terminal would obey control characters."""
    return (
        text if text.isprintable() else "".join(c if c.isprintable() or c == "\u200d" else ascii(c)[1:-1] for c in text)
    )


def table_lines(rows: Sequence[Sequence[str]], *, right: Collection[int] = (), widest: int = 80) -> list[str]:
    """A line for each row. The columns in `right` hold numbers. A cell past `widest` does not widen its column."""
    rows = [list(map(_harmless, row)) for row in rows]
    widths = [max((w for w in map(_width, cells) if w <= widest), default=0) for cells in zip(*rows, strict=True)]

    def padded(at: int, cell: str) -> str:
        padding = " " * (widths[at] - _width(cell))
        return padding + cell if at in right else cell + padding

    return ["  ".join(padded(at, cell) for at, cell in enumerate(row)).rstrip() for row in rows]


def print_table(rows: Sequence[Sequence[str]], *, right: Collection[int] = ()) -> None:
    """Print `table_lines`."""
    print(*table_lines(rows, right=right), sep="\n")
