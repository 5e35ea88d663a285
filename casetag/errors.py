"""The errors that a user can cause. The command line prints these without a traceback."""

from collections.abc import Iterable
from importlib.util import find_spec

_IN_A_CLONE = 'pip install "{}" in a clone of casetag'
#: What brings each optional module. Any other module comes with the complete distribution.
_REMEDIES = {
    **dict.fromkeys(("anyio", "fastapi", "starlette", "uvicorn"), _IN_A_CLONE.format("./lite[serve]")),
    **dict.fromkeys(("huggingface_hub", "keras_hub", "tokenizers"), _IN_A_CLONE.format(".[bert]")),
    "tensorflow_hub": _IN_A_CLONE.format(".[hub]"),
    "pandas": "pip install pandas",
    "spacy": "pip install spacy",
}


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


class LanguageError(InputError):
    """A file or text that is in another language than the model's."""


class SettingsError(CasetagError, ValueError):
    """A name or value that no setting, preset or option accepts."""


class MissingDataError(CasetagError):
    """A corpus, vector file or optional package that is not here and cannot be fetched."""


class MissingPackageError(MissingDataError, ModuleNotFoundError):
    """A module that casetag-lite leaves out, or that comes with an extra. The message says what to install."""

    def __init__(self, module: str | None) -> None:
        super().__init__(module)
        self.name = str(module).partition(".")[0]

    def __str__(self) -> str:
        remedy = _REMEDIES.get(str(self.name), _IN_A_CLONE.format("."))
        return f"this needs {self.name}, which is not installed; run {remedy}"


class ModelError(CasetagError):
    """A model folder that cannot be opened or written, or a model asked for what it cannot do."""


class DivergedError(CasetagError):
    """Training whose loss is no longer a finite number."""


def check_choice(what: str, value: object, choices: Iterable[object]) -> None:
    """Raise a `SettingsError` that lists the valid choices, unless `value` is one of them."""
    valid = list(choices)
    if value not in valid:
        raise SettingsError(f"unknown {what} {value!r}; choose from {', '.join(map(str, valid))}")


def require(module: str) -> None:
    """Raise a `MissingPackageError` unless a top-level module is installed. It is not imported.

    Example:
        >>> require("tensorflow")  # In casetag-lite: this needs tensorflow, which is not installed; ...
    """
    if find_spec(module) is None:
        raise MissingPackageError(module)
