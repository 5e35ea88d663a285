"""Model-labelled entities: a cased BERT labels free text, which the shipped models then learn from in any case."""

import json
import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TypedDict

import numpy as np

from casetag.experiments.zoo.text import free_text, interleave
from casetag.files import cache_folder, read_json
from casetag.text import casing, spans
from casetag.text.sentence import Sentence

logger = logging.getLogger(__name__)

#: Twice as quick as `dslim/bert-base-NER`, by the same author.
TEACHER = "dslim/distilbert-NER"

_ROUND_SENTENCES = 2000


class Labelled(TypedDict):
    """A sentence with the teacher's IOB2 tags, and the probability that it gave each."""

    tokens: list[str]
    tags: list[str]
    confidence: list[float]
    source: str


class Teacher:
    """A Hugging Face token classifier: a BERT, and one dense layer over each token's first word piece."""

    def __init__(self, model: str = TEACHER) -> None:
        from safetensors import safe_open

        from casetag.network.contextual.bert import Bert, locate_bert
        from casetag.network.contextual.embeddings import Frozen

        self._bert = Frozen(Bert.open(model))
        folder = locate_bert(model)
        self._labels: dict[str, str] = read_json(folder / "config.json")["id2label"]
        with safe_open(folder / "model.safetensors", "np") as weights:
            self._kernel, self._bias = weights.get_tensor("classifier.weight").T, weights.get_tensor("classifier.bias")

    def label(self, sentences: Sequence[tuple[str, Sentence]]) -> Iterator[Labelled]:
        """Label sentences, each given with its source."""
        vectors = self._bert.compute([sentence.tokens for _, sentence in sentences])
        for (source, sentence), token_vectors in zip(sentences, vectors, strict=True):
            scores = token_vectors[:, 0].astype(np.float32) @ self._kernel + self._bias
            best = 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)
            tags = spans.convert([self._labels[str(label)] for label in scores.argmax(axis=1)])
            confidence = [round(probability, 3) for probability in best.tolist()]
            yield Labelled(tokens=sentence.tokens, tags=tags, confidence=confidence, source=source)


def model_labelled(max_tokens: int) -> list[Sentence]:
    """A fair mix of `free_text`, of at most `max_tokens`, with PER, LOC, ORG and MISC in the column `ner`."""
    mix = interleave(free_text())
    totals = accumulate(len(sentence) for _, sentence in mix)
    chosen = [pair for pair, total in zip(mix, totals, strict=True) if total <= max_tokens]
    plain = plain_words(sentence for _, sentence in mix)
    asked = [(source, sentence) for source, sentence in chosen if may_hold_names(sentence.tokens, plain)]
    file = cache_folder("zoo") / f"{TEACHER.replace('/', '--')}.jsonl"
    tags = {tuple(labelled["tokens"]): labelled["tags"] for labelled in label_once(asked, file)}
    return [
        Sentence(sentence.tokens, tags.get(tuple(sentence.tokens), [spans.OUTSIDE] * len(sentence)), column="ner")
        for _, sentence in chosen
    ]


def plain_words(sentences: Iterable[Sentence]) -> set[str]:
    """The words that, inside a sentence, nearly always have no capital."""
    counts = Counter(word for sentence in sentences for word in sentence.tokens[1:])
    return {word for word, count in counts.items() if count >= 5 * (1 + counts[casing.title(word)])}


def may_hold_names(tokens: Sequence[str], plain: Collection[str]) -> bool:
    """Whether careful prose has a capital that neither `I` nor its start explains. If not, it needs no teacher."""
    capitalised = [word for word in tokens if casing.has_capital(word) and word != "I"]
    first = next((word for word in tokens if word[:1].isalpha()), "")
    return bool(capitalised) and not (capitalised == [first] and casing.fold(first) in plain)


def label_once(sentences: Sequence[tuple[str, Sentence]], file: Path, *, model: str = TEACHER) -> list[Labelled]:
    """The sentences' labels. Those that are not in `file` are made and appended, so a killed run can go on."""
    known = {tuple(labelled["tokens"]): labelled for labelled in _read(file)}
    missing = [(source, sentence) for source, sentence in sentences if tuple(sentence.tokens) not in known]
    if missing:
        teacher = Teacher(model)
        file.parent.mkdir(parents=True, exist_ok=True)
        for start in range(0, len(missing), _ROUND_SENTENCES):
            logger.info("%s has %d sentences left to label", model, len(missing) - start)
            made = list(teacher.label(missing[start : start + _ROUND_SENTENCES]))
            known.update((tuple(labelled["tokens"]), labelled) for labelled in made)
            _append(file, made)
    return [known[tuple(sentence.tokens)] for _, sentence in sentences]


def _read(file: Path) -> Iterator[Labelled]:
    for line in file.read_bytes().splitlines() if file.exists() else []:
        try:
            yield json.loads(line)
        except ValueError:
            logger.info("%s has an unfinished line, whose sentence will be labelled again", file)


def _append(file: Path, made: list[Labelled]) -> None:
    with file.open("a+b") as output:
        output.seek(max(0, output.tell() - 1))
        # A killed run may have left its last line unfinished.
        start = "" if output.read(1) in (b"", b"\n") else "\n"
        output.write((start + "".join(f"{json.dumps(labelled)}\n" for labelled in made)).encode())
