"""The rules around a truecasing model: what it must leave alone, and what it need not guess."""

import re
from collections.abc import Iterable, Sequence

from casetag.errors import SettingsError
from casetag.text import casing
from casetag.text.tokenizer import Offsets, Tokenizer, is_verbatim

_NUMBER_ENDING = re.compile(r"[\d.,:]*\d(st|nd|rd|th|'?s|am|pm)", re.IGNORECASE)


def copy_case(pattern: str, word: str) -> str:
    """The word with capitals where `pattern`, of the same length, has them."""
    if pattern.isascii() and word.isascii() and pattern.lower() == word.lower():
        return pattern
    pairs = zip(pattern, casing.lower(word), strict=True)
    return "".join(casing.upper(letter) if casing.has_capital(model) else letter for model, letter in pairs)


def is_caseless(tokens: Iterable[str]) -> bool:
    """Whether the text is all in capitals, apart from addresses and the like."""
    return casing.is_shouted(token for token in tokens if token.isalpha() or not is_verbatim(token))


class Recaser:
    """Merges a model's guesses with what the writer typed, and with fixed `spellings` of words and phrases."""

    def __init__(self, spellings: Iterable[str], tokenizer: Tokenizer) -> None:
        self._phrases: dict[str, list[list[str]]] = {}
        for spelling in spellings:
            if not isinstance(spelling, str):
                raise SettingsError(f"a word list holds words and phrases, not {spelling!r}")
            tokens = [spelling[start:end] for sentence in tokenizer.sentences(spelling) for start, end in sentence]
            for phrase in (tokens, spelling.split()) if tokens else ():
                self._phrases.setdefault(casing.fold(phrase[0]), []).insert(0, phrase)

    def _spelled(self, tokens: Sequence[str]) -> dict[int, str]:
        """The tokens that a spelling covers, by position. The longest phrase wins, then the last one given."""
        found: dict[int, str] = {}
        folded = list(map(casing.fold, tokens)) if self._phrases else []
        for at, word in enumerate(folded):
            if word in self._phrases and at not in found:
                matches = (p for p in self._phrases[word] if list(map(casing.fold, p)) == folded[at : at + len(p)])
                found.update(enumerate(max(matches, key=len, default=[]), at))
        return found

    def tokens(self, typed: Sequence[str], guesses: Sequence[str], *, keep_capitals: bool) -> list[str]:
        """One sentence's tokens, recased. A guess has its token's length."""
        spelled, result = self._spelled(typed), []
        for at, (word, guess) in enumerate(zip(typed, guesses, strict=True)):
            guess = spelled.get(at, guess)
            if guess == word or (keep_capitals and casing.has_capital(word)) or is_verbatim(word):
                result.append(word)
            elif at not in spelled and _NUMBER_ENDING.fullmatch(word):
                result.append(casing.lower(word))
            else:
                result.append(copy_case(guess, word))
        return result

    def sentence(
        self, text: str, offsets: Sequence[Offsets], guesses: Sequence[str], *, keep_capitals: bool
    ) -> list[str]:
        """As `tokens`, for running text: the sentence starts with a capital, and no word gains one in its middle."""
        typed = [text[start:end] for start, end in offsets]
        guesses = list(guesses)
        for at in range(1, len(typed)):
            if offsets[at][0] == offsets[at - 1][1] and guesses[at] != casing.fold(typed[at]):
                joined = typed[at - 1] + typed[at]
                is_clitic = typed[at - 1][-1].isalpha() and (typed[at][0].isalpha() or typed[at][0] in "'’")
                if is_clitic or _NUMBER_ENDING.fullmatch(joined):
                    guesses[at] = casing.lower(guesses[at])
        first = next((at for at, word in enumerate(typed) if any(map(str.isalnum, word))), None)
        if first is not None and not casing.has_capital(guesses[first]):
            guesses[first] = casing.title(guesses[first])
        return self.tokens(typed, guesses, keep_capitals=keep_capitals)
