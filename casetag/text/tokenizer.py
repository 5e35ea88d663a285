"""Raw text to sentences of tokens, as offsets into that text."""

import re
import unicodedata
from typing import Protocol

from casetag.text import english
from casetag.text.scanner import Offsets, is_address, is_face
from casetag.text.sentence_breaks import passages, split_passage

__all__ = ["EnglishTokenizer", "Offsets", "Tokenizer", "is_verbatim", "plain_form"]

_ASCII_QUOTES = str.maketrans("‘’ʼ´“”„‐‑", "''''\"\"\"--")
# The joiners U+200C and U+200D are left out: they are part of the spelling of emoji and of Persian words.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


class Tokenizer(Protocol):
    """Cuts raw text as some corpus was cut."""

    def sentences(self, text: str) -> list[list[Offsets]]:
        """The tokens of each sentence, in order. Every character that is not white space is in exactly one token."""

    def form(self, surface: str) -> str:
        """How the corpus spells the token whose text is `surface`. This is what a tagger should be given."""


class EnglishTokenizer:
    """Follows UD English-EWT. Token boundaries never depend on letter case."""

    def sentences(self, text: str) -> list[list[Offsets]]:
        """The tokens of each sentence, in order. Every character that is not white space is in exactly one token."""
        lines = passages(text, english.SCANNER.tokens(text), english.CUES)
        return [sentence for tokens in lines for sentence in split_passage(text, tokens, english.CUES)]

    def form(self, surface: str) -> str:
        """The token as `plain_form` spells it."""
        return plain_form(surface)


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
