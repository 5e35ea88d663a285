"""Model-labelled entities: a cased BERT labels free text, which the shipped models then learn from in any case."""

import json
import logging
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TypedDict

import numpy as np

from casetag.experiments.zoo.text import free_text, interleave
from casetag.files import cache_folder, read_json
from casetag.text import spans
from casetag.text.sentence import Sentence

logger = logging.getLogger(__name__)

TEACHER = "dslim/bert-base-NER"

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


def model_labelled(max_tokens: int, *, min_confidence: float = 0.0) -> list[Sentence]:
    """A fair mix of `free_text`, of at most `max_tokens`, with PER, LOC, ORG and MISC in the column `ner`.

    Of those sentences, any with a tag whose probability is under `min_confidence` is then left out.
    """
    mix = interleave(free_text())
    totals = accumulate(len(sentence) for _, sentence in mix)
    chosen = [pair for pair, total in zip(mix, totals, strict=True) if total <= max_tokens]
    return [
        Sentence(labelled["tokens"], labelled["tags"], column="ner")
        for labelled in label_once(chosen, cache_folder("zoo") / "model-labelled.jsonl")
        if min(labelled["confidence"]) >= min_confidence
    ]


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
