"""WebAnno TSV 3, which INCEpTION also writes. The tokens of one span share a number: `PER[1]`."""

import re
from collections.abc import Iterator
from itertools import groupby

from casetag.corpora.formats.labels import KINDS
from casetag.corpora.formats.offsets import outermost
from casetag.corpora.formats.source import Source
from casetag.lines import Line
from casetag.text.sentence import Sentence
from casetag.text.spans import Span, from_spans

SIGNATURE = "#FORMAT=WebAnno TSV 3"

_BEFORE_LAYERS = ["id", "offsets", "token"]
_USUAL = {True: ["NamedEntity.value"], False: ["POS.PosValue"], None: ["NamedEntity.value", "POS.PosValue"]}
_ANNOTATION = re.compile(r"((?:\\.|[^\\|\[])++)(?:\[(\d+)\])?")


def read_webanno(source: Source) -> Iterator[Sentence]:
    """Read one feature of one span layer: as plain tags if it is a part of speech, else as IOB2."""
    names = list(_BEFORE_LAYERS)
    for _, line in source.peek():
        if line.startswith("#T_SP="):
            layer, *features = line.strip().split("|")
            names += [f"{layer.rpartition('.')[2]}.{feature}" for feature in features or [""]]
    column = _column(source, names)
    for is_row, rows in groupby(source, lambda row: bool(row[1].strip()) and not row[1].startswith("#")):
        if is_row:
            yield _sentence(source, rows, column, are_tags=column is not None and names[column].startswith("POS."))


def _column(source: Source, names: list[str]) -> int | None:
    layers, column = names[len(_BEFORE_LAYERS) :], source.column
    if column is None and not source.labelled:
        return None
    if column is None or column in KINDS:
        usual = _USUAL[KINDS.get(str(column), source.wants_spans)]
        found = [name for name in usual if name in layers][:1] or layers
    else:
        found = [name for name in layers if column in (name, name.partition(".")[2], names.index(name) + 1)]
    if len(found) != 1:
        raise source.error(f"choose the labels with --column, from {', '.join(layers) or 'no span layer'}", 1)
    source.say(f"reading {found[0]}. Choose with --column", warn=False)
    return names.index(found[0])


def _sentence(source: Source, rows: Iterator[Line], column: int | None, *, are_tags: bool) -> Sentence:
    tokens: list[str] = []
    spans: dict[object, Span] = {}
    start = 0
    for line, row in rows:
        cells, start = row.split("\t"), start or line
        if len(cells) <= (column or 2):
            raise source.error(f"the row has no column {(column or 2) + 1}", line)
        if "." in cells[0]:
            continue  # A part of the token before, which has its labels too.
        for label, number in _ANNOTATION.findall(cells[column].strip()) if column else ():
            if label not in ("_", "*"):
                key = number or (line, label)
                spans[key] = Span(_unescaped(label), spans[key].start if key in spans else len(tokens), len(tokens) + 1)
        tokens.append(_unescaped(cells[2]))
        source.check_length(len(tokens), start)
    tags = from_spans(outermost(source, set(spans.values())), len(tokens))
    if are_tags and source.labelled and "O" in tags:
        raise source.error(f"the token {tokens[tags.index('O')][:40]!r} in this sentence has no tag", start)
    return source.tagged(tokens, None if column is None else [tag[2:] for tag in tags] if are_tags else tags, start)


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*-])", r"\1", text)
