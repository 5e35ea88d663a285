"""Tables with a whole sentence in each row, as pandas, Hugging Face's datasets and annotation tools save them."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from casetag.corpora.formats.jsonl import DECODER
from casetag.corpora.formats.labels import TOKEN_NAMES, choose_labels, most, plain_name
from casetag.corpora.formats.layout import SENTENCE_ID, Row, cells_at
from casetag.corpora.formats.records import TEXT_NAMES, Record, read_records
from casetag.corpora.formats.source import Source
from casetag.text.sentence import Sentence

#: A footnote's `[1]` is a token, and no list.
LIST = re.compile(r"""\[\s*(?:['"{(\[]|[^\s,\]]+,?\s).*\]""", re.DOTALL)

_ITEM = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\d++)(\s++(?=['"\d]))?""")


def has_sentence_rows(header: list[str], rows: list[list[str]]) -> bool:
    """Whether a column holds lists, or the header names a column of running text and none of single tokens."""
    if _list_columns(rows):
        return True
    names = {plain_name(name): cells_at(rows, at) for at, name in enumerate(header)}
    wordy = {name for name, cells in names.items() if cells and not most(cells, _is_word_or_id)}
    return not wordy.isdisjoint(TEXT_NAMES) and wordy.intersection(TEXT_NAMES) >= names.keys() & TOKEN_NAMES


def _is_word_or_id(cell: str) -> bool:
    return " " not in cell or SENTENCE_ID.fullmatch(cell) is not None


def read_sentence_rows(
    source: Source, rows: Iterable[Row], header: list[str], opening: list[Row]
) -> Iterator[Sentence]:
    """Read the rows under the header, each as a record. `opening` is the first of them."""
    lists = _list_columns([cells for _, cells in opening])
    if not header and not any(map(_is_bracketed, opening[0][1])):
        (header_line, header), *opening = opening
        rows = (row for row in rows if row[0] > header_line)
    names = _names(source, header, lists, opening)

    def record(line: int, cells: list[str]) -> Record:
        if any(cell.strip() for cell in cells[len(names) :]):
            raise source.error(f"the row has {len(cells)} columns where most have {len(names)}", line)
        cells = [cell.strip() for cell in cells]
        return {
            name: _parse_list(source, cell, line) if at in lists or cell == "[]" else cell
            for at, (name, cell) in enumerate(zip(names, cells, strict=False))
        }

    filled = (row for row in rows if "".join(row[1]).strip() and row[1] != header)
    return read_records(source, ((line, record(line, cells)) for line, cells in filled))


def _list_columns(rows: list[list[str]]) -> list[int]:
    """The first row may be a header."""
    width = max(map(len, rows[:2]), default=0)
    body = rows if len(rows) < 2 or any(map(LIST.fullmatch, rows[0])) else rows[1:]
    columns = (list(filter(None, cells_at(body, at))) for at in range(width))
    return [at for at, cells in enumerate(columns) if any(map(LIST.fullmatch, cells)) and most(cells, _is_bracketed)]


def _is_bracketed(cell: str) -> bool:
    return len(cell) > 1 and cell[0] + cell[-1] == "[]"


def _names(source: Source, header: list[str], lists: list[int], opening: list[Row]) -> list[str]:
    """Each column's key. Where no name says which holds the sentence, the first list does, or else the first column."""
    line, first = opening[0]
    names = list(header) or [str(at + 1) for at in range(max(len(cells) for _, cells in opening))]
    if isinstance(source.column, int) and source.column <= len(names):
        source.column = names[source.column - 1]
    for at, name in enumerate(names):
        if plain_name(name) == "sentence" and most(
            cells_at((cells for _, cells in opening), at), SENTENCE_ID.fullmatch
        ):
            names[at] = "id"
    if any(plain_name(name) in (*TOKEN_NAMES, *TEXT_NAMES) for name in names):
        return names
    tokens_at, *others = lists if len(lists) > 1 else [0, *lists]
    names[tokens_at] = "tokens" if tokens_at in lists else "text"
    if not header and (source.column is None or str(source.column).isalpha()):
        rows = [[_parse_list(source, cell, line) for cell in cells_at([first], at)] for at in others]
        columns = {at: list(map(str, row[0])) for at, row in zip(others, rows, strict=True)}
        size = min(map(len, columns.values()))
        chosen = choose_labels(source, source.wants_spans, {at: columns[at][:size] for at in others}, [""] * size, line)
        names[others[-1] if chosen is None else chosen] = "tags"
    return names


def _parse_list(source: Source, cell: str, line: int) -> Any:
    """A list as JSON, Python or NumPy prints it."""
    with suppress(ValueError, RecursionError):
        return DECODER.decode(cell or "[]")
    # NumPy prints no commas, and Python would join such strings into one.
    literal = _ITEM.sub(lambda match: match[1] + "," * bool(match[2]), cell)
    try:
        with warnings.catch_warnings(action="ignore"):
            return DECODER.decode(json.dumps(ast.literal_eval(literal)))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        raise source.error(f"{cell[:40]!r} is not a whole list, such as ['Ada', 'left']", line) from None
