"""Which features a model reads, and the checks that every group of settings shares."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from casetag.errors import SettingsError, check_choice
from casetag.languages import get_language

T = TypeVar("T")

LEARNED = ("words", "prefixes", "suffixes", "shape", "char-cnn", "char-lstm")
STATIC = ("glove", "word2vec", "vectors")
CONTEXTUAL = ("elmo", "bert")


def setting(default: T, *, choices: tuple[str, ...] = (), least: float = 0, below: float = math.inf) -> T:
    """A field of a `Checked` dataclass, with its valid choices or its range."""
    return field(default=default, metadata={"choices": choices, "least": least, "below": below})


def _checked(name: str, value: Any, default: Any, choices: tuple[str, ...], least: float, below: float) -> Any:
    if isinstance(default, tuple):
        values = value if isinstance(value, list | tuple) else [value]
        return tuple(_checked(name, item, default[0], choices, least, below) for item in values)
    kind = type(default)
    value = value.item() if getattr(value, "shape", None) == () else value
    value = float(value) if kind is float and type(value) is int else value
    if type(value) is not kind:
        wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[kind]
        raise SettingsError(f"{name} must be {wanted}, not {value!r}")
    if choices:
        check_choice(name, value, choices)
    if kind in (int, float) and not least <= value < below:
        bounds = f"at least {least}" + (f" and under {below}" if below < math.inf else "")
        raise SettingsError(f"{name} must be {bounds}, not {value!r}")
    return value


@dataclass(frozen=True)
class Checked:
    """Settings that refuse a value of the wrong type or range, wherever it came from.

    pydantic would do so too, but importing it adds 0.16 s to the start of every tagging command.
    """

    def __post_init__(self) -> None:
        for entry in fields(self):
            value = _checked(entry.name, getattr(self, entry.name), entry.default, **entry.metadata)
            object.__setattr__(self, entry.name, value)


def split_embedding(embedding: str) -> tuple[str, str | None]:
    """`"glove:vectors.txt"` gives `("glove", "vectors.txt")`."""
    kind, _, source = embedding.partition(":")
    check_choice("embedding", kind, LEARNED + STATIC + CONTEXTUAL)
    if source and kind in LEARNED:
        raise SettingsError(f"the {kind} embedding is learned from the corpus and takes no source, not {source!r}")
    return kind, source or None


@dataclass(frozen=True)
class FeatureSettings(Checked):
    """How text becomes numbers."""

    #: Each is `KIND` or `KIND:SOURCE`; their vectors are concatenated.
    embeddings: tuple[str, ...] = setting(("words", "prefixes", "suffixes", "shape", "char-cnn"))
    #: Whose rules cut and recase raw text. With none named they are English's, unless the corpus is cut otherwise.
    language: str = setting("")
    #: What the network steps over. Only a truecaser can read characters.
    unit: str = setting("word", choices=("word", "character"))
    #: Whether words and affixes are lowercased, with each run of digits made `0`. Characters keep their case.
    fold_words: bool = setting(True)
    #: Whether a sentence with no small letter is lowercased before it is tagged, since its case says nothing.
    fold_shouting: bool = setting(False)
    min_word_count: int = setting(2, least=1)
    min_affix_count: int = setting(2, least=1)
    #: The rarest units that together make up this share of the text are unknown.
    rare_share: float = setting(0.0, below=1)
    prefix_lengths: tuple[int, ...] = setting((2, 3), least=1)
    suffix_lengths: tuple[int, ...] = setting((2, 3, 4), least=1)
    #: A longer word loses its middle.
    max_characters: int = setting(14, least=2)
    #: Whether pretrained embeddings are trained further.
    fine_tune: bool = setting(False)
    #: What a word that the static vectors lack gets. Kuster et al. gave it zeros.
    missing_vectors: str = setting("learned", choices=("learned", "zero"))
    #: How many of BERT's layers to keep; 0 keeps all.
    bert_layers: int = setting(0)
    #: The dropout inside a fine-tuned BERT; -1 keeps the BERT's own.
    bert_dropout: float = setting(-1.0, least=-1, below=1)
    #: Whether a fine-tuned BERT keeps its word-piece embeddings as they are, which makes a step quicker.
    freeze_pieces: bool = setting(False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", get_language(self.language).name if self.language else "")
        super().__post_init__()
        kinds = [split_embedding(embedding)[0] for embedding in self.embeddings]
        if not kinds or len(set(kinds)) < len(kinds):
            raise SettingsError(f"a model needs one or more embeddings, each of a different kind, not {kinds}")
        if not (self.prefix_lengths and self.suffix_lengths):
            raise SettingsError("prefix_lengths and suffix_lengths each need at least one length")

    @property
    def sources(self) -> dict[str, str | None]:
        """Each embedding's source, by kind."""
        return dict(map(split_embedding, self.embeddings))
