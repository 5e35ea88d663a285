"""The one definition of the learned features: the strings under which a word is looked up.

`casetag.serving` repeats these in TensorFlow operations, and a property test holds the two together.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial

from casetag.features.settings import FeatureSettings
from casetag.text import casing

#: Patterns and their replacements, in the syntax that Python and TensorFlow's RE2 share.
DIGIT_RUN = ("[0-9]+", "0")
SHAPE_RUNS = (("XXX+", "XX"), ("xx+", "x"), ("ddddd+", "dddd"))
SHAPE_LENGTH = 8

#: From words to the keys of each, which is quicker than a word at a time. A string stands for its characters.
Keys = Callable[[Sequence[str]], list[Sequence[str]]]

_DIGIT_RUN = re.compile(DIGIT_RUN[0])
_SHAPE_RUNS = [(re.compile(pattern), replacement) for pattern, replacement in SHAPE_RUNS]


def character_class(character: str) -> str:
    """`X` for a capital, `x` for another letter, `d` for a digit, ASCII punctuation itself, and `*` for the rest."""
    if character.isalpha():
        return "X" if casing.has_capital(character) else "x"
    if character.isdigit():
        return "d"
    return character if "!" <= character <= "~" else "*"


_ASCII_CLASSES = {code: character_class(chr(code)) for code in range(128)}


def shape(word: str) -> str:
    """`"McDonald"` gives `"XxXx"`, and `"1984"` gives `"dddd"`."""
    if word.isascii() and word.isalpha() and word.islower():
        return "x"
    classes = word.translate(_ASCII_CLASSES) if word.isascii() else "".join(map(character_class, word))
    for pattern, replacement in _SHAPE_RUNS:
        classes = pattern.sub(replacement, classes)
    return classes[:SHAPE_LENGTH]


def normalise(word: str) -> str:
    """Lowercased, with each run of digits made `0`."""
    return word.lower() if word.isalpha() and word.isascii() else casing.fold(_DIGIT_RUN.sub(DIGIT_RUN[1], word))


def characters(word: str, limit: int) -> str:
    """At most `limit` characters, from both ends. An empty word counts as one space."""
    return (word or " ") if len(word) <= limit else word[: limit // 2] + word[limit // 2 - limit :]


def key_function(kind: str, settings: FeatureSettings) -> tuple[Keys, int]:
    """The function from words to their keys for a learned embedding, and the most keys that a word has."""
    form = normalise if settings.fold_words else casing.as_written
    # An affix's key starts with its length, since a short word is its own affix at several lengths.
    prefixes = [(f"{length}:", slice(length)) for length in settings.prefix_lengths]
    suffixes = [(f"{length}:", slice(-length, None)) for length in settings.suffix_lengths]
    limit = settings.max_characters

    def affix_keys(affixes: list[tuple[str, slice]], words: Sequence[str]) -> list[Sequence[str]]:
        found = list(map(form, words))
        columns = [[length + word[part] for word in found] for length, part in affixes]
        return list(zip(*columns, strict=True)) if columns else [()] * len(words)

    def letters(words: Sequence[str]) -> list[Sequence[str]]:
        return [word if 0 < len(word) <= limit else characters(word, limit) for word in words]

    functions: dict[str, tuple[Keys, int]] = {
        "words": (lambda words: list(zip(map(form, words))), 1),
        "prefixes": (partial(affix_keys, prefixes), len(prefixes)),
        "suffixes": (partial(affix_keys, suffixes), len(suffixes)),
        "shape": (lambda words: list(zip(map(shape, words))), 1),
        "char-cnn": (letters, limit),
        "char-lstm": (letters, limit),
    }
    return functions[kind]
