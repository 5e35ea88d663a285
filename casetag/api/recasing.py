"""The rules around a truecasing model: what it must leave alone, and what it need not guess."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

from casetag.errors import SettingsError
from casetag.languages import DEFAULT, Language
from casetag.text import casing
from casetag.text.sentence import Sentence
from casetag.text.tokenizer import Offsets, Tokenizer, is_verbatim

#: The CoNLL-U lines that spell words again: the whole text, and a token of several words.
_RESPELLING = re.compile(r"(# ?text ?=|(\d+)-(\d+)\t)([^\t]*)(.*)")


def _has_case(character: str) -> bool:
    return character.isupper() or character.islower()


def copy_case(pattern: str, word: str) -> str:
    """The word with capitals on the letters that have them in `pattern`.

    Only letters are paired, since the two may differ in how they write accents, quotes and invisible characters.
    """
    if pattern.isascii() and word.isascii() and pattern.lower() == word.lower():
        return pattern
    capitals = (letter.isupper() for letter in pattern if _has_case(letter))
    return "".join(casing.upper(c) if _has_case(c) and next(capitals, False) else c for c in casing.lower(word))


def with_case(sentence: Sentence, tokens: list[str]) -> Sentence:
    """The sentence with its tokens recased, in its CoNLL-U lines too."""

    def letters(text: str) -> list[str]:
        return list(filter(_has_case, casing.fold(text)))

    def recased(line: str) -> str:
        if not (match := _RESPELLING.fullmatch(line)):
            return line
        opening, first, last, text, rest = match.groups()
        pattern = "".join(tokens[int(first) - 1 : int(last)] if first else tokens)
        return opening + copy_case(pattern, text) + rest if letters(pattern) == letters(text) else line

    lines = tuple(map(recased, sentence.source_lines))
    return Sentence(tokens, columns=sentence.columns, column=sentence.column, source_lines=lines)


def is_caseless(tokens: Iterable[str]) -> bool:
    """Whether the text is all in capitals, apart from addresses and the like."""
    return casing.is_shouted(token for token in tokens if token.isalpha() or not is_verbatim(token))


class Recaser:
    """Merges a model's guesses with what the writer typed, and with fixed `spellings` of words and phrases."""

    def __init__(self, spellings: Iterable[str], tokenizer: Tokenizer, language: Language = DEFAULT) -> None:
        self.language = language
        endings = "|".join(map(re.escape, language.number_endings)) or "(?!)"
        self._is_number = re.compile(rf"[\d.,:]*\d(?:{endings})", re.IGNORECASE).fullmatch
        self._spellings, self._tokenizer, self._form = list(spellings), tokenizer, tokenizer.form
        for spelling in self._spellings:
            if not isinstance(spelling, str):
                raise SettingsError(f"a word list holds words and phrases, not {spelling!r}")

    @cached_property
    def _phrases(self) -> dict[str, list[list[str]]]:
        """By first word. Made on first use, since starting the tokenizer is a tenth of a tagger's start-up."""
        phrases: dict[str, list[list[str]]] = {}
        for spelling in self._spellings:
            offsets = chain.from_iterable(self._tokenizer.sentences(spelling))
            tokens = [self._form(spelling[start:end]) for start, end in offsets]
            for phrase in (tokens, spelling.split()) if tokens else ():
                phrases.setdefault(casing.fold(phrase[0]), []).insert(0, phrase)
        return phrases

    @property
    def phrases(self) -> list[list[str]]:
        """The tokens of each spelling. Of two that differ only in case, the first counts."""
        return [phrase for phrases in self._phrases.values() for phrase in phrases]

    def _spelled(self, tokens: Sequence[str]) -> dict[int, str]:
        """The tokens that a spelling covers, by position. The longest phrase wins, then the last one given."""
        found: dict[int, str] = {}
        folded = list(map(casing.fold, tokens)) if self._phrases else []
        for at, word in enumerate(folded):
            if word in self._phrases and at not in found:
                matches = (p for p in self._phrases[word] if list(map(casing.fold, p)) == folded[at : at + len(p)])
                longest: list[str] = max(matches, key=len, default=[])
                found.update(enumerate(longest, at))
        return found

    def tokens(self, typed: Sequence[str], guesses: Sequence[str], *, keep_capitals: bool) -> list[str]:
        """One sentence's tokens, recased. `casetag.serving` repeats these rules in TensorFlow operations."""
        spelled, result = self._spelled(typed), []
        for at, (word, guess) in enumerate(zip(typed, guesses, strict=True)):
            guess = spelled.get(at, guess)
            if guess == word or (keep_capitals and casing.has_capital(word)) or is_verbatim(word):
                result.append(word)
            elif at not in spelled and self._is_number(word):
                result.append(casing.lower(word))
            else:
                result.append(copy_case(guess, word))
        return result

    def sentence(
        self, text: str, offsets: Sequence[Offsets], guesses: Sequence[str], *, keep_capitals: bool
    ) -> list[str]:
        """As `tokens`, for running text: the sentence starts with a capital, and no word gains one in its middle.

        The guesses are for the tokens' forms, which may be longer or shorter than what was typed.
        """
        typed = [text[start:end] for start, end in offsets]
        forms, guesses = list(map(self._form, typed)), list(guesses)
        for at, guess in enumerate(guesses):
            if guess.islower():
                continue
            before = forms[at - 1] if at and offsets[at][0] == offsets[at - 1][1] else ""
            is_clitic = before[-1:].isalpha() and (typed[at][0].isalpha() or guess[0] == "'")
            if is_clitic or self._is_number(before + guess) or self._is_number(guess):
                guesses[at] = casing.lower(guess)
        first = next((at for at, word in enumerate(forms) if any(map(str.isalnum, word))), None)
        if first is not None and not casing.has_capital(guesses[first]):
            guesses[first] = casing.title(guesses[first])
        recased = self.tokens(forms, guesses, keep_capitals=keep_capitals)
        if forms == typed:
            return recased
        return [
            word if new == old else copy_case(new, word) for word, old, new in zip(typed, forms, recased, strict=True)
        ]
