"""Learning curves, like Figure 1 of Kuster et al."""

import math
from typing import TYPE_CHECKING

from casetag.errors import require
from casetag.search.record import Search
from casetag.search.space import show
from casetag.tasks import get_task

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKERS = "osD^vP*X"


def draw_curves(search: Search) -> "Figure":
    """The dev score by epoch: a panel for each setting that varies, and in it the best trial with each value.

    Example:
        >>> draw_curves(load_search("out/tune")).savefig("curves.png")
    """
    require("matplotlib")
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    names = [name for name, values in search.space.items() if len(values) > 1] or list(search.space)[:1]
    columns = min(2, len(names))
    rows = math.ceil(len(names) / columns)
    figure = Figure(figsize=(5.5 * columns, 3.4 * rows + 0.4), layout="constrained")
    figure.suptitle(f"The best trial with each value, on {search.data['corpus']}", parse_math=False)
    scored = [trial for trial in search.ranked if trial.score is not None]
    for place, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.set(title=name, xlabel="epoch", ylabel=f"dev {get_task(search.settings.heads[0].task).score_name} (%)")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
        for at, value in enumerate(search.space[name]):
            if best := next((trial for trial in scored if trial.values[name] == value), None):
                scores, label = best.history["val_score"], f"{show(value)} ({best.score:.2f})".replace("$", r"\$")
                axes.plot(range(1, len(scores) + 1), scores, marker=_MARKERS[at % len(_MARKERS)], ms=4, label=label)
        if scored:
            axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure
