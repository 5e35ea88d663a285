"""Search spaces: the values to try, by setting."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from casetag.errors import InputError, SettingsError, check_choice
from casetag.files import PathLike
from casetag.zoo.settings import SETTING_NAMES, CrfsuiteSettings, Settings, read_toml

Space = dict[str, list[Any]]
#: One value for each setting of a space.
Values = dict[str, Any]

SPACES = {file.stem: file for file in sorted(Path(__file__).with_name("spaces").glob("*.toml"))}
_SEARCHABLE = sorted(set(SETTING_NAMES) - {entry.name for entry in fields(CrfsuiteSettings)})


def checked_values(values: Mapping[str, Any]) -> Values:
    """The values as `Settings` holds them, so that `0` equals `0.0` and a list equals its tuple."""
    flat = Settings().change(**values).flat()
    return {name: flat[name] for name in values}


def checked_space(space: Mapping[str, Sequence[Any]]) -> Space:
    """The space, or a `SettingsError` for the first name or value that no trial could take."""
    if not space:
        raise SettingsError("the space has no settings to search")
    checked = {}
    for name, values in space.items():
        check_choice("setting", name, _SEARCHABLE)
        if isinstance(values, str | Mapping) or not hasattr(values, "__len__") or not len(values):
            raise SettingsError(f"{name} needs a list of one or more values to try, not {values!r}")
        checked[name] = [checked_values({name: value})[name] for value in values]
        if len(set(checked[name])) < len(values):
            raise SettingsError(f"{name} lists a value twice: {values!r}")
    return checked


def read_space(source: PathLike) -> Space:
    """The `[space]` table of a TOML file, or one of `SPACES` by name."""
    file = Path(source) if Path(source).is_file() or Path(source).is_fifo() else SPACES.get(str(source))
    if file is None:
        raise SettingsError(f"{source} is neither a file nor one of the spaces {', '.join(SPACES)}")
    tables = read_toml(file)
    if not isinstance(tables.get("space"), dict):
        raise InputError("there is no [space] table", file)
    if others := [name for name in tables if name != "space"]:
        raise InputError(f"{', '.join(others)} must be inside the [space] table", file)
    try:
        return checked_space(tables["space"])
    except SettingsError as error:
        raise InputError(str(error), file) from None


def show(value: Any) -> str:
    """A setting's value, for a table or a legend."""
    return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def describe(values: Values) -> str:
    """A trial's values on one line."""
    return ", ".join(f"{name}={show(value)}" for name, value in values.items())
