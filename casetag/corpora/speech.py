"""Transcripts of speech with their capitals and punctuation: calls, podcasts, meetings, requests and talks.

Each recording is read as its `Word`s. `speech_files.txt` has the checksum of every file, and so says which there are.
"""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from casetag.corpora.download import Resource, locate
from casetag.text.marks import MARKS, mark_label
from casetag.text.sentence import Sentence
from casetag.text.tokenizer import Tokenizer, plain_form

_GITHUB = "https://raw.githubusercontent.com"
_REV = f"{_GITHUB}/revdotcom/speech-datasets/2f1a8f00bc2bd72e57a459c7ac8dae4041e3e078"
#: Where the makers keep the files of each corpus.
_FOLDERS = {
    "earnings21": f"{_REV}/earnings21",
    "earnings22": f"{_REV}/earnings22/transcripts/nlp_references",
    "rev16": f"{_REV}/rev16/nonverbatim_transcripts/nlp_references",
    "qmsum": f"{_GITHUB}/Yale-LILY/QMSum/83d7768c1f2b4dfeb091385d3dc7e239b8e5bb7e/data",
    "snips": f"{_GITHUB}/sonos/nlu-benchmark/b86ac7f1577868c42158d0dec77db50956046696/2017-06-custom-intent-engines",
    "iwslt": f"{_GITHUB}/xashru/punctuation-restoration/0f32a37cc4db37a818eb22560b31010c67a63a56/data/en",
}
#: The names of the dev and test files. The rest are for training, but those of earnings21 are its makers' Eval-10.
_HELD_OUT = {
    "earnings21": dict.fromkeys(["4330115", "4361631", "4374910", "4385939"], "dev"),
    "rev16": dict.fromkeys(["20", "23"], "dev") | dict.fromkeys(["10", "27", "29"], "test"),
    "iwslt": {"dev2012": "dev", "test2011": "test"},
}
_NOT_A_WORD = re.compile(r"<.*>|\{.*\}|.*-|\W*")
CLITIC = re.compile(r"(?i)['’](s|m|d|re|ve|ll)|n['’]t")
_ENTITY_TYPES = {"PERSON": "PER", "GPE": "LOC", "YEAR": "DATE"}


class Word(NamedTuple):
    """A word as written, the label of the mark after it, and the entity types that the corpus gives it."""

    text: str
    mark: str = "O"
    types: frozenset[str] = frozenset()


@cache
def resources(corpus: str) -> dict[str, Resource]:
    """Every file of a corpus, by its path in a data folder."""
    rows = (line.split() for line in Path(__file__).with_name("speech_files.txt").read_text().splitlines())
    return {
        path: Resource(path, _FOLDERS[corpus] + path.removeprefix(corpus), checksum)
        for checksum, path in rows
        if path.startswith(f"{corpus}/")
    }


def split_resources(corpus: str, split: str) -> list[Resource]:
    """The files that hold the reference transcripts of `train`, `dev` or `test`."""
    rest, held_out = "test" if corpus == "earnings21" else "train", _HELD_OUT.get(corpus, {})
    return [
        resource
        for path, resource in resources(corpus).items()
        if not re.search("/(output|wer_tags)/", path) and held_out.get(Path(path).stem, rest) == split
    ]


def _spoken(words: Iterable[Word]) -> list[Word]:
    """Without tags such as `<inaudible>` and words broken off. A mark after one goes to the word before."""
    kept: list[Word] = []
    for word in words:
        if not _NOT_A_WORD.fullmatch(word.text) or word.text in ("&", "%", "$"):
            kept.append(word)
        elif kept and word.mark != "O" and kept[-1].mark in ("O", "COMMA"):
            kept[-1] = kept[-1]._replace(mark=word.mark)
    return kept


def _joined(words: Iterable[Word]) -> list[Word]:
    """With each clitic joined to its word, as any recogniser writes it."""
    kept: list[Word] = []
    for word in words:
        if kept and CLITIC.fullmatch(word.text):
            kept[-1] = Word(kept[-1].text + word.text, word.mark)
        else:
            kept.append(word)
    return kept


def read_nlp(file: Path, entity_file: Path | None = None) -> list[Word]:
    """A transcript in Rev's format: a row for each word, with columns cut by `|`."""
    entities = json.loads(entity_file.read_bytes()) if entity_file else {}

    def word(row: dict[str, str]) -> Word:
        keys = re.findall(r"\d+", row["wer_tags"]) if entities else []
        # A few rows name an entity that their call's file lacks.
        types = (entities[key]["entity_type"] for key in keys if key in entities)
        return Word(row["token"], mark_label(row["punctuation"]), frozenset(_ENTITY_TYPES.get(t, t) for t in types))

    with file.open(encoding="utf-8", newline="") as rows:
        return _spoken(map(word, csv.DictReader(rows, delimiter="|", quoting=csv.QUOTE_NONE)))


def _written(text: str) -> Iterator[Word]:
    for chunk in text.split():
        bare = chunk.rstrip(",?!;:") if re.search(r"\.\w\.", chunk) else chunk.rstrip(",.?!;:")
        yield Word(bare, mark_label(chunk[len(bare) :]))


def read_qmsum(file: Path) -> Iterator[list[Word]]:
    """Each turn of each meeting that is neither broken off nor left unfinished."""
    for line in file.read_bytes().splitlines():
        for turn in json.loads(line)["meeting_transcripts"]:
            # `T_V_` is how letters that were spoken one by one are written.
            text = turn["content"].replace(" - ", "-").replace("_", "")
            words = _joined(_spoken(_written(text)))
            if words and words[-1].mark in ("PERIOD", "QUESTION") and text.count("{disfmarker}") * 40 <= len(words):
                yield words


def read_snips(file: Path) -> Iterator[list[Word]]:
    """Each request, with the names of its slots as entity types."""
    (requests,) = json.loads(file.read_text(encoding="utf-8", errors="replace")).values()
    for request in requests:
        text = "".join(part["text"] for part in request["data"])
        slots = [part.get("entity") for part in request["data"] for _ in part["text"]]
        types = (frozenset(filter(None, [slots[chunk.start()]])) for chunk in re.finditer(r"\S+", text))
        yield _spoken(word._replace(types=slot) for word, slot in zip(_written(text), types, strict=True))


def read_iwslt(file: Path) -> list[Word]:
    """All the talks of a file, which has a word and its mark's label on each row."""
    rows = (line.split("\t") for line in file.read_text(encoding="utf-8", errors="replace").splitlines())
    return _spoken(_joined(Word(row[0], row[1]) for row in rows if len(row) == 2))


def recordings(corpus: str, split: str) -> Iterator[list[Word]]:
    """The words of each recording in a split, downloaded if need be.

    Args:
        corpus: `earnings21`, `earnings22`, `rev16`, `qmsum`, `snips` or `iwslt`.
        split: `train`, `dev` or `test`.
    """
    for resource in split_resources(corpus, split):
        file = locate(resource)
        if corpus == "qmsum":
            yield from read_qmsum(file)
        elif corpus == "snips":
            yield from read_snips(file)
        elif corpus == "iwslt":
            yield read_iwslt(file)
        else:
            entities = resources(corpus).get(f"{corpus}/transcripts/wer_tags/{file.stem}.wer_tag.json")
            yield read_nlp(file, locate(entities) if entities else None)


@lru_cache(maxsize=100_000)
def word_tokens(word: str) -> tuple[str, ...]:
    """The tokens of one written word: `it's` has two."""
    return tuple(plain_form(word[start:end]) for part in Tokenizer().sentences(word) for start, end in part)


def to_sentences(words: Iterable[Word]) -> Iterator[Sentence]:
    """A recording as tokenised sentences, with its marks as tokens."""
    tokens: list[str] = []
    for word in words:
        tokens += [*word_tokens(word.text), *filter(None, [MARKS[word.mark]])]
        if word.mark in ("PERIOD", "QUESTION"):
            yield Sentence(tokens)
            tokens = []
    if tokens:
        yield Sentence(tokens)
