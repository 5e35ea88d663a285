"""A table as a chart: a panel for each measure, our figures as dots and published ones as open marks.

A bar through a dot is one standard deviation between seeds, each way.
"""

import math
import textwrap
from pathlib import Path

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from casetag.experiments.table import NOT_RUN, OURS, Column, Table

_PANELS_ACROSS = 3
_BLUE = "#1f5fa8"
_OUR_STYLE = {"marker": "o", "color": _BLUE, "zorder": 3}
_PUBLISHED_STYLES = (
    {"marker": "D", "edgecolors": "#c8571b", "facecolors": "none"},
    {"marker": "s", "edgecolors": "#5b5b5b", "facecolors": "none"},
)


def _draw_panel(axes: Axes, rows: list[str], columns: list[Column], papers: list[str]) -> None:
    for column in columns:
        points = [(value, at) for at, row in enumerate(rows) if (value := column.values.get(row)) is not None]
        is_ours = column.source == OURS
        if points:
            style = _OUR_STYLE if is_ours else _PUBLISHED_STYLES[papers.index(column.source)]
            label = column.source if is_ours else f"{column.source}, published"
            axes.scatter(*zip(*points, strict=True), label=label, **style)
        elif is_ours:
            axes.set_title(f"{axes.get_title()}: {NOT_RUN}", fontsize=10)
        for at, row in enumerate(rows):
            if row in column.deviations:
                axes.errorbar(column.values[row] or 0, at, xerr=column.deviations[row], color=_BLUE, capsize=3)
        for point in points if is_ours else ():
            axes.annotate(f"{point[0]:.2f}", point, (0, 6), textcoords="offset points", ha="center", fontsize=8)
    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.5, -0.8)
    axes.margins(x=0.14)
    axes.grid(color="#e8e8e8")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def chart(table: Table) -> Figure:
    """The table's chart."""
    panels = list(dict.fromkeys(column.panel for column in table.columns if column.panel))
    papers = list(dict.fromkeys(column.source for column in table.columns if column.source != OURS))
    across = 2 if len(panels) == 4 else min(len(panels), _PANELS_ACROSS)
    down, width = math.ceil(len(panels) / across), max(7.5, 1.5 + 3.2 * across)
    figure = Figure((width, 1.3 + down * (0.7 + 0.36 * len(table.rows))), layout="constrained")
    marks: dict[str, Artist] = {}
    for at, panel in enumerate(panels):
        axes = figure.add_subplot(down, across, at + 1)
        axes.set_title(panel, fontsize=10)
        _draw_panel(axes, table.rows, [column for column in table.columns if column.panel == panel], papers)
        axes.tick_params(labelleft=at % across == 0)
        marks |= {label: mark for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    about = "; ".join(
        f"{name}: {table.setup[name]}" for name in ("profile", "seeds", "corpus", "comparable") if name in table.setup
    )
    figure.suptitle(f"{table.title}\n{textwrap.fill(about, int(12 * width))}", fontsize=10)
    figure.legend(list(marks.values()), list(marks), loc="outside lower center", ncols=len(marks), frameon=False)
    return figure


def save_chart(table: Table, file: Path) -> None:
    """Write the table's chart as a picture."""
    chart(table).savefig(file, dpi=100)
