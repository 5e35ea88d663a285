"""A search and its trials as plain data, and `search.json`, from which every other output is made."""

import hashlib
import json
import math
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from casetag.errors import InputError
from casetag.files import PathLike, read_json
from casetag.search.space import Space, Values, checked_space, checked_values
from casetag.zoo.settings import Settings

RECORD_FILE = "search.json"
#: The folder in which running trials keep their last epoch.
CHECKPOINTS = ".unfinished"
#: In a search over casings, the one figure in a trial's history that is of the same dev text for every trial.
COMMON_SCORE = "common_score"
_FORMAT = 1


def digest_of(*parts: Any) -> str:
    """A short name for some JSON values."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Trial:
    """A finished trial. `number` counts a folder's trials in the order that they ended."""

    number: int
    values: Values
    #: The epoch that training kept, from 1; `None` if it diverged.
    best_epoch: int | None = None
    #: `loss`, `val_score`, `seconds` and so on, each with a figure for every epoch.
    history: dict[str, list[float]] = field(default_factory=dict)

    @property
    def score(self) -> float | None:
        """The kept epoch's main score on dev, such as accuracy, in percent; `None` if the trial diverged.

        In a search over casings it is the mean of the scores on dev as written and lowercased.
        """
        if COMMON_SCORE in self.history:
            return self.history[COMMON_SCORE][0]
        return self.history["val_score"][self.best_epoch - 1] if self.best_epoch else None


@dataclass(frozen=True)
class Search:
    """What a search tries, on what data, and what it has found so far."""

    #: What a trial's values are applied to.
    settings: Settings
    space: Space
    #: The corpus's name, size and `fingerprint`; and under `init`, a digest of the model that trials start from.
    #: Under `dev_casings`, those in which every trial is scored, where the trials do not share one of their own.
    data: dict[str, Any]
    #: A digest of each embedding that is read from a path.
    embedding_files: dict[str, str] = field(default_factory=dict)
    #: How many trials a random search draws; `None` for the whole grid.
    random: int | None = None
    #: The command, date, commit, versions and machine of the last run that finished a trial.
    environment: dict[str, Any] = field(default_factory=dict)
    #: Every trial that ended in the folder, also under an earlier space.
    finished: tuple[Trial, ...] = ()
    #: What `settings` were made from: the `task`, `preset`, `profile` and `init`, and the values `shared` over them.
    origin: dict[str, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """How many trials the search asks for."""
        grid = math.prod(map(len, self.space.values()))
        return min(grid, self.random or grid)

    @cached_property
    def key(self) -> str:
        """The same for two processes only if they would run the same trials on the same data."""
        data = self.data["fingerprint"], self.data.get("init")
        return digest_of(self.settings.to_json(), self.space, *data, self.embedding_files)

    @cached_property
    def trials(self) -> list[Trial]:
        """The finished trials that lie in the space, in the order of the grid."""
        base, trials = self.settings.flat(), []
        choices = {name: [value] for name, value in base.items()} | self.space
        for trial in self.finished:
            flat = base | trial.values
            if all(value in choices[name] for name, value in flat.items()):
                trials.append(replace(trial, values={name: flat[name] for name in self.space}))
        return sorted(trials, key=lambda trial: [self.space[name].index(trial.values[name]) for name in self.space])

    @property
    def ranked(self) -> list[Trial]:
        """`trials`, the best first and the failed last. Of equals, the first in the grid wins."""
        return sorted(self.trials, key=lambda trial: math.inf if trial.score is None else -trial.score)

    @property
    def best(self) -> Trial | None:
        """The trial with the highest score, if any has one."""
        return next((trial for trial in self.ranked if trial.score is not None), None)

    def has_run(self, values: Values) -> bool:
        return any(trial.values == values for trial in self.trials)

    def to_json(self) -> dict[str, Any]:
        times = {
            name: round(sum(sum(trial.history.get(name, ())) for trial in self.finished), 1)
            for name in ("seconds", "cpu_seconds")
        }
        return {"format": _FORMAT, **times, **asdict(self), "settings": self.settings.to_json()}


def load_search(folder: PathLike) -> Search:
    """Open the folder of a search, finished or not. Only its `search.json` is needed, and no TensorFlow.

    Example:
        >>> search = load_search("tuning/default-run")
        >>> search.best.values, search.best.score
    """
    file = Path(folder) / RECORD_FILE
    if not file.is_file():
        raise InputError(f"not the folder of a search: it has no {RECORD_FILE}", folder)
    saved = read_json(file)
    try:
        if saved["format"] != _FORMAT:
            raise ValueError(f"its format is {saved['format']}, and this version reads {_FORMAT}")
        search = Search(
            Settings.from_json(saved["settings"]),
            checked_space(saved["space"]),
            **{name: saved[name] for name in ("data", "embedding_files", "random", "environment")},
            finished=tuple(Trial(**trial | {"values": checked_values(trial["values"])}) for trial in saved["finished"]),
            origin=dict(saved.get("origin", {})),
        )
        # Using the parts now finds a damaged one now.
        _ = search.key, search.ranked, search.to_json()
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"cannot be read as the record of a search: {cause}", file) from None
    return search
