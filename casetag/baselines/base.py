"""What the taggers that are not networks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, get_origin, get_type_hints

from casetag.errors import InputError, ModelError
from casetag.files import read_json, write_json
from casetag.text.sentence import Sentence


class Baseline(ABC):
    """A tagger that is not a network. Each also has a class method `fit(train, ...)`, with options of its own."""

    @abstractmethod
    def predict(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """One tag for each token of each sentence."""

    def stored_tags(self) -> Iterable[str]:
        """The tags that its own files name, which a model folder checks against its labels."""
        return ()

    def save(self, folder: Path) -> None:
        """Write this tagger's files into an existing, empty folder: by default, its fields as JSON."""
        write_json(folder / f"{type(self).__name__.lower()}.json", vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote, or raise a `ModelError`."""
        kinds = {name: get_origin(kind) or kind for name, kind in get_type_hints(cls).items()}
        return cls(**read_fields(folder / f"{cls.__name__.lower()}.json", kinds))


def labelled(train: Iterable[Sentence]) -> list[Sentence]:
    """The sentences that have tokens. Raises an `InputError` if there are none, or if one has no tags."""
    sentences = [sentence for sentence in train if sentence.tokens]
    if not sentences:
        raise InputError("the training data has no tokens")
    for sentence in sentences:
        if not sentence.tags:
            raise InputError(f"a training sentence has no tags: {' '.join(sentence.tokens)[:60]!r}")
    return sentences


def read_fields(file: Path, kinds: Mapping[str, type]) -> dict[str, Any]:
    """The fields of a saved JSON object, checked against their `kinds`. Its lists and objects hold only strings."""
    try:
        saved = read_json(file)
    except OSError as error:
        raise ModelError(f"cannot read {file}: {error.strerror}") from None
    except InputError as error:
        raise ModelError(str(error)) from None
    for name, kind in kinds.items():
        value = saved.get(name) if isinstance(saved, dict) else None
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if not isinstance(value, kind) or not all(isinstance(item, str) for item in items):
            raise ModelError(f"{file} is damaged: its {name!r} is missing or of the wrong type")
    return {name: saved[name] for name in kinds}
