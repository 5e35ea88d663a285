"""Tags, entities and capitals for text whose capitals cannot be trusted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from casetag.version import __version__

if TYPE_CHECKING:
    from casetag.api.mentions import find_mentions
    from casetag.api.tagger import Tagger, load
    from casetag.api.transcripts import parse_transcript, read_transcript, restore_transcript
    from casetag.api.validation import cross_validate
    from casetag.corpora.reading import iter_read, read
    from casetag.corpora.registry import load_corpus
    from casetag.corpora.writing import write
    from casetag.errors import CasetagError
    from casetag.pipeline.document import Document, Entity, Token
    from casetag.search.curves import draw_curves
    from casetag.search.record import load_search
    from casetag.search.tuning import tune
    from casetag.text.sentence import Sentence
    from casetag.zoo.settings import Head

__all__ = [
    "CasetagError",
    "Document",
    "Entity",
    "Head",
    "Sentence",
    "Tagger",
    "Token",
    "__version__",
    "cross_validate",
    "draw_curves",
    "find_mentions",
    "iter_read",
    "load",
    "load_corpus",
    "load_search",
    "parse_transcript",
    "read",
    "read_transcript",
    "restore_transcript",
    "tune",
    "write",
]

_MODULES = {
    "pipeline.document": ("Document", "Entity", "Token"),
    "api.mentions": ("find_mentions",),
    "api.tagger": ("Tagger", "load"),
    "api.transcripts": ("parse_transcript", "read_transcript", "restore_transcript"),
    "api.validation": ("cross_validate",),
    "corpora.reading": ("iter_read", "read"),
    "corpora.registry": ("load_corpus",),
    "corpora.writing": ("write",),
    "errors": ("CasetagError",),
    "search.curves": ("draw_curves",),
    "search.record": ("load_search",),
    "search.tuning": ("tune",),
    "text.sentence": ("Sentence",),
    "zoo.settings": ("Head",),
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a command pays only for what it runs.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"casetag.{module}"), name)
    raise AttributeError(f"module 'casetag' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
