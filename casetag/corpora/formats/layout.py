"""Work out from a table's opening rows which column holds what."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from casetag.corpora.formats.source import Source, is_span_tag, looks_like_tag

logger = logging.getLogger(__name__)

Row = tuple[int, list[str]]

DOCUMENT_START = "-DOCSTART-"
# Names that headers and JSON keys go by, as `plain_name` spells them, the likeliest first.
TOKEN_NAMES = ("tokens", "token", "words", "word", "form", "wordform", "tokentext", "text")
POS_NAMES = ("upos", "pos", "postags", "postag", "xpos", "partofspeech")
NER_NAMES = ("nertags", "nertag", "ner", "netag", "entity", "entities", "iob", "iob2", "bio", "biotag", "iobtag")
TAG_NAMES = ("tags", "tag", "labels", "label")
#: By `Source.wants_spans`.
LABEL_NAMES = {
    False: (*POS_NAMES, *TAG_NAMES),
    True: (*NER_NAMES, *TAG_NAMES),
    None: (*TAG_NAMES, *NER_NAMES, *POS_NAMES),
}
#: The values of `--column` that name a kind of label, and whether that kind is spans.
KINDS = {"pos": False, "ner": True}

_GROUP_NAME = re.compile(r"(sentence|sent|utterance|tweet|doc|document)(id|idx|index|no|nr|num|number)?|sid")
_SENTENCE_ID = re.compile(r"(sentence|sent|s)?[ :#_-]{0,3}\d+(\.0)?", re.IGNORECASE)
_NO_LABEL = re.compile(r"[-_]?|[\d.]*\d")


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


def plain_name(name: str) -> str:
    """A header or key in lower case, without spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def most(values: Sequence[str], test: Callable[[str], object]) -> bool:
    """Whether more than half of the values pass."""
    return 2 * sum(1 for value in values if test(value)) > len(values)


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
        return any(name in LABEL_NAMES[None] or _GROUP_NAME.fullmatch(name) for name in names)
    # Any other label name could be a tag, as POS is in the Penn Treebank.
    return any(cell.lower() in TAG_NAMES and not cell.isupper() for cell in row[1:])


def find_layout(source: Source, opening: list[Row], header: list[str], header_line: int) -> Layout:
    """The layout of a table's opening rows, which are stripped and not blank. `header` may be empty."""
    opening = [row for row in opening if not row[1][0].startswith(DOCUMENT_START)]
    uncommented = [row for row in opening if not row[1][0].startswith("#")]
    if counts_tokens([cells[0] for _, cells in uncommented]):
        opening = uncommented
    rows = [cells for _, cells in opening]
    width = max(usual_width(rows), len(header), 1)
    columns = [cells_at(rows, index) for index in range(width)]
    names = [plain_name(name) for name in header] + [""] * (width - len(header))

    token, token_id, group_ids = _find_token_and_ids(source, columns, names, [number for number, _ in opening])
    if opening and token in group_ids:
        raise source.error(f"the header ({', '.join(header)}) has no column of tokens; name one `word`", header_line)
    others = [index for index in range(width) if index not in (token, token_id, *group_ids)]
    if source.column is None:
        tag = _find_labels(source, source.wants_spans, columns, names, token, others)
    else:
        tag = _find_requested(source, columns, names, header, token, others)
    tags = [] if tag is None else cells_at(rows, tag)
    return Layout(
        width,
        token,
        tag,
        token_id,
        group_ids,
        numbered=any(not names[index].startswith("doc") and any(columns[index]) for index in group_ids),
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
        if index in group_ids or not any(values):
            continue
        if not group_ids and _numbers_sentences(values, lines):
            group_ids.append(index)
        elif counts_tokens(values):
            token_id = index
        elif named is None:
            return index, token_id, tuple(group_ids)
    return last, token_id, tuple(group_ids)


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
    if not values[0] or len(runs) != len(set(runs)) or not all(map(_SENTENCE_ID.fullmatch, runs)):
        return False
    return any(
        next_line == line + 1 and next_value in (value, "")
        for (line, value), (next_line, next_value) in pairwise(zip(lines, values, strict=True))
    )


def _find_requested(
    source: Source, columns: list[list[str]], names: list[str], header: list[str], token: int, others: list[int]
) -> int | None:
    column = source.column
    if isinstance(column, int):
        if column - 1 == token:
            raise source.error(f"column {column} holds the tokens, not their labels; columns count from 1")
        return column - 1
    if column in header:
        return header.index(column)
    if (name := plain_name(column or "")) and name in names:
        return names.index(name)
    if name in KINDS:
        return _find_labels(source, KINDS[name], columns, names, token, others)
    choices = ", ".join(filter(None, header)) or f"the numbers 1 to {len(columns)}, as the file has no header"
    raise source.error(f"there is no column {column!r}; choose from {choices}")


def _find_labels(
    source: Source, wants_spans: bool | None, columns: list[list[str]], names: list[str], token: int, others: list[int]
) -> int | None:
    for name in LABEL_NAMES[wants_spans]:
        if name in names and (source.labelled or any(columns[names.index(name)])):
            return names.index(name)
    candidates = [index for index in others if any(columns[index])]
    candidates = [index for index in candidates if not most(columns[index], _NO_LABEL.fullmatch)] or candidates
    candidates = [index for index in candidates if not _are_lemmas(columns[index], columns[token])] or candidates
    if not candidates:
        # Pointing past the token makes the first row fail as one with no tag.
        return token + 1 if source.labelled else None
    spans = [index for index in candidates if most(columns[index], is_span_tag)]
    if wants_spans is False:
        return next((index for index in candidates if index not in spans), candidates[0])
    chosen = (spans or candidates)[-1]
    if len(candidates) > 1 and source.labelled and not (wants_spans and spans):
        logger.warning(
            "%s has several label columns; reading column %d. Choose with --task or --column.", source.name, chosen + 1
        )
    return chosen


def _are_lemmas(values: list[str], tokens: list[str]) -> bool:
    words = [(value.lower(), token.lower()) for value, token in zip(values, tokens, strict=True) if token.isalpha()]
    return 3 * sum(value == token for value, token in words) > len(words)
