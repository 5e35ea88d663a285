"""Tables with one token in each row: column files, and the CSV that spreadsheets save."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import dropwhile

from casetag import limits
from casetag.corpora.formats.labels import TOKEN_NAMES, is_span_tag, looks_like_tag, most, plain_name
from casetag.corpora.formats.layout import (
    DOCUMENT_START,
    RANGE,
    Layout,
    Row,
    cells_at,
    find_layout,
    is_comment,
    is_header,
)
from casetag.corpora.formats.sentence_rows import has_sentence_rows, read_sentence_rows
from casetag.corpora.formats.source import Source, split_spaces
from casetag.errors import InputError, LimitError
from casetag.lines import Line
from casetag.text.sentence import Sentence
from casetag.transcripts.csv_text import Rows

_TITLE_ROWS = 20
_SUSPICIOUS_TOKENS = 500
_QUOTING = 'CSV puts quotes round a token such as "," and writes a quotation mark as """"'
_SWALLOWED_ROWS = re.compile(r"[,;|\t][^ ,;|\t\n]*\n")
_QUOTED = re.compile(r'"(?:[^"]|"")++"')


def has_tabs(source: Source) -> bool:
    """Whether tabs separate the cells of the opening rows. Comments and rows that lack a token have no say."""
    lines = [line for _, line in source.peek() if line.strip()]
    rows = [line for line in lines if not line.startswith(("#", DOCUMENT_START)) and line.partition("\t")[0].strip()]
    return 2 * sum("\t" in line.strip() for line in rows or lines) >= len(rows or lines)


def find_delimiter(sample: list[str]) -> str:
    """The likeliest CSV delimiter: the one that most lines hold."""
    bare = [_QUOTED.sub("", line) if "[" in line else line for line in sample]
    return max("\t,;|", key=lambda delimiter: sum(delimiter in line for line in bare))


def read_columns(source: Source) -> Iterator[Sentence]:
    """Read rows whose cells are separated by tabs, or else by spaces."""
    if not has_tabs(source):
        return _read_table(source, partial(_space_rows, last=_last_space_column(source)))
    opening = _opening(source, _tab_rows(source.peek()))
    quoted = _find_header(source, opening) or most([cells[-1] for _, cells in opening], _QUOTED.fullmatch)
    return _read_table(source, _quoted_tab_rows if quoted else _tab_rows)


def read_csv(source: Source) -> Iterator[Sentence]:
    """Read a spreadsheet's export, with or without a header."""
    delimiter = find_delimiter(source.sample())

    def rows(lines: Iterable[Line]) -> Iterator[Row]:
        try:
            for row in Rows(source.as_text(lines), delimiter, f". {_QUOTING}"):
                yield row.line, [field.value for field in row.fields]
        except InputError:
            if lines is source:  # The look-ahead may end inside a quoted cell.
                raise

    return _read_table(source, rows, check=partial(_check_quotes, source))


def _check_quotes(source: Source, row: Row) -> Row:
    if any(map(_SWALLOWED_ROWS.search, row[1])):
        raise source.error(f"not valid CSV: a quotation mark runs on over the next rows. {_QUOTING}", row[0])
    return row


def _tab_rows(lines: Iterable[Line]) -> Iterator[Row]:
    spaces_at = 0
    for number, line in lines:
        # A line of spaces breaks sentences, unless the tag of that blank token follows on the next line.
        if spaces_at and not (line.startswith("\t") and line.strip()):
            yield spaces_at, []
        elif spaces_at:
            yield spaces_at, line.split("\t")
        spaces_at = 0 if "\t" in line or not line.isspace() else number
        if not spaces_at:
            yield number, line.split("\t")


def _quoted_tab_rows(lines: Iterable[Line]) -> Iterator[Row]:
    """Rows as a spreadsheet saves them, except that a lone quotation mark is still a token."""
    for number, cells in _tab_rows(lines):
        yield number, [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]


def _last_space_column(source: Source) -> int | None:
    """The position of span tags that end each row, so that words after one belong to its type: `B-Job Title`."""
    rows = [split_spaces(line) for line in source.sample() if not line.startswith(("#", DOCUMENT_START))]
    shortest = max(rows, key=lambda row: row[-1] == "O", default=[])[: limits.ROW_COLUMNS]
    last = next((at for at in range(len(shortest) - 1, 0, -1) if is_span_tag(shortest[at])), None)
    if last is None or not most(cells_at(rows, last), is_span_tag):
        return None
    longer = [row[last:] for row in rows if len(row) > last + 1 and is_span_tag(row[last])]
    # With no `O` to show where rows end, only small letters tell a type's word from a further tag.
    is_word = str.isprintable if shortest[-1] == "O" or "-X-" in shortest else str.istitle
    fits = all(row[0] != "O" and row[1] not in "_-" and row[-1][-1].isalnum() and is_word(row[-1]) for row in longer)
    return last if fits else None


def _space_rows(lines: Iterable[Line], last: int | None) -> Iterator[Row]:
    for number, line in lines:
        cells = split_spaces(line)
        if len(cells) == 1 and line[0] == " " and is_span_tag(cells[0]):
            cells.insert(0, "")
        elif last and len(cells) > last + 1 and cells[last] != "O" and is_span_tag(cells[last]):
            # A second tag means that two rows have run together.
            cells[last:] = cells[last:] if any(map(is_span_tag, cells[last + 1 :])) else [" ".join(cells[last:])]
        yield number, cells


def _trimmed(source: Source, number: int, cells: list[str]) -> list[str]:
    if len(cells) > limits.ROW_COLUMNS:
        cause = f"a row may have at most {limits.ROW_COLUMNS:,} columns; are the line ends missing?"
        raise LimitError(cause, source.name, number)
    cells = [cell.strip(" ") for cell in cells]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _opening(source: Source, rows: Iterable[Row]) -> list[Row]:
    return [(number, trimmed) for number, cells in rows if (trimmed := _trimmed(source, number, cells))]


def _find_header(source: Source, rows: list[Row]) -> Row | None:
    """The header, if nothing but a title stands above it."""
    if declared := source.declared_columns():
        return rows[0][0], declared
    for number, cells in rows[:_TITLE_ROWS]:
        if is_header(cells, source.column) and not cells[0].startswith("# "):
            return number, cells
        if len(cells) > 1 and cells[0] and " " not in cells[0] and looks_like_tag(cells[-1]):
            break
    # Names in any language give themselves away by standing on top of a column of span tags.
    (number, top), *others = [row for row in rows if not row[1][0].startswith(("#", DOCUMENT_START))] or [(0, [])]
    for at, name in enumerate(top[1:], 1):
        tags = set(cells_at([cells for _, cells in others], at))
        is_named = plain_name(top[0]) in TOKEN_NAMES or (len(tags) > 1 and not name.isupper())
        if tags and is_named and all(map(is_span_tag, tags)) and name[:2].isalpha() and not is_span_tag(name):
            source.say("this row is read as a header", number)
            return number, top
    return None


def _read_table(
    source: Source, split: Callable[[Iterable[Line]], Iterator[Row]], check: Callable[[Row], Row] | None = None
) -> Iterator[Sentence]:
    opening = _opening(source, split(source.peek()))
    header_line, header = _find_header(source, opening) or (0, [])
    opening = [row for row in opening if row[0] > header_line]
    rows: Iterator[Row] = dropwhile(lambda row: row[0] <= header_line, split(source))
    if has_sentence_rows(header, [cells for _, cells in opening]):
        return read_sentence_rows(source, rows, header, opening)
    layout = find_layout(source, opening, header, header_line)
    return _read_rows(source, map(check, rows) if check else rows, layout, header)


def _read_rows(source: Source, rows: Iterable[Row], layout: Layout, header: list[str]) -> Iterator[Sentence]:
    reader = _RowReader(source, layout, header)
    width, token_at, tag_at = layout.width, layout.token, layout.tag or 0
    regular = not header and not layout.group_ids and layout.token_id in (None, 0) and token_at < tag_at < width
    no_ids = layout.token_id is None
    start = first_start = 0
    tokens: list[str] = []
    tags: list[str] = []
    for number, cells in rows:
        token: str | None
        # An ordinary row in the middle of a sentence skips the row reader, which makes reading three times as fast.
        if not (
            regular
            and tokens
            and len(cells) == width
            and (no_ids or (cells[0].isdecimal() and cells[0] not in ("0", "1")))
            and (token := cells[token_at].strip(" "))
            and (tag := cells[tag_at].strip())
            and token != DOCUMENT_START
            and token[0] != "#"
        ):
            ends_sentence, token, tag = reader.read(number, cells, opens=not tokens)
            if ends_sentence and tokens:
                yield source.tagged(tokens, None if layout.tag is None else tags, start)
                tokens, tags = [], []
            if token is None:
                continue
            start = start if tokens else number
            first_start = first_start or start
        tokens.append(token)
        tags.append(tag)
        if len(tokens) > limits.SENTENCE_TOKENS:
            source.check_length(len(tokens), start)
    if start == first_start and len(tokens) > _SUSPICIOUS_TOKENS:
        source.say("there are no blank rows or sentence ids, so it is one long sentence")
    yield source.tagged(tokens, None if layout.tag is None else tags, start)


def _plain_id(cell: str) -> str:
    """A number in one spelling, since `7`, `07` and `7.0` are the same sentence. Any other id is left as it is."""
    digits = cell.removesuffix(".0")
    return str(int(digits)) if digits.isdecimal() and len(digits) < 20 else cell


class _RowReader:
    """Reads a row of any kind, following the ids that mark where sentences begin."""

    def __init__(self, source: Source, layout: Layout, header: list[str]) -> None:
        self.source, self.layout, self.header = source, layout, header
        self.group_ids = self.earlier_ids = [""] * len(layout.group_ids)
        self.line_of_id_zero = -1

    def read(self, number: int, cells: list[str], *, opens: bool) -> tuple[bool, str | None, str]:
        """Whether the sentence so far ends here, and the row's token, if it has one, with its tag.

        `opens` says that the row comes before any token of its sentence.
        """
        layout = self.layout
        cells = _trimmed(self.source, number, cells)
        if not cells:
            return not layout.numbered, None, ""
        if layout.token_id == 0 and (cells[0].startswith("#") or RANGE.fullmatch(cells[0])):
            return False, None, ""
        if cells[0].startswith("#") and (opens or "=" in "".join(cells)) and is_comment(cells, layout.width):
            self.source.say("rows that open with # and are not shaped like the others are comments", warn=False)
            return True, None, ""
        if cells == self.header or cells[0].startswith(DOCUMENT_START) or DOCUMENT_START in cells:
            return True, None, ""
        width = len(cells)
        cells += [""] * (layout.width - width)
        token = cells[layout.token]
        tag = cells[layout.tag].strip() if layout.tag is not None and layout.tag < len(cells) else ""
        new_sentence = self._follow_ids(number, cells)
        if not token.strip() and not tag and width <= layout.token:
            return new_sentence, None, ""
        if layout.tag is not None:
            self._check_tag(number, width, token, tag)
        return new_sentence, token, tag

    def _follow_ids(self, number: int, cells: list[str]) -> bool:
        ids = [_plain_id(cells[at]) or old for at, old in zip(self.layout.group_ids, self.group_ids, strict=True)]
        if new_sentence := ids != self.group_ids:
            if ids == self.earlier_ids:
                self.source.say("a sentence id comes back after another, and starts a new sentence", number)
            self.earlier_ids, self.group_ids = self.group_ids, ids
        if self.layout.token_id is None:
            return new_sentence
        token_id = cells[self.layout.token_id]
        if not token_id.isdecimal():
            raise self.source.error(f"expected a token id, as in the other rows, not {token_id[:40]!r}", number)
        if token_id == "0":
            self.line_of_id_zero = number
        return new_sentence or token_id == "0" or (token_id == "1" and self.line_of_id_zero != number - 1)

    def _check_tag(self, number: int, width: int, token: str, tag: str) -> None:
        layout = self.layout
        if width > layout.width and not token:
            raise self.source.error(f"the row has no token, and {width} columns where most have {layout.width}", number)
        if not tag:
            raise self.source.error(f"the token {token[:40]!r} has no tag in column {(layout.tag or 0) + 1}", number)
        # In a row of another width the cells may have shifted, so its tag must look like the others.
        expected = width == layout.width or (self.header and width < layout.width)
        if not (expected or tag in layout.known_tags or (layout.spans and is_span_tag(tag))):
            raise self.source.error(
                f"the row has {width} columns where most have {layout.width}, so {tag[:40]!r} may not be its tag",
                number,
            )
