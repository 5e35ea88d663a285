"""How `casetag tag` writes tokens with their tags, and entities with their cues, speakers and times."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict
from typing import Any

import typer

from casetag.api.mentions import line_of
from casetag.api.restoring import Restored
from casetag.api.turns import Turn, restored_turn
from casetag.corpora.formats.conllu import EMPTY
from casetag.corpora.formats.conllu_writing import find_places, word_lines
from casetag.corpora.writing import json_line, json_record, render
from casetag.grids import to_csv, to_text
from casetag.lines import BYTE_ORDER_MARK
from casetag.pipeline.document import Document, TaggedSentence
from casetag.text.passages import Place
from casetag.text.sentence import Sentence
from casetag.text.spans import OUTSIDE
from casetag.transcripts.parts import Part
from casetag.transcripts.times import clock

#: Every label that a model can give, by column. They tell whether its tags belong in UPOS or XPOS.
Labels = Mapping[str, Collection[str]]

ENTITY_COLUMNS = ("text", "label", *Place._fields, "confidence", "value")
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
    """A tagged sentence as a `table`, or in a format of corpora. CoNLL-U needs a unique `sent_id`."""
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


def render_tokens(restored: Restored, format: str, labels: Labels, *, colour: bool = False) -> Iterator[str]:
    """A part's sentences. In CoNLL-U the Nth of a line is `LINE-N`, or `LINE.COLUMN-N` in the rest of a long line."""
    part, counts = restored.part, Counter[int]()
    for document in restored.documents:
        line = document.passage.line
        place = f"{line}.{part.column}" if part.column and line == part.line else line
        for tagged in document.tagged:
            counts[line] += 1
            tokens = _cells([document.text[start:end] for start, end in tagged.offsets])
            columns = {name: found.labels for name, found in tagged.columns.items()}
            columns |= {"truecased": _cells(columns["truecased"])} if "truecased" in columns else {}
            source_lines = word_lines(_spacing(document.text, tagged)) if format == "conllu" else ()
            sentence = Sentence(tokens, columns=columns, source_lines=source_lines)
            yield render_sentence(sentence, format, f"{place}-{counts[line]}", labels, colour=colour)


def render_json(restored: Restored) -> Iterator[str]:
    """A line of JSON for each of a part's sentences."""
    for index, document in enumerate(restored.documents):
        yield from (json_line(_record(restored.part, index, document, tagged)) for tagged in document.tagged)


def _record(part: Part, index: int, document: Document, tagged: TaggedSentence) -> dict[str, Any]:
    """A sentence of a part's passage. Its offsets count from the start of its line in the file."""
    passage, first, last = document.passage, tagged.offsets[0][0], tagged.offsets[-1][1]
    spans = [part.source_span(index, *offsets) for offsets in tagged.offsets]
    # The lines of a wrapped paragraph are numbered as one.
    line, origin = line_of(part, spans[0][0] if passage.segments else 0)
    (sentence,) = Document(document.text, [tagged]).to_sentences()
    turn = restored_turn(document, [tagged], first, last) if passage.segments else None
    record = {"text": turn.text, **{name: getattr(turn, name) for name in Place._fields}} if turn else {}
    record |= json_record(sentence) | {
        "line": line,
        "offsets": [(start - origin, end - origin) for start, end in spans],
    }
    if "ner" in tagged.columns:
        record["entities"] = []
        for number, entity in enumerate(tagged.entities(document.text)):
            start, end = (offset - origin for offset in part.source_span(index, entity.start, entity.end))
            fields = asdict(entity) | {"start": start, "end": end, "confidence": _rounded(entity.confidence)}
            if turn:
                mention = turn.mentions[number]
                fields |= {"truecased": mention.text, **{name: getattr(mention, name) for name in Place._fields}}
            record["entities"].append(fields)
    known = ((name, found.confidence) for name, found in tagged.columns.items() if found.confidence is not None)
    return record | {"confidence": {name: [round(value, 3) for value in values] for name, values in known}}


def _rounded(confidence: float | None) -> float | None:
    return confidence and round(confidence, 3)


def render_paragraph(turn: Turn) -> str:
    """A paragraph, and under it a line for each of its entities."""
    rows = [
        [
            "-".join(clock(time) for time in (one.start_time, one.end_time) if time is not None),
            *(one.label, " ".join(one.text.split()), one.value or ""),
        ]
        for one in turn.mentions
    ]
    paragraph = to_text([[" ".join(str(turn).split())]])
    return "\n".join([*paragraph, *(f"    {line.lstrip()}" for line in to_text(rows)), "", ""])


def render_entities(turn: Turn) -> str:
    """A row of CSV, with the `ENTITY_COLUMNS`, for each of a paragraph's entities."""
    rows = (asdict(one) | {"confidence": _rounded(one.confidence)} for one in turn.mentions)
    return to_csv([row[name] for name in ENTITY_COLUMNS] for row in rows)
