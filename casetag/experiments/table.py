"""A table of results: our figures beside published ones, with what it takes to judge and repeat them."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from statistics import mean, stdev
from typing import Any, Self

from casetag import grids
from casetag.errors import InputError
from casetag.files import PathLike, atomic_file, read_json
from casetag.metrics.bootstrap import Difference

FORMAT = 2
OURS = "casetag"
NOT_RUN = "not run"


@dataclass(frozen=True)
class Column:
    """A figure for each row. `None` stands for one that could not be run; a row that has none is left out.

    Columns of one `panel` are charted together, and one with no panel is not charted.
    `source` is who measured it. Only a column with a `key` goes into the CSV file.
    With several seeds a figure is their mean, and `deviations` has their sample standard deviation.
    """

    title: str
    values: Mapping[str, float | None]
    key: str = ""
    panel: str = ""
    source: str = OURS
    deviations: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of_seeds(cls, title: str, figures: Mapping[str, Sequence[float]], key: str = "", panel: str = "") -> Self:
        """From each row's figure under each seed. A row that has none was not run."""
        values = {row: mean(by_seed) if by_seed else None for row, by_seed in figures.items()}
        deviations = {row: stdev(by_seed) for row, by_seed in figures.items() if len(by_seed) > 1}
        return cls(title, values, key, panel, deviations=deviations)

    def cell(self, row: str) -> str:
        """A row's figure as a reader sees it."""
        if row in self.values and self.values[row] is None:
            return NOT_RUN
        return " ± ".join(filter(None, (_figure(self.values.get(row)), _figure(self.deviations.get(row)))))


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def published(source: str, title: str, values: Mapping[str, float], panel: str = "") -> Column:
    """A column of figures from a paper."""
    return Column(f"{title} (published)", values, panel=panel, source=source)


@dataclass(frozen=True)
class Verdict:
    """What the differences in `evidence`, each in points with its 95% interval, say of a claim.

    `basis` says what the outcome rests on, such as "of one seed".
    """

    claim: str
    outcome: str
    evidence: list[str]
    basis: str = ""

    def lines(self) -> list[str]:
        """In Markdown."""
        basis = f" ({self.basis})" if self.basis else ""
        return [f"**{self.outcome.capitalize()}{basis}:** {self.claim}", "", *(f"- {line}" for line in self.evidence)]

    @classmethod
    def judge(cls, claim: str, differences: Mapping[str, Difference]) -> Self:
        """The claim is that every difference is above zero."""
        if any(difference.high < 0 for difference in differences.values()):
            outcome = "contradicted"
        elif differences and all(difference.low > 0 for difference in differences.values()):
            outcome = "supported"
        else:
            outcome = "undecided"
        evidence = [f"{name}: {difference}" for name, difference in differences.items()]
        return cls(claim, outcome, evidence or ["the rows that it compares were not all run"])


@dataclass(frozen=True)
class Table:
    """`index` says what the rows are. `setup` names the profile, corpus and embedding, and `record` each training."""

    title: str
    index: str
    rows: list[str]
    columns: list[Column]
    setup: dict[str, str]
    verdicts: list[Verdict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    record: dict[str, Any] = field(default_factory=dict, repr=False)

    def __getitem__(self, key: str) -> Mapping[str, float | None]:
        """The figures of the CSV column of that name, by row."""
        return {column.key: column.values for column in self.columns if column.key}[key]

    def beside(self, other: "Table") -> "Table":
        """The figures of this run's rows, each next to the same figure of another run of the table."""
        theirs = {column.title: column for column in other.columns if column.source == OURS}
        pairs = [(one, theirs[one.title]) for one in self.columns if one.source == OURS and one.title in theirs]
        columns = [
            replace(column, title=f"{column.title} ({table.setup['profile']})", key="")
            for pair in pairs
            if any(pair[0].values.get(row) is not None for row in self.rows)
            for column, table in zip(pair, (self, other), strict=True)
        ]
        setup = {table.setup["profile"]: table.setup["corpus"] for table in (self, other)}
        return Table(self.title, self.index, self.rows, columns, setup)

    def to_csv(self) -> str:
        """Our main figures, and then any deviations between seeds. One that was not run is an empty cell."""
        keyed = [column for column in self.columns if column.key]
        columns = {column.key: column.values for column in keyed}
        columns |= {f"{column.key}_deviation": column.deviations for column in keyed if column.deviations}
        body = ([row, *(_figure(values.get(row)) for values in columns.values())] for row in self.rows)
        return grids.to_csv([[self.index, *columns], *body])

    def _grid_of(self, columns: Sequence[Column]) -> list[str]:
        body = ([row, *(column.cell(row) for column in columns)] for row in self.rows)
        return grids.to_markdown([[self.index, *(column.title for column in columns)], *body], labels=1)

    def to_markdown(self) -> str:
        """Everything but the record."""
        return self._markdown([self._grid_of(self.columns)])

    def to_text(self) -> str:
        """The same, with the published columns under ours, to fit a terminal."""
        parts = ([column for column in self.columns if (column.source == OURS) == ours] for ours in (True, False))
        return self._markdown([self._grid_of(columns) for columns in parts if columns])

    def _markdown(self, tables: list[list[str]]) -> str:
        blocks = [
            [f"## {self.title}"],
            [f"- **{name}:** {value}" for name, value in self.setup.items()],
            *tables,
            *(verdict.lines() for verdict in self.verdicts),
            *([note] for note in self.notes),
        ]
        return "\n\n".join("\n".join(block) for block in blocks) + "\n"

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def save(self, stem: PathLike) -> None:
        """Write `stem` with each of the endings .csv, .md and .json. None is replaced until all are written."""
        record = json.dumps({"format": FORMAT, **asdict(self)}, indent=1) + "\n"
        with ExitStack() as drafts:
            for ending, text in (("csv", self.to_csv()), ("md", self.to_markdown()), ("json", record)):
                drafts.enter_context(atomic_file(f"{stem}.{ending}")).write_text(text, encoding="utf-8")

    @classmethod
    def load(cls, file: PathLike) -> Self:
        """Read the JSON file that `save` wrote."""
        saved = read_json(file)
        try:
            if saved.pop("format") > FORMAT:
                raise InputError("this table is of a newer format; upgrade casetag", file)
            columns = [Column(**column) for column in saved["columns"]]
            return cls(**saved | {"columns": columns, "verdicts": [Verdict(**one) for one in saved["verdicts"]]})
        except (KeyError, TypeError, AttributeError):
            raise InputError("not a table that casetag saved", file) from None
