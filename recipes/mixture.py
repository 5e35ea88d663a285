"""From labelled sentences to training examples: sentences, run-on windows and short phrases, for all six heads.

A label of `""` is unknown, and teaches nothing.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path

from casetag.text import casing, marks
from casetag.text.sentence import Sentence
from recipes.labelling import Labelled
from recipes.labels import CAREFUL, CASE, INHERENT
from recipes.names import with_wordlike_names
from recipes.numbers import in_words
from recipes.sources import SOURCES, Source
from recipes.writing import hyphens_joined, unspoken_removed, with_dots, without_apostrophes

_PASSAGE_SENTENCES = 32
_QUERY_TAGS = frozenset(["ADJ", "NOUN", "PROPN", "ADP", "NUM", "DET"])
#: The odds of the marks that a passage of run-on text keeps. Seeing all, a model learns to leave good text alone.
KEPT_MARKS = {"none": 76, "all": 10, "some sentences'": 7, "any": 3, "stops": 3, "commas": 1}
#: Live text has few words after the newest, so this share of the passages is cut in windows that end early.
_SHORT_SHARE, _SHORT_WINDOW = 0.1, (6, 40)
#: This share is cut in two or three whole sentences, or the model takes any short text for one sentence.
_UTTERANCE_SHARE = 0.09
#: The shares of passages whose names have no capitals, though their sentences do, and of names that become words.
_HALF_CASED, _WORDLIKE_NAMES = 0.15, 0.1
_NO_APOSTROPHES, _DOTTED = 0.03, 0.4


def with_some_marks(sentence: Sentence, kept: str, draw: random.Random) -> Sentence:
    """The sentence with the marks that one of `KEPT_MARKS` names, and the others as labels."""
    if kept == "some sentences'":
        kept = draw.choice(["all", "none"])
    stays = {"none": (), "all": tuple(marks.MARKS), "stops": marks.STOPS, "commas": ("COMMA",)}.get(kept)
    if stays is None:
        return marks.without_marks(sentence, keep=[draw.random() < 0.5 for _ in sentence.tokens])
    return marks.without_marks(
        sentence, keep=[marks.mark_label(one) in stays for one in sentence.tokens] if stays else None
    )


def _cut(sentences: Iterator[Sentence], sizes: tuple[int, int], draw: random.Random) -> Iterator[Sentence]:
    """Running text in long windows, in short ones, or in utterances."""
    kind = draw.random()
    if kind < _UTTERANCE_SHARE:
        while utterance := list(islice(sentences, draw.choice([2, 2, 3]))):
            yield marks.join(utterance)
    else:
        sizes = _SHORT_WINDOW if kind < _UTTERANCE_SHARE + _SHORT_SHARE else sizes
        yield from marks.windows(sentences, seed=draw.getrandbits(32), sizes=sizes)


def _run_on(passage: Sequence[Sentence], sizes: tuple[int, int], draw: random.Random) -> Iterator[Sentence]:
    """Windows in which a word after a missing stop has its inherent case, since the runtime adds that capital."""
    hyphens, shows_starts = draw.random() < 0.7, draw.random() < 0.5
    (kept,) = draw.choices(list(KEPT_MARKS), list(KEPT_MARKS.values()))
    spoken = passage if kept == "all" else (unspoken_removed(sentence, hyphens=hyphens) for sentence in passage)
    stripped = filter(None, (with_some_marks(sentence, kept, draw) for sentence in spoken))
    for window in _cut(stripped, sizes, draw):
        forms, inherent = window.columns[CASE], window.columns[INHERENT]
        for at in range(1, len(window)):
            if forms[at] != inherent[at] and not marks.is_mark(window.tokens[at - 1]):
                forms[at] = inherent[at]
                window.tokens[at] = window.tokens[at] if shows_starts else inherent[at] or window.tokens[at]
        forms[0] = ""
        yield window


def _phrase(sentence: Sentence) -> Iterator[Sentence]:
    """A stretch with no verb, as a query is. Without these, a model takes any such line for a heading."""
    tags, names = sentence.columns["upos"], sentence.columns["ner"]
    runs = groupby(range(len(sentence)), lambda at: tags[at] in _QUERY_TAGS or names[at] not in ("O", ""))
    places = max((list(run) for fits, run in runs if fits), key=len, default=[])
    places = [at for at in places if tags[at] != "DET"]
    places = places[1:] if places and tags[places[0]] == "ADP" else places
    if 2 <= len(places) <= 9 and tags[places[-1]] in ("NOUN", "PROPN"):
        phrase = marks.without_marks(marks.select(sentence, places))
        first = phrase.columns[CASE][0]
        phrase.columns[CASE][0] = casing.upper(first[:1]) + first[1:]
        phrase.columns[marks.COLUMN][-1] = ""
        yield phrase


def _finished(example: Sentence) -> Sentence:
    columns = example.columns
    del columns[INHERENT]
    trusted = zip(columns[marks.COLUMN], columns.pop(CAREFUL), strict=True)
    columns[marks.COLUMN] = [label if careful else "" for label, careful in trusted]
    return Sentence(example.tokens, columns={name: known for name, known in columns.items() if any(known)})


def _as_sentences(name: str, passage: Sequence[Sentence], source: Source, draw: random.Random) -> Iterator[Sentence]:
    for written in passage:
        sentence = hyphens_joined(written) if name == "wikipedia" and draw.random() < 0.7 else written
        if draw.random() < source.bare:
            yield marks.without_marks(unspoken_removed(sentence, hyphens=True))
        else:
            yield sentence.with_tags(["O"] * len(sentence), marks.COLUMN)
        if name in ("masc", "wikipedia", "ewt") and draw.random() < 0.08:
            yield from _phrase(sentence)


def shown(name: str, passage: Sequence[Sentence], window: tuple[int, int], draw: random.Random) -> list[Sentence]:
    """The examples that some sentences in a row give, in one of the ways that their source is shown."""
    source = SOURCES[name]
    passage = [with_wordlike_names(sentence, _WORDLIKE_NAMES, draw) for sentence in passage]
    if draw.random() < _DOTTED:
        passage = list(map(with_dots, passage))
    if draw.random() < source.spelt:
        passage = list(filter(None, map(in_words, passage)))
    if draw.random() < _NO_APOSTROPHES:
        passage = list(map(without_apostrophes, passage))
    if draw.random() < _HALF_CASED:
        passage = [one.with_tokens([one.tokens[0], *map(casing.lower, one.tokens[1:])]) for one in passage]
    runs_on = draw.random() < source.run_on
    examples = _run_on(passage, window, draw) if runs_on else _as_sentences(name, passage, source, draw)
    return [example for example in map(_finished, filter(None, examples)) if example.columns]


class Mixture:
    """Deals out each source's text in a seeded order, and goes round again when it has all been seen.

    Args:
        labelled: Each source's folder of labelled text.
        tokens: About how many of each an epoch has.
        window: The fewest and the most tokens in a window of run-on text.
    """

    def __init__(self, labelled: Mapping[str, Path], tokens: Mapping[str, float], window: tuple[int, int]) -> None:
        self._texts, self._tokens, self._window = (
            {name: Labelled(one) for name, one in labelled.items()},
            tokens,
            window,
        )

    def _passages(self, name: str, epoch: int) -> Iterator[Sequence[Sentence]]:
        """They depend on the epoch's number alone, so that a resumed run gets the same."""
        text = self._texts[name]
        starts = range(0, len(text), _PASSAGE_SENTENCES)
        order = random.Random(name).sample(starts, len(starts))
        sample = [sum(map(len, text.run(first, _PASSAGE_SENTENCES))) for first in order[:100]]
        count = max(1, round(self._tokens[name] * len(sample) / sum(sample)))
        return (
            text.run(order[at % len(order)], _PASSAGE_SENTENCES) for at in range(epoch * count, (epoch + 1) * count)
        )

    def examples(self, epoch: int) -> Iterator[Sentence]:
        """An epoch's text, cut and stripped afresh."""
        draw = random.Random(epoch)
        for name in self._texts:
            for passage in self._passages(name, epoch):
                yield from shown(name, passage, self._window, draw)


def written_dev(folder: Path) -> list[Sentence]:
    """The labelled dev set as examples, shown as the training text of EWT is."""
    text, draw = Labelled(folder), random.Random(0)
    passages = (text.run(first, _PASSAGE_SENTENCES) for first in range(0, len(text), _PASSAGE_SENTENCES))
    return [example for passage in passages for example in shown("ewt", passage, marks.WINDOW, draw)]
