"""The step that gives each source's text a label for every head, and keeps it in a file."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from casetag import Tagger
from casetag.corpora import speech
from casetag.corpora.registry import load_corpus
from casetag.text.sentence import Sentence
from recipes import labels, text
from recipes.sources import DEV_NAME
from recipes.teacher import Teacher, may_hold_names, plain_words

FILE = "sentences.jsonl"
_SENTENCES_AT_ONCE = 4000
#: A spoken `Thank you.` is no leak of a test sentence, and without such words a call is not one.
_COMMONPLACE_TOKENS = 6
#: A source's habits of case show in this many sentences.
_COUNTED_SENTENCES = 200_000


def _unseen(sentences: Iterable[Sentence], *, shortest: int = 0) -> Iterator[Sentence]:
    """Without the sentences, of `shortest` tokens or more, that a dev or test set has too."""
    held_out = {text.fingerprint(sentence.tokens) for sentence in text.held_out()}
    return (one for one in sentences if len(one) < shortest or text.fingerprint(one.tokens) not in held_out)


def source_text(name: str) -> Iterable[Sentence]:
    """A source's text, with the labels that people gave it."""
    if name == DEV_NAME:
        return labels.treebank("dev")
    if name == "ewt":
        return _unseen(labels.treebank("train"))
    if name == "tweets":
        return _unseen(labels.tweets())
    if name == "snips":
        return map(labels.request, filter(None, speech.recordings(name, "train")))
    if name in text.WRITTEN:
        return (labels.well_written(sentence.tokens) for sentence in text.free_text(name))
    spoken = _unseen(speech.sentences(name, "train"), shortest=_COMMONPLACE_TOKENS)
    return (labels.well_written(sentence.tokens) for sentence in spoken if sentence.tokens)


def _first(sentences: Iterable[Sentence], tokens: float) -> Iterator[Sentence]:
    for sentence in sentences:
        if tokens <= 0:
            return
        tokens -= len(sentence)
        yield sentence


def _inner_words(sentences: Iterable[Sentence]) -> Counter[str]:
    """How often each word is written so, other than at a sentence's start."""
    return Counter(word for sentence in sentences for word in sentence.tokens[1:])


def labelled(sentences: Iterable[Sentence], tagger: Tagger, *, named: float) -> Iterator[Sentence]:
    """With the tagger's labels where they have none, and the teacher's names in the first `named` tokens."""
    remaining, outputs = iter(sentences), tagger.outputs(labels.GUESSED)
    counted = list(islice(remaining, _COUNTED_SENTENCES))
    inside = _inner_words([*counted, *load_corpus("ud-en-ewt").train])
    plain, teacher = plain_words(inside), Teacher() if named else None
    for part in counted, remaining:
        waiting = iter(part)
        while batch := list(islice(waiting, _SENTENCES_AT_ONCE)):
            by_head = tagger.predictions([one.tokens for one in batch], outputs, confidence=True)
            asked = [one.tokens for one in _first(batch, named) if may_hold_names(one.tokens, plain)]
            names = dict(zip(map(tuple, asked), teacher.names(asked), strict=True)) if teacher and asked else {}
            named -= sum(map(len, batch))
            for sentence, *guesses in zip(batch, *by_head, strict=True):
                filled = labels.with_guesses(sentence, guesses, names.get(tuple(sentence.tokens)), inside)
                yield labels.with_inherent_case(filled, inside)


def write_labelled(folder: Path, name: str, tagger: Tagger, *, tokens: float, named: float) -> None:
    """Label up to `tokens` of a source."""
    with (folder / FILE).open("w", encoding="ascii") as file:
        for sentence in labelled(_first(source_text(name), tokens), tagger, named=named):
            print(json.dumps([sentence.tokens, sentence.columns], separators=(",", ":")), file=file)


class Labelled:
    """What `write_labelled` wrote. It stays on disk, since the podcasts would take ten gigabytes as Python's lists."""

    def __init__(self, folder: Path) -> None:
        self._file, self._starts = folder / FILE, [0]
        with self._file.open("rb") as lines:
            for line in lines:
                self._starts.append(self._starts[-1] + len(line))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def run(self, first: int, count: int) -> Sequence[Sentence]:
        """Up to `count` sentences in a row."""
        with self._file.open("rb") as lines:
            lines.seek(self._starts[first])
            return [Sentence(tokens, columns=columns) for tokens, columns in map(json.loads, islice(lines, count))]
