"""The rules around a truecasing model: what it must leave alone, and what it need not guess."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress, count
from operator import ne

from casetag.api.word_list import WordList
from casetag.languages import DEFAULT, Language
from casetag.text import casing, markup
from casetag.text.tokenizer import Offsets, Tokenizer, is_verbatim

_LINE = re.compile(r"[^\r\n]+")
_PLAIN_WORD = re.compile(r"(?<!\S)[A-Z]?[a-z]++(?!\S)")
#: How much of the speech after a label is read to tell whether it is in capitals. A line may have many labels.
_SAMPLED_SPEECH = 200
#: Addresses and faces are the same in every language.
_ANY_TOKENIZER = Tokenizer()


def is_caseless(tokens: Iterable[str]) -> bool:
    """Whether the text is all in capitals, apart from addresses and the like."""
    return casing.is_shouted(token for token in tokens if token.isalpha() or not is_verbatim(token))


class MixedCase:
    """Tells whether a place in a text is on a line with both capitals and small letters, whose capitals are meant.

    Args:
        prose: The text with its markup blank, since `<i>` or `Speaker 1:` says nothing of the writer's capitals.

    Example:
        >>> is_mixed = MixedCase("WE MET\\nin Oslo")
        >>> is_mixed(0), is_mixed(7)
        (False, True)
    """

    def __init__(self, prose: str) -> None:
        self._lines, self._is_mixed = _LINE.finditer(prose), False
        self._end = 0 if casing.has_capital(prose) else len(prose)

    def __call__(self, position: int) -> bool:
        """The answer for a position, which may not be before the line of the last one asked for."""
        if position >= self._end:
            line = next(line for line in self._lines if line.end() > position)
            self._end, self._is_mixed = line.end(), casing.has_capital(line[0]) and _has_small_letters(line[0])
        return self._is_mixed


def _has_small_letters(line: str) -> bool:
    """Whether any word has one, apart from addresses and the like."""
    if casing.upper(line) == line:
        return False
    if _PLAIN_WORD.search(line):
        return True
    words = (line[start:end] for sentence in _ANY_TOKENIZER.iter_sentences(line) for start, end in sentence)
    return any(casing.upper(word) != word and (word.isalpha() or not is_verbatim(word)) for word in words)


class Recaser:
    """Merges a model's guesses with what the writer typed, and with fixed spellings.

    Args:
        spellings: The lines of a word list; see `WordList`.
        tokenizer: That of the model.
        language: Whose endings of numbers and speakers' labels are meant.

    Example:
        >>> Recaser(["gRPC"], Tokenizer()).tokens(["grpc", "3rd", "@jo"], ["Grpc", "3RD", "@Jo"], keep_capitals=True)
        ['gRPC', '3rd', '@jo']
    """

    def __init__(self, spellings: Iterable[str], tokenizer: Tokenizer, language: Language = DEFAULT) -> None:
        self.words, self.language, self._tokenizer = WordList(spellings, tokenizer), language, tokenizer
        endings = "|".join(map(re.escape, language.number_endings)) or "(?!)"
        self._is_number = re.compile(rf"[\d.,:]*\d(?:{endings})", re.IGNORECASE).fullmatch

    @property
    def phrases(self) -> list[list[str]]:
        """The tokens of each spelling."""
        return self.words.phrases

    def tokens(self, typed: Sequence[str], guesses: Sequence[str], *, keep_capitals: bool) -> list[str]:
        """One sentence's tokens, recased. `casetag.serving` repeats these rules in TensorFlow operations."""
        spelled, result = self.words.spell(typed), list(typed)
        for at in {*compress(count(), map(ne, typed, guesses)), *spelled}:
            word, guess = typed[at], spelled.get(at, guesses[at])
            if guess == word or (keep_capitals and casing.has_capital(word)) or is_verbatim(word):
                continue
            is_number = at not in spelled and not word.isalpha() and self._is_number(word)
            result[at] = casing.lower(word) if is_number else casing.copy_case(guess, word)
        return result

    def sentence(
        self,
        text: str,
        offsets: Sequence[Offsets],
        forms: Sequence[str],
        guesses: Sequence[str],
        *,
        keep_capitals: bool,
        typed: str = "",
    ) -> list[str]:
        """As `tokens`, for running text: the sentence starts with a capital, and no word gains one in its middle.

        Args:
            text: The text that was tokenised.
            offsets: The sentence's tokens.
            forms: Those tokens as the model read them, which may be longer or shorter than what was typed.
            guesses: For the forms.
            keep_capitals: Whether a word that was typed with a capital stays as it is.
            typed: If `text` is `markup.prose(typed)`, the original. Markup inside a word then comes back unchanged.
        """
        is_plain = self._tokenizer.are_forms([text[offsets[0][0] : offsets[-1][1]]])
        words = forms if is_plain else [text[start:end] for start, end in offsets]
        guesses = list(guesses)
        # Most guesses have no capital, and are passed over without a step of Python.
        for at in list(compress(count(), map(ne, guesses, map(str.lower, guesses)))):
            guess, before = guesses[at], forms[at - 1] if at and offsets[at][0] == offsets[at - 1][1] else ""
            if before or not guess.isalpha():
                is_clitic = before[-1:].isalpha() and (words[at][0].isalpha() or guess[0] == "'")
                if is_clitic or self._is_number(before + guess) or self._is_number(guess):
                    guesses[at] = casing.lower(guess)
        for at, form in enumerate(forms):
            if form.isalnum() or any(map(str.isalnum, form)):
                guesses[at] = guesses[at] if casing.has_capital(guesses[at]) else casing.title(guesses[at])
                break
        recased = self.tokens(forms, guesses, keep_capitals=keep_capitals)
        if not is_plain:
            for at, (start, end) in enumerate(offsets):
                word = words[at] if recased[at] == forms[at] else casing.copy_case(recased[at], words[at])
                recased[at] = (
                    markup.restored(word, typed[start:end]) if typed and typed[start:end] != words[at] else word
                )
        return recased

    def speakers(self, text: str) -> str:
        """The text with capitals on its speakers' names, which are in no token.

        A name that was typed with a capital stays as it is, unless its whole line is in capitals.
        """
        if ":" not in text:
            return text
        labels = markup.speakers(text, self.language)
        return markup.overwritten(text, ((label.start("name"), self._speaker(label)) for label in labels))

    def _speaker(self, label: re.Match[str]) -> str:
        name, speech = label["name"], _LINE.match(label.string, label.end(), label.end() + _SAMPLED_SPEECH)
        if casing.has_capital(name) and (not speech or _has_small_letters(f"{name} {speech[0]}")):
            return name
        guesses = markup.label_case(name, self.language).split(" ")
        return " ".join(self.tokens(name.split(" "), guesses, keep_capitals=False))
