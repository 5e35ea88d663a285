"""Every table by name."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from casetag.errors import SettingsError, check_choice
from casetag.experiments.charts import chart
from casetag.experiments.kurniawan import tables as indonesian
from casetag.experiments.kuster import ner, pos, truecasing
from casetag.experiments.lab import Lab
from casetag.experiments.table import Table
from casetag.files import PathLike, atomic_file
from casetag.provenance import environment

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """A table's function, and the options that it heeds beside `profile`, `settings` and `only`."""

    build: Callable[[Lab], Table]
    options: tuple[str, ...] = ()


_ALL = ("corpus", "embeddings", "truecaser")
TABLES = {
    "table1": Entry(truecasing.table1),
    "table4": Entry(pos.table4, _ALL),
    "table6": Entry(ner.table6, _ALL),
    "table8": Entry(ner.table8, _ALL),
    "table9": Entry(pos.table9, _ALL),
    "table10": Entry(pos.table10, _ALL),
    "table11": Entry(pos.table11, _ALL),
    "idn-table1": Entry(indonesian.architectures),
    "idn-table2": Entry(indonesian.methods),
    "idn-table3": Entry(indonesian.features),
    "idn-casing": Entry(indonesian.casings),
    "idn-tries": Entry(indonesian.tries),
}


def save(table: Table, stem: Path) -> None:
    """Write a table as CSV, Markdown, JSON and a chart."""
    with atomic_file(f"{stem}.png") as draft:
        chart(table).savefig(draft, dpi=100)
        table.save(stem)


def reproduce(
    name: str,
    *,
    out: PathLike = "out",
    profile: str = "cpu",
    corpus: str | None = None,
    embeddings: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    truecaser: str | None = None,
    only: Sequence[str] = (),
    jobs: int = 1,
) -> Table:
    """Make one of `TABLES`, and write it into `out`. Its models are kept there too, so a second run goes on.

    Args:
        profile: "quick", "cpu" or "paper".
        corpus: A corpus by name, in place of the table's own.
        embeddings: Each `KIND[:SOURCE]`, in place of the model's pretrained ones; for table9, columns to fill in.
        settings: Values by name for every model, such as a search's best.
        truecaser: A zoo name or folder for the TT and TA rows; by default the paper's character model.
        only: The rows to run; by default all.
        jobs: How many models to train side by side, each in a process with one thread.
    """
    check_choice("table", name, TABLES)
    lab = Lab(Path(out), profile, corpus, tuple(embeddings), settings or {}, truecaser, tuple(only), jobs)
    if unused := [option for option in _ALL if getattr(lab, option) and option not in TABLES[name].options]:
        raise SettingsError(f"{name} has no choice of {unused[0]}")
    table = TABLES[name].build(lab)
    changed = {"settings": ", ".join(f"{key}={value}" for key, value in lab.settings.items())} if settings else {}
    record = environment() | {"runs": lab.runs.records}
    table = replace(table, setup={"profile": profile, **table.setup, **changed}, record=record)
    save(table, lab.out / name)
    logger.info("wrote %s.csv, .md, .png and .json", lab.out / name)
    return table
