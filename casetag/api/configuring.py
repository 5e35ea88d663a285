"""From a tagger's arguments to its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from casetag.errors import SettingsError, require
from casetag.runtime.model import Model
from casetag.tasks import DEFAULT_TASK, TASKS
from casetag.tasks.pos import PosTagging
from casetag.zoo.presets import preset_settings
from casetag.zoo.settings import Settings

#: A higher rate makes a trained model forget.
_HIGHEST_FURTHER_RATE = 0.002
#: The settings of the features and the network that no weight depends on.
_FREE = ("dropout", "recurrent_dropout", "bert_dropout", "language")


def _task_of(start: Model) -> str:
    tasks = list(dict.fromkeys(output.task.name for output in start.usual_outputs))
    tasks = [task for task in tasks if task not in TASKS[tasks[0]].companions]
    if len(tasks) > 1:
        raise SettingsError(f"the starting model has the tasks {', '.join(tasks)}; name the task to train further")
    return tasks[0]


def _learns_from_text(settings: Settings) -> list[bool]:
    return [TASKS[head.task].learns_from_text for head in settings.heads]


def _inherited(settings: Settings, start: Settings) -> Settings:
    if settings.method != "neural" or start.method != "neural":
        raise SettingsError("only a neural model can be trained further")
    settings = replace(settings, features=start.features, network=start.network)
    if not any(_learns_from_text(settings)) and not all(_learns_from_text(start)):
        settings = settings.change(casing=start.training.casing, casing_shares=start.training.casing_shares)
    return settings.change(learning_rate=min(settings.training.learning_rate, _HIGHEST_FURTHER_RATE))


def _check_same_network(settings: Settings, start: Settings) -> None:
    compared = settings.change(**{name: start.flat()[name] for name in _FREE})
    wanted = replace(compared, features=start.features, network=start.network).flat()
    if changed := [name for name, value in compared.flat().items() if value != wanted[name]]:
        raise SettingsError(f"a model that is trained further keeps its features and sizes, so {changed[0]} is fixed")


def _check_baseline(settings: Settings, embeddings: Sequence[str]) -> None:
    if embeddings:
        raise SettingsError(f"{settings.method} is not a network, and takes no embedding")
    if settings.method == "id-rules" and not isinstance(TASKS[settings.heads[0].task], PosTagging):
        raise SettingsError(f"id-rules gives POS tags; it cannot do the task {settings.heads[0].task}")


def _with_encoder_described(values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Settings are plain values, so an encoder that is a Keras layer becomes its description."""
    if isinstance(encoder := values.get("encoder", ""), str):
        return values
    require("tensorflow")
    from casetag.network.own_encoder import describe

    return {**values, "encoder": "custom", "encoder_config": describe(encoder)}


def choose_settings(
    task: str | None,
    preset: str | Settings | None,
    profile: str,
    values: Mapping[str, Any],
    embeddings: Sequence[str],
    start: Model | None,
) -> Settings:
    """The preset's settings, then those of the model to train further, then `values`, then `embeddings`."""
    heads = Settings().change(heads=values["heads"]).heads if "heads" in values else ()
    if isinstance(preset, Settings):
        settings = preset
    else:
        task = task or (heads[0].task if heads else _task_of(start) if start else DEFAULT_TASK)
        settings = preset_settings(preset, task, profile)
    if start:
        settings = _inherited(replace(settings, heads=heads or settings.heads), start.settings)
    settings = settings.change(**_with_encoder_described(values))
    if embeddings:
        settings = settings.with_embeddings(*embeddings)
    settings.check()
    if start:
        _check_same_network(settings, start.settings)
    if settings.method != "neural":
        _check_baseline(settings, embeddings)
    return settings
