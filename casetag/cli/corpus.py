"""The sentences that a command's corpus argument stands for."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from casetag.cli.options import RAW_TEXT
from casetag.errors import SettingsError
from casetag.text.sentence import Sentence


def read_corpus(source: str, split: str, *, task: str | None, format: str | None, **options: Any) -> Iterable[Sentence]:
    """The sentences of a file or a named corpus, with the options of `casetag.read`. A file is read lazily."""
    from casetag.corpora.registry import resolve
    from casetag.tasks import TASKS

    suitable = [name for name, each in TASKS.items() if each.learns_from_text]
    if format == RAW_TEXT and task not in suitable:
        raise SettingsError(f"raw text has no labels, so --input text needs --task {' or '.join(suitable)}")
    return resolve(source, split, task=task, format=None if format == "auto" else format, **options)


def read_splits(
    source: str, dev: str | None, reading: Mapping[str, Any], columns: Sequence[str] = ()
) -> tuple[Sequence[Sentence], Sequence[Sentence] | None]:
    """The training and dev sentences, on disk if they are many. One of `columns` is chosen where they have it."""
    from casetag.api.inputs import corpus
    from casetag.corpora.registry import corpus_name, load_corpus

    def chosen(sentence: Sentence) -> Sentence:
        others = [name for name in columns if name in sentence.columns]
        return sentence.choose(others[0]) if others and sentence.column not in others else sentence

    train: Iterable[Sentence] = ()
    held_out: Iterable[Sentence] = ()
    if (name := corpus_name(source)) and source in (name, f"{name}:train"):
        splits = load_corpus(name, column=reading["column"], task=reading["task"])
        train, held_out = splits.train, splits.dev
    train = train or read_corpus(source, "train", **reading)
    held_out = read_corpus(dev, "dev", **reading) if dev else held_out
    return corpus(map(chosen, train), "training"), corpus(map(chosen, held_out), "dev") if held_out else None


def task_of_corpus(source: str | None) -> str:
    """A named corpus's usual task."""
    from casetag.corpora.registry import CORPORA, corpus_name
    from casetag.tasks import TASKS

    if name := source and corpus_name(source):
        return CORPORA[name].task
    raise SettingsError(f"name the corpus and its task: casetag train TRAIN --task {'|'.join(TASKS)} --out DIR")
