"""CoNLL-U, the format of Universal Dependencies, with any further columns after its ten."""

import re
from collections.abc import Iterator

from casetag.corpora.formats.labels import choose_labels, is_span_tag, looks_like_tag
from casetag.corpora.formats.source import Source, split_spaces
from casetag.text.sentence import Sentence
from casetag.text.spans import OUTSIDE

FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
MISC = FIELDS.index("misc")
EMPTY = "_"
ENTITY_KEY = "NER"

_ID = re.compile(r"\d{1,9}([-.]\d{1,9})?")


def escape(value: str) -> str:
    """A value as MISC holds it. MISC is divided at `|`, which Universal Dependencies writes as `\\p`."""
    return value.replace("\\", "\\\\").replace("|", r"\p")


def _attribute(misc: str, key: str) -> str | None:
    if f"{key}=" not in misc:
        return None
    value = next((item[len(key) + 1 :] for item in misc.split("|") if item.startswith(f"{key}=")), None)
    return value and re.sub(r"\\([\\p])", lambda match: "|" if match[1] == "p" else "\\", value)


def _entity(misc: str) -> str | None:
    if misc == EMPTY:
        return None
    # Some treebanks keep their entity labels under `name`, and others a name.
    name = _attribute(misc, "name")
    found = (
        *(_attribute(misc, key) for key in (ENTITY_KEY, "NE", "ner")),
        name if name and is_span_tag(name) else None,
    )
    return next(filter(None, found), None)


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
    if len(fields) < len(FIELDS) or not re.fullmatch(r"1(-\d+)?|0\.1", fields[0]):
        return False
    # The wider rows of CoNLL-2009 have a lemma in the place of UPOS.
    has_upos = fields[3] == EMPTY or (looks_like_tag(fields[3]) and fields[3] != fields[2])
    return (fields[6] == EMPTY or fields[6].isdecimal()) and (len(fields) == len(FIELDS) or ("\t" in line and has_upos))


def read_conllu(source: Source) -> Iterator[Sentence]:
    """Read the words, with the columns `upos`, `xpos` and `ner` where the file fills them."""
    chosen, position = _requested_column(source)
    has_entities = False
    for start, lines, words in _blocks(source):
        columns = {name: [fields[FIELDS.index(name)] for _, fields in words] for name in ("upos", "xpos")}
        columns = {name: labels for name, labels in columns.items() if set(labels) != {EMPTY}}
        entities = [_entity(fields[MISC]) for _, fields in words]
        has_entities = has_entities or any(entities)
        if has_entities or chosen == "ner":
            columns["ner"] = [label or OUTSIDE for label in entities]
        if source.labelled and chosen is None:
            chosen = next((name for name in columns if name != "ner" or source.task is None), "upos")
            position = FIELDS.index(chosen) if chosen in FIELDS else None
        if chosen is not None and position is not None:
            columns[chosen] = [fields[position] for _, fields in words]
        elif chosen not in (None, "ner"):
            columns[chosen] = [_attribute(fields[MISC], chosen) or "" for _, fields in words]
        if source.labelled and chosen is not None:
            for (number, fields), tag in zip(words, columns[chosen], strict=True):
                if not tag or (tag == EMPTY and chosen in ("upos", "xpos")):
                    raise source.error(f"the token {fields[1][:40]!r} has no tag in column {chosen}", number)
        tokens = [fields[1] for _, fields in words]
        yield source.sentence(tokens, columns, start, column=chosen, source_lines=tuple(lines))
    if chosen == "ner" and position is None and source.labelled and not has_entities:
        raise source.error("no entity labels: CoNLL-U holds them in the last column, as NER=B-PER")


def _requested_column(source: Source) -> tuple[str | None, int | None]:
    """The name of the labels that are asked for, and their position unless they are in MISC."""
    column = source.column or ("ner" if source.wants_spans and source.labelled else None)
    if column is None:
        return None, None
    rows = [(number, split_fields(line)) for number, line in source.peek() if _ID.fullmatch(line.partition("\t")[0])]
    width = min((len(fields) for _, fields in rows), default=len(FIELDS))
    declared = list(map(str.lower, source.declared_columns()))
    names = [*FIELDS, *(declared[at] if at < len(declared) else f"column{at + 1}" for at in range(len(FIELDS), width))]
    name = names[column - 1] if isinstance(column, int) and 2 < column <= len(names) else str(column).lower()
    name = "upos" if name == "pos" else name
    if name in names[2:]:
        return name, names.index(name)
    miscs = [fields[MISC] for _, fields in rows if len(fields) > MISC]
    if name == "ner" and width > len(FIELDS) and not any(map(_entity, miscs)):
        words = [fields for _, fields in rows if fields[0].isdecimal()]
        further = {at: [fields[at] for fields in words] for at in range(len(FIELDS), width)}
        return name, choose_labels(source, True, further, [fields[1] for fields in words], rows[0][0])
    if name == "ner":
        return name, None
    if any(_attribute(misc, str(column)) for misc in miscs):
        return str(column), None
    choices = ", ".join([*names[2:], "ner"])
    raise source.error(
        f"there is no label column {column!r}; choose from {choices}, a key of MISC, or 3 to {len(names)}"
    )


def _blocks(source: Source) -> Iterator[tuple[int, list[str], list[tuple[int, list[str]]]]]:
    """Yield each sentence's first line number, its lines, and the numbered fields of its words."""
    start = width = 0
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
        width = width or max(len(fields) if "\t" in line else 0, len(FIELDS))
        if len(fields) != width:
            raise source.error(f"a CoNLL-U row has {width} columns, but this one has {len(fields)}", number)
        if fields[0] == str(len(words) + 1):
            words.append((number, fields))
        elif fields[0].isdecimal() or not _ID.fullmatch(fields[0]):
            raise source.error(f"expected the word id {len(words) + 1}, not {fields[0][:40]!r}", number)
        lines.append("\t".join(fields))
    if words:
        yield start, lines, words
