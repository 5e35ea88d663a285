"""`tune`: from sentences and a space to a finished search."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from casetag.api import inputs
from casetag.api.tagger import Tagger, load
from casetag.corpora.spool import fingerprint, hold_out, spool
from casetag.errors import SettingsError, check_choice
from casetag.features.digests import file_digests
from casetag.files import PathLike
from casetag.process import prepare_for_tensorflow
from casetag.provenance import environment
from casetag.search.job import Job
from casetag.search.record import Search
from casetag.search.space import Space, Values, checked_space, read_space
from casetag.tasks import DEFAULT_TASK, get_task
from casetag.text.sentence import Sentence
from casetag.zoo.presets import PRESETS, PROFILES
from casetag.zoo.settings import Settings

logger = logging.getLogger(__name__)

_QUICK_SAMPLE = (500, 200)
#: `multi-worker` trains one model on several machines; a search gives each machine trials of its own.
_STRATEGIES = ("mirrored", "single")


def _papers_rules(preset: str) -> Values:
    """A paper's search trains on text as written, and stops as the paper's model does."""
    theirs = PRESETS[preset].values
    return {name: theirs[name] for name in ("epochs", "patience", "min_gain") if name in theirs} | {"casing": "cased"}


def _paper_preset(task: str | None, profile: str, init: Tagger | None) -> str | None:
    """Each search in Kuster et al. has a preset, and a space of the same name."""
    return get_task(task or DEFAULT_TASK).paper_preset if profile == "paper" and not init else None


def plan_search(
    task: str | None,
    preset: str | Settings | None,
    space: Mapping[str, Sequence[Any]] | PathLike | None,
    profile: str,
    settings: Mapping[str, Any],
    embeddings: Sequence[str] | str,
    init: Tagger | None = None,
) -> tuple[Settings, Space]:
    """The settings that all trials share, and the space, with what is not given filled in from the profile."""
    check_choice("profile", profile, PROFILES)
    of_paper = _paper_preset(task, profile, init)
    is_own_search = isinstance(preset, Settings) or (preset is not None and space is not None)
    limits = _papers_rules(of_paper) if of_paper and not is_own_search else {}
    fixed = {**limits, **settings}
    shared = Tagger(task, preset or of_paper, embeddings=embeddings, profile=profile, init=init, values=fixed).settings
    if shared.method != "neural":
        raise SettingsError(f"a search needs a neural preset, not {shared.method}")
    if space is None:
        space = "fine-tune" if init else of_paper or ("quick" if profile == "quick" else "default")
    space = checked_space(space) if isinstance(space, Mapping) else read_space(space)
    for name, values in space.items():
        for value in values:
            Tagger(preset=shared, init=init, values=shared.flat() | {name: value})  # It refuses what it cannot train.
        if name in settings and values != [shared.flat()[name]]:
            logger.warning("%s is searched, so the space's values replace %s", name, settings[name])
    return shared, space


def describe_origin(shared: Settings, preset: str | Settings | None, profile: str, init: Tagger | None) -> Values:
    """The task, preset and profile that give the settings which all trials share, and the values that they do not."""
    task = shared.heads[0].task
    name = preset if isinstance(preset, str) else _paper_preset(task, profile, init) or get_task(task).preset
    usual, wanted = Tagger(task, name, profile=profile, init=init).settings, shared.flat()
    values = {setting: wanted[setting] for setting, value in usual.flat().items() if value != wanted[setting]}
    if usual.heads != shared.heads:
        values["heads"] = shared.to_json()["heads"]
    return {"task": task, "preset": name, "profile": profile, "shared": values}


def _sample(sentences: Sequence[Sentence], count: int | None, seed: int) -> Sequence[Sentence]:
    if count is None or count >= len(sentences):
        return sentences
    return spool(sentences[at] for at in sorted(np.random.default_rng(seed).permutation(len(sentences))[:count]))


def describe_data(corpus: str, train: Sequence[Sentence], dev: Sequence[Sentence]) -> dict[str, Any]:
    """The corpus's name, size and fingerprint."""
    splits = {"train": train, "dev": dev}
    sizes = {name: {"sentences": len(split), "tokens": sum(map(len, split))} for name, split in splits.items()}
    return {"corpus": corpus, **sizes, "fingerprint": fingerprint(train, dev)}


def embedding_digests(settings: Settings, space: Space) -> dict[str, str]:
    """A digest of each embedding of any trial that is read from a path."""
    return file_digests(chain.from_iterable(space.get("embeddings", [settings.features.embeddings])))


def tune(
    train: Iterable[Sentence],
    dev: Iterable[Sentence] | None = None,
    *,
    out: PathLike,
    task: str | None = None,
    preset: str | Settings | None = None,
    space: Mapping[str, Sequence[Any]] | PathLike | None = None,
    profile: str = "cpu",
    settings: Mapping[str, Any] | None = None,
    embeddings: Sequence[str] | str = (),
    init: Tagger | PathLike | None = None,
    random: int | None = None,
    sample: tuple[int | None, int | None] = (None, None),
    workers: int = 1,
    strategy: str = "mirrored",
    corpus: str = "the given sentences",
    command: str | None = None,
) -> Search:
    """Train a model for each combination of a space, and rank them on dev. A search that was cut short goes on.

    Args:
        train: The sentences to learn from.
        dev: The sentences to score on; by default a seeded tenth of `train`.
        out: The folder for the record, the tables, the curves and the best settings.
        task: As for `Tagger`.
        preset: As for `Tagger`.
        space: The values to try by setting, a TOML file with a `[space]` table, or the name of one that ships.
        profile: "quick", "cpu" or "paper". It sets the model's size and stopping rule, and the default space.
        settings: What all trials share, by name: `{"epochs": 5}`.
        embeddings: As for `Tagger`.
        init: A tagger, zoo name or folder that every trial trains further. Its features and sizes cannot be searched.
        random: Draw this many trials at random, in place of the whole grid.
        sample: The most training sentences, and the most dev sentences, to use. They are drawn by the seed.
        workers: How many trials to run side by side, each in a process of its own.
        strategy: "mirrored" or "single".
        corpus: The corpus's name, for the record.
        command: What was typed to start the search, for the record.

    Example:
        >>> search = tune(train, dev, out="out/tune", space={"hidden_units": [64, 128]})
        >>> Tagger(preset=search.settings, **search.best.values).fit(train, dev)
    """
    start = init if init is None or isinstance(init, Tagger) else load(init)
    shared, space = plan_search(task, preset, space, profile, settings or {}, embeddings, start)
    check_choice("strategy for a search", strategy, _STRATEGIES)
    counts = {"random": random, "workers": workers, "a sample": min((n for n in sample if n is not None), default=1)}
    for name, count in counts.items():
        if count is not None and count < 1:
            raise SettingsError(f"{name} must be at least 1, not {count}")

    train, seed = inputs.corpus(train, "training"), shared.training.seed
    splits = hold_out(train, seed=seed) if dev is None else (train, inputs.corpus(dev, "dev"))
    usual = _QUICK_SAMPLE if profile == "quick" else (None, None)
    train, dev = (_sample(split, size or most, seed) for split, size, most in zip(splits, sample, usual, strict=True))

    prepare_for_tensorflow()
    import tensorflow as tf

    from casetag.search.running import run_job

    data = describe_data(corpus, train, dev) | ({"init": start.model.digest} if start else {})
    if any(len(space.get(name, ())) > 1 for name in ("casing", "casing_shares")):
        # Dev text in a trial's own casing would favour the flavors that keep capitals.
        data["dev_casings"] = ["as_written", "lowercased"]
    origin = describe_origin(shared, preset, profile, start)
    if init and not isinstance(init, Tagger):
        origin["init"] = str(init)
    machine = {"gpus": len(tf.config.list_physical_devices("GPU")), "strategy": strategy, "workers": workers}
    run = {"command": command, **environment(), **machine}
    search = Search(shared, space, data, embedding_digests(shared, space), random, run, origin=origin)
    return run_job(Job(search, train, dev, Path(out), strategy, init=start), workers=workers)
