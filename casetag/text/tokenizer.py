"""Raw text to sentences of tokens, as offsets into that text."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from casetag import limits
from casetag.languages import DEFAULT, Language
from casetag.text.line_ends import read_passages
from casetag.text.passages import Passage
from casetag.text.scanner import Offsets, Scanner, is_address, is_face
from casetag.text.sentence_breaks import LOOK_AHEAD, split_sentences

__all__ = ["LONGEST_SENTENCE", "Offsets", "Tokenizer", "is_verbatim", "plain_form"]

#: `Tokenizer.iter_sentences` cuts text with no sentence end in sight after this many tokens.
LONGEST_SENTENCE = 4096
_WINDOW = 4 * LONGEST_SENTENCE

#: Up to `markup.BREAK`, or one of Unicode's separators of lines, paragraphs, pages and records.
_UNBROKEN = re.compile("[^\v\f\x1c-\x1e\x85\u2028\u2029]++")
_ASCII_QUOTES = str.maketrans("‘’ʼ´“”„‐‑", "''''\"\"\"--")
# The joiners U+200C and U+200D are left out: they are part of the spelling of emoji and of Persian words.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
# `unicodedata.normalize` sorts a letter's accents in quadratic time, so it is given this many characters at once.
_NORMALISED_LENGTH = 256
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
        self.language, self._scanner = language, _scanner(language)

    def sentences(self, text: str) -> list[list[Offsets]]:
        """The tokens of each sentence, in order. Every character that is not white space is in exactly one token."""
        return [sentence for start, end in self._passages(text) for sentence in self._split(text, start, end)]

    def iter_sentences(self, text: str, *, is_passage: bool = False, is_cut: bool = True) -> Iterator[list[Offsets]]:
        """As `sentences`, one at a time.

        Args:
            text: Raw text. A token past the limit of its length raises a `LimitError`.
            is_passage: Whether the text is one passage already, so that each line end in it is read as a space.
            is_cut: Whether a sentence is cut after `LONGEST_SENTENCE` tokens, which bounds the memory.
        """
        for start, end in _unbroken(text, 0, len(text)) if is_passage else self._passages(text):
            is_short = end - start <= (LONGEST_SENTENCE if is_cut else limits.TOKEN_CHARACTERS)
            yield from (self._split if is_short else self._split_in_windows)(text, start, end)

    def _passages(self, text: str) -> Iterator[Offsets]:
        start = 0
        for passage in [Passage(text)] if text.isprintable() else read_passages([text], self.language):
            yield from _unbroken(text, start, start + len(passage.text))
            start += len(passage.text)

    def form(self, surface: str) -> str:
        """How a corpus spells the token whose text is `surface`. This is what a tagger should be given."""
        return plain_form(surface)

    def forms(self, text: str, offsets: Iterable[Offsets]) -> list[str]:
        """The `form` of each of a sentence's tokens."""
        words = [text[start:end] for start, end in offsets]
        return words if self.are_forms(words) else list(map(self.form, words))

    def are_forms(self, words: list[str]) -> bool:
        """A quick test, true of most sentences, that each word is its own `form`."""
        joined = "".join(words)
        return joined.isascii() and joined.isprintable()

    def _split(self, text: str, start: int, end: int) -> Iterator[list[Offsets]]:
        return split_sentences(text, self._joined(text, list(self._pieces(text, start, end))), self.language)

    def _split_in_windows(self, text: str, start: int, end: int) -> Iterator[list[Offsets]]:
        """As `_split`, for a passage of any length. An unfinished sentence is read again with the next window."""
        unread, pieces, has_more = iter(self._pieces(text, start, end)), list[Offsets](), True
        while has_more:
            window = list(islice(unread, _WINDOW))
            pieces, has_more = pieces[bisect_left(pieces, (start,)) :] + window, len(window) == _WINDOW
            tokens = self._joined(text, pieces)
            if end - start > limits.TOKEN_CHARACTERS:
                limits.check_token_lengths(right - left for left, right in tokens)
            settled = tokens[-LOOK_AHEAD][0] if has_more else end
            for sentence in split_sentences(text, tokens, self.language):
                for at in range(0, len(sentence), LONGEST_SENTENCE):
                    if (part := sentence[at : at + LONGEST_SENTENCE])[-1][1] <= settled:
                        start = part[-1][1]
                        yield part

    def _pieces(self, text: str, start: int, end: int) -> Iterable[Offsets]:
        return self._scanner.tokens(text, start, end)

    def _joined(self, text: str, pieces: list[Offsets]) -> list[Offsets]:
        """The tokens that a passage's pieces make. Only a corpus's own conventions join any."""
        return pieces


def _unbroken(text: str, start: int, end: int) -> list[Offsets]:
    """The spans of `text[start:end]` between the characters that always end a sentence, without the blank ones."""
    if (line := text[start:end].rstrip()).isprintable():
        return [(start, start + len(line))] if line else []
    return [run.span() for run in _UNBROKEN.finditer(text, start, end) if not run[0].isspace()]


def plain_form(surface: str) -> str:
    """The token with ASCII quotes, composed accents and no invisible characters, unless it has no others."""
    if surface.isascii() and surface.isprintable():
        return surface
    plain = _INVISIBLE.sub("", surface).translate(_ASCII_QUOTES)
    parts = (plain[at : at + _NORMALISED_LENGTH] for at in range(0, len(plain), _NORMALISED_LENGTH))
    return "".join(unicodedata.normalize("NFC", part) for part in parts) or surface


def is_verbatim(token: str) -> bool:
    """Whether the token must keep its case: a URL, e-mail address, handle, hashtag, path, emoji or emoticon."""
    # Of plain words only `xD` can be one, and truecasing asks this of every word that it changes.
    if token.isalpha() and token.isascii() and token[0] not in "xX":
        return False
    return is_face(token) or is_address(token)
