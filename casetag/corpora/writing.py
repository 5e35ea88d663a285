"""Write sentences as column files, CoNLL-U or JSON Lines, so that reading them gives them back."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any, TextIO

from casetag.corpora.formats.conllu_writing import UNPLACED, find_places, refusal, render_conllu, with_case
from casetag.corpora.formats.layout import DOCUMENT_START, is_comment
from casetag.corpora.formats.source import SAMPLE_LINES, Source
from casetag.errors import InputError, check_choice
from casetag.files import PathLike, atomic_file
from casetag.lines import BYTE_ORDER_MARK
from casetag.text.sentence import Sentence

__all__ = ["WRITERS", "json_line", "json_record", "render", "with_case", "write"]

_BREAKS_A_ROW = re.compile(r"[\t\n\r\0]")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def render(sentence: Sentence, format: str, sent_id: object = None, places: Mapping[str, str] | None = None) -> str:
    """One sentence with all its label columns, as text that ends in a line feed.

    `sent_id` and `places` are for CoNLL-U: see `render_conllu` and `find_places`.

    Raises:
        InputError: If the format cannot hold one of the tokens or labels.
    """
    check_choice("output format", format, WRITERS)
    if format != "jsonl":
        _check_cells(sentence, format)
    return render_conllu(sentence, sent_id, places) if format == "conllu" else WRITERS[format](sentence)


def write(sentences: Iterable[Sentence], destination: PathLike | TextIO, format: str) -> None:
    """Write sentences with all their label columns.

    Args:
        sentences: Either all or none of them have labels.
        destination: A text stream, or the path of a UTF-8 file that appears only when it is complete.
        format: "conll", "conllu" or "jsonl".

    Raises:
        InputError: If reading the result would not give the same sentences.

    Example:
        >>> write([Sentence(["Ada", "left"], ["B-PER", "O"])], "train.conllu", "conllu")
    """
    check_choice("output format", format, WRITERS)
    if isinstance(destination, str | os.PathLike):
        with atomic_file(destination) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
            write(sentences, stream, format)
        return
    checked: Iterable[Sentence] = _readable(sentences, format)
    places = None
    if format == "conllu":
        checked, places = _with_places(iter(checked))
    elif format == "conll":
        checked = _recognisable(iter(checked))
    for number, sentence in enumerate(checked, 1):
        destination.write(render(sentence, format, number, places))


def _readable(sentences: Iterable[Sentence], format: str) -> Iterator[Sentence]:
    """Refuse what every reader drops or stops at."""
    has_labels = None
    for sentence in sentences:
        has_labels = bool(sentence.columns) if has_labels is None else has_labels
        if not sentence.tokens or (has_labels != bool(sentence.columns) and not sentence.source_lines):
            raise refusal(format, "sentence that is empty or labelled unlike the first,", " ".join(sentence.tokens))
        for kind, cells in [("token", sentence.tokens), *(("label", set(each)) for each in sentence.columns.values())]:
            for cell in cells:
                is_text = (
                    isinstance(cell, str) and cell.strip() and (cell.isascii() or not _HALF_CHARACTER.search(cell))
                )
                if not is_text or (kind == "label" and cell != cell.strip()):
                    raise refusal(format, kind, cell)
        yield sentence


def _with_places(sentences: Iterator[Sentence]) -> tuple[Iterable[Sentence], dict[str, str] | None]:
    """Tags belong in UPOS only if the whole file's do, so sentences that need placing are read twice."""
    from casetag.corpora.spool import spool

    first = next(sentences, None)
    if first is None or first.columns.keys().isdisjoint(UNPLACED):
        return chain(filter(None, [first]), sentences), None
    held = [first, *sentences] if first.source_lines else spool(chain([first], sentences))
    labels = {name: Counter[str]() for name in first.columns}
    for sentence in held:
        for name in labels:
            labels[name].update(sentence.columns.get(name, ()))
    return held, find_places(labels)


def _recognisable(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """A column file declares nothing, so its opening is read back: the row `word`, `tag` would pass for a header."""
    from casetag.corpora.formats.detection import detect_format
    from casetag.corpora.reading import READERS

    opening: list[Sentence] = []
    lines: list[str] = []
    while len(lines) <= SAMPLE_LINES and (sentence := next(sentences, None)):
        opening.append(sentence)
        lines += render(sentence, "conll").split("\n")[:-1]
    found: list[Sentence] = []
    source = Source("", enumerate(lines, 1), labelled=all(len(sentence.columns) == 1 for sentence in opening))
    with suppress(InputError):
        found += filter(None, READERS[detect_format(source)](source))
    for sentence, read in zip_longest(opening, found[: len(opening)], fillvalue=Sentence([])):
        if sentence.tokens != read.tokens or (source.labelled and sentence.tags != read.tags):
            raise refusal("conll", "sentence", " ".join(sentence.tokens))
    for sentence in chain(opening, sentences):
        for at, row in enumerate(zip(sentence.tokens, *sentence.columns.values(), strict=True)):
            may_be_comment = row[0].startswith("#") and (not at or "=" in "".join(row))
            if DOCUMENT_START in row or (may_be_comment and is_comment(row, len(row))):
                raise refusal("conll", "token", row[0])
        yield sentence


def _check_cells(sentence: Sentence, format: str) -> None:
    for token in sentence.tokens:
        if not token.strip() or token != token.strip(" ") or _BREAKS_A_ROW.search(token):
            raise refusal(format, "token", token)
    for label in {label for labels in sentence.columns.values() for label in labels}:
        if not label or label != label.strip() or _BREAKS_A_ROW.search(label):
            raise refusal(format, "label", label)


def _render_conll(sentence: Sentence) -> str:
    for token in sentence.tokens:
        # With no label after it, the second word of a token would be read as its label.
        if token.startswith((DOCUMENT_START, BYTE_ORDER_MARK)) or (" " in token and not sentence.columns):
            raise refusal("conll", "token", token)
    rows = zip(sentence.tokens, *sentence.columns.values(), strict=True)
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


def json_record(sentence: Sentence) -> dict[str, Any]:
    """A sentence as JSON Lines holds it."""
    record = {"tokens": sentence.tokens}
    if sentence.columns:
        record["tags"] = sentence.tags
    if len(sentence.columns) > 1:
        record |= {name: labels for name, labels in sentence.columns.items() if name not in record}
    return record


def json_line(record: dict[str, Any]) -> str:
    """One line of JSON Lines."""
    # Unicode's own line separators are escaped, or `str.splitlines` would cut a record in two.
    return json.dumps(record, ensure_ascii=False).translate(_ESCAPED_SEPARATORS) + "\n"


_ESCAPED_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}

WRITERS: dict[str, Callable[[Sentence], str]] = {
    "conll": _render_conll,
    "conllu": render_conllu,
    "jsonl": lambda sentence: json_line(json_record(sentence)),
}
