"""From labelled sentences to training examples: sentences, run-on windows and short phrases, for all six heads.

A label of `""` is unknown, and teaches nothing.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count, groupby, pairwise
from typing import NamedTuple

from casetag.text import casing, marks
from casetag.text.sentence import Sentence
from recipes.numbers import in_words

CASE = "truecased"
#: Columns that only this module reads: a token's case when it does not start a sentence, and whether the writer's
#: punctuation can be trusted.
_INHERENT, CAREFUL = "inherent", "careful"
_PASSAGE_TOKENS = 500
_SHORT_TOKENS = 14
_ASKING = ("rev16", "masc", "ewt", "qmsum", "earnings22")
_UNSPOKEN = '"()[]{}`—–'
_QUERY_TAGS = frozenset(["ADJ", "NOUN", "PROPN", "ADP", "NUM", "DET"])


class Style(NamedTuple):
    """The shares of a source's text that are shown in each way."""

    #: Run together, in windows. The rest is shown a sentence at a time.
    run_on: float
    #: Of those single sentences, with their marks removed.
    bare: float
    #: With numbers in words.
    spelt: float


STYLES = {
    "earnings22": Style(0.88, 0.5, 0.25),
    "rev16": Style(0.85, 0.5, 0.25),
    "qmsum": Style(0.8, 0.6, 0.0),
    "snips": Style(0.1, 0.8, 0.4),
    "state-union": Style(0.8, 0.3, 0.3),
    "stories": Style(0.95, 0.5, 0.0),
    "masc": Style(0.7, 0.2, 0.25),
    "wikipedia": Style(0.28, 0.05, 0.08),
    "ewt": Style(0.3, 0.1, 0.04),
    "tweets": Style(0.3, 0.1, 0.0),
}
#: The later rounds' shares of run-on text, which is what teaches marks.
MORE_RUN_ON = {"earnings22": 0.95, "rev16": 0.95, "masc": 0.85, "ewt": 0.5, "wikipedia": 0.5, "state-union": 0.9}


def _with_inherent_case(sentence: Sentence, inside: Counter[str]) -> Sentence:
    """`inside` counts the words that do not start a sentence."""
    forms = list(sentence.columns[CASE])
    is_first = True
    for at, (token, word) in enumerate(zip(sentence.tokens, forms, strict=True)):
        if is_first and word == casing.title(word) and word != "I" and sentence.columns["ner"][at] in ("O", ""):
            if inside[small := casing.lower(word)] > 4 * inside[word]:
                forms[at] = small
            elif inside[word] <= 4 * inside[small]:
                forms[at] = ""
        # One line of a corpus may hold several sentences.
        is_first = token in (".", "?", "!", "…") or (is_first and not token[:1].isalnum())
    return sentence.with_tags(forms, _INHERENT)


def _unspoken_removed(sentence: Sentence, *, hyphens: bool) -> Sentence:
    def is_spoken(token: str) -> bool:
        return bool(token.strip(_UNSPOKEN + "-")) or (token == "-" and hyphens)

    return marks.select(sentence, [at for at, token in enumerate(sentence.tokens) if is_spoken(token)])


def _hyphens_joined(sentence: Sentence) -> Sentence:
    """As the tokenizers that keep `well-known` whole would have cut it."""
    tokens, groups = sentence.tokens, [[0]]
    for at in range(1, len(tokens)):
        opens = tokens[at] == "-" and tokens[at - 1].isalnum() and "".join(tokens[at + 1 : at + 2]).isalpha()
        if opens or (len(groups[-1]) > 1 and tokens[at - 1] == "-"):
            groups[-1].append(at)
        else:
            groups.append([at])
    joined = marks.select(sentence, [group[0] for group in groups])
    for place, group in enumerate(groups):
        if len(group) > 1:
            joined.tokens[place] = joined.columns[CASE][place] = "".join(tokens[at] for at in group)
            joined.columns["xpos"][place] = joined.columns["upos"][place] = ""
    return joined


def _run_on(passage: Sequence[Sentence], sizes: tuple[int, int], draw: random.Random) -> Iterator[Sentence]:
    """Windows in which a word after a missing stop has its inherent case, since the runtime adds that capital."""
    hyphens, shows_starts = draw.random() < 0.7, draw.random() < 0.5
    spoken = (_unspoken_removed(sentence, hyphens=hyphens) for sentence in passage)
    for window in marks.run_on(filter(None, spoken), keep_marks=0.1, seed=draw.getrandbits(32), sizes=sizes):
        forms, inherent = window.columns[CASE], window.columns[_INHERENT]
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
    del columns[_INHERENT]
    trusted = zip(columns[marks.COLUMN], columns.pop(CAREFUL), strict=True)
    columns[marks.COLUMN] = [label if careful else "" for label, careful in trusted]
    return Sentence(example.tokens, columns={name: labels for name, labels in columns.items() if any(labels)})


class Mixture:
    """Deals each source's text out in a seeded order, and goes round again when it has all been seen."""

    def __init__(self, source: Callable[[str], Sequence[Sentence]], inside: Counter[str]) -> None:
        """`source` gives a source's sentences, and `inside` counts the words that do not start a sentence."""
        self._source, self._inside = source, inside
        self._passages = {name: self._cycle(name, random.Random(f"{name} 0")) for name in STYLES}

    def _cycle(self, name: str, draw: random.Random) -> Iterator[Sequence[Sentence]]:
        text = self._source(name)
        size = _PASSAGE_TOKENS * len(text) // sum(map(len, text))
        for _ in count():
            cuts = list(pairwise([0, *range(draw.randint(1, size), len(text), size), len(text)]))
            yield from (text[start:end] for start, end in draw.sample(cuts, len(cuts)))

    def _shown(
        self, source: str, passage: Sequence[Sentence], style: Style, window: tuple[int, int], draw: random.Random
    ) -> Iterator[Sentence]:
        if draw.random() < style.spelt:
            passage = list(map(in_words, passage))
        passage = [_with_inherent_case(sentence, self._inside) for sentence in passage]
        if draw.random() < style.run_on:
            yield from _run_on(passage, window, draw)
            return
        for sentence in passage:
            if source == "wikipedia" and draw.random() < 0.7:
                sentence = _hyphens_joined(sentence)
            if draw.random() < style.bare:
                yield marks.without_marks(_unspoken_removed(sentence, hyphens=True))
            else:
                yield sentence.with_tags(["O"] * len(sentence), marks.COLUMN)
            if source in ("masc", "wikipedia", "ewt") and draw.random() < 0.08:
                yield from _phrase(sentence)

    def passages(self, tokens: Mapping[str, int]) -> Iterator[tuple[str, Sequence[Sentence]]]:
        """The next so many tokens of each source."""
        for source, wanted in tokens.items():
            while wanted > 0:
                passage = next(self._passages[source])
                wanted -= sum(map(len, passage))
                yield source, passage

    def examples(
        self,
        tokens: Mapping[str, int],
        *,
        seed: int,
        run_on: Mapping[str, float] = {},
        window: tuple[int, int] = marks.WINDOW,
    ) -> list[Sentence]:
        """Examples from the next so many tokens of each source. `run_on` overrides those shares of `STYLES`."""
        draw = random.Random(seed)
        styles = STYLES | {source: STYLES[source]._replace(run_on=share) for source, share in run_on.items()}
        shown = (
            one
            for source, passage in self.passages(tokens)
            for one in self._shown(source, passage, styles[source], window, draw)
        )
        return [example for example in map(_finished, filter(None, shown)) if example.columns]

    def questions(self, count: int, *, seed: int) -> list[Sentence]:
        """Short questions, each after a statement as one utterance. In running text they are too rare to learn."""
        if not count:
            return []
        draw = random.Random(seed)
        short = [one for source in _ASKING for one in self._source(source) if 3 < len(one) <= _SHORT_TOKENS]
        statements, questions = ([one for one in short if one.tokens[-1] == stop] for stop in ".?")
        examples = []
        for question in questions[:count]:
            pair = [_with_inherent_case(one, self._inside) for one in (draw.choice(statements), question)]
            first, second = (marks.without_marks(_unspoken_removed(one, hyphens=True)) for one in pair)
            if first and second:
                second.columns[CASE][0] = second.columns[_INHERENT][0]
                examples.append(_finished(marks.join([first, second])))
        return examples
