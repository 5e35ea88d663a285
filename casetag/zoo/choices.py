"""A settings file that names a whole model, as the `best.toml` of a search does."""

from dataclasses import dataclass, field
from typing import Any

from casetag.errors import InputError, SettingsError, check_choice
from casetag.files import PathLike
from casetag.tasks import TASKS
from casetag.zoo.presets import PRESETS, PROFILES
from casetag.zoo.settings import Settings, read_toml


@dataclass(frozen=True)
class Choices:
    """Arguments for a `Tagger`. What the file does not say is `None`."""

    task: str | None = None
    preset: str | None = None
    profile: str | None = None
    init: str | None = None
    values: dict[str, Any] = field(default_factory=dict)


def read_choices(path: PathLike) -> Choices:
    """Read a TOML file with a `[settings]` table.

    Above the table may stand a `task`, `preset`, `profile` and `init`, and a `[shared]` table of more values, which
    `[settings]` overrides.
    """
    tables = read_toml(path)
    named = {name: tables[name] for name in ("task", "preset", "profile", "init") if name in tables}
    shared, values = tables.get("shared", {}), tables.get("settings")
    try:
        if not isinstance(values, dict):
            raise SettingsError("there is no [settings] table")
        if not isinstance(shared, dict) or not all(isinstance(value, str) for value in named.values()):
            raise SettingsError("task, preset, profile and init are each a string, and [shared] is a table")
        for name, known in (("task", TASKS), ("preset", PRESETS), ("profile", PROFILES)):
            if name in named:
                check_choice(name, named[name], known)
        Settings().change(**shared | values)
    except SettingsError as error:
        raise InputError(str(error), path) from None
    return Choices(**named, values=shared | values)
