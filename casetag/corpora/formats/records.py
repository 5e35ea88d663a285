"""Records: a sentence as named fields, which is what a JSON object or a table's row for each sentence holds."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from casetag.corpora.formats.labels import KINDS, LABEL_NAMES, TOKEN_NAMES, plain_name
from casetag.corpora.formats.offsets import find_mentions, tag_text
from casetag.corpora.formats.source import SAMPLE_LINES, Source, split_spaces
from casetag.text.sentence import Sentence

Record = dict[str, Any]

TEXT_NAMES = ("text", "sentence", "tokens", "words", "data", "content", "rawtext", "fulltext", "utterance")
SPAN_NAMES = ("ents", "spans", "annotations")

_TOKEN_LISTS = (*TOKEN_NAMES, "tokenizedtext", "sentence")
#: These may hold spans, but never the answers.
_GUESSES = ("predictions", "drafts", "relations")


def find_key(record: Record, names: tuple[str, ...], kind: type | tuple[type, ...]) -> str | None:
    """The key that has the likeliest of these names, among those whose value is of this kind."""
    keys = {plain_name(key): key for key, value in reversed(record.items()) if isinstance(value, kind)}
    return next((keys[name] for name in names if name in keys), None)


def token_key(record: Record) -> str | None:
    """The key of a record's list of tokens."""
    return find_key(record, _TOKEN_LISTS, list)


def no_tokens(source: Source, record: Record, line: int) -> Exception:
    """The error for an object that is no sentence."""
    if key := find_key(record, ("tokens", "words"), object):
        return source.error(f"{key!r} must be a list of tokens, not {str(record[key])[:40]!r}", line)
    return source.error(f"no list of 'tokens'; the keys are {_keys(record)}, and none has the spans of a 'text'", line)


def read_records(source: Source, records: Iterator[tuple[int, Record]]) -> Iterator[Sentence]:
    """The sentences of numbered records. The first that has labels decides which key holds them, and in what form."""
    opening = list(islice(records, 1))
    if not opening:
        return
    line, first = opening[0]
    tokens_at, text_at = token_key(first), find_key(first, TEXT_NAMES, str)
    labels_at, are_spans = _find_labels(source, first)
    while source.labelled and are_spans is None and text_at and len(opening) < SAMPLE_LINES:
        if (following := next(records, None)) is None:
            break
        opening.append(following)
        found, are_spans = _find_labels(source, following[1])
        labels_at = found or labels_at
    if labels_at is None and (source.labelled or source.column is not None):
        if tokens_at is None and source.column is None:
            raise no_tokens(source, first, line)
        wanted = source.column or "tags"
        raise source.error(f"no list of {wanted!r}; name the labels with --column. The keys are {_keys(first)}", line)
    if are_spans and not text_at:
        raise source.error(
            f"{labels_at!r} holds spans, but there is no 'text'; name a list of tags with --column", line
        )

    for line, record in chain(opening, records):
        if labels_at and (are_spans is False or not text_at):
            yield _parallel(source, record, tokens_at or text_at or "tokens", labels_at, line)
        elif tokens_at and not labels_at:
            yield source.tagged(_strings(source, record, tokens_at, line), None, line)
        elif not isinstance(text := record.get(text_at or "text"), str):
            raise source.error(f"{text_at or 'tokens'!r} is missing", line)
        elif labels_at:
            tokens = _strings(source, record, tokens_at, line) if tokens_at and tokens_at in record else None
            yield from tag_text(source, source.characters(text, line), record.get(labels_at), tokens, line)
        else:
            yield from source.tokenised(source.characters(text, line), line)


def _keys(record: Record) -> str:
    return ", ".join(map(repr, record)) or "none"


def _find_labels(source: Source, record: Record) -> tuple[str | None, bool | None]:
    """The key of a record's labels, and whether they are spans or a tag for each token; `None` if it has none yet."""
    name = plain_name(str(source.column or ""))
    if source.column is None:
        names = (*LABEL_NAMES[source.wants_spans], *SPAN_NAMES)
    else:
        names = (name, *LABEL_NAMES[KINDS[name]], *SPAN_NAMES) if name in KINDS else (name,)
    keys = [key for name in names for key in record if plain_name(key) == name]
    if source.column in record:
        keys = [str(source.column)]
    tokens = record.get(token_key(record) or find_key(record, TEXT_NAMES, str) or "")
    if not source.labelled and source.column is None:
        tags = (key for key in keys if isinstance(tokens, list) and _is_strings(record[key]) and record[key])
        return next(tags, None), False
    # One word with one label is as likely a classified text, or a single token of a table.
    is_tokenised = isinstance(tokens, list) or (isinstance(tokens, str) and " " in tokens.strip())
    for key in keys:
        if next(find_mentions(record[key]), None):
            return key, True
        if is_tokenised and _is_strings(tags := _listed(record[key])) and len(tags) == len(_listed(tokens)) > 0:
            return key, False
    for key in record if source.column is None else ():
        if plain_name(key) not in _GUESSES and any(label for _, _, label, _ in find_mentions(record[key])):
            source.say(f"reading the spans under {key!r}. Choose with --column")
            return key, True
    # A list of the wrong length gets its own error.
    unfit = next((key for key in keys if is_tokenised and record[key] and _is_strings(_listed(record[key]))), None)
    if unfit or isinstance(tokens, list):
        unfit = unfit or next((key for key in keys if isinstance(record[key], list)), None)
    if unfit and record[unfit]:
        return unfit, False
    return next((key for key in keys if not record[key] or plain_name(key) in SPAN_NAMES), None), None


def _parallel(source: Source, record: Record, tokens_at: str, labels_at: str, line: int) -> Sentence:
    tokens = _strings(source, record, tokens_at, line)
    tags = [tag.strip() for tag in _strings(source, record, labels_at, line)]
    if len(tags) != len(tokens):
        raise source.error(f"{len(tokens)} tokens but {len(tags)} tags in {labels_at!r}", line)
    for token, tag in zip(tokens, tags, strict=True):
        if token.strip() and not tag:
            raise source.error(f"the token {token[:40]!r} has no tag", line)
    if not source.line and source.labelled and tags and all(map(str.isdecimal, tags)):
        source.say(f"{labels_at!r} holds class numbers, not label names; they are read as text")
    return source.tagged(tokens, tags, line)


def _listed(value: Any) -> Any:
    return split_spaces(value) if isinstance(value, str) else value


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _strings(source: Source, record: Record, key: str, line: int) -> list[str]:
    values: list[str] = _listed(record.get(key))
    if not _is_strings(values):
        raise source.error(f"{key!r} must be a list of strings" if key in record else f"{key!r} is missing", line)
    source.characters("".join(values), line)
    return values
