"""Write sentences as column files, CoNLL-U or JSON Lines, so that reading them gives them back."""

import json
import os
import re
from collections.abc import Callable, Iterable
from typing import Any, TextIO

from casetag.corpora.formats.conllu import EMPTY, ENTITY_KEYS, FIELDS
from casetag.corpora.formats.layout import DOCUMENT_START
from casetag.corpora.lines import BYTE_ORDER_MARK
from casetag.errors import InputError, check_choice
from casetag.files import PathLike, atomic_file
from casetag.text.sentence import DEFAULT_COLUMN, Sentence

_BREAKS_A_ROW = re.compile(r"[\t\n\r\0]")


def render(sentence: Sentence, format: str) -> str:
    """One sentence with all its label columns, as text that ends in a line feed.

    Raises:
        InputError: If the format cannot hold one of the tokens or labels.
    """
    check_choice("output format", format, WRITERS)
    return WRITERS[format](sentence)


def write(sentences: Iterable[Sentence], destination: PathLike | TextIO, format: str) -> None:
    """Write sentences to a text stream, or to a UTF-8 file that appears only when it is complete."""
    check_choice("output format", format, WRITERS)
    if isinstance(destination, str | os.PathLike):
        with atomic_file(destination) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
            write(sentences, stream, format)
        return
    for sentence in sentences:
        destination.write(WRITERS[format](sentence))


def _refusal(format: str, kind: str, text: str) -> InputError:
    return InputError(f"the {format} format cannot hold the {kind} {text[:40]!r}; write jsonl instead")


def _check_cells(sentence: Sentence, format: str) -> None:
    for token in sentence.tokens:
        if not token.strip() or token != token.strip(" ") or _BREAKS_A_ROW.search(token):
            raise _refusal(format, "token", token)
    for label in {label for labels in sentence.columns.values() for label in labels}:
        if not label or label != label.strip() or _BREAKS_A_ROW.search(label):
            raise _refusal(format, "label", label)


def _render_conll(sentence: Sentence) -> str:
    _check_cells(sentence, "conll")
    for token in sentence.tokens:
        # With no label after it, the second word of a token would be read as its label.
        if token.startswith((DOCUMENT_START, BYTE_ORDER_MARK)) or (" " in token and not sentence.columns):
            raise _refusal("conll", "token", token)
    rows = zip(sentence.tokens, *sentence.columns.values(), strict=True)
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


def _render_conllu(sentence: Sentence) -> str:
    _check_cells(sentence, "conllu")
    if sentence.source_lines:
        rows = [line.split("\t") for line in sentence.source_lines]
    else:
        rows = [[str(number)] + [EMPTY] * (len(FIELDS) - 1) for number in range(1, len(sentence) + 1)]
    words = [row for row in rows if row[0].isdecimal()]
    if len(words) != len(sentence):
        raise InputError(f"a sentence of {len(sentence)} tokens has CoNLL-U lines for {len(words)} words")
    for name, values in [("form", sentence.tokens), *sentence.columns.items()]:
        field = "upos" if name in (DEFAULT_COLUMN, "pos") else name
        for row, value in zip(words, values, strict=True):
            if field in FIELDS[1:]:
                row[FIELDS.index(field)] = value
            else:
                row[-1] = _with_attribute(row[-1], ENTITY_KEYS if name == "ner" else (name,), value)
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


def _with_attribute(misc: str, keys: tuple[str, ...], value: str) -> str:
    """The MISC field with `value` under the first of `keys`, in place of what any of them held."""
    if "|" in value:
        raise _refusal("conllu", "label", value)
    others = [item for item in misc.split("|") if item != EMPTY and item.partition("=")[0] not in keys]
    return "|".join([*others, f"{keys[0]}={value}"])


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
    "conllu": _render_conllu,
    "jsonl": lambda sentence: json_line(json_record(sentence)),
}
