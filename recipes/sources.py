"""The labelled text of each source. Labelling takes minutes, so each is kept in a file once it is made."""

import json
import logging
import subprocess
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from casetag import Tagger
from casetag.corpora import speech
from casetag.corpora.registry import load_corpus
from casetag.files import write_text
from casetag.text import spans
from casetag.text.sentence import Sentence
from recipes import labels, teacher, text

logger = logging.getLogger(__name__)

_SPEECH = ("earnings22", "rev16", "qmsum")
#: A spoken `Thank you.` is no leak of a test sentence, and without such words a call is not one.
_COMMONPLACE_TOKENS = 6


class Sources:
    """A source's sentences, by its name in `mixture.STYLES` or as `NAME-dev`. Processes may share the folder.

    Args:
        folder: Where the labelled text is kept.
        first: The tagger whose tags and names stand in where a text has none.
        spacy_python: A Python that has `en_core_web_lg`, whose dates, amounts and other types are learned.
    """

    def __init__(self, folder: Path, first: Tagger, spacy_python: Path) -> None:
        self._folder, self._first, self._spacy_python = folder, first, spacy_python
        folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, name: str) -> list[Sentence]:
        file = self._folder / f"{name}.jsonl"
        with FileLock(file.with_suffix(".lock")):
            if not file.exists():
                logger.info("labelling %s", name)
                rows = [json.dumps([one.tokens, one.columns]) + "\n" for one in self._label(name)]
                write_text(file, "".join(rows))
        return [
            Sentence(tokens, columns=columns) for tokens, columns in map(json.loads, file.read_bytes().splitlines())
        ]

    @cached_property
    def inside(self) -> Counter[str]:
        """How often each word is written so, other than at a sentence's start."""
        names = ("earnings22", "rev16", "masc", "state-union", "ewt")
        return Counter(word for name in names for sentence in self(name) for word in sentence.tokens[1:])

    def _label(self, name: str) -> Iterable[Sentence]:
        if name == "ewt-dev":
            return self._with_further_types(list(labels.treebank("dev")))
        if name.endswith("-dev"):
            recordings = speech.recordings(name.removesuffix("-dev"), "dev")
            return self._guessed([one.tokens for words in recordings for one in speech.to_sentences(words)])
        if name == "ewt":
            return self._with_further_types(_unseen(labels.treebank("train")))
        if name == "tweets":
            return _unseen(labels.tweets())
        if name == "snips":
            requests = list(filter(None, speech.recordings(name, "train")))
            joined = [[token for one in speech.to_sentences(words) for token in one.tokens] for words in requests]
            return map(labels.request, self._guessed(joined), requests)
        if name in _SPEECH:
            return self._guessed([one.tokens for one in unlabelled(name)])
        written = text.free_text()[name]
        names = teacher.model_labelled(name, written) if name == "wikipedia" else ()
        return self._guessed([sentence.tokens for sentence in written], [sentence.tags for sentence in names])

    def _guessed(self, batch: list[list[str]], names: Sequence[list[str]] = ()) -> list[Sentence]:
        """With the first tagger's guesses, but for the entities if a better teacher's `names` are given."""
        by_head = self._first.predictions(batch, self._first.outputs(["xpos", "upos", "ner"]), confidence=True)
        guesses = [[(one.labels, one.confidence or []) for one in found] for found in by_head]
        if names:
            guesses[2] = [(labels.three_types(spans.to_spans(tags), len(tags)), [1.0] * len(tags)) for tags in names]
        return list(map(labels.model_labelled, batch, zip(*guesses, strict=True), self._spacy(batch)))

    def _with_further_types(self, sentences: list[Sentence]) -> Iterable[Sentence]:
        for sentence, found in zip(sentences, self._spacy([one.tokens for one in sentences]), strict=True):
            yield sentence.with_tags(labels.further_types(found, sentence.columns["ner"], sentence.tokens), "entities")

    def _spacy(self, batch: list[list[str]]) -> list[labels.Found]:
        command: list[str | Path] = [self._spacy_python, "-P", Path(__file__).with_name("spacy_worker.py")]
        done = subprocess.run(
            command, input="\n".join(map(json.dumps, batch)), stdout=subprocess.PIPE, text=True, check=True
        )
        return list(map(json.loads, done.stdout.splitlines()))


def unlabelled(name: str) -> list[Sentence]:
    """The training text of a speech corpus or a written one, with no sentence of a dev or test set."""
    if name not in _SPEECH:
        return _unseen(Sentence(sentence.tokens) for sentence in load_corpus(name).train)
    spoken = (one for words in speech.recordings(name, "train") for one in speech.to_sentences(words))
    return _unseen(spoken, shortest=_COMMONPLACE_TOKENS)


def _unseen(sentences: Iterable[Sentence], *, shortest: int = 0) -> list[Sentence]:
    """Without the sentences, of `shortest` tokens or more, that a dev or test set has too."""
    held_out = {text.fingerprint(sentence.tokens) for sentence in text.held_out()}
    return [one for one in sentences if len(one) < shortest or text.fingerprint(one.tokens) not in held_out]
