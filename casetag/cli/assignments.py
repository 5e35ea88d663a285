"""Settings as the command line gives them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from casetag.errors import SettingsError


def _parse_value(text: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return {"true": True, "false": False}.get(text.lower(), text.strip("\"'"))


def parse_assignment(assignment: str) -> tuple[str, Any]:
    """`"dropout=0.5"` gives `("dropout", 0.5)`. Commas divide a list."""
    name, sign, text = assignment.partition("=")
    if not sign:
        raise SettingsError(f"--set takes NAME=VALUE, as in hidden_units=200, not {assignment!r}")
    values = [_parse_value(item.strip()) for item in text.strip("[] ").split(",")]
    return name.strip().replace("-", "_"), values if len(values) > 1 else values[0]


def given_settings(assignments: Iterable[str] | None, **flags: object) -> dict[str, Any]:
    """The values of `--set`, and over them those of the flags that were given."""
    given = {name: value for name, value in flags.items() if value is not None}
    return dict(map(parse_assignment, assignments or ())) | given
