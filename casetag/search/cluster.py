"""The variables by which keras-tuner gives a process its part in a search."""

import os
from dataclasses import dataclass

from casetag.errors import SettingsError

_VARIABLES = ("KERASTUNER_ORACLE_IP", "KERASTUNER_ORACLE_PORT", "KERASTUNER_TUNER_ID")


@dataclass(frozen=True)
class Role:
    """The chief's address, and this process's name."""

    host: str
    port: int
    tuner_id: str

    @property
    def is_chief(self) -> bool:
        """keras-tuner's own rule."""
        return "chief" in self.tuner_id

    def to_environment(self) -> dict[str, str]:
        return dict(zip(_VARIABLES, (self.host, str(self.port), self.tuner_id), strict=True))


def role_from_environment() -> Role | None:
    """This process's role, or `None` if no chief is named."""
    if _VARIABLES[0] not in os.environ:
        return None
    if missing := [name for name in _VARIABLES if not os.environ.get(name)]:
        raise SettingsError(f"a search across machines also needs {' and '.join(missing)}")
    host, port, tuner_id = (os.environ[name] for name in _VARIABLES)
    if not (port.isdecimal() and 0 < int(port) < 2**16):
        raise SettingsError(f"{_VARIABLES[1]} must be a number from 1 to 65535, not {port!r}")
    return Role(host, int(port), tuner_id)
