"""Raw text to sentences of tokens, as offsets into that text."""

import re
import unicodedata
from functools import cache

from casetag.languages import DEFAULT, Language
from casetag.text.scanner import Offsets, Scanner, is_address, is_face
from casetag.text.sentence_breaks import passages, split_passage

__all__ = ["EnglishTokenizer", "Offsets", "Tokenizer", "is_verbatim", "plain_form"]

_ASCII_QUOTES = str.maketrans("‘’ʼ´“”„‐‑", "''''\"\"\"--")
# The joiners U+200C and U+200D are left out: they are part of the spelling of emoji and of Persian words.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
# Tokenizers of one language share the compiled pattern and what it has cut.
_scanner = cache(Scanner)


class Tokenizer:
    """Cuts raw text by a language's rules. Token boundaries never depend on letter case.

    Args:
        language: One of `casetag.languages.LANGUAGES`; by default English.

    Example:
        >>> Tokenizer().sentences("it rained. we left")
        [[(0, 2), (3, 9), (9, 10)], [(11, 13), (14, 18)]]
    """

    def __init__(self, language: Language = DEFAULT) -> None:
        self.language = language

    def sentences(self, text: str) -> list[list[Offsets]]:
        """The tokens of each sentence, in order. Every character that is not white space is in exactly one token."""
        return [
            sentence
            for pieces in passages(text, self._pieces(text), self.language)
            for sentence in split_passage(text, self._joined(text, pieces), self.language)
        ]

    def form(self, surface: str) -> str:
        """How a corpus spells the token whose text is `surface`. This is what a tagger should be given."""
        return plain_form(surface)

    def _pieces(self, text: str) -> list[Offsets]:
        return _scanner(self.language).tokens(text)

    def _joined(self, text: str, pieces: list[Offsets]) -> list[Offsets]:
        """The tokens that a passage's pieces make. Only a corpus's own conventions join any."""
        return pieces


#: With no argument, a tokenizer follows UD English-EWT.
EnglishTokenizer = Tokenizer


def plain_form(surface: str) -> str:
    """The token with ASCII quotes, composed accents and no invisible characters, unless it has no others."""
    if surface.isascii() and surface.isprintable():
        return surface
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", surface).translate(_ASCII_QUOTES)) or surface


def is_verbatim(token: str) -> bool:
    """Whether the token must keep its case: a URL, e-mail address, handle, hashtag, path, emoji or emoticon."""
    # Of plain words only `xD` can be one, and truecasing asks this of every word that it changes.
    if token.isalpha() and token.isascii() and token[0] not in "xX":
        return False
    return is_face(token) or is_address(token)
