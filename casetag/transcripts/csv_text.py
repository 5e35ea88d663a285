"""RFC 4180's rows. The csv module does not say where a cell stands, or whether it had quotes."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from casetag import limits
from casetag.errors import InputError, LimitError
from casetag.lines import BYTE_ORDER_MARK, Line
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source

DELIMITERS = "\t,;|"

_INSIDE_QUOTES = pattern(r'(?:[^"]++|"")*+')
_OPENING_QUOTE = pattern(r' *"')


def _end_of(expected: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := expected.match(text, at)) else at


class Field(NamedTuple):
    """A cell as it is written, without its quotes, and its offset in the row."""

    raw: str
    at: int
    is_quoted: bool

    @property
    def value(self) -> str:
        return self.raw.replace('""', '"') if self.is_quoted else self.raw


class Row(NamedTuple):
    """One or more whole lines, from the line number `line`."""

    line: int
    source: str
    fields: list[Field]

    @property
    def values(self) -> list[str]:
        """Each cell, without the space round it."""
        return [(raw.replace('""', '"') if is_quoted else raw).strip() for raw, _, is_quoted in self.fields]


class Rows:
    """The rows of a source whose lines have their ends.

    Example:
        >>> [row.values for row in Rows(Source.of_text('1,"we met, sarah"\\n'), ",")]
        [['1', 'we met, sarah']]
    """

    def __init__(self, source: Source, delimiter: str, advice: str = "") -> None:
        self._source, self._delimiter, self._advice, self._width = source, delimiter, advice, 0
        self._lines, self._ahead = iter(source.rest()), deque[Line]()
        self._bare = re.compile(rf"[^{delimiter}\r\n]*")
        self._closing = re.compile(rf'" *(?=[{delimiter}\r\n]|$)')

    def _next_line(self) -> Line | None:
        return self._ahead.popleft() if self._ahead else next(self._lines, None)

    def _quoted(self, number: int, row: str, start: int) -> tuple[str, int, int] | None:
        """For a cell whose text is at `start`: the row with any more lines, and the ends of the text and the cell."""
        last, size, more = row, len(row), list[Line]()
        end = _end_of(_INSIDE_QUOTES, row, start)
        while end == len(last) and (line := self._next_line()):
            more.append(line)
            last, size = line[1], size + len(line[1])
            self._source.check_size("a row", size + 20 * len(more), number)
            end = _end_of(_INSIDE_QUOTES, last, 0)
        closing, lines = self._closing.match(last, end), [row, *(text for _, text in more)]
        # Many writers of TSV never quote, so there a quote is speech if it does not close, or runs over whole rows.
        are_rows = more and self._width > 1 and all(line.count("\t") == self._width - 1 for line in lines)
        if self._delimiter == "\t" and (are_rows or not closing):
            self._ahead.extendleft(reversed(more))
            return None
        if not closing:
            cause = "not valid CSV: a quote opens a cell here, and no quote closes it at the cell's end"
            raise self._source.error(cause + self._advice, number)
        return "".join(lines), size - len(last) + end, size - len(last) + closing.end()

    def __iter__(self) -> Iterator[Row]:
        for number, row in iter(self._next_line, None):
            fields, at = list[Field](), len(row) - len(row.lstrip(BYTE_ORDER_MARK))
            if '"' not in row:
                for raw in row[at:].rstrip("\r\n").split(self._delimiter, limits.ROW_COLUMNS):
                    fields.append(Field(raw, at, False))
                    at += len(raw) + 1
            while not fields or (row.startswith(self._delimiter, at - 1) and len(fields) <= limits.ROW_COLUMNS):
                opening = _OPENING_QUOTE.match(row, at)
                if opening and (quoted := self._quoted(number, row, opening.end())):
                    row, text_end, end = quoted
                    fields.append(Field(row[opening.end() : text_end], opening.end(), True))
                else:
                    end = _end_of(self._bare, row, at)
                    fields.append(Field(row[at:end], at, False))
                at = end + 1
            if len(fields) > limits.ROW_COLUMNS:
                cause = f"a row may have at most {limits.ROW_COLUMNS:,} columns; are the line ends missing?"
                raise LimitError(cause, self._source.name, number)
            self._width = max(self._width, len(fields))
            yield Row(number, row, fields)


def opening_rows(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    """The values of the rows that are not empty, in some lines that may end inside a cell or be no table at all."""
    rows = []
    with suppress(InputError):
        for row in Rows(Source(None, enumerate(f"{line}\n" for line in lines)), delimiter):
            rows += [row.values] if any(row.values) else []
    return rows
