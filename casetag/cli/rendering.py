"""How `casetag tag` writes its answers."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict
from typing import Any

import typer

from casetag.corpora.formats.conllu import EMPTY
from casetag.corpora.formats.conllu_writing import find_places, word_lines
from casetag.corpora.lines import BYTE_ORDER_MARK
from casetag.corpora.writing import json_line, json_record, render
from casetag.grids import to_text
from casetag.pipeline.document import Document, Entity, TaggedSentence
from casetag.text.sentence import Sentence
from casetag.text.spans import OUTSIDE

#: Every label that a model can give, by column. They tell whether its tags belong in UPOS or XPOS.
Labels = Mapping[str, Collection[str]]

FORMATS = ("table", "conll", "conllu", "jsonl")
_WIDEST_TOKEN = 30


def _table(sentence: Sentence, colour: bool) -> str:
    rows = [("token", *sentence.columns), *zip(sentence.tokens, *sentence.columns.values(), strict=True)]
    header, *lines = to_text(rows, widest=_WIDEST_TOKEN)
    if colour:
        header, entities = typer.style(header, bold=True), sentence.columns.get("ner", [OUTSIDE] * len(lines))
        lines = [
            line if tag == OUTSIDE else typer.style(line, "cyan") for line, tag in zip(lines, entities, strict=True)
        ]
    return "\n".join([header, *lines, "", ""])


def render_sentence(
    sentence: Sentence, format: str, sent_id: object = None, labels: Labels | None = None, *, colour: bool = False
) -> str:
    """A tagged sentence in one of `FORMATS`. CoNLL-U needs a `sent_id` that no other sentence has."""
    if format == "table":
        return _table(sentence, colour)
    return render(sentence, format, sent_id, find_places(labels) if labels and format == "conllu" else None)


def _cells(words: list[str]) -> list[str]:
    """Words of raw text as a row can hold them: an expression may span a tab or a line end."""
    if (joined := "".join(words)).isprintable() and "  " not in joined:
        return words
    return [" ".join(word.replace(BYTE_ORDER_MARK, "").split()) or "\ufffd" for word in words]


def _spacing(text: str, tagged: TaggedSentence) -> Iterator[str]:
    starts = [start for start, _ in tagged.offsets[1:]]
    for (_, end), following in zip(tagged.offsets, [*starts, tagged.offsets[-1][1] + 1], strict=True):
        is_spaced = end == len(text) or any(map(str.isspace, text[end:following]))
        yield EMPTY if is_spaced else "SpaceAfter=No"


def json_sentence(sentence: Sentence, tagged: TaggedSentence, entities: list[Entity], line: int) -> dict[str, Any]:
    """A sentence of raw text as `--format jsonl` writes it."""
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
    return record


def render_document(
    document: Document, line: int, format: str, labels: Labels | None = None, *, first: int = 1, colour: bool = False
) -> Iterator[str]:
    """The sentences of the text that starts at `line`. Their ids in CoNLL-U are `LINE-N`, with N from `first`."""
    for number, tagged in enumerate(document.tagged, first):
        tokens = [document.text[start:end] for start, end in tagged.offsets]
        columns = {name: found.labels for name, found in tagged.columns.items()}
        if format == "jsonl":
            entities = tagged.entities(document.text)
            yield json_line(json_sentence(Sentence(tokens, columns=columns), tagged, entities, line))
            continue
        columns |= {"truecased": _cells(columns["truecased"])} if "truecased" in columns else {}
        source_lines = word_lines(_spacing(document.text, tagged)) if format == "conllu" else ()
        sentence = Sentence(_cells(tokens), columns=columns, source_lines=source_lines)
        yield render_sentence(sentence, format, f"{line}-{number}", labels, colour=colour)
