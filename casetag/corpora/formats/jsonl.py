"""JSON Lines and JSON: the records in them, however they are nested."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from casetag.corpora.formats.labels import LABEL_NAMES, TOKEN_NAMES, most
from casetag.corpora.formats.records import SPAN_NAMES, TEXT_NAMES, Record, find_key, no_tokens, read_records, token_key
from casetag.corpora.formats.source import Source
from casetag.text.sentence import Sentence
from casetag.transcripts.json_text import values, whole

# Numbers stay as they were spelled: the token 1.50 is not 1.5.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)

_NESTED_NAMES = (*TOKEN_NAMES, *LABEL_NAMES[None], *SPAN_NAMES)


def read_jsonl(source: Source) -> Iterator[Sentence]:
    """Read a value on each line, or values that are spread over many lines."""
    return read_records(source, _numbered_records(source))


def _numbered_records(source: Source) -> Iterator[tuple[int, Record]]:
    line = 0
    try:
        for _, line, nodes in values(source.as_text(source), partial(whole, decoder=DECODER), splits_lists=True):
            for node in nodes:
                if not (records := list(_records(source, node.value, line))) and node.value != []:
                    raise _no_record(source, node.value, line)
                yield from ((line, record) for record in records if _keep_accepted(source, record))
    except RecursionError:
        raise source.error("the JSON is nested too deeply", line) from None


def _no_record(source: Source, value: Any, line: int) -> Exception:
    while isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        return no_tokens(source, value, line)
    return source.error('a sentence is an object, such as {"tokens": [...], "tags": [...]}', line)


def _records(source: Source, value: Any, line: int) -> Iterator[Record]:
    """The records in a JSON value: objects with tokens or a text, lists of token objects, and `[text, labels]`."""
    match value:
        case [str(text), dict(fields)]:
            yield {**fields, "text": text}
        case [str(text), list(spans)]:
            yield {"text": text, "spans": spans}
        case [dict(), *_] if _are_tokens(value):
            yield _by_column({"tokens": value}, "tokens")
        case list():
            found = [(item, list(_records(source, item, line))) for item in value if item]
            if any(records for _, records in found):
                for item, records in found:
                    if not records:
                        raise _no_record(source, item, line)
                    yield from records
        case {"data": dict(data), "annotations": list()}:
            # Label Studio calls the text whatever the project does.
            texts = [text for text in data.values() if isinstance(text, str)]
            yield {**({"text": texts[0]} if len(texts) == 1 else data), **value}
        case dict() if key := token_key(value):
            yield from _with_tokens(value, key)
        case dict() if find_key(value, TEXT_NAMES, str):
            yield value
        case dict():
            for field in value.values():
                yield from _records(source, field, line)


def _are_tokens(items: list[Any]) -> bool:
    if not all(isinstance(item, dict) and not find_key(item, _NESTED_NAMES, (list, dict)) for item in items):
        return False
    key = find_key(items[0], TOKEN_NAMES, str)
    return key is not None and most([str(item.get(key, " ")) for item in items], lambda word: " " not in word)


def _with_tokens(record: Record, key: str) -> Iterator[Record]:
    tokens = record[key]
    if tokens and all(isinstance(token, dict) for token in tokens):
        yield _by_column(record, key)
    elif tokens and all(isinstance(token, list) for token in tokens):
        lists = {name: rows for name, rows in record.items() if isinstance(rows, list) and len(rows) == len(tokens)}
        yield from (dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True))
    else:
        yield record


def _by_column(record: Record, key: str) -> Record:
    """The record, with a list for each field of its token objects."""
    # Stanza lists a token of several words before those words.
    tokens = [token for token in record[key] if not (isinstance(token.get("id"), list) and len(token["id"]) > 1)]
    columns = {name: [token.get(name, "") for token in tokens] for name in (tokens[0] if tokens else ())}
    words = columns.pop(find_key(columns, TOKEN_NAMES, list) or "", None)
    text, offsets = record.get("text"), list(zip(columns.get("start", ()), columns.get("end", ()), strict=False))
    if words is None and isinstance(text, str) and offsets and all(str(at).isdecimal() for at in chain(*offsets)):
        words = [text[int(start[:10]) : int(end[:10])] for start, end in offsets]
    return {**columns, **record, key: record[key] if words is None else words}


def _keep_accepted(source: Source, record: Record) -> bool:
    """Whether its annotator stands by a record. Of several annotators' work, all but the first is taken out."""
    is_accepted = record.get("answer") not in ("reject", "ignore")
    if isinstance(record.get("data"), dict) and isinstance(work := record.get("annotations"), list):
        work = [each for each in work if not (isinstance(each, dict) and each.get("was_cancelled"))]
        source.dropped["further annotation"] += len(work[1:])
        record["annotations"], is_accepted = work[:1], bool(work)
    source.dropped["rejected or skipped record"] += source.labelled and not is_accepted
    return is_accepted or not source.labelled
