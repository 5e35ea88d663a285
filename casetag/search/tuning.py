"""`tune`: from sentences and a space to a finished search."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from casetag.api import inputs
from casetag.api.configuring import choose_settings
from casetag.corpora.spool import hold_out, spool
from casetag.errors import SettingsError, check_choice
from casetag.files import PathLike
from casetag.search.cluster import role_from_environment
from casetag.search.job import Job
from casetag.search.provenance import describe_data, describe_environment, embedding_digests
from casetag.search.record import Search
from casetag.search.space import Space, Values, checked_space, read_space
from casetag.text.sentence import Sentence
from casetag.zoo.presets import PRESETS, PROFILES
from casetag.zoo.settings import Settings

logger = logging.getLogger(__name__)

#: The preset, and the space of the same name, of each search in Kuster et al.
_PAPER = {"pos": "paper-pos", "ner": "paper-ner"}
_CPU_EPOCHS = 3
_QUICK_SAMPLE = (500, 200)
#: `multi-worker` trains one model on several machines; a search gives each machine trials of its own.
_STRATEGIES = ("mirrored", "single")


def _profile_settings(profile: str, task: str) -> Values:
    if profile == "paper" and task in _PAPER:
        theirs = PRESETS[_PAPER[task]].values
        return {name: theirs[name] for name in ("epochs", "patience", "min_gain") if name in theirs} | {
            "casing": "cased"
        }
    return {"epochs": _CPU_EPOCHS} if profile == "cpu" else {}


def plan_search(
    task: str,
    preset: str | Settings | None,
    space: Mapping[str, Sequence[Any]] | PathLike | None,
    profile: str,
    settings: Mapping[str, Any],
    embeddings: Sequence[str],
) -> tuple[Settings, Space]:
    """The settings that all trials share, and the space, with what is not given filled in from the profile."""
    check_choice("profile", profile, PROFILES)
    of_paper = _PAPER.get(task) if profile == "paper" else None
    is_own_search = isinstance(preset, Settings) or (preset is not None and space is not None)
    limits = {} if is_own_search else _profile_settings(profile, task)
    shared = choose_settings(task, preset or of_paper, profile, {**limits, **settings}, embeddings, None)
    if shared.method != "neural":
        raise SettingsError(f"a search needs a neural preset, not {shared.method}")
    if space is None:
        space = of_paper or ("quick" if profile == "quick" else "default")
    space = checked_space(space) if isinstance(space, Mapping) else read_space(space)
    for name, values in space.items():
        for value in values:
            shared.change(**{name: value}).check()
        if name in settings and values != [shared.flat()[name]]:
            logger.warning("%s is searched, so the space's values replace %s", name, settings[name])
    if len(space.get("casing", ())) > 1 or len(space.get("casing_shares", ())) > 1:
        logger.warning("each trial is scored on dev text in its own casing, which favours those that keep capitals")
    return shared, space


def _sample(sentences: Sequence[Sentence], count: int | None, seed: int) -> Sequence[Sentence]:
    if count is None or count >= len(sentences):
        return sentences
    return spool(sentences[at] for at in sorted(np.random.default_rng(seed).permutation(len(sentences))[:count]))


def tune(
    train: Iterable[Sentence],
    dev: Iterable[Sentence] | None = None,
    *,
    out: PathLike,
    task: str = "pos",
    preset: str | Settings | None = None,
    space: Mapping[str, Sequence[Any]] | PathLike | None = None,
    profile: str = "cpu",
    settings: Mapping[str, Any] | None = None,
    embeddings: Sequence[str] | str = (),
    random: int | None = None,
    sample: tuple[int | None, int | None] = (None, None),
    workers: int = 1,
    strategy: str = "mirrored",
    corpus: str = "the given sentences",
) -> Search:
    """Train a model for each combination of a space, and rank them on dev. A search that was cut short goes on.

    Args:
        train: The sentences to learn from.
        dev: The sentences to score on; by default a seeded tenth of `train`.
        out: The folder for the record, the tables, the curves and the best settings.
        task: "pos", "ner" or "truecase".
        preset: As for `Tagger`.
        space: The values to try by setting, a TOML file with a `[space]` table, or the name of one that ships.
        profile: "quick", "cpu" or "paper". It sets the size of the model, the default space and the epochs.
        settings: What all trials share, by name: `{"epochs": 5}`.
        embeddings: As for `Tagger`.
        random: Draw this many trials at random, in place of the whole grid.
        sample: The most training sentences, and the most dev sentences, to use. They are drawn by the seed.
        workers: How many trials to run side by side, each in a process of its own.
        strategy: "mirrored" or "single".
        corpus: The corpus's name, for the record.
    """
    embeddings = [embeddings] if isinstance(embeddings, str) else embeddings
    shared, space = plan_search(task, preset, space, profile, settings or {}, embeddings)
    check_choice("strategy for a search", strategy, _STRATEGIES)
    counts = {"random": random, "workers": workers, "a sample": min((n for n in sample if n is not None), default=1)}
    for name, count in counts.items():
        if count is not None and count < 1:
            raise SettingsError(f"{name} must be at least 1, not {count}")
    role = role_from_environment()
    if role and workers > 1:
        raise SettingsError("with KERASTUNER_ORACLE_IP set, each process is one worker; start one for each instead")

    train, seed = inputs.corpus(train, "training"), shared.training.seed
    splits = hold_out(train, seed=seed) if dev is None else (train, inputs.corpus(dev, "dev"))
    usual = _QUICK_SAMPLE if profile == "quick" else (None, None)
    train, dev = (_sample(split, size or most, seed) for split, size, most in zip(splits, sample, usual, strict=True))

    from casetag.search.running import run_job

    data, files = describe_data(corpus, train, dev), embedding_digests(shared, space)
    search = Search(shared, space, data, files, random, describe_environment(strategy, workers))
    return run_job(Job(search, train, dev, Path(out), strategy), workers=workers, role=role)
