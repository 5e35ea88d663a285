"""Sentences as CoNLL-U. What the lines of a sentence that was read from CoNLL-U already hold stays as it was."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from casetag.corpora.formats.conllu import EMPTY, ENTITY_KEY, FIELDS, MISC, escape
from casetag.corpora.formats.labels import is_span_tag
from casetag.errors import InputError
from casetag.tasks.pos import UNIVERSAL_TAGS
from casetag.text import casing
from casetag.text.sentence import DEFAULT_COLUMN, Sentence
from casetag.text.spans import OUTSIDE

#: The columns whose names do not tell where they belong.
UNPLACED = (DEFAULT_COLUMN, "pos")

#: The lines that spell words again: the whole text, and a token of several words.
_RESPELLING = re.compile(r"(# ?text ?=|(\d+)-(\d+)\t)([^\t]*)(.*)")


def refusal(format: str, kind: str, text: object) -> InputError:
    """The error for what a format could not give back."""
    advice = "" if format == "jsonl" else "; write jsonl instead"
    return InputError(f"the {format} format cannot hold the {kind} {str(text)[:40]!r}{advice}")


def find_places(labels: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Where each of the `UNPLACED` columns goes, given all of its labels: to `upos`, `xpos` or `ner`."""
    places: dict[str, str] = {}
    for name in filter(labels.__contains__, UNPLACED):
        counts = Counter(labels[name])
        are_spans = all(map(is_span_tag, counts)) or 5 * counts[OUTSIDE] >= counts.total()
        place = "ner" if are_spans else "upos" if UNIVERSAL_TAGS.issuperset(counts) else "xpos"
        places[name] = name if place in labels or place in places.values() else place
    return places


def word_lines(miscs: Iterable[str]) -> tuple[str, ...]:
    """The `source_lines` of words that have nothing yet but these MISC fields."""
    return tuple("\t".join([str(at), *[EMPTY] * (MISC - 1), misc]) for at, misc in enumerate(miscs, 1))


def render_conllu(sentence: Sentence, sent_id: object = None, places: Mapping[str, str] | None = None) -> str:
    """One sentence. Given a `sent_id`, a sentence that has none gets it, with the `text` that the format requires."""
    rows = [line.split("\t") for line in sentence.source_lines or word_lines([EMPTY] * len(sentence))]
    words = [row for row in rows if row[0].isdecimal()]
    if len(words) != len(sentence):
        raise InputError(f"a sentence of {len(sentence)} tokens has CoNLL-U lines for {len(words)} words")
    places = find_places(sentence.columns) if places is None else places
    for name, values in [("form", sentence.tokens), *sentence.columns.items()]:
        if name in UNPLACED and EMPTY in values and places.get(name) != "ner":
            raise refusal("conllu", "label", EMPTY)
        for row, value in zip(words, values, strict=True):
            _fill(row, places.get(name, name), value)
    comments = sum(row[0].startswith("#") for row in rows)
    keys = {row[0].lstrip("# ").partition("=")[0].strip() for row in rows[:comments]}
    if sent_id is not None and "sent_id" not in keys:
        text = [] if "text" in keys else [[f"# text = {_text(rows[comments:])}"]]
        rows[comments:comments] = [[f"# sent_id = {sent_id}"], *text]
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


def _fill(row: list[str], field: str, value: str) -> None:
    in_misc = field not in FIELDS[1:]
    # Only FORM, LEMMA and MISC may hold a space, and readers take two in a row for a tab.
    spaces = "  " if in_misc or field in ("form", "lemma", "misc") else " "
    is_lost = field == "ner" and "|" in value
    is_new = in_misc or value != row[FIELDS.index(field)]
    if is_lost or (is_new and (spaces in value or value != value.strip())):
        raise refusal("conllu", "token" if field == "form" else "label", value)
    if not in_misc:
        row[FIELDS.index(field)] = value
        return
    if not re.fullmatch(r"[^\s=|]+", key := ENTITY_KEY if field == "ner" else field):
        raise refusal("conllu", "column", field)
    items = [] if row[MISC] == EMPTY else row[MISC].split("|")
    at = next((at for at, item in enumerate(items) if item.startswith(f"{key}=")), len(items))
    items[at : at + 1] = [f"{key}={escape(value)}"]
    row[MISC] = "|".join(items)


def _text(rows: list[list[str]]) -> str:
    """The forms as they were typed, where a token of several words stands for those words."""
    parts, covered = [], 0
    for row in rows:
        first, _, last = row[0].partition("-")
        if first.isdecimal() and int(first) > covered:
            parts.append(row[1] + ("" if "SpaceAfter=No" in row[MISC].split("|") else " "))
            covered = int(last or first)
    return "".join(parts).rstrip(" ")


def with_case(sentence: Sentence, tokens: list[str]) -> Sentence:
    """The sentence with its tokens recased. One that was read from CoNLL-U changes in nothing but letter case."""
    if not sentence.source_lines:
        return sentence.with_tokens(tokens)

    def letters(text: str) -> list[str]:
        return list(filter(casing.has_case, casing.fold(text)))

    def recased(line: str) -> str:
        if not (match := _RESPELLING.fullmatch(line)):
            return line
        opening, first, last, text, rest = match.groups()
        pattern = "".join(tokens[int(first) - 1 : int(last)] if first else tokens)
        return opening + casing.copy_case(pattern, text) + rest if letters(pattern) == letters(text) else line

    # Its lines hold its labels, under whatever keys the file had.
    return Sentence(tokens, source_lines=tuple(map(recased, sentence.source_lines)))
