"""Corpora of speech with its capitals and punctuation: calls, podcasts, meetings, dialogues, requests and talks.

Each recording is read as its `Word`s. `speech_files.txt` has the checksum of every file, and so says which there are.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache, partial
from math import isnan
from pathlib import Path, PurePosixPath

from casetag.corpora import speech_formats as formats
from casetag.corpora.download import Resource, locate
from casetag.corpora.speech_formats import CLITIC, Word, read_nlp
from casetag.text.casing import fold
from casetag.text.marks import MARKS, STOPS
from casetag.text.sentence import Sentence
from casetag.text.tokenizer import Tokenizer, plain_form

__all__ = ["CLITIC", "Word", "read_nlp"]

#: The columns of a sentence that has times: each token's word's start and end in seconds, and its speaker.
START, END, SPEAKER = "start", "end", "speaker"
#: Where `earnings21` keeps what each recogniser heard. Kaldi's words have no marks or capitals.
RECOGNISERS = {"kaldi": "output/rev/kaldi/nlp", "speechmatics": "output/speechmatics", "amazon": "output/amazon"}

_GITHUB = "https://raw.githubusercontent.com"
_REV = f"{_GITHUB}/revdotcom/speech-datasets/2f1a8f00bc2bd72e57a459c7ac8dae4041e3e078"
#: For each folder of data, where its makers keep the files.
_ADDRESSES = {
    "earnings21": f"{_REV}/earnings21",
    "earnings22": f"{_REV}/earnings22/transcripts/nlp_references",
    "earnings22-aligned": f"{_REV}/earnings22/transcripts/force_aligned_nlp_references",
    "rev16": f"{_REV}/rev16/nonverbatim_transcripts/nlp_references",
    "rev16-verbatim": f"{_REV}/rev16/verbatim_transcripts/nlp_references",
    "changelog": "https://github.com/thechangelog/transcripts/archive/44a0e16c5919d332e05de481919fbfca90a2c90b",
    "mts-dialog": f"{_GITHUB}/abachaa/MTS-Dialog/3ff0801933608d6f570468c13125125fb5cabdea/Main-Dataset",
    "sgd": f"{_GITHUB}/google-research-datasets/dstc8-schema-guided-dialogue/e852981ae34990f4358979625854259302feaa78",
    "qmsum": f"{_GITHUB}/Yale-LILY/QMSum/83d7768c1f2b4dfeb091385d3dc7e239b8e5bb7e/data",
    "snips": f"{_GITHUB}/sonos/nlu-benchmark/b86ac7f1577868c42158d0dec77db50956046696/2017-06-custom-intent-engines",
    "iwslt": f"{_GITHUB}/xashru/punctuation-restoration/0f32a37cc4db37a818eb22560b31010c67a63a56/data/en",
}
_FOLDERS = {"mts-notes": "mts-dialog"}
#: The corpora that are not in Rev's format.
_READERS: dict[str, Callable[[Path], Iterable[list[Word]]]] = {
    "changelog": formats.read_changelog,
    "mts-dialog": partial(formats.read_mts, column="dialogue"),
    "mts-notes": partial(formats.read_mts, column="section_text"),
    "sgd": formats.read_sgd,
    "qmsum": formats.read_qmsum,
    "snips": formats.read_snips,
    "iwslt": formats.read_iwslt,
}
_EVAL_10 = "4320211 4341191 4346818 4359971 4365024 4366522 4366893 4367535 4383161 4384964 4387332"
_PODCASTS = {"dev": "20 23", "test": "10 27 29"}
#: The names of each folder's dev and test files. The rest are for training.
_HELD_OUT = {
    "earnings21": {"dev": "4330115 4361631 4374910 4385939", "test": _EVAL_10},
    "rev16": _PODCASTS,
    "rev16-verbatim": _PODCASTS,
    "mts-dialog": {"dev": "MTS-Dialog-ValidationSet", "test": "MTS-Dialog-TestSet-1-MEDIQA-Chat-2023"},
    "iwslt": {"dev": "dev2012", "test": "test2011"},
}


@cache
def resources(corpus: str) -> dict[str, Resource]:
    """Every file of a corpus, by its path in a data folder."""
    folder = _FOLDERS.get(corpus, corpus)
    rows = (line.split() for line in Path(__file__).with_name("speech_files.txt").read_text("utf-8").splitlines())
    return {
        path: Resource(path, _ADDRESSES[folder] + path.removeprefix(folder), checksum.strip("-") or None)
        for checksum, path in rows
        if path.startswith(f"{folder}/")
    }


def split_resources(corpus: str, split: str) -> list[Resource]:
    """The files that hold the reference transcripts of `train`, `dev` or `test`."""
    held_out = _HELD_OUT.get(_FOLDERS.get(corpus, corpus), {})
    split_of = {name: part for part, names in held_out.items() for name in names.split()}
    return [
        resource
        for path, resource in resources(corpus).items()
        if {"output", "wer_tags"}.isdisjoint(path.split("/"))
        and split_of.get(PurePosixPath(path).stem, "train") == split
    ]


def recordings(corpus: str, split: str) -> Iterator[list[Word]]:
    """The words of each recording in a split, downloaded if need be.

    Args:
        corpus: The name of one of the registry's corpora for the task `punctuate`, such as `rev16`.
        split: `train`, `dev` or `test`.
    """
    for resource in split_resources(corpus, split):
        file = locate(resource)
        if corpus in _READERS:
            yield from _READERS[corpus](file)
        else:
            entities = resources(corpus).get(f"{corpus}/transcripts/wer_tags/{file.stem}.wer_tag.json")
            yield read_nlp(file, locate(entities) if entities else None)


def recognised(recogniser: str, split: str) -> Iterator[list[Word]]:
    """What one of `RECOGNISERS` heard in each call of `earnings21`, with times, in the order of `recordings`."""
    for reference in split_resources("earnings21", split):
        path = f"earnings21/{RECOGNISERS[recogniser]}/{PurePosixPath(reference.path).name}"
        yield read_nlp(locate(resources("earnings21")[path]))


def heard_right(said: Sequence[Word], heard: Sequence[Word]) -> list[tuple[int, int]]:
    """The places, in the reference and in a recogniser's output, of each word that it heard right."""
    left, right = ([fold(word.text) for word in words] for words in (said, heard))
    blocks = SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks()
    return [(first + at, second + at) for first, second, size in blocks for at in range(size)]


@lru_cache(maxsize=100_000)
def word_tokens(word: str) -> tuple[str, ...]:
    """The tokens of one written word: `it's` has two."""
    return tuple(plain_form(word[start:end]) for part in Tokenizer().sentences(word) for start, end in part)


def _sentence(words: Sequence[Word], *, timed: bool) -> Sentence:
    tokens: list[str] = []
    columns: dict[str, list[str]] = {name: [] for name in (START, END, SPEAKER) if timed}
    for word in words:
        own, mark = word_tokens(word.text), [MARKS[word.mark]] if word.mark != "O" else []
        tokens += [*own, *mark]
        if timed:
            times = ("" if isnan(time) else str(time) for time in (word.start, word.end))
            for column, value in zip(columns.values(), (*times, word.speaker), strict=True):
                column += [value] * len(own) + [""] * len(mark)
    return Sentence(tokens, columns=columns)


def to_sentences(words: Sequence[Word]) -> Iterator[Sentence]:
    """A recording as tokenised sentences, with its marks as tokens, and its times as columns if it has any."""
    timed, first = not all(isnan(word.start) for word in words), 0
    for last, word in enumerate(words, 1):
        if word.mark in STOPS or last == len(words):
            yield _sentence(words[first:last], timed=timed)
            first = last


def sentences(corpus: str, split: str) -> Iterator[Sentence]:
    """A split's `recordings` as sentences."""
    return (sentence for words in recordings(corpus, split) for sentence in to_sentences(words))
