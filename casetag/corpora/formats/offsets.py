"""Raw text whose entities are given as character offsets, as annotation tools export them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from casetag.corpora.formats.labels import plain_name
from casetag.corpora.formats.source import Source
from casetag.text.sentence import Sentence
from casetag.text.spans import OUTSIDE, Span

_STARTS = ("start", "startoffset", "startchar", "charstart", "begin", "beginoffset")
_ENDS = ("end", "endoffset", "endchar", "charend")
_LABELS = ("label", "labels", "entitygroup", "entitytype", "type", "entity", "tag")

#: A span's start, end and label as they are written, and its text if that is given too.
Mention = tuple[Any, Any, Any, Any]


def find_mentions(value: Any) -> Iterator[Mention]:
    """Whatever has the shape of a span, at any depth: `[0, 3, "PER"]`, or an object with a start and an end."""
    if isinstance(value, Mapping):
        fields = {plain_name(key): field for key, field in value.items()}
        start, end, labels = (
            next((fields[n] for n in names if n in fields), None) for names in (_STARTS, _ENDS, _LABELS)
        )
        if start is None or end is None:
            yield from find_mentions([field for field in value.values() if isinstance(field, list | dict)])
        else:
            for label in labels if isinstance(labels, list) else [labels]:
                yield start, end, label, fields.get("text")
    elif isinstance(value, list):
        for item in value:
            if isinstance(item, list) and len(item) > 1 and all(isinstance(part, str) for part in item):
                start, end, label = (
                    (*item[1:], item[0])[:3] if len(item) == 3 and item[0].isalpha() else (*item, None)[:3]
                )
                yield from [(start, end, label, None)] if any(map(str.isdecimal, item)) else []
            else:
                yield from find_mentions(item)


def outermost(source: Source, spans: set[Span]) -> list[Span]:
    """The spans in order, less those that lie in or overlap an earlier one, which are counted."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.label)):
        if kept and span.start < kept[-1].end:
            source.dropped["nested or overlapping span"] += 1
        else:
            kept.append(span)
    return kept


def tag_text(source: Source, text: str, value: Any, tokens: list[str] | None, line: int) -> Iterator[Sentence]:
    """The sentences of a text, with IOB2 tags for the spans in `value`. With `tokens` it is one sentence of those.

    A span that cuts a token splits it, and one that crosses the end of a sentence joins it to the next.
    """
    spans = outermost(source, set(_checked(source, text, value, line)))
    starts, cuts = [span.start for span in spans], [at for span in spans for at in (span.start, span.end)]
    given = _find_tokens(text, tokens) if tokens else None
    if given and cuts and cuts[-1] <= len(given) and not set(cuts) <= {at for token in given for at in token}:
        raise source.error("the spans seem to count tokens, not characters; name a list of tags with --column", line)
    if any(0 < at < len(text) and text[at - 1 : at + 1].isalpha() and text[at].isascii() for at in cuts):
        source.say("a span cuts a word in two; offsets must count the text's code points", line)
    if not given:
        source.say(f"the text is tokenised as {source.tokenizer.language.name}; choose with --language", warn=False)
    words: list[str] = []
    tags: list[str] = []
    previous = None
    for offsets in [given] if given else source.tokenizer.iter_sentences(text):
        for first, last in offsets:
            for start, end in pairwise(
                sorted({first, last, *cuts[bisect_right(cuts, first) : bisect_left(cuts, last)]})
            ):
                at = bisect_right(starts, start) - 1
                span = spans[at] if at >= 0 and start < spans[at].end else None
                continues = span is not None and span is previous
                if words and start == offsets[0][0] and not continues:
                    yield source.tagged(words, tags, line)
                    words, tags = [], []
                # Some tools know only spans, and mark each word's part of speech as one.
                prefix = "" if source.wants_spans is False else "I-" if continues else "B-"
                words.append(text[start:end])
                tags.append(prefix + span.label if span else OUTSIDE)
                previous = span
    yield source.tagged(words, tags, line)


def _checked(source: Source, text: str, value: Any, line: int) -> Iterator[Span]:
    for start, end, label, quoted in find_mentions(value):
        are_numbers = all(isinstance(at, str) and at.isdecimal() and len(at) < 10 for at in (start, end))
        if not are_numbers or not int(start) < int(end) <= len(text):
            raise source.error(f"the span from {start} to {end} does not fit a text of {len(text):,} characters", line)
        found = text[int(start) : int(end)]
        # Label Studio quotes a line end as a backslash and an n.
        if isinstance(quoted, str) and quoted.replace("\\n", "\n").split() != found.replace("\\n", "\n").split():
            raise source.error(f"the span {quoted[:40]!r} is not at {start} to {end}, which is {found[:40]!r}", line)
        if isinstance(label, str) and label.strip():
            yield Span(source.characters(label.strip(), line), int(start), int(end))
        else:
            source.dropped["unlabelled span"] += 1


def _find_tokens(text: str, tokens: list[str]) -> list[tuple[int, int]] | None:
    offsets, end = [], 0
    for token in filter(str.strip, tokens):
        if (start := text.find(token, end)) < 0:
            return None
        end = start + len(token)
        offsets.append((start, end))
    return offsets
