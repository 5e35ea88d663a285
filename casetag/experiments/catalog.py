"""Every table by name."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from casetag.errors import SettingsError, check_choice
from casetag.experiments.charts import save_chart
from casetag.experiments.evidence import qualified
from casetag.experiments.kurniawan import tables as indonesian
from casetag.experiments.kuster import ner, pos, truecasing
from casetag.experiments.lab import Lab
from casetag.experiments.table import Table
from casetag.files import PathLike, atomic_file
from casetag.provenance import environment

logger = logging.getLogger(__name__)

_OF_CASING = {
    "table4": pos.table4,
    "table6": ner.table6,
    "table6-cased": ner.table6_cased,
    "table8": ner.table8,
    "table9": pos.table9,
    "table10": pos.table10,
    "table11": pos.table11,
}
TABLES = {
    "table1": truecasing.table1,
    **_OF_CASING,
    "idn-table1": indonesian.architectures,
    "idn-table2": indonesian.methods,
    "idn-table3": indonesian.features,
    "idn-casing": indonesian.casings,
    "idn-tries": indonesian.tries,
}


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
    seeds: int = 1,
) -> Table:
    """Make one of `TABLES`, and write it into `out`. Its models are kept there too, so a second run goes on.

    Args:
        profile: "quick", "cpu" or "paper".
        corpus: A corpus by name, in place of the table's own.
        embeddings: Each `KIND[:SOURCE]`, in place of the model's pretrained ones; for table9, columns to fill in.
        settings: Values by name for every model, such as a search's best.
        truecaser: A zoo name or folder for the TT and TA rows; by default the paper's character model.
        only: The rows to run; by default all.
        jobs: How many models to train side by side, in processes that divide the cores and GPUs.
        seeds: How many times to train each network. A cell is then the mean, with the standard deviation.

    Example:
        >>> reproduce("table4", profile="quick", only=["cased", "both"])["average"]["both"]
    """
    check_choice("table", name, TABLES)
    lab = Lab(Path(out), profile, corpus, tuple(embeddings), settings or {}, truecaser, tuple(only), jobs, seeds)
    chosen = [option for option in ("corpus", "embeddings", "truecaser") if getattr(lab, option)]
    if chosen and name not in _OF_CASING:
        raise SettingsError(f"{name} has no choice of {chosen[0]}")
    # Taken first, since the code that runs is the code that was here at the start.
    record = environment()
    table = qualified(TABLES[name](lab), lab.records, seeds)
    record |= {"command": lab.command(name), "runs": lab.records}
    setup = {
        "command": f"`{record['command']}`",
        "commit": record["commit"],
        "profile": profile,
        "seeds": f"{seeds}; a cell is their mean ± standard deviation" if seeds > 1 else "1",
        **table.setup,
        "settings": ", ".join(lab.assignments),
    }
    table = replace(table, setup={key: value for key, value in setup.items() if value}, record=record)
    with atomic_file(lab.out / f"{name}.png") as draft:
        save_chart(table, draft)
        table.save(lab.out / name)
    logger.info("wrote %s.csv, .md, .png and .json", lab.out / name)
    return table
