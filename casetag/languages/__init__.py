"""Each language's exceptions to the rules for tokens, sentences and capitals."""

from collections.abc import Mapping
from dataclasses import replace

from casetag.errors import check_choice
from casetag.languages.english import CLITICS, ENGLISH
from casetag.languages.indonesian import INDONESIAN
from casetag.languages.language import Language

__all__ = ["DEFAULT", "LANGUAGES", "PLAIN", "Language", "get_language", "guess_language", "unnamed_language"]

#: No exceptions: words are cut at spaces and punctuation.
PLAIN = Language("plain", "xx")
LANGUAGES = {language.name: language for language in (ENGLISH, INDONESIAN, PLAIN)}
#: The language of a model that names none.
DEFAULT = ENGLISH


def get_language(name: str | None) -> Language:
    """The language that has this name or code, or `DEFAULT` for `None`.

    Example:
        >>> get_language("id")
        <Language indonesian>
    """
    if name is None:
        return DEFAULT
    name = next((language.name for language in LANGUAGES.values() if language.code == name), name)
    check_choice("language", name, LANGUAGES)
    return LANGUAGES[name]


def unnamed_language(*, english: bool) -> Language:
    """How a corpus that joins expressions is cut, if its model names no language."""
    return replace(ENGLISH, reduplicates=True) if english else INDONESIAN


def guess_language(counts: Mapping[str, int], enough: float) -> Language:
    """`unnamed_language` for a corpus with these counts of tokens: English if it has more than `enough` clitics."""
    return unnamed_language(english=sum(counts.get(clitic, 0) for clitic in CLITICS) > enough)
