"""From a tagger's arguments to its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from casetag.errors import SettingsError
from casetag.runtime.model import Bundle
from casetag.zoo.presets import preset_settings
from casetag.zoo.settings import Settings

#: A higher rate makes a trained model forget.
_HIGHEST_FURTHER_RATE = 0.002


def _task_of(start: Bundle) -> str:
    tasks = list(dict.fromkeys(head.task for head in start.model.settings.heads))
    if len(tasks) > 1:
        raise SettingsError(f"the starting model has the tasks {', '.join(tasks)}; name the task to train further")
    return tasks[0]


def _inherited(settings: Settings, start: Settings) -> Settings:
    if settings.method != "neural" or start.method != "neural":
        raise SettingsError("only a neural model can be trained further")
    settings = replace(settings, features=start.features, network=start.network)
    if all(head.task != "truecase" for head in settings.heads) and any(head.task != "truecase" for head in start.heads):
        settings = settings.change(casing=start.training.casing, casing_shares=start.training.casing_shares)
    return settings.change(learning_rate=min(settings.training.learning_rate, _HIGHEST_FURTHER_RATE))


def _check_same_network(settings: Settings, start: Settings) -> None:
    compared = settings.change(dropout=start.network.dropout, recurrent_dropout=start.network.recurrent_dropout)
    wanted = replace(compared, features=start.features, network=start.network).flat()
    if changed := [name for name, value in compared.flat().items() if value != wanted[name]]:
        raise SettingsError(f"a model that is trained further keeps its features and sizes, so {changed[0]} is fixed")


def _check_baseline(settings: Settings, embeddings: Sequence[str]) -> None:
    if embeddings:
        raise SettingsError(f"{settings.method} is not a network, and takes no embedding")
    if settings.method == "id-rules" and settings.heads[0].task != "pos":
        raise SettingsError(f"id-rules gives POS tags; it cannot do the task {settings.heads[0].task}")


def choose_settings(
    task: str | None,
    preset: str | Settings | None,
    profile: str,
    values: Mapping[str, Any],
    embeddings: Sequence[str],
    start: Bundle | None,
) -> Settings:
    """The preset's settings, then those of the model to train further, then `values`, then `embeddings`."""
    if isinstance(preset, Settings):
        settings = preset
    else:
        settings = preset_settings(preset, task or (_task_of(start) if start else "pos"), profile)
    if start:
        settings = _inherited(settings, start.model.settings)
    settings = settings.change(**values)
    if embeddings:
        settings = settings.with_embeddings(*embeddings)
    settings.check()
    if start:
        _check_same_network(settings, start.model.settings)
    if settings.method != "neural":
        _check_baseline(settings, embeddings)
    return settings
