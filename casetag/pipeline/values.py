"""Entities get their values, and the rules for written forms mend the model's dates, times and amounts.

Where the words alone settle what something is, as they do for `3/14/2024` or an e-mail address, the rule wins.
Elsewhere the model says what is an entity, and a rule only works out its value.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from casetag.languages.spoken import SpokenForms
from casetag.pipeline.document import TaggedSentence
from casetag.rewriting.draft import Draft
from casetag.rewriting.fillers import drop_hesitations
from casetag.rewriting.word_list import WordList
from casetag.rewriting.written.reading import Reading
from casetag.rewriting.written.scanning import readings
from casetag.runtime.prediction import Prediction
from casetag.text.spans import OUTSIDE, to_spans

#: The types that only the rules find.
RULE_TYPES = ("PHONE", "EMAIL", "URL")
_VALUED_TYPES = frozenset({"DATE", "TIME", "MONEY", "PERCENT", "QUANTITY"})
_COLUMN = "ner"
#: The value of one amount.
_AMOUNT = re.compile(r"(?P<number>[\d.]+)(?P<unit>%| [^\d\s]\S*)")


class _Span(NamedTuple):
    """An entity, by the places of its tokens in the passage."""

    start: int
    end: int
    label: str
    value: str | None = None


def with_values(draft: Draft, tagged: Sequence[TaggedSentence], listed: WordList) -> list[TaggedSentence]:
    """A passage's sentences with their entities mended, and valued. Two that an entity runs across become one."""
    starts = [start for sentence in tagged for start, _ in sentence.offsets]
    words = list(filter(None, draft.words))
    drop_hesitations(draft)
    found = [_placed(one, draft, starts) for one in readings(draft)]
    tags = list(chain.from_iterable(sentence.columns[_COLUMN].labels for sentence in tagged))
    guessed = [_Span(start, end, label) for label, start, end in to_spans(tags)]
    if not found and _VALUED_TYPES.isdisjoint(span.label for span in guessed):
        return list(tagged)
    certain = {at for _, start, end in to_spans(listed.mark(words, [OUTSIDE] * len(words))) for at in range(start, end)}
    found = [one for one in found if certain.isdisjoint(range(one.start, one.end))]
    spans = sorted(_settled(guessed, found, words, draft.spoken))
    return list(_retagged(tagged, tags, spans))


def _placed(reading: Reading, draft: Draft, starts: list[int]) -> Reading:
    """The reading by the places of the passage's tokens, some of which the draft has dropped."""
    first, last = draft.offsets[reading.start][0], draft.offsets[reading.end - 1][1]
    return reading._replace(start=bisect_left(starts, first), end=bisect_left(starts, last))


def _settled(guessed: list[_Span], found: list[Reading], words: list[str], spoken: SpokenForms) -> Iterator[_Span]:
    """The model's entities and the rules' readings as one set, with no overlaps."""
    starts, ends, used = [one.start for one in found], [one.end for one in found], set[int]()
    for span in guessed:
        overlapping = range(bisect_right(ends, span.start), bisect_left(starts, span.end))
        inside = [found[at] for at in overlapping]
        sure = [one for one in inside if one.label]
        if inside and (valued := _around(span, inside, words, spoken)):
            used.update(overlapping)
            yield valued
        elif not sure:
            yield span._replace(value=_named_value(span, words, spoken))
        elif _holds_more(span, sure):
            used.update(overlapping)
            yield span
    for at, one in enumerate(found):
        if one.label not in ("", OUTSIDE) and at not in used:
            yield _Span(one.start, one.end, one.label, one.values.get(one.label))


def _as_one(found: list[Reading], label: str, words: list[str], spoken: SpokenForms) -> Reading | None:
    """The only reading, or the two of `20% to 30%` as one range, whose value names the unit once."""
    if len(found) != 2:
        return found[0] if len(found) == 1 else None
    low, high = (_AMOUNT.fullmatch(one.values.get(label) or "") for one in found)
    link = " ".join(words[found[0].end : found[1].start])
    if not (low and high and low["unit"] == high["unit"] and link in spoken.amounts.range_links):
        return None
    return found[0]._replace(end=found[1].end, values={label: f"{low['number']} to {high[0]}"})


def _around(span: _Span, found: list[Reading], words: list[str], spoken: SpokenForms) -> _Span | None:
    """A model's entity with the value of what was read in it, if it should stay as wide as the model made it."""
    reading = _as_one(found, span.label, words, spoken)
    if not reading or span.label not in reading.values or not span.start <= reading.start < reading.end <= span.end:
        return None
    before, value = words[span.start : reading.start], reading.values[span.label]
    if before and before[-1] in spoken.numerals.minus and value and _AMOUNT.fullmatch(value):
        before, value = before[:-1], f"-{value}"
    others = before + words[reading.end : span.end]
    # `the end of 2020` is within its year, but `the year before 2020` is not, and `two days ago` is no length of time.
    is_within = reading.label in ("DATE", "TIME") and spoken.calendar.relative.isdisjoint(others)
    if is_within or spoken.amounts.hedges.issuperset(others):
        return span._replace(value=value)
    return span if reading.label in ("DATE", "TIME") else None


def _named_value(span: _Span, words: list[str], spoken: SpokenForms) -> str | None:
    """The value of an entity with no number in it: `March`, `about noon`."""
    name = " ".join(word for word in words[span.start : span.end] if word not in spoken.amounts.hedges)
    if span.label == "DATE" and name in spoken.calendar.months:
        return f"--{spoken.calendar.months[name]:02}"
    return spoken.calendar.named_times.get(name) if span.label == "TIME" else None


def _holds_more(span: _Span, sure: list[Reading]) -> bool:
    """Whether a model's entity stays, with no value, though a rule read some of it.

    `Euro 2020` and `the first half of 2020` do. `COVID-19` as a date does not, and nor does the `ann` of an address.
    """
    start, end = sure[0].start, sure[-1].end
    is_wider = span.start <= start and end <= span.end and span.end - span.start > end - start
    if span.label in _VALUED_TYPES:
        return is_wider and [span.label, *(one.label for one in sure)] == ["DATE", "DATE"]
    return is_wider or all(one.label == OUTSIDE for one in sure)


def _retagged(tagged: Sequence[TaggedSentence], old: list[str], spans: list[_Span]) -> Iterator[TaggedSentence]:
    tags, values = [OUTSIDE] * len(old), {}
    for start, end, label, value in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
        if value is not None:
            values[start] = value
    held, start = list[TaggedSentence](), 0
    for sentence, end in zip(tagged, accumulate(len(one.offsets) for one in tagged), strict=True):
        held.append(sentence)
        if end < len(tags) and tags[end].startswith("I-"):
            continue
        whole = _joined(held)
        confidence = whole.columns[_COLUMN].confidence
        if confidence and tags[start:end] != old[start:end]:
            # What a rule found is certain.
            changed = zip(confidence, old[start:end], tags[start:end], strict=True)
            confidence = [value if was[2:] == now[2:] else 1.0 for value, was, now in changed]
        columns = {**whole.columns, _COLUMN: Prediction(tags[start:end], confidence)}
        inside = {at - start: values[at] for at in range(start, end) if at in values}
        yield whole._replace(columns=columns, values=inside)
        held, start = [], end


def _joined(sentences: list[TaggedSentence]) -> TaggedSentence:
    if len(sentences) == 1:
        return sentences[0]

    def column(parts: Iterable[Prediction]) -> Prediction:
        labels, confidences = zip(*parts, strict=True)
        return Prediction(list(chain(*labels)), confidences[0] and list(chain(*confidences)))

    return TaggedSentence(
        [offsets for sentence in sentences for offsets in sentence.offsets],
        [word for sentence in sentences for word in sentence.words],
        {name: column(sentence.columns[name] for sentence in sentences) for name in sentences[0].columns},
        [mark for sentence in sentences for mark in sentence.marks],
    )
