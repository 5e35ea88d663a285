"""Work out from a table's opening rows which column holds what."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from casetag.corpora.formats.labels import (
    KINDS,
    LABEL_NAMES,
    TAG_NAMES,
    TOKEN_NAMES,
    choose_labels,
    is_span_tag,
    looks_like_tag,
    most,
    plain_name,
)
from casetag.corpora.formats.source import Source

Row = tuple[int, list[str]]

DOCUMENT_START = "-DOCSTART-"
SENTENCE_ID = re.compile(r"(sentence|sent|s)?[ :#_-]{0,3}\d+(\.0)?", re.IGNORECASE)
RANGE = re.compile(r"\d+[-.]\d+")

_GROUP_NAME = re.compile(r"(sentence|sent|utterance|tweet|doc|document)(id|idx|index|no|nr|num|number)?|sid")
_KEY_AND_VALUE = re.compile(r"\w ?= ?\S")


@dataclass(frozen=True)
class Layout:
    """Column positions, from 0, and what the opening rows lead one to expect.

    Attributes:
        width: The usual number of cells.
        numbered: Whether a column numbers the sentences, which makes blank rows meaningless.
        known_tags: The tags of the opening rows that have the usual width.
        spans: Whether the tags are span-shaped.
    """

    width: int
    token: int
    tag: int | None
    token_id: int | None
    group_ids: tuple[int, ...]
    numbered: bool
    known_tags: frozenset[str]
    spans: bool


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The commonest number of cells; the larger one in a tie."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def cells_at(rows: Iterable[Sequence[str]], index: int) -> list[str]:
    """One column of rows that may be too short to have it."""
    return [row[index] if index < len(row) else "" for row in rows]


def counts_tokens(values: Sequence[str]) -> bool:
    """Whether a column counts up by one, from 0 or 1 in each sentence or straight through the file."""
    numbers = [int(value) for value in values if value.isdecimal() and len(value) < 10]
    if 2 * len(numbers) <= len(values):
        return False
    steps = sum(after == before + 1 for before, after in pairwise(numbers))
    restarts = sum(after <= min(before, 1) for before, after in pairwise(numbers))
    return 10 * (steps + restarts) >= 7 * (len(numbers) - 1) if steps else set(numbers) in ({0}, {1})


def is_header(row: Sequence[str], column: str | int | None = None) -> bool:
    """Whether a row names its table's columns."""
    names = [plain_name(cell) for cell in row]
    if isinstance(column, str) and len(row) > 1 and column in row:
        return True
    if any(name in TOKEN_NAMES for name in names):
        return names[0] == "id" or any(name in LABEL_NAMES[None] or _GROUP_NAME.fullmatch(name) for name in names)
    if len(row) > 1 and all(name in (*LABEL_NAMES[None], "id") or _GROUP_NAME.fullmatch(name) for name in names):
        return len(row) > 2 or not row[1].isupper() or row[0].isupper()
    # Any other label name could be a tag, as POS is in the Penn Treebank.
    return any(cell.lower() in TAG_NAMES and not cell.isupper() for cell in row[1:])


def is_comment(cells: Sequence[str], width: int) -> bool:
    """Whether a row that comes before a sentence is a comment: it opens with `#`, and is not shaped like the others."""
    first, *rest = cells
    if not first.startswith("#") or not (rest or " " in first or "=" in first):
        return False
    if first in ("#begin", "#end") and rest[:1] == ["document"]:
        return True
    if any(map(is_span_tag, rest)) and len(cells) <= width:
        return False
    if _KEY_AND_VALUE.search(" ".join(cells)):
        return len(cells) != width or not looks_like_tag(cells[-1]) or "=" in cells[-1]
    if len(cells) != width or not rest:
        return not any(map(is_span_tag, rest[:1]))
    is_hashtag = len(first) > 1 and " " not in first
    # Tags in lower case are short, as `sym` and `noun` are.
    return not is_hashtag and not any(looks_like_tag(cell) or (len(cell) < 5 and not cell.isdecimal()) for cell in rest)


def find_layout(source: Source, opening: list[Row], header: list[str], header_line: int) -> Layout:
    """The layout of a table's opening rows, which are stripped and not blank. `header` may be empty."""
    opening = [row for row in opening if not row[1][0].startswith(DOCUMENT_START)]
    uncommented = [row for row in opening if not row[1][0].startswith("#")]
    if counts_tokens([cells[0] for _, cells in uncommented]):
        opening = uncommented
    elif uncommented:
        usual = usual_width(cells for _, cells in uncommented)
        opening = [row for row in opening if not is_comment(row[1], usual)]
    rows = [cells for _, cells in opening]
    width = max(usual_width(rows), len(header), 1)
    columns = [cells_at(rows, index) for index in range(width)]
    names = [plain_name(name) for name in header] + [""] * (width - len(header))

    token, token_id, group_ids = _find_token_and_ids(source, columns, names, [number for number, _ in opening])
    if opening and (token in group_ids or names[token] in LABEL_NAMES[None] or (header and token == token_id)):
        raise source.error(f"the header ({', '.join(header)}) has no column of tokens; name one `word`", header_line)
    if header and names[token] not in TOKEN_NAMES:
        source.say(f"the header names no column `word`; reading the tokens from column {token + 1}", header_line)
    others = {at: cells for at, cells in enumerate(columns) if at not in (token, token_id, *group_ids)}
    tag = _find_requested(source, names, header, token)
    if tag is None:
        wants_spans = KINDS.get(plain_name(str(source.column)), source.wants_spans)
        named = (names.index(name) for name in LABEL_NAMES[wants_spans] if name in names)
        tag = next((at for at in named if source.labelled or any(columns[at])), None)
    if tag is None:
        after = {at: cells for at, cells in others.items() if at > token and any(cells)}
        tag = choose_labels(source, wants_spans, after or others, columns[token], opening[0][0] if opening else 1)
    if tag is None and source.labelled:
        # Pointing past the token makes the first row fail as one with no tag.
        tag = token + 1
    tags = [] if tag is None else cells_at(rows, tag)
    return Layout(
        width,
        token,
        tag,
        token_id,
        group_ids,
        numbered=any(_names_sentences(names[at], columns[at]) for at in group_ids),
        known_tags=frozenset(label for label, row in zip(tags, rows, strict=False) if len(row) == width),
        spans=most(tags, is_span_tag),
    )


def _find_token_and_ids(
    source: Source, columns: list[list[str]], names: list[str], lines: list[int]
) -> tuple[int, int | None, tuple[int, ...]]:
    """The columns of the token, of its id, and of the ids of its sentence and document. Ids precede the token."""
    group_ids = [index for index, name in enumerate(names) if _GROUP_NAME.fullmatch(name)]
    named = next((names.index(name) for name in TOKEN_NAMES if name in names), None)
    last = len(columns) - 1
    if named is None and _has_labels_first(columns):
        return last, None, ()
    if named is not None:
        last = named
    elif last and _ends_in_labels(source, columns[-1]):
        last -= 1
    token_id = None
    for index, values in enumerate(columns[:last]):
        if index in group_ids or not any(values) or names[index] in LABEL_NAMES[None]:
            continue
        if (not group_ids and _numbers_sentences(values, lines)) or _repeats(values, columns[index + 1 : last + 1]):
            group_ids.append(index)
        elif counts_tokens(values):
            token_id = index
        elif named is None and not most(values, RANGE.fullmatch) and names[index] not in ("id", "index"):
            return index, token_id, tuple(group_ids)
    return last, token_id, tuple(group_ids)


def _repeats(values: list[str], later: list[list[str]]) -> bool:
    """Whether a column repeats itself row after row, as a document's name does and a later column of words does not."""

    def changes(cells: list[str]) -> bool:
        return 2 * sum(before != after for before, after in pairwise(cells)) >= len(cells)

    is_name = len(values) > 3 and all(values) and not changes(values) and not most(values, str.isalpha)
    return is_name and any(changes(cells) and not most(cells, looks_like_tag) for cells in later)


def _names_sentences(name: str, values: list[str]) -> bool:
    if name:
        return not name.startswith("doc") and any(values)
    return any(values) and all(map(SENTENCE_ID.fullmatch, filter(None, values)))


def _ends_in_labels(source: Source, last_column: list[str]) -> bool:
    """Tells numbers with their tags from ids with their tokens."""
    if not source.labelled:
        return most(last_column, looks_like_tag)
    return len(last_column) < 3 or not most(last_column, lambda cell: cell.isalpha() and not looks_like_tag(cell))


def _has_labels_first(columns: list[list[str]]) -> bool:
    first = columns[0]
    return {"O"} < set(first) and all(map(is_span_tag, first)) and not most(columns[-1], is_span_tag)


def _numbers_sentences(values: list[str], lines: list[int]) -> bool:
    """Whether a column holds ids that cover several rows and never come back."""
    runs = [value for value, _ in groupby(filter(None, values))]
    if not values[0] or len(runs) != len(set(runs)) or not all(map(SENTENCE_ID.fullmatch, runs)):
        return False
    return any(
        next_line == line + 1 and next_value in (value, "")
        for (line, value), (next_line, next_value) in pairwise(zip(lines, values, strict=True))
    )


def _find_requested(source: Source, names: list[str], header: list[str], token: int) -> int | None:
    """The position that `--column` names; `None` if it is not given, or names only a kind of label."""
    column = source.column
    if column == token + 1:
        raise source.error(f"column {column} holds the tokens, not their labels; columns count from 1")
    if not isinstance(column, str):
        return column and column - 1
    if column in header:
        return header.index(column)
    if (name := plain_name(column)) and name in names:
        return names.index(name)
    if name not in KINDS:
        choices = ", ".join(filter(None, header)) or f"the numbers 1 to {len(names)}, as the file has no header"
        raise source.error(f"there is no column {column!r}; choose from {choices}")
    return None
