"""The sentences that a command's corpus argument stands for."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from casetag.cli.options import RAW_TEXT
from casetag.errors import SettingsError
from casetag.text.sentence import Sentence


def read_corpus(
    source: str, split: str, *, task: str | None, column: str | None, format: str | None, encoding: str | None
) -> Iterable[Sentence]:
    """The sentences of a file or a named corpus. A file is read lazily."""
    from casetag.corpora.raw_text import read_raw_text
    from casetag.corpora.registry import resolve
    from casetag.tasks import get_task

    if format != RAW_TEXT:
        return resolve(
            source, split, task=task, column=column, format=None if format == "auto" else format, encoding=encoding
        )
    if task is None or not get_task(task).learns_from_text:
        raise SettingsError("raw text has no labels, so --input text needs --task truecase")
    return read_raw_text(source, encoding=encoding)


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

    if name := source and corpus_name(source):
        return CORPORA[name].task
    raise SettingsError("name the corpus and its task: casetag train TRAIN --task pos|ner|truecase --out DIR")
