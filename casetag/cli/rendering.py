"""How `casetag tag` writes its answers."""

import os
import sys
from collections.abc import Iterator
from dataclasses import asdict

import typer

from casetag.api.document import Document, Entity, TaggedSentence
from casetag.cli.tables import table_lines
from casetag.corpora.formats.conllu import EMPTY, FIELDS
from casetag.corpora.lines import BYTE_ORDER_MARK
from casetag.corpora.writing import json_line, json_record, render
from casetag.text.sentence import Sentence
from casetag.text.spans import OUTSIDE

FORMATS = ("table", "conll", "conllu", "jsonl")
_WIDEST_TOKEN = 30


def _table(sentence: Sentence) -> str:
    rows = [("token", *sentence.columns), *zip(sentence.tokens, *sentence.columns.values(), strict=True)]
    header, *lines = table_lines(rows, widest=_WIDEST_TOKEN)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        header, entities = typer.style(header, bold=True), sentence.columns.get("ner", [OUTSIDE] * len(lines))
        lines = [
            line if tag == OUTSIDE else typer.style(line, "cyan") for line, tag in zip(lines, entities, strict=True)
        ]
    return "\n".join([header, *lines, "", ""])


def render_sentence(sentence: Sentence, format: str) -> str:
    """A tagged sentence in one of `FORMATS`."""
    if format == "table":
        return _table(sentence)
    if format == "conllu" and "truecased" in sentence.columns:
        # MISC is divided at `|`, which Universal Dependencies writes as `\p`.
        sentence = sentence.with_tags([word.replace("|", r"\p") for word in sentence.columns["truecased"]], "truecased")
    return render(sentence, format)


def _cells(words: list[str]) -> list[str]:
    """Words of raw text as a row can hold them: an expression may span a tab or a line end."""
    if "".join(words).isprintable():
        return words
    return [" ".join(word.replace(BYTE_ORDER_MARK, "").split()) or "\ufffd" for word in words]


def _conllu_lines(text: str, tagged: TaggedSentence) -> tuple[str, ...]:
    lines = ["# text = " + " ".join(text[tagged.offsets[0][0] : tagged.offsets[-1][1]].split())]
    for number, (_, end) in enumerate(tagged.offsets, 1):
        misc = "SpaceAfter=No" if text[end : end + 1].strip() else EMPTY
        lines.append("\t".join([str(number), *[EMPTY] * (len(FIELDS) - 2), misc]))
    return tuple(lines)


def _json(sentence: Sentence, tagged: TaggedSentence, entities: list[Entity], line: int) -> str:
    record = json_record(sentence) | {"line": line, "offsets": tagged.offsets}
    if "ner" in tagged.columns:
        record["entities"] = [
            asdict(entity) | {"confidence": entity.confidence and round(entity.confidence, 3)} for entity in entities
        ]
    record["confidence"] = {
        name: [round(value, 3) for value in found.confidence]
        for name, found in tagged.columns.items()
        if found.confidence is not None
    }
    return json_line(record)


def render_document(document: Document, line: int, format: str) -> Iterator[str]:
    """The sentences of the text that starts at `line`."""
    for tagged in document.tagged:
        tokens = [document.text[start:end] for start, end in tagged.offsets]
        columns = {name: found.labels for name, found in tagged.columns.items()}
        if format == "jsonl":
            yield _json(Sentence(tokens, columns=columns), tagged, tagged.entities(document.text), line)
            continue
        columns |= {"truecased": _cells(columns["truecased"])} if "truecased" in columns else {}
        source_lines = _conllu_lines(document.text, tagged) if format == "conllu" else ()
        yield render_sentence(Sentence(_cells(tokens), columns=columns, source_lines=source_lines), format)
