"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator

from casetag.corpora.formats.source import Source, split_spaces
from casetag.text.sentence import Sentence

FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
EMPTY = "_"
ENTITY_KEYS = ("NER", "NE", "ner", "name")

_ID = re.compile(r"\d{1,9}([-.]\d{1,9})?")
_ENTITY = re.compile(rf"(?:^|\|)(?:{'|'.join(ENTITY_KEYS)})=([^|]*)")


def split_fields(line: str) -> list[str]:
    """The fields of a row. Spaces serve where an editor has replaced the tabs."""
    line = line.strip(" \t")
    if "\t" not in line:
        return split_spaces(line)
    fields = line.split("\t")
    return [field.strip(" ") for field in fields] if " " in line else fields


def is_first_row(line: str) -> bool:
    """Whether a line could be the first row of a CoNLL-U sentence."""
    fields = split_fields(line)
    return (
        len(fields) == len(FIELDS)
        and re.fullmatch(r"1(-\d+)?|0\.1", fields[0]) is not None
        and (fields[6] == EMPTY or fields[6].isdecimal())
    )


def read_conllu(source: Source) -> Iterator[Sentence]:
    """Read the words, with the columns `upos`, `xpos` and `ner` where the file fills them."""
    chosen = _requested_column(source)
    has_entities = False
    for start, lines, words in _blocks(source):
        columns = {name: [fields[FIELDS.index(name)] for _, fields in words] for name in ("upos", "xpos")}
        columns = {name: labels for name, labels in columns.items() if set(labels) != {EMPTY}}
        entities = [_ENTITY.search(fields[-1]) for _, fields in words]
        has_entities = has_entities or any(entities)
        if has_entities or chosen == "ner":
            columns["ner"] = [match[1] if match else "O" for match in entities]
        if source.labelled:
            chosen = chosen or next((name for name in columns if name != "ner" or source.task is None), "upos")
        if chosen in FIELDS:
            columns[chosen] = [fields[FIELDS.index(chosen)] for _, fields in words]
        if source.labelled and chosen is not None:
            for (number, fields), tag in zip(words, columns[chosen], strict=True):
                if not tag or (tag == EMPTY and chosen in ("upos", "xpos")):
                    raise source.error(f"the token {fields[1][:40]!r} has no tag in column {chosen}", number)
        tokens = [fields[1] for _, fields in words]
        yield source.sentence(tokens, columns, start, column=chosen, source_lines=tuple(lines))
    if chosen == "ner" and source.labelled and not has_entities:
        raise source.error("no entity labels: CoNLL-U holds them in the last column, as NER=B-PER")


def _requested_column(source: Source) -> str | None:
    column = source.column
    if column is None:
        return "ner" if source.wants_spans and source.labelled else None
    if isinstance(column, int) and 2 < column <= len(FIELDS):
        return FIELDS[column - 1]
    name = str(column).lower()
    if name not in (choices := (*FIELDS[2:], "ner", "pos")):
        raise source.error(f"there is no label column {column!r}; choose from {', '.join(choices[:-1])}, or 3 to 10")
    return "upos" if name == "pos" else name


def _blocks(source: Source) -> Iterator[tuple[int, list[str], list[tuple[int, list[str]]]]]:
    """Yield each sentence's first line number, its lines, and the numbered fields of its words."""
    start = 0
    lines: list[str] = []
    words: list[tuple[int, list[str]]] = []
    for number, line in source:
        line = line.strip(" \t")
        # A comment or a first word also ends a sentence: joined files can lack the blank line.
        if words and (not line.strip() or line.startswith("#") or (line[0] == "1" and is_first_row(line))):
            yield start, lines, words
            lines, words = [], []
        if not line.strip():
            continue
        if not lines:
            start = number
        source.check_length(max(len(words), len(lines) // 2), start)
        if line.startswith("#"):
            lines.append(line)
            continue
        fields = split_fields(line)
        if len(fields) != len(FIELDS):
            raise source.error(f"a CoNLL-U row has {len(FIELDS)} columns, but this one has {len(fields)}", number)
        if fields[0] == str(len(words) + 1):
            words.append((number, fields))
        elif fields[0].isdecimal() or not _ID.fullmatch(fields[0]):
            raise source.error(f"expected the word id {len(words) + 1}, not {fields[0][:40]!r}", number)
        lines.append("\t".join(fields))
    if words:
        yield start, lines, words
