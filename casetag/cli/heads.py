"""The corpora of a network with several heads, as `casetag train --head` names them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from casetag.cli.assignments import parse_assignment
from casetag.cli.corpus import read_splits
from casetag.corpora.spool import hold_out, spool
from casetag.errors import SettingsError, check_choice
from casetag.tasks import get_task
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Head

Splits = tuple[Sequence[Sentence], Sequence[Sentence]]


def _parse(option: str) -> tuple[Head, dict[str, str]]:
    """`"ner,corpus=a.conll,weight=2"` gives the head, and where its text is."""
    task, *parts = option.split(",")
    values: dict[str, Any] = {}
    for part in parts:
        name, sign, text = part.partition("=")
        if not sign:
            raise SettingsError(f"--head takes TASK,NAME=VALUE,..., as in ner,corpus=a.conll,weight=2, not {option!r}")
        check_choice("part of --head", name, ("corpus", "dev", "column", "weight", "decoder", "depth"))
        values[name] = parse_assignment(part)[1] if name in ("weight", "depth") else text
    source: dict[str, str] = {name: values.pop(name) for name in ("corpus", "dev", "column") if name in values}
    return Head(task, **values), source


def head_corpora(options: Iterable[str]) -> list[str]:
    """The training and dev corpora that the options name."""
    return [source[name] for _, source in map(_parse, options) for name in ("corpus", "dev") if name in source]


def _named(head: Head, splits: Splits, seed: int) -> tuple[Head, Splits]:
    """The head under the name of its answers, and its text with that column alone, so that no other head reads it."""
    task, (train, dev) = get_task(head.task), splits
    if task.learns_from_text:
        bare = [(Sentence(sentence.tokens) for sentence in split) for split in splits]
        return head, (spool(task.prepare(bare[0], training=True, seed=seed)), spool(task.prepare(bare[1])))
    name = task.column_for({label for sentence in train for label in sentence.tags if label})
    train, dev = (spool(Sentence(one.tokens, one.tags, column=name) for one in split) for split in splits)
    return replace(head, column=name), (train, dev)


def add_heads(
    heads: Sequence[Head],
    train: Sequence[Sentence],
    dev: Sequence[Sentence] | None,
    options: Iterable[str],
    *,
    usual: Mapping[str, Any],
    reading: Mapping[str, Any],
    seed: int,
) -> tuple[list[Head], Sequence[Sentence], Sequence[Sentence]]:
    """The model's heads and those of `options`, with all their training and dev text.

    `train` and `dev` are the first head's. `usual` has the `corpus` and `dev` of a head that names none.
    """
    first, splits = _named(heads[0], (train, dev) if dev else hold_out(train, seed=seed), seed)
    all_heads, corpora = [first, *heads[1:]], [splits]
    for head, source in map(_parse, options):
        task, source = get_task(head.task), source if "corpus" in source else {**usual, **source}
        if task.recases and source == usual:
            # Every sentence teaches its own capitals, so this text is there already.
            all_heads.append(head)
            continue
        how = {**reading, "task": head.task, "column": source.get("column")}
        how |= {} if source["corpus"] == usual["corpus"] else {"format": None}
        train, dev = read_splits(source["corpus"], source.get("dev"), how)
        head, splits = _named(head, (train, dev) if dev else hold_out(train, seed=seed), seed)
        all_heads.append(head)
        corpora.append(splits)
    train, dev = (spool(chain.from_iterable(parts)) for parts in zip(*corpora, strict=True))
    return all_heads, train, dev
