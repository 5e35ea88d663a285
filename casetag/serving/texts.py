"""The routes for raw text and transcripts: their options, and the Python calls that answer them."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from starlette.datastructures import QueryParams

from casetag.api.converting import TARGETS
from casetag.api.mentions import FileMentions, as_csv, mention_rows, table_of
from casetag.api.tagger import Tagger
from casetag.api.transcripts import RestoredTranscript, parse_transcript, restore_transcript
from casetag.api.turns import Turn
from casetag.errors import InputError, ModelError, check_choice

Json = dict[str, Any]

#: What each route takes beside `text`, and of which type. A list may also be given as one string.
_TAG_OPTIONS: dict[str, type] = dict.fromkeys(("keep_capitals", "lines", "paragraphs"), bool)
_CUE_OPTIONS: dict[str, type] = {"line_length": int, "cue_lines": int, "cue_seconds": float}
_RESTORE_OPTIONS: dict[str, type] = {
    **_TAG_OPTIONS,
    **dict.fromkeys(("punctuate", "polish", "keep_fillers", "keep_number_words", "changes"), bool),
    **dict.fromkeys(("entities", "format", "name", "to"), str),
    **dict.fromkeys(("field", "words"), list),
    **_CUE_OPTIONS,
}
_TYPE_NAMES = {
    bool: "true or false",
    str: "a string",
    list: "a string or a list of strings",
    int: "a whole number",
    float: "a number",
}
_MENTIONS = "mentions"
_WORD, _NOT_A_LETTER = re.compile(r"\S+"), re.compile(r"\W+")


def _is_of(kind: type, value: object) -> bool:
    if kind is list:
        return all(isinstance(one, str) for one in (value if isinstance(value, list) else [value]))
    return type(value) is kind or (kind is float and type(value) is int)


def _text_and_options(request: Json, types: Mapping[str, type]) -> tuple[str, Json]:
    options = dict(request)
    if not isinstance(text := options.pop("text", None), str):
        raise InputError(f'the request must be {{"text": "..."}}, and may have {", ".join(types)}')
    for name, value in options.items():
        check_choice("option", name, types)
        if not _is_of(types[name], value):
            raise InputError(f"{name} must be {_TYPE_NAMES[types[name]]}")
    return text, options


def file_request(query: QueryParams, body: bytes) -> Json:
    """The request to `restore` that a bare file stands for, with its options in the address."""
    request: Json = {}
    for name, value in query.items():
        check_choice("option", name, _RESTORE_OPTIONS)
        kind = _RESTORE_OPTIONS[name]
        request[name] = query.getlist(name) if kind is list else value
        if kind not in (str, list):
            # What is no JSON stays a string, and is then refused as any value of the wrong type is.
            with suppress(ValueError, RecursionError):
                request[name] = json.loads(value.lower())
    try:
        return request | {"text": body.decode()}
    except UnicodeDecodeError as error:
        raise InputError(
            "this is not text in UTF-8", request.get("name"), body.count(b"\n", 0, error.start) + 1
        ) from None


def tag(tagger: Tagger, request: Json) -> Json:
    """The answer of `/tag`: a document."""
    text, options = _text_and_options(request, _TAG_OPTIONS)
    return tagger(text, **options).to_json()


def restore(tagger: Tagger, request: Json) -> Json:
    """The answer of `/restore`: a restored transcript."""
    text, options = _text_and_options(request, _RESTORE_OPTIONS)
    to, with_changes = options.pop("to", None), options.pop("changes", False)
    cue_limits = {name: options.pop(name) for name in _CUE_OPTIONS if name in options}
    if to is not None:
        check_choice("output format", to, (*TARGETS, _MENTIONS))
    if to == _MENTIONS and not tagger.entity_types:
        raise ModelError("this model finds no entities, so it has no table of mentions")
    if (entities := options.pop("entities", tagger.entities)) != tagger.entities:
        tagger = tagger.with_entities(entities)
    if words := options.pop("words", None):
        tagger = tagger.with_words(words.splitlines() if isinstance(words, str) else words)
    transcript = parse_transcript(text, **{name: options.pop(name, None) for name in ("format", "field", "name")})
    restored = restore_transcript(tagger, transcript, **options)
    answer = restored.to_json() | foreign_notice(restored.foreign)
    if to is not None:
        answer["content"] = _mentions_table(restored) if to == _MENTIONS else restored.to(to, **cue_limits)
    if with_changes:
        for described, turn in zip(answer["turns"], restored.turns, strict=True):
            described["changes"] = list(changes(turn))
    return answer


def foreign_notice(languages: Counter[str]) -> Json:
    """What an answer gains if some of its texts were left unchanged, since they are in other languages."""
    which = ", ".join(f"{count:,} in {language}" for language, count in languages.most_common())
    return (
        {"foreign": dict(languages), "message": f"Texts in another language were left unchanged: {which}."}
        if which
        else {}
    )


def _mentions_table(restored: RestoredTranscript) -> str:
    name = restored.transcript.name
    rows = [row for part in restored.parts for row in mention_rows(part, name)]
    return as_csv(*table_of([FileMentions(name or "", rows)]))


def changes(turn: Turn) -> Iterator[Json]:
    """Each place where `turn.text[start:end]` stands for other `typed` words.

    Its `kind` is `marked` for a word that only gained capitals or marks, `rewritten`, or `dropped`.
    """
    typed, words = turn.typed.split(), list(_WORD.finditer(turn.text))
    before, after = ([_NOT_A_LETTER.sub("", word).casefold() for word in one] for one in (typed, turn.text.split()))
    blocks = (
        [("equal", 0, len(typed), 0, len(words))]
        if before == after
        else SequenceMatcher(None, before, after).get_opcodes()
    )
    for operation, first, last, start, end in blocks:
        if operation == "equal":
            for old, new in zip(typed[first:last], words[start:end], strict=True):
                if old != new[0]:
                    yield {"kind": "marked", "start": new.start(), "end": new.end(), "typed": old}
            continue
        left = words[start].start() if start < len(words) else len(turn.text)
        kind, right = ("rewritten", words[end - 1].end()) if start < end else ("dropped", left)
        yield {"kind": kind, "start": left, "end": right, "typed": " ".join(typed[first:last])}
