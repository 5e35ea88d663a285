"""Work out from a table's opening rows which column holds what."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from casetag.corpora.formats.source import Source, is_span_tag

logger = logging.getLogger(__name__)

DOCUMENT_START = "-DOCSTART-"
# Names that headers and JSON keys go by, as `plain_name` spells them, the likeliest first.
TOKEN_NAMES = ("tokens", "token", "words", "word", "form", "wordform", "tokentext", "text")
POS_NAMES = ("upos", "pos", "postags", "postag", "xpos", "partofspeech")
NER_NAMES = ("nertags", "nertag", "ner", "netag", "entity", "entities", "iob", "iob2", "bio", "biotag", "iobtag")
TAG_NAMES = ("tags", "tag", "labels", "label")
LABEL_NAMES = {
    "pos": (*POS_NAMES, *TAG_NAMES),
    "ner": (*NER_NAMES, *TAG_NAMES),
    None: (*TAG_NAMES, *NER_NAMES, *POS_NAMES),
}

_SENTENCE_NAME = re.compile(r"(sentence|sent|utterance|tweet|doc|document)(id|idx|index|no|nr|num|number)?|sid")
_SENTENCE_ID = re.compile(r"(sentence|sent|s)?[ :#_-]{0,3}\d+(\.0)?", re.IGNORECASE)
_NO_LABEL = re.compile(r"[-_]?|[\d.]*\d")


@dataclass(frozen=True)
class Layout:
    """Column positions, from 0. `known_tags` are the tags of the opening rows that have the usual `width`."""

    width: int
    token: int
    tag: int | None
    token_id: int | None
    sentence_ids: tuple[int, ...]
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
    if not steps:
        return set(numbers) in ({0}, {1})
    # Sentence ids step up too, but they repeat far more often and never fall back.
    if numbers == sorted(numbers) and len(set(numbers)) < len(numbers) and numbers[-1] > numbers[0] + steps - 1:
        return False
    return 10 * (steps + restarts) >= 7 * (len(numbers) - 1)


def is_header(row: Sequence[str], column: str | int | None = None) -> bool:
    """Whether a row names its table's columns."""
    names = [plain_name(cell) for cell in row]
    if isinstance(column, str) and len(row) > 1 and column in row:
        return True
    if any(name in TOKEN_NAMES for name in names):
        return any(name in LABEL_NAMES[None] or _SENTENCE_NAME.fullmatch(name) for name in names)
    # Any other label name could be a tag, as POS is in the Penn Treebank.
    return any(cell.lower() in TAG_NAMES and not cell.isupper() for cell in row[1:])


def find_layout(source: Source, rows: list[list[str]], header: list[str]) -> Layout:
    """The layout of `rows`, which are stripped and not blank. `header` is empty if the table has none."""
    rows = [row for row in rows if row[0] != DOCUMENT_START]
    uncommented = [row for row in rows if not row[0].startswith("#")]
    if counts_tokens(cells_at(uncommented, 0)):
        rows = uncommented
    width = max(usual_width(rows), len(header), 1)
    columns = [cells_at(rows, index) for index in range(width)]
    names = [plain_name(name) for name in _padded(header, width)]

    token, token_id, sentence_ids = _find_token_and_ids(source, columns, names)
    others = [index for index in range(width) if index not in (token, token_id, *sentence_ids)]
    if source.column is not None:
        tag: int | None = _find_requested(source, columns, header, token, others)
    else:
        tag = _find_labels(source, source.task, columns, names, token, others)
    if tag is None:
        return Layout(width, token, None, token_id, sentence_ids, frozenset(), spans=False)
    known = frozenset(cells_at((row for row in rows if len(row) == width), tag))
    return Layout(width, token, tag, token_id, sentence_ids, known, spans=most(cells_at(rows, tag), is_span_tag))


def _padded(row: list[str], width: int) -> list[str]:
    """A row padded with empty cells."""
    return row + [""] * (width - len(row))


def _find_token_and_ids(
    source: Source, columns: list[list[str]], names: list[str]
) -> tuple[int, int | None, tuple[int, ...]]:
    sentence_ids = [index for index, name in enumerate(names) if _SENTENCE_NAME.fullmatch(name)]
    token = next((names.index(name) for name in TOKEN_NAMES if name in names), None)
    last_possible = len(columns) - (2 if source.labelled else 1) if token is None else token
    token_id = None
    for index, values in enumerate(columns[: max(last_possible, 0)]):
        if index in sentence_ids:
            continue
        if counts_tokens(values):
            token_id = index
        elif values and values[0] and all(_SENTENCE_ID.fullmatch(value) for value in values if value):
            if not sentence_ids and token_id is None:
                sentence_ids.append(index)
        elif token is None and any(values):
            token = index
            break
    return max(last_possible, 0) if token is None else token, token_id, tuple(sentence_ids)


def _find_requested(
    source: Source, columns: list[list[str]], header: list[str], token: int, others: list[int]
) -> int | None:
    column = source.column
    if isinstance(column, int):
        if column - 1 == token:
            raise source.error(f"column {column} holds the tokens, not their labels; columns count from 1")
        return column - 1
    names = [plain_name(name) for name in _padded(header, len(columns))]
    if column in header:
        return header.index(column)
    if (name := plain_name(column or "")) and name in names:
        return names.index(name)
    if name in ("pos", "ner"):
        return _find_labels(source, name, columns, names, token, others)
    choices = ", ".join(filter(None, header)) or f"the numbers 1 to {len(columns)}, as the file has no header"
    raise source.error(f"there is no column {column!r}; choose from {choices}")


def _find_labels(
    source: Source, task: str | None, columns: list[list[str]], names: list[str], token: int, others: list[int]
) -> int | None:
    for name in LABEL_NAMES.get(task, LABEL_NAMES[None]):
        if name in names and (source.labelled or any(columns[names.index(name)])):
            return names.index(name)
    candidates = [index for index in others if any(columns[index])]
    candidates = [index for index in candidates if not most(columns[index], _NO_LABEL.fullmatch)] or candidates
    candidates = [index for index in candidates if not _are_lemmas(columns[index], columns[token])] or candidates
    if not candidates:
        # Pointing past the token makes the first row fail as one with no tag.
        return token + 1 if source.labelled else None
    spans = [index for index in candidates if most(columns[index], is_span_tag)]
    if task == "pos":
        return next((index for index in candidates if index not in spans), candidates[0])
    chosen = (spans or candidates)[-1]
    if len(candidates) > 1 and source.labelled and not (task == "ner" and spans):
        logger.warning(
            "%s has several label columns; reading column %d. Choose with --task or --column.", source.name, chosen + 1
        )
    return chosen


def _are_lemmas(values: list[str], tokens: list[str]) -> bool:
    words = [(value.lower(), token.lower()) for value, token in zip(values, tokens, strict=True) if token.isalpha()]
    return 3 * sum(value == token for value, token in words) > len(words)
