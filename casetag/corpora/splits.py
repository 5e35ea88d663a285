"""How each named corpus is cleaned and cut into train, dev and test."""

import logging
import random
import re
import tarfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from casetag.corpora import licensed, sources
from casetag.corpora.download import Resource, locate
from casetag.errors import InputError, MissingDataError
from casetag.text.sentence import Sentence

logger = logging.getLogger(__name__)

Reader = Callable[[Path], list[Sentence]]
Parts = Sequence[list[Sentence]]

_CONLL2000_TRAIN_SENTENCES = 8_042
_BROWN_SEED = 0
_BROWN_MARKERS = re.compile(r"^FW-|-(?:TL|HL|NC|T|N)(?=$|[-+])")
_UNER_NON_ENTITIES = ("B-O", "I-O", "B-OTH", "I-OTH")
_IDN_SEED = 12345


def _joined(read: Reader, files: Iterable[Path]) -> list[Sentence]:
    return [sentence for file in files for sentence in read(file)]


def _retagged(sentences: list[Sentence], change: Callable[[str], str]) -> list[Sentence]:
    changed = {tag: change(tag) for tag in {tag for sentence in sentences for tag in sentence.tags}}
    return [sentence.with_tags(changed[tag] for tag in sentence.tags) for sentence in sentences]


def _cut(sentences: list[Sentence], percent: int) -> tuple[list[Sentence], list[Sentence]]:
    index = len(sentences) * percent // 100
    return sentences[:index], sentences[index:]


def _by_document(read: Reader, files: list[Path]) -> Parts:
    """80%, 10% and 10% of the files."""
    dev, test = round(0.8 * len(files)), round(0.9 * len(files))
    return [_joined(read, part) for part in (files[:dev], files[dev:test], files[test:])]


def published(resources: Sequence[Resource], read: Reader) -> Parts:
    """A corpus whose makers give one file for each split."""
    return [read(locate(resource)) for resource in resources]


def conll2000(read: Reader) -> Parts:
    """The shared task has no dev set, so the last tenth of its training file serves."""
    folder = locate(sources.CONLL2000)
    train = read(folder / "train.txt")
    return train[:_CONLL2000_TRAIN_SENTENCES], train[_CONLL2000_TRAIN_SENTENCES:], read(folder / "test.txt")


def conll2002(language: str, read: Reader) -> Parts:
    """The shared task's own splits, for `esp` or `ned`."""
    folder = locate(sources.CONLL2002)
    return [read(folder / f"{language}.{part}") for part in ("train", "testa", "testb")]


def conll2003(read: Reader) -> Parts:
    """The shared task's own splits."""
    return [read(file) for file in licensed.find_conll2003()]


def brown(read: Reader) -> Parts:
    """Shuffled documents. Tags lose their marks for titles, headlines, cited words and foreign words."""
    files = sorted(locate(sources.BROWN).glob("c[a-r][0-9][0-9]"))
    random.Random(_BROWN_SEED).shuffle(files)
    return [_retagged(part, lambda tag: _BROWN_MARKERS.sub("", tag.upper())) for part in _by_document(read, files)]


def treebank_sample(read: Reader) -> Parts:
    """Files 1 to 159, 160 to 179 and 180 to 199."""
    return _by_document(read, sorted(locate(sources.TREEBANK).glob("combined/wsj_*.mrg")))


def ptb(dev: int, test: int, end: int, read: Reader) -> Parts:
    """Wall Street Journal sections, cut before the sections `dev`, `test` and `end`."""
    sections = licensed.find_wsj_sections(end)
    parts = sections[:dev], sections[dev:test], sections[test:]
    return [_joined(read, (file for section in part for file in section)) for part in parts]


def uner_ewt(read: Reader) -> Parts:
    """The training file is a draft, with two more types that the released dev and test files count as O."""
    parts = published(sources.UNER_EWT_TRAIN + sources.UNER_EWT_HELD_OUT, read)
    return [_retagged(part, lambda tag: "O" if tag in _UNER_NON_ENTITIES else tag) for part in parts]


def btc(read: Reader) -> Parts:
    """The makers' recommendation: section F is the test set, and half of H the dev set."""
    a, b, e, f, g, h = published(sources.BTC, read)
    h_train, h_dev = _cut(h, 50)
    return a + b + e + g + h_train, h_dev, f


def wikigold(read: Reader) -> Parts:
    """A test set only."""
    return [], [], *published(sources.WIKIGOLD, read)


def wikineural(read: Reader) -> Parts:
    """The makers' validation file is cut into train and dev."""
    validation, test = published(sources.WIKINEURAL, read)
    return *_cut(validation, 90), test


def wiki(read: Reader) -> Parts:
    """Susanto's training file where it can be had; else most of his dev file, and WikiSplit."""
    validation, test = published(sources.WIKI, read)
    spare, dev = _cut(validation, 90)
    try:
        (train,) = published(sources.WIKI_TRAIN, read)
    except MissingDataError:
        logger.info("wiki/input.txt cannot be had, so the training set is 90% of val_input.txt and WikiSplit.")
        train = spare + _joined(read, map(locate, sources.WIKISPLIT))
    return train, dev, test


def idn(fold: int, read: Reader) -> Parts:
    """One of Kurniawan and Aji's five folds, whose files index the corpus after a seeded shuffle."""
    (sentences,) = published(sources.IDN, read)
    sentences = _retagged(sentences, lambda tag: "FW" if tag == "fw" else tag)
    random.Random(_IDN_SEED).shuffle(sentences)
    archive = locate(*sources.IDN_FOLDS)
    try:
        with tarfile.open(archive) as folds:
            files = (folds.extractfile(f"{part}.{fold:02}.txt") for part in ("train", "dev", "test"))
            train, dev, test = ([sentences[int(index)] for index in file.read().split()] for file in files if file)
    except (tarfile.TarError, zlib.error, EOFError, LookupError, ValueError) as error:
        raise InputError(f"the folds are damaged or do not fit the corpus ({error})", archive) from None
    return train, dev, test
