"""The folder of a running search. One process writes it, and each file changes whole or not at all."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from casetag.errors import InputError
from casetag.files import atomic_file, write_json, write_text
from casetag.search import reports
from casetag.search.curves import draw_curves
from casetag.search.record import CHECKPOINTS, RECORD_FILE, Search, Trial, load_search
from casetag.search.space import Values, describe

logger = logging.getLogger(__name__)

_OUTPUTS = "trials.csv", "ranking.md", "best.toml", "curves.png", "tensorboard"
_TRIALS, _RANKING, _BEST, _CURVES, _LOGS = _OUTPUTS


def _differences(earlier: Search, search: Search) -> list[str]:
    before, now = ({"heads": one.settings.heads} | one.settings.flat() for one in (earlier, search))
    changed = [f"{name} was {before[name]!r} and is now {now[name]!r}" for name in now if before[name] != now[name]]
    if earlier.data["fingerprint"] != search.data["fingerprint"]:
        changed.append("the training or dev sentences differ")
    if earlier.data.get("init") != search.data.get("init"):
        changed.append("the starting model differs")
    if earlier.data.get("dev_casings") != search.data.get("dev_casings"):
        changed.append("a search over casings scores its trials on other dev text than one that has a single casing")
    files = search.embedding_files.items()
    return changed + [f"{file} has changed" for file, new in files if earlier.embedding_files.get(file, new) != new]


def _continued(path: Path, search: Search) -> Search:
    """The search with the trials that the folder holds, which count only if their scores are comparable."""
    if not (path / RECORD_FILE).exists():
        if taken := [name for name in _OUTPUTS if (path / name).exists()]:
            raise InputError(f"holds {', '.join(taken)} but no {RECORD_FILE}; choose another folder", path)
        return search
    earlier = load_search(path)
    if differences := _differences(earlier, search):
        raise InputError(f"holds another search: {'; '.join(differences)}. Choose another folder, or delete it", path)
    return replace(earlier, space=search.space, random=search.random, origin=search.origin)


class SearchFolder:
    """A search, saved after each trial."""

    def __init__(self, path: Path, search: Search) -> None:
        self.path, self._asked = path, search
        self.search = _continued(path, search)

    def add(self, values: Values, best_epoch: int | None, history: dict[str, list[float]]) -> None:
        """Keep a trial that has ended."""
        trial = Trial(len(self.search.finished) + 1, values, best_epoch, history)
        self.search = replace(
            self.search,
            finished=(*self.search.finished, trial),
            embedding_files=self.search.embedding_files | self._asked.embedding_files,
            environment=self._asked.environment,
        )
        self._save()
        outcome = "diverged" if trial.score is None else f"dev score {trial.score:.2f}"
        logger.info("trial %d of %d: %s: %s", len(self.search.trials), self.search.size, describe(values), outcome)

    def _save(self) -> None:
        # The record comes first. After a kill between these writes, the next run makes the rest from it.
        write_json(self.path / RECORD_FILE, self.search.to_json())
        write_text(self.path / _TRIALS, reports.trials_csv(self.search))
        write_text(self.path / _RANKING, reports.ranking(self.search))
        if self.search.best:
            write_text(self.path / _BEST, reports.best_settings(self.search.best, self.search.origin))
        else:
            (self.path / _BEST).unlink(missing_ok=True)
        for trial in self.search.trials:
            events = self.path / _LOGS / f"trial-{trial.number:03}"
            if trial.score is not None and not any(events.glob("events.*")):
                reports.write_events(trial, events)

    def finish(self) -> None:
        """Bring every output up to date, and drop what running trials kept."""
        self._save()
        with atomic_file(self.path / _CURVES) as draft:
            draw_curves(self.search).savefig(draft, dpi=90)
        shutil.rmtree(self.path / CHECKPOINTS, ignore_errors=True)


@contextmanager
def open_folder(path: Path, search: Search) -> Iterator[SearchFolder]:
    """Hold a new or earlier search's folder. The system frees the lock if the process is killed."""
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError("another search is running in this folder", path) from None
    with lock:
        yield SearchFolder(path, search)
