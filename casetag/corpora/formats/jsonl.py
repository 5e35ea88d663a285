"""JSON Lines: one object for each sentence, with a list of tokens and a list of labels."""

import json
import logging
import re
from collections.abc import Iterator
from typing import Any

from casetag.corpora.formats.layout import KINDS, LABEL_NAMES, TOKEN_NAMES, plain_name
from casetag.corpora.formats.source import Source
from casetag.text.sentence import Sentence

logger = logging.getLogger(__name__)

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def read_jsonl(source: Source) -> Iterator[Sentence]:
    """Read the sentences. The first one decides which keys hold the tokens and the labels."""
    token_key = tag_key = None
    for number, line in source:
        if not line.strip():
            continue
        record = _parse(source, line, number)
        first = token_key is None
        if token_key is None:
            token_key, tag_key = _find_keys(source, record, number)
        tokens = _strings(source, record, token_key, number)
        if tag_key is None:
            yield source.tagged(tokens, None, number)
            continue
        tags = [tag.strip() for tag in _strings(source, record, tag_key, number)]
        if len(tags) != len(tokens):
            raise source.error(f"{len(tokens)} tokens but {len(tags)} tags in {tag_key!r}", number)
        for token, tag in zip(tokens, tags, strict=True):
            if token.strip() and not tag:
                raise source.error(f"the token {token[:40]!r} has no tag", number)
        if first and source.labelled and tags and all(map(str.isdecimal, tags)):
            logger.warning("%s: %r holds class numbers, not label names; they are read as text.", source.name, tag_key)
        yield source.tagged(tokens, tags, number)


def _parse(source: Source, line: str, number: int) -> dict[str, Any]:
    try:
        # Numbers stay as they were spelled: the token 1.50 is not 1.5.
        record = json.loads(line, parse_int=str, parse_float=str, parse_constant=str)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON at character {error.colno} ({error.msg}); JSON Lines has one whole object on each line"
        raise source.error(cause, number) from None
    except RecursionError:
        raise source.error("the JSON is nested too deeply", number) from None
    if not isinstance(record, dict):
        raise source.error('JSON Lines has one object on each line, such as {"tokens": [...], "tags": [...]}', number)
    return record


def _find_keys(source: Source, record: dict[str, Any], number: int) -> tuple[str, str | None]:
    lists = {plain_name(key): key for key, value in record.items() if isinstance(value, list)}
    keys = ", ".join(map(repr, record)) or "none"
    token_key = next((lists[name] for name in TOKEN_NAMES if name in lists), None)
    if token_key is None:
        raise source.error(f"no list of 'tokens'; the keys are {keys}", number)
    if source.column is None:
        names = LABEL_NAMES[source.wants_spans]
    elif source.column in record:
        return token_key, str(source.column)
    else:
        name = plain_name(str(source.column))
        names = (name, *LABEL_NAMES[KINDS[name]]) if name in KINDS else (name,)
    if not source.labelled:
        lists = {name: key for name, key in lists.items() if all(isinstance(tag, str) for tag in record[key])}
    tag_key = next((lists[name] for name in names if name in lists), None)
    if tag_key is None and (source.labelled or source.column is not None):
        wanted = source.column or "tags"
        raise source.error(f"no list of {wanted!r}; name the labels with --column. The keys are {keys}", number)
    return token_key, tag_key


def _strings(source: Source, record: dict[str, Any], key: str, number: int) -> list[str]:
    values = record.get(key)
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise source.error(f"{key!r} must be a list of strings" if key in record else f"{key!r} is missing", number)
    if _HALF_CHARACTER.search("".join(values)):
        raise source.error(f"{key!r} holds half of a surrogate pair, which is not a character", number)
    return values
