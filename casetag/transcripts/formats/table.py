"""Some columns of a CSV or TSV file."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, zip_longest
from typing import NamedTuple

from casetag.text.edits import apply
from casetag.transcripts.cells import BREAK, LINE, SPACE, Cell, Item, Record, spoken
from casetag.transcripts.csv_text import DELIMITERS, Row, Rows, opening_rows
from casetag.transcripts.fields import (
    NOWHERE,
    FieldError,
    Where,
    guess_unit,
    has_times,
    is_prose,
    is_text,
    roles,
    text_fields,
    unit_of,
    where,
)
from casetag.transcripts.formats.base import Format
from casetag.transcripts.parts import Part, joined
from casetag.transcripts.patching import Outcome, Splice
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import OPENING_LINES, Source, bare
from casetag.transcripts.times import seconds, written_like

_DOUBLED_QUOTE = pattern('""')
_OPENS = pattern(' *"')
_FORMULA = pattern(r"\s*(?:[=@]|[-+](?![\d.,]+%?\.?$))")
_NAME = pattern(r"(?:[^\W\d]|#)[\w#.:/()%?-]*(?: [\w#.:/()%?-]+){0,3}|")
_USUAL_NAME = pattern(
    r"(?:.*[_ ])?(?:id|text|transcript|transcription|sentence|utterance|message|content|body|comment|review|query"
    r"|title|description|label|name|date|words?|tokens?|reply|response|answer|question)(?:[_ ].*)?"
)
#: A row under no header opens with a number or a file's name, and a delimiter as no writer of prose puts it.
_BARE_ROW = (
    r"""(?:(?:\d+(?:\.\d+)?|[\w./-]+\.(?:wav|flac|mp3)|"[^"]*")"""
    r"""(?:[\t;|]|,(?!\d{3}(?:,\d{3})*[^\d,.]|[ ]\D)|,[ ](?="))|[^\s,;]*+(?:[,;]-?\d*\.\d++){2})"""
)


class Layout(NamedTuple):
    """A table's delimiter, its header, which is empty if it has none, and its first rows."""

    delimiter: str
    names: list[str]
    rows: list[list[str]]


def _is_header(names: Sequence[str]) -> bool:
    return any(names[1:] or names) and all(len(name) <= 40 and _NAME.fullmatch(name) for name in names)


def _is_usual(names: Sequence[str]) -> bool:
    return bool(roles(tuple(names))) or any(_USUAL_NAME.fullmatch(name.lower()) for name in names)


def find_layout(lines: Sequence[str], *, is_sure: bool) -> Layout | None:
    """The layout of some opening lines. Unless it `is_sure` that they are a table, prose with commas has none."""
    for delimiter in DELIMITERS:
        rows = opening_rows(lines, delimiter)
        for at, names in enumerate(rows[: 5 if is_sure else 1]):
            below = [row for row in rows[at + 1 :] if len(row) == len(names)]
            if sum(map(bool, names)) < 2 or not below or 3 * len(below) < 2 * len(rows[at + 1 :]):
                continue
            is_wide = len(names) > 2 and len(below) > 1 and not any(map(is_prose, names))
            if _is_header(names) and (is_sure or (f"{delimiter} " not in lines[0] and (is_wide or _is_usual(names)))):
                return Layout(delimiter, names, below)
            if is_sure or (len(below) == len(rows) - 1 and re.match(_BARE_ROW, lines[0]) and _has_key(names, below)):
                return Layout(delimiter, [], [names, *below])
    return None


def _has_key(first: list[str], others: list[list[str]]) -> bool:
    """Whether every row opens as the first does: all with a number, or all with something else."""
    return len({seconds(row[0]) is None for row in [first, *others]}) == 1


def _likeliest(source: Source) -> str:
    """The delimiters, of which the first is that of a table with one column."""
    return DELIMITERS if source.suffix == ".tsv" else ",\t;|"


def _any_layout(lines: Sequence[str], delimiters: str) -> Layout:
    """The layout of what must be a table, though it may have one column or one row."""
    if layout := find_layout(lines, is_sure=True):
        return layout
    delimiter = max(delimiters, key=lambda one: lines[0].count(one) if lines else 0)
    rows = opening_rows(lines, delimiter)
    has_header = bool(rows) and _is_header(rows[0]) and not any(map(is_prose, rows[0]))
    return Layout(delimiter, rows[0], rows[1:]) if has_header else Layout(delimiter, [], rows)


def _column(names: Sequence[str], field: str) -> int | None:
    folded = [name.lower() for name in names]
    return names.index(field) if field in names else folded.index(field.lower()) if field.lower() in folded else None


def _layout_with(source: Source) -> Layout:
    """The layout whose header has a field that was asked for, reading no further than that header."""
    for line in source.opening() if not all(map(str.isdecimal, source.fields)) else ():
        rows = [(delimiter, row) for delimiter in _likeliest(source) for row in opening_rows([line], delimiter)]
        for delimiter, names in sorted(rows, key=lambda pair: -len(pair[1])):
            if all(field.isdecimal() or _column(names, field) is not None for field in source.fields):
                return Layout(delimiter, names, [])
    return _any_layout(list(source.opening()), _likeliest(source))


def _columns(source: Source, layout: Layout) -> list[int]:
    """The columns of the fields that were asked for, by their names or by their numbers from 1."""
    width = max(map(len, [layout.names, *layout.rows]))
    numbers = [str(at + 1) for at in range(width)]
    found = {field: _column(numbers if field in numbers else layout.names, field) for field in source.fields}
    missing = [field for field, column in found.items() if column is None]
    if missing or not found:
        labels = [name or number for number, name in zip_longest(numbers, layout.names)]
        pairs = (pair for row in layout.rows for pair in zip(labels, row, strict=False))
        raise FieldError(text_fields(pairs), missing[0] if missing else None, source.name)
    return sorted({column for column in found.values() if column is not None})


def _made_up_names(rows: Sequence[list[str]]) -> list[str]:
    """Names for columns that have none. The first two are times if each row starts where the one before has ended."""
    names = [str(at + 1) for at in range(max(map(len, rows), default=0))]
    times = [seconds(value) for row in rows for value in [*row, ""][:2]]
    known = [time for time in times if time is not None]
    if len(names) > 2 and len(rows) > 1 and len(known) == len(times):
        in_order = sum(earlier <= later for earlier, later in pairwise(known))
        if in_order >= 0.9 * (len(known) - 1) and known[0] < known[1]:
            names[:2] = "start", "end"
    return names


class Table(Format):
    """Each cell of the chosen columns is a text of its own, unless its row has a start and an end time."""

    name, title, suffixes = "csv", "a table", (".csv", ".tsv", ".psv", ".tab")
    sign = pattern(rf"""{_BARE_ROW}|sep=.$|"?[\w#][^,;|\t]{{0,40}}[,;|\t](?![ ])|[,;]\w""")
    takes_fields = is_table = True

    def __init__(self) -> None:
        self._delimiter, self._names, self._unit = ",", tuple[str, ...](), 1

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        first = next(source.opening())
        headers = (row for delimiter in DELIMITERS for row in opening_rows([first], delimiter) if len(row) > 1)
        may_be_header = any(_is_header(row) and (len(row) > 2 or _is_usual(row)) for row in headers)
        if not (may_be_header or re.match(_BARE_ROW, first)):
            return first.startswith("sep=")
        layout = find_layout(list(source.opening()), is_sure=False)
        return layout is not None and len(layout.rows) + 1 >= len(title)

    def read(self, source: Source) -> Iterator[Part]:
        if next(source.opening(), None) is None:
            return joined((Record(line, number) for number, line in source.rest()), self)
        layout = _layout_with(source)
        self._delimiter, self._names = layout.delimiter, tuple(layout.names or _made_up_names(layout.rows))
        return joined(self._records(source, layout.names, _columns(source, layout)), self)

    def _records(self, source: Source, header: list[str], columns: list[int]) -> Iterator[Record]:
        rows = iter(Rows(source, self._delimiter))
        is_below = not header
        while not is_below:
            if (row := next(rows, None)) is None:
                raise source.error("the header of this table cannot be read")
            yield Record(row.source, row.line)
            if is_below := opening_rows([bare(row.source)], self._delimiter) == [header]:
                header = row.values  # With any empty names at its end.
        opening = list(islice(rows, OPENING_LINES)) if has_times(self._names) else []
        samples = ((*where(self._named(row.values))[1:3], "".join(row.values[columns[0] :][:1])) for row in opening)
        self._unit = guess_unit(samples)

        count = 0
        for row in chain(opening, rows):
            record, values = Record(row.source, row.line), row.values
            if values != header and any(values):
                if header and any(values[len(header) :]):
                    advice = f"a cell with {self._delimiter!r} in it needs quotes"
                    raise source.error(f"{len(values)} cells under {len(header)} names; {advice}", row.line)
                count += 1
                place = where(self._named(values), NOWHERE, self._unit)
                record.is_closed = place[2] is None
                record.speech = spoken(self._cells(row, columns, count, place))
            yield record

    def _named(self, values: Sequence[str]) -> dict[str, str]:
        return dict(zip(self._names, values, strict=False))

    def _cells(self, row: Row, columns: list[int], number: int, place: Where) -> Iterator[Cell]:
        speaker, start, end, channel, recording = place
        named = self._named(row.values)
        # A row with no times stands for more than its text, and stays.
        item = None if end is None else Item(row.source[0] == "\ufeff", len(row.source), None, start, end, times_at=0)
        for column in columns:
            if column < len(row.fields) and (item or is_text(row.fields[column].value.strip())):
                raw, at, is_quoted = row.fields[column]
                name = "".join(self._names[column : column + 1])
                is_word = name.lower() in ("word", "token")
                cell = Cell(raw, at, item, number, speaker or channel, start, end)
                cell.joint, cell.recording = BREAK if end is None else SPACE if is_word else LINE, recording
                cell.channel, cell.is_guess, cell.detail = f"{column} {channel}", is_word, is_quoted
                cell.columns = {other: value for other, value in named.items() if other != name}
                yield cell.decode(_DOUBLED_QUOTE, lambda _: '"') if is_quoted else cell

    def escaped(self, text: str, record: Record, cell: Cell) -> str:
        return text.replace('"', '""') if cell.detail else text

    def splices(self, record: Record, outcome: Outcome) -> Iterator[Splice]:
        """A cell that gains a delimiter or an opening quote gains quotes, and none becomes a formula."""
        splices = list(super().splices(record, outcome))
        for cell in (cell for cell in record.speech if cell in outcome.edits and cell not in outcome.emptied):
            new, is_quoted = apply(cell.text, outcome.edits[cell]), cell.detail
            if is_formula := _FORMULA.match(new) and not _FORMULA.match(cell.text):
                new = f"'{new}"
            needs_quotes = self._delimiter in new or (_OPENS.match(new) and not _OPENS.match(cell.text))
            if is_formula or (needs_quotes and not is_quoted):
                start, end = cell.at, cell.written(len(cell.text) - 1, len(cell.text))[-1].end
                new = new.replace('"', '""')
                splices = [one for one in splices if not start <= one[0] <= one[1] <= end]
                splices.append((start, end, new if is_quoted else f'"{new}"'))
        return iter(splices)

    def retime(self, record: Record, item: Item, start: float | None, end: float | None) -> Iterator[Splice]:
        row = next(iter(Rows(Source.of_text(record.source), self._delimiter)))
        fields = dict(zip(self._names, row.fields, strict=False))
        for role in roles(self._names):
            if end is not None and role.kind in ("end", "duration") and role.name in fields:
                raw, at, _ = fields[role.name]
                time = end - (item.start_time or 0) * (role.kind == "duration")
                yield at, at + len(raw), written_like(raw, round(time * unit_of(role, raw, self._unit), 6))
