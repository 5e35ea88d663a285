"""The corpora that casetag knows by name."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from casetag.corpora import licensed, sources, speech, splits
from casetag.corpora.download import Resource, find, locate
from casetag.corpora.reading import iter_read, read
from casetag.errors import MissingDataError, SettingsError, check_choice
from casetag.files import PathLike
from casetag.lines import STANDARD_INPUT
from casetag.tasks import get_task
from casetag.text.sentence import Sentence

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class Corpus:
    """A named corpus: what it is, its terms, and how to load it.

    `commercial` says whether the licence allows commercial use, and `other_tasks` what its other columns serve.
    A corpus is either downloaded, from `resources`, or the user's own, found by `find_own_copy`.
    Without a `split`, its resources are its train, dev and test files.
    """

    name: str
    task: str
    description: str
    licence: str
    credit: str
    commercial: bool
    format: str | None = field(repr=False)
    split: Callable[[splits.Reader], splits.Parts] | None = field(default=None, repr=False)
    resources: tuple[Resource, ...] = field(default=(), repr=False)
    find_own_copy: Callable[[], object] | None = field(default=None, repr=False)
    other_tasks: tuple[str, ...] = ()

    @property
    def tasks(self) -> tuple[str, ...]:
        """The tasks for which it has labels."""
        return self.task, *self.other_tasks


@dataclass(frozen=True)
class Splits:
    """A corpus in memory. A split that it lacks is empty."""

    name: str
    train: list[Sentence] = field(repr=False)
    dev: list[Sentence] = field(repr=False)
    test: list[Sentence] = field(repr=False)


def _ptb(name: str, dev: int, test: int, end: int) -> Corpus:
    return Corpus(
        name,
        "pos",
        f"Penn Treebank, sections 0-{dev - 1}, {dev}-{test - 1} and {test}-{end - 1}; your own copy",
        licence="LDC user agreement",
        credit="Marcus, Santorini and Marcinkiewicz 1993",
        commercial=False,
        format=None,
        split=partial(splits.ptb, dev, test, end),
        find_own_copy=partial(licensed.find_wsj_sections, end),
    )


def _conll2002(name: str, language: str, prefix: str) -> Corpus:
    return Corpus(
        name,
        "ner",
        f"{language} news; PER, LOC, ORG, MISC",
        licence="research use",
        credit="Tjong Kim Sang 2002",
        commercial=False,
        format="conll",
        split=partial(splits.conll2002, prefix),
        resources=(sources.CONLL2002,),
        other_tasks=("pos",),
    )


def _idn(fold: int) -> Corpus:
    return Corpus(
        f"idn-{fold}",
        "pos",
        f"IDN Tagged Corpus of Indonesian, fold {fold}",
        licence="CC BY-NC-SA 4.0",
        credit="Dinakaramani, Rashel, Luthfi and Manurung 2014; folds by Kurniawan and Aji 2018",
        commercial=False,
        format="conll",
        split=partial(splits.idn, fold),
        resources=sources.IDN + sources.IDN_FOLDS,
    )


def _speech(name: str, description: str, licence: str, credit: str, *, commercial: bool = True) -> Corpus:
    def split(_: splits.Reader) -> splits.Parts:
        return [list(speech.sentences(name, part)) for part in SPLITS]

    files = tuple(speech.resources(name).values())
    return Corpus(name, "punctuate", description, licence, credit, commercial, None, split, files)


_REV = "CC BY-SA 4.0", "Rev and its transcribers"
_MTS = "CC BY 4.0", "Ben Abacha, Yim, Fan and Lin 2023"

_CORPORA = (
    Corpus(
        "conll2000",
        "pos",
        "Wall Street Journal text, tagged by a program",
        licence="research use",
        credit="Tjong Kim Sang and Buchholz 2000",
        commercial=False,
        format="conll",
        split=splits.conll2000,
        resources=(sources.CONLL2000,),
    ),
    Corpus(
        "brown",
        "pos",
        "Brown corpus of American English, with its own tag set",
        licence="non-commercial",
        credit="Francis and Kučera 1979",
        commercial=False,
        format="wordtag",
        split=splits.brown,
        resources=(sources.BROWN,),
    ),
    Corpus(
        "treebank-sample",
        "pos",
        "NLTK's 5% sample of the Penn Treebank",
        licence="non-commercial",
        credit="Marcus, Santorini and Marcinkiewicz 1993",
        commercial=False,
        format="treebank",
        split=splits.treebank_sample,
        resources=(sources.TREEBANK,),
    ),
    _ptb("ptb", dev=19, test=22, end=25),
    _ptb("ptb-reduced", dev=5, test=7, end=9),
    Corpus(
        "ud-en-ewt",
        "pos",
        "English web text with gold UPOS and XPOS",
        licence="CC BY-SA 4.0",
        credit="Silveira et al. 2014 and the Universal Dependencies contributors",
        commercial=True,
        format="conllu",
        resources=sources.UD_EWT,
    ),
    Corpus(
        "ud-hu-szeged",
        "pos",
        "Hungarian news with gold UPOS; a richly inflected language",
        licence="CC BY-NC-SA 3.0",
        credit="Vincze et al. 2010 and the Universal Dependencies contributors",
        commercial=False,
        format="conllu",
        resources=sources.UD_SZEGED,
    ),
    replace(_idn(1), name="idn"),
    *map(_idn, range(1, 6)),
    Corpus(
        "conll2003",
        "ner",
        "English news; PER, LOC, ORG, MISC; your own copy",
        licence="Reuters research agreement",
        credit="Tjong Kim Sang and De Meulder 2003",
        commercial=False,
        format="conll",
        split=splits.conll2003,
        find_own_copy=licensed.find_conll2003,
        other_tasks=("pos",),
    ),
    _conll2002("conll2002-es", "Spanish", "esp"),
    _conll2002("conll2002-nl", "Dutch", "ned"),
    Corpus(
        "uner-en-ewt",
        "ner",
        "English web text; PER, LOC, ORG",
        licence="CC BY-SA 4.0",
        credit="Mayhew et al. 2024, Universal NER",
        commercial=True,
        format="conll",
        split=splits.uner_ewt,
        resources=sources.UNER_EWT_TRAIN + sources.UNER_EWT_HELD_OUT,
    ),
    Corpus(
        "btc",
        "ner",
        "Broad Twitter Corpus; PER, LOC, ORG",
        licence="CC BY 4.0",
        credit="Derczynski, Bontcheva and Roberts 2016",
        commercial=True,
        format="conll",
        split=splits.btc,
        resources=sources.BTC,
    ),
    Corpus(
        "wnut17",
        "ner",
        "Noisy user text with rare entities of six types",
        licence="CC BY 4.0",
        credit="Derczynski, Nichols, van Erp and Limsopatham 2017",
        commercial=True,
        format="conll",
        resources=sources.WNUT17,
    ),
    Corpus(
        "wikigold",
        "ner",
        "Wikipedia articles in IOB1; a test set only",
        licence="CC BY 4.0",
        credit="Balasuriya, Ringland, Nothman, Murphy and Curran 2009",
        commercial=True,
        format="conll",
        split=splits.wikigold,
        resources=sources.WIKIGOLD,
    ),
    Corpus(
        "wikineural-en",
        "ner",
        "Wikipedia, labelled by a program; PER, LOC, ORG, MISC",
        licence="CC BY-NC-SA 4.0",
        credit="Tedeschi, Maiorca, Campolungo, Cecconi and Navigli 2021",
        commercial=False,
        format="conll",
        split=splits.wikineural,
        resources=sources.WIKINEURAL,
    ),
    Corpus(
        "wiki",
        "truecase",
        "The Wikipedia truecasing benchmark",
        licence="CC BY-SA",
        credit="Wikipedia's authors; Susanto, Chieu and Lu 2016",
        commercial=True,
        format="tokens",
        split=splits.wiki,
        resources=sources.WIKI + sources.WIKISPLIT,
    ),
    Corpus(
        "wikisplit",
        "truecase",
        "15,000 tokenised Wikipedia sentences",
        licence="CC BY-SA 4.0",
        credit="Wikipedia's authors; Botha, Faruqui, Alex, Baldridge and Das 2018",
        commercial=True,
        format="tokens",
        resources=sources.WIKISPLIT,
    ),
    _speech("changelog", "2,063 podcast episodes, edited for reading", "CC BY-SA 4.0", "Changelog Media"),
    _speech("rev16", "12 podcasts, lightly edited", *_REV),
    _speech("rev16-verbatim", "The same podcasts with every filler and repeat", *_REV),
    _speech("earnings21", "36 earnings calls, and what three recognisers heard in them, with times", *_REV),
    _speech("earnings22", "125 earnings calls, verbatim", *_REV),
    _speech("earnings22-aligned", "The same calls, with the times of most words", *_REV),
    _speech("mts-dialog", "Written dialogues of doctors and patients", *_MTS),
    _speech("mts-notes", "Terse clinical notes on those dialogues", *_MTS),
    _speech("sgd", "Written service dialogues", "CC BY-SA 4.0", "Rastogi, Zang, Sunkara, Gupta and Khaitan 2020"),
    _speech("qmsum", "Meetings", "MIT; CC BY 4.0", "Yale's LILY lab; the ICSI and AMI projects"),
    _speech("snips", "13,800 requests to an assistant", "CC0", "Snips"),
    _speech("iwslt", "TED talks, lowercased; for scoring only", "CC BY-NC-ND", "TED; IWSLT", commercial=False),
)
CORPORA = {corpus.name: corpus for corpus in _CORPORA}


def _corpus(name: str) -> Corpus:
    check_choice("corpus", name, CORPORA)
    return CORPORA[name]


def is_available(name: str) -> bool:
    """Whether a corpus can be loaded without a download."""
    corpus = _corpus(name)
    try:
        if corpus.find_own_copy:
            corpus.find_own_copy()
    except MissingDataError:
        return False
    return all(map(find, corpus.resources))


def fetch(name: str) -> None:
    """Download whatever a corpus lacks, or raise a `MissingDataError` that says which file to put where."""
    corpus = _corpus(name)
    if corpus.find_own_copy:
        corpus.find_own_copy()
    for resource in corpus.resources:
        locate(resource)


def load_corpus(name: str, *, column: str | int | None = None, task: str | None = None) -> Splits:
    """Load a named corpus, downloading it if need be. `column` or `task` picks other labels than its usual ones."""
    corpus = _corpus(name)
    if task is None or get_task(task).learns_from_text:
        task = corpus.task
    if column is None and task not in corpus.tasks:
        suitable = ", ".join(other.name for other in CORPORA.values() if task in other.tasks)
        raise SettingsError(f"{name} has no labels for the task {task!r}; these corpora do: {suitable or 'none'}")
    split = corpus.split or partial(splits.published, corpus.resources)
    return Splits(name, *split(partial(read, format=corpus.format, column=column, task=task)))


def corpus_name(name_or_path: PathLike) -> str | None:
    """The corpus that "name" or "name:split" refers to, or None for a path. A file of that name comes first."""
    if not isinstance(name_or_path, str) or Path(name_or_path).is_file():
        return None
    name = name_or_path.partition(":")[0]
    return name if name in CORPORA else None


def resolve(name_or_path: PathLike, split: str, **read_options: Any) -> Iterable[Sentence]:
    """The sentences that a command's argument stands for: a path, "-", a corpus's `split`, or "name:split".

    The options are those of `read`; a named corpus heeds only `column` and `task`. A path is read lazily, once.
    """
    name = corpus_name(name_or_path)
    if name is None:
        if name_or_path != STANDARD_INPUT and not Path(name_or_path).exists():
            raise MissingDataError(f"{name_or_path} is neither a file nor one of the corpora {', '.join(CORPORA)}")
        return iter_read(name_or_path, **read_options)
    split = os.fspath(name_or_path).partition(":")[2] or split
    check_choice("split", split, SPLITS)
    corpus = load_corpus(name, column=read_options.get("column"), task=read_options.get("task"))
    sentences: list[Sentence] = getattr(corpus, split)
    if not sentences:
        others = " or ".join(f"{name}:{part}" for part in SPLITS if getattr(corpus, part))
        raise SettingsError(f"{name} has no {split} split; use {others}")
    return sentences
