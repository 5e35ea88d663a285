"""When to slow down and when to stop. Both follow from the history alone, so a resumed run needs no other state."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from casetag.zoo.settings import TrainingSettings

#: One epoch's figures: `loss`, `learning_rate`, `seconds`, `cpu_seconds`, `tokens`, `val_loss` and `val_score`,
#: and `val_weighted_f1` where that is the monitored one.
Epoch = dict[str, float]
#: For settings that never stop early, the epochs with no gain that show that a network had stopped improving.
_PLATEAU = 3


@dataclass(frozen=True)
class Schedule:
    """What comes after some epochs. `best_epoch` counts from 0, and is -1 before the first."""

    learning_rate: float
    best_epoch: int
    is_finished: bool
    #: Whether it is the limit on epochs that ends training, while the dev figure is still improving.
    is_cut_short: bool


def schedule_after(history: Sequence[Mapping[str, float]], settings: TrainingSettings) -> Schedule:
    """Replay the stopping and halving rules over the epochs so far."""
    sign = -1 if settings.monitor == "loss" else 1
    figures = [sign * epoch[f"val_{settings.monitor}"] for epoch in history]
    to_beat, without_gain, halvings = -math.inf, 0, 0
    for figure in figures:
        if figure > to_beat + settings.min_gain:
            to_beat, without_gain = figure, 0
        # A span score stays at zero until the first span is found, which is no sign of having converged.
        elif to_beat:
            without_gain += 1
            halvings += bool(settings.halve_after and without_gain % settings.halve_after == 0)
    has_stopped = 0 < settings.patience <= without_gain or halvings >= settings.max_halvings
    is_at_limit = len(history) >= settings.epochs
    is_cut_short = is_at_limit and not has_stopped and without_gain < (settings.patience or _PLATEAU)
    rate = settings.learning_rate / 2**halvings / (1 + settings.rate_decay * len(history))
    return Schedule(rate, figures.index(max(figures)) if figures else -1, has_stopped or is_at_limit, is_cut_short)
