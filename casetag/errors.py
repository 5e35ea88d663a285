"""The errors that a user can cause. The command line prints these without a traceback."""

from collections.abc import Iterable


class CasetagError(Exception):
    """Something that the user can put right; the message says what."""


class InputError(CasetagError, ValueError):
    """A file or text that cannot be read as it is."""

    def __init__(self, cause: str, file: object = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = [str(self.file)] if self.file is not None else []
        place += [f"line {self.line}"] if self.line is not None else []
        return f"{', '.join(place)}: {self.cause}" if place else self.cause


class LimitError(InputError):
    """An input past one of the limits in `casetag.limits`."""


class SettingsError(CasetagError, ValueError):
    """A name or value that no setting, preset or option accepts."""


class MissingDataError(CasetagError):
    """A corpus, vector file or optional package that is not here and cannot be fetched."""


class ModelError(CasetagError):
    """A model folder that cannot be opened or written, or a model asked for what it cannot do."""


class DivergedError(CasetagError):
    """Training whose loss is no longer a finite number."""


def check_choice(what: str, value: object, choices: Iterable[object]) -> None:
    """Raise a `SettingsError` that lists the valid choices, unless `value` is one of them."""
    valid = list(choices)
    if value not in valid:
        raise SettingsError(f"unknown {what} {value!r}; choose from {', '.join(map(str, valid))}")
