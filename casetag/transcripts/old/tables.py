"""One column of a CSV or TSV file."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from casetag.errors import InputError
from casetag.lines import BYTE_ORDER_MARK, Line
from casetag.transcripts.old.fields import FieldError, Places, is_prose, is_text, role, text_fields
from casetag.transcripts.speech import BREAK, Part, Place, Source, Stretch, end_of, joined, trimmed

#: How many lines are searched for the header, and for the fields that hold text.
OPENING_LINES = 20

_DELIMITERS = "\t,;|"
_INSIDE_QUOTES = re.compile(r'(?:[^"]++|"")*+')
_OPENING_QUOTE = re.compile(r' *"')
_DOUBLED_QUOTE = re.compile('""')
_NAME = re.compile(r"(?:[^\W\d]|#)[\w#.:/()%-]*(?: [\w#.:/()%-]+){0,3}|")
_USUAL_NAME = re.compile(
    r"(?:.*[_ ])?(?:id|text|transcript|transcription|sentence|utterance|message|content|body|comment|review|query"
    r"|title|description|label|name|date)(?:[_ ].*)?"
)
#: A table with one of these columns is a corpus.
_TOKENS = frozenset(("word", "words", "token", "tokens", "form"))


class _Cell(NamedTuple):
    raw: str
    at: int
    is_quoted: bool

    @property
    def value(self) -> str:
        return (self.raw.replace('""', '"') if self.is_quoted else self.raw).strip()


class _Row(NamedTuple):
    line: int
    source: str
    cells: list[_Cell]

    @property
    def values(self) -> list[str]:
        return [cell.value for cell in self.cells]


class _Rows:
    """RFC 4180's rows. The csv module does not say where a cell stands, or whether it had quotes."""

    def __init__(self, source: Source, delimiter: str) -> None:
        self._source, self._delimiter, self._width = source, delimiter, 0
        self._ahead: deque[Line] = deque()
        self._bare = re.compile(rf"[^{delimiter}\r\n]*")
        self._closing = re.compile(rf'" *(?=[{delimiter}\r\n]|$)')

    def _next_line(self) -> Line | None:
        return self._ahead.popleft() if self._ahead else next(self._source.lines, None)

    def _quoted(self, number: int, row: str, start: int) -> tuple[str, int, int] | None:
        """For a cell whose text is at `start`: the row with any more lines, and the ends of the text and the cell."""
        last, size, more = row, len(row), list[Line]()
        end = end_of(_INSIDE_QUOTES, row, start)
        while end == len(last) and (line := self._next_line()):
            more.append(line)
            last, size = line[1], size + len(line[1])
            self._source.check_size("a row", size, number)
            end = end_of(_INSIDE_QUOTES, last, 0)
        closing, lines = self._closing.match(last, end), [row, *(text for _, text in more)]
        # Many writers of TSV never quote, so there a quote is speech if it does not close, or runs over whole rows.
        are_rows = more and self._width > 1 and all(line.count("\t") == self._width - 1 for line in lines)
        if self._delimiter == "\t" and (are_rows or not closing):
            self._ahead.extendleft(reversed(more))
            return None
        if not closing:
            raise self._source.error("a quote opens a cell here, and no quote closes it at the cell's end", number)
        return "".join(lines), size - len(last) + end, size - len(last) + closing.end()

    def __iter__(self) -> Iterator[_Row]:
        for number, row in iter(self._next_line, None):
            cells, at = list[_Cell](), len(row) - len(row.lstrip(BYTE_ORDER_MARK))
            while not cells or row.startswith(self._delimiter, at - 1):
                opening = _OPENING_QUOTE.match(row, at)
                if opening and (quoted := self._quoted(number, row, opening.end())):
                    row, text_end, end = quoted
                    cells.append(_Cell(row[opening.end() : text_end], opening.end(), True))
                else:
                    end = end_of(self._bare, row, at)
                    cells.append(_Cell(row[at:end], at, False))
                at = end + 1
            self._width = max(self._width, len(cells))
            yield _Row(number, row, cells)


def _opening_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    rows = []
    # The lines may end inside a cell, and the delimiter may be the wrong one.
    with suppress(InputError):
        for row in _Rows(Source(None, enumerate(lines)), delimiter):
            rows += [row.values] if any(row.values) else []
    return rows


def _is_header(names: list[str], *, is_usual: bool) -> bool:
    is_named = len(names) > 1 and names[1] != "" and all(len(name) <= 40 and _NAME.fullmatch(name) for name in names)
    return is_named and (not is_usual or any(role(name) or _USUAL_NAME.fullmatch(name.lower()) for name in names))


def may_open_table(line: str) -> bool:
    """Whether a line is a header with a usual name in it, and no prose with commas."""
    rows = (row for delimiter in _DELIMITERS for row in _opening_rows([line], delimiter))
    return ", " not in line and any(_is_header(row, is_usual=True) for row in rows)


def _layout(lines: list[str], name: str | None) -> tuple[str, list[str], list[list[str]]] | None:
    """The delimiter, the header, which is empty if there is none, and the rows under it."""
    has_suffix = (name or "").lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    for delimiter in _DELIMITERS:
        rows = _opening_rows(lines, delimiter)
        is_sure = has_suffix or not any(f"{delimiter} " in line for line in lines[:1])
        for at, names in enumerate(rows[:5] if is_sure else []):
            below = [row for row in rows[at + 1 :] if len(row) == len(names)]
            is_table = len(names) > 1 and below and 3 * len(below) >= 2 * len(rows[at + 1 :])
            is_plain = has_suffix or (len(names) > 2 and len(below) > 1 and not any(map(is_prose, names)))
            if is_table and _is_header(names, is_usual=not is_plain):
                if has_suffix or not any(f"{delimiter} ".join(names[:2]) in line for line in lines):
                    return delimiter, names, below
            elif is_table and has_suffix and sum(map(bool, names)) > 1:
                return delimiter, [], [names, *below]
    return None


def is_table(lines: list[str], name: str | None) -> bool:
    """Whether these opening lines are a table with prose in it, which a table of tokens is not."""
    _, names, rows = _layout(lines, name) or ("", [], [])
    has_prose = any(2 * sum(map(is_prose, column)) >= len(column) for column in zip(*rows, strict=True))
    return has_prose and not _TOKENS & {name.lower() for name in names}


def _column(names: list[str], field: str) -> int | None:
    folded = [name.lower() for name in names]
    return names.index(field) if field in names else folded.index(field.lower()) if field.lower() in folded else None


def _named(line: str, field: str | None) -> tuple[str, list[str], int] | None:
    """The delimiter, the names and the field's column, if this line is a header that has the field."""
    if not field or field.isdecimal():
        return None
    rows = [(delimiter, row) for delimiter in ",\t;|" for row in _opening_rows([line], delimiter)]
    for delimiter, names in sorted(rows, key=lambda pair: -len(pair[1])):
        if (column := _column(names, field)) is not None:
            return delimiter, names, column
    return None


def _numbered(source: Source, lines: list[str]) -> tuple[str, list[str], int]:
    """As `_named`, for a field that is a column's number. Any other gets the error that lists the fields."""
    field = source.field or ""
    name = source.name if _layout(lines, source.name) else ".csv"
    delimiter, names, below = _layout(lines, name) or (",", [], _opening_rows(lines, ","))
    if field.isdecimal() and 0 < int(field[:9]) <= max(map(len, below), default=0):
        return delimiter, names, int(field) - 1
    pairs = (
        (names[at] if names and names[at] else str(at + 1), value) for row in below for at, value in enumerate(row)
    )
    raise FieldError(text_fields(pairs), source.field, source.name)


def _records(source: Source) -> Iterator[Part]:
    opening: list[Line] = []
    found = None
    for line in islice(source.lines, OPENING_LINES):
        opening.append(line)
        if found := _named(line[1], source.field):
            break
    delimiter, names, column = found or _numbered(source, [text for _, text in opening])
    places, count, is_below = Places(), 0, not names
    for row in _Rows(Source(source.name, chain(opening, source.lines)), delimiter):
        part, values = Part(row.source, row.line), row.values
        if values == names:
            is_below = True
        elif is_below and any(values):
            count += 1
            if names and any(values[len(names) :]):
                cause = f"{len(values)} cells under {len(names)} names; a cell with {delimiter!r} in it needs quotes"
                raise source.error(cause, row.line)
            if column < len(values):
                place = places.of(dict(zip(names, values, strict=False)), Place(count), values[column])
                part.is_closed = place.end_time is None
                if is_text(values[column]) or not part.is_closed:
                    part.speech = _speech(row.cells[column], place, delimiter, BREAK if part.is_closed else " ")
        yield part


def _speech(cell: _Cell, place: Place, delimiter: str, joint: str) -> list[Stretch]:
    if cell.is_quoted:
        stretch = Stretch.escaped(cell.raw, cell.at, place, _DOUBLED_QUOTE, lambda _: '"')
    else:
        stretch = Stretch.verbatim(cell.raw, cell.at, place)
        stretch.bare_cell = (0, len(cell.raw)) if delimiter == "," else None
    stretch.joint = joint
    return trimmed([stretch])


def read_table(source: Source) -> Iterator[Part]:
    """The cells of the chosen column. Each is a text of its own, unless its row has a start and an end time."""
    return joined(_records(source))
