"""Which labels a model takes for which: the counts, and their picture."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from casetag.errors import InputError, check_choice, require
from casetag.files import PathLike, atomic_file

Matrix = NDArray[np.int64]

_PICTURE_TYPES = (".png", ".svg", ".pdf")
#: Past this, the rarest labels share one row and one column.
_MOST_LABELS = 60
_CELL_INCHES = 0.36


def _flat(labels: Iterable[Sequence[str]]) -> list[str]:
    return [label for item in labels for label in ([item] if isinstance(item, str) else item)]


def confusion_counts(gold: Iterable[Sequence[str]], predicted: Iterable[Sequence[str]]) -> tuple[list[str], Matrix]:
    """The sorted labels, and how often each gold label (row) was predicted as each label (column).

    Each side is a list of labels for each sentence, or one flat list.
    """
    wanted, given = _flat(gold), _flat(predicted)
    if len(wanted) != len(given) or not wanted:
        raise InputError(f"cannot compare {len(wanted)} gold labels with {len(given)} predicted ones")
    labels = sorted({*wanted, *given})
    # Not scikit-learn's, which casetag-lite lacks.
    pairs = Counter(zip(wanted, given, strict=True))
    return labels, np.array([[pairs[row, column] for column in labels] for row in labels])


def check_picture(path: PathLike) -> None:
    """Refuse a picture that `draw_confusion` cannot write."""
    require("matplotlib")
    check_choice("picture type", Path(path).suffix.lower(), _PICTURE_TYPES)


def _commonest(labels: Sequence[str], matrix: Matrix) -> tuple[list[str], Matrix]:
    if len(labels) <= _MOST_LABELS:
        return list(labels), matrix
    kept = np.sort(np.argsort(-matrix.sum(axis=1), kind="stable")[: _MOST_LABELS - 1])
    group = np.full(len(labels), len(kept))
    group[kept] = range(len(kept))
    merged = np.zeros((_MOST_LABELS, _MOST_LABELS), np.int64)
    np.add.at(merged, (group[:, None], group), matrix)
    return [*(labels[at] for at in kept), f"({len(labels) - len(kept)} others)"], merged


def draw_confusion(labels: Sequence[str], matrix: Matrix, path: PathLike, *, title: str) -> None:
    """Write a PNG, SVG or PDF file. A cell shows its count, and is shaded by its share of its row."""
    check_picture(path)
    from matplotlib.colors import PowerNorm
    from matplotlib.figure import Figure

    labels, matrix = _commonest(labels, np.asarray(matrix))
    shares = 100 * matrix / matrix.sum(axis=1, keepdims=True).clip(min=1)
    side = max(4.5, _CELL_INCHES * len(labels) + 1.2)
    # A bare Figure needs no display, and leaves the caller's pyplot alone.
    figure = Figure((side + 1, side), dpi=130, layout="constrained")
    axes = figure.subplots()
    # The square root keeps a share of a few percent visible.
    image = axes.imshow(shares, cmap="Blues", norm=PowerNorm(0.5, 0, 100))
    figure.colorbar(image, shrink=min(0.8, 5 / side), fraction=0.04, pad=0.02, label="% of the gold label's tokens")
    size = 10 if len(labels) <= 8 else 7
    for row, column in np.argwhere(matrix):
        count, colour = matrix[row, column], "white" if shares[row, column] > 35 else "black"
        text = str(count) if count < 100_000 else f"{count / 1000:.0f}k"
        axes.text(column, row, text, ha="center", va="center", color=colour, size=size, in_layout=False)
    rotation = 90 if max(map(len, labels)) > 4 else 0
    # Tags such as PRP$ are not formulas.
    axes.set_xticks(range(len(labels)), labels, rotation=rotation, size=size + 1, parse_math=False)
    axes.set_yticks(range(len(labels)), labels, size=size + 1, parse_math=False)
    for draw_lines in (axes.hlines, axes.vlines):
        draw_lines(np.arange(1, len(labels)) - 0.5, -0.5, len(labels) - 0.5, color="0.85", linewidth=0.5)
    axes.set(xlabel="predicted", ylabel="gold")
    axes.set_title(title, parse_math=False, wrap=True)
    with atomic_file(path) as draft:
        figure.savefig(draft, bbox_inches="tight")
