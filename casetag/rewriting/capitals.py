"""The rules around a truecasing model: what it must leave alone, and what it need not guess."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from operator import ne

from casetag.languages import DEFAULT, Language
from casetag.rewriting.marks import Tokens
from casetag.rewriting.word_list import WordList
from casetag.text import casing, markup
from casetag.text.edits import Edit
from casetag.text.tokenizer import Offsets, Tokenizer, is_verbatim

_LINE = re.compile(r"[^\r\n]+")
_PLAIN_WORD = re.compile(r"(?<!\S)[A-Z]?[a-z]++(?!\S)")
#: `3rd`, `1990s`, `McDONALD`, `iPHONE` and `DVDs` keep their small letters in a line of capitals.
_KEPT_IN_CAPITALS = re.compile(r"\d[\d,.:]*+'?[a-z]{1,2}|(?:Ma?c|[a-z])[A-Z]{3,}|[A-Z]{2,}s")
_MAY_BE_KEPT = re.compile(r"[s@#/\\:;=_]|\.\w|[xX][dD]")
#: A name in a program or an account: `max_retries`, `jsmith92`. Its case is its spelling.
_IDENTIFIER = re.compile(r"\w*[^\W_]_++[^\W_]\w*|[a-z]{6,}+\d\w*")
#: How much of the speech after a label is read to tell whether it is in capitals. A line may have many labels.
_SAMPLED_SPEECH = 200
#: Addresses and faces are the same in every language.
_ANY_TOKENIZER = Tokenizer()


def is_caseless(tokens: Iterable[str]) -> bool:
    """Whether the text is all in capitals, apart from addresses and the like."""
    return casing.is_shouted(token for token in tokens if token.isalpha() or not is_verbatim(token))


def quietened(prose: str) -> str:
    """The text with its lines of capitals lowercased, since those capitals say nothing. Any that remain were meant.

    A line of one word, such as `OK` or `NASA`, counts only where most of the text is in capitals.

    Args:
        prose: The text with its markup blank, since `<i>` or `Speaker 1:` says nothing of the writer's capitals.

    Example:
        >>> quietened("WE MET ON THE 3rd\\nin NATO's office")
        "we met on the 3rd\\nin NATO's office"
    """
    if prose.isprintable() and _PLAIN_WORD.search(prose):
        return prose
    shouted = [line for line in _LINE.finditer(prose) if casing.has_capital(line[0]) and not _is_mixed(line[0])]
    if not shouted:
        return prose
    is_mostly = 2 * sum(len(line[0].strip()) for line in shouted) > sum(map(len, map(str.strip, prose.splitlines())))
    chosen = (line for line in shouted if is_mostly or len(line[0].split()) > 1)
    return markup.overwritten(prose, ((line.start(), _lowercased(line[0])) for line in chosen))


def _tokens(line: str) -> Iterator[Offsets]:
    return chain.from_iterable(_ANY_TOKENIZER.iter_sentences(line, is_passage=True))


def _lowercased(line: str) -> str:
    """The line in small letters, apart from addresses and the like, and plurals such as `DVDs`."""
    if not _MAY_BE_KEPT.search(line):
        return casing.lower(line)
    words = ((start, line[start:end]) for start, end in _tokens(line))
    kept = ((start, word) for start, word in words if is_verbatim(word) or (word[-1] == "s" and word.isalpha()))
    return markup.overwritten(casing.lower(line), kept)


def _is_mixed(line: str) -> bool:
    """Whether a line has small letters, beyond those of addresses and those that a line of capitals may keep."""
    if casing.upper(line) == line:
        return False
    if _PLAIN_WORD.search(line):
        return True
    words = [word for start, end in _tokens(line) if (word := line[start:end]).isalpha() or not is_verbatim(word)]
    small = [word for word in words if casing.upper(word) != word]
    has_shouted_word = any(len(word) > 1 and word.isupper() for word in words)
    return bool(small) and not (has_shouted_word and all(map(_KEPT_IN_CAPITALS.fullmatch, small)))


def as_typed(recased: Sequence[str], tokens: Tokens, prose: str) -> list[str]:
    """The capitals of some forms, put on the tokens as they were typed, with their own quotes, accents and markup."""
    found = []
    for new, form, (start, end) in zip(recased, tokens.forms, tokens.offsets, strict=True):
        read, typed = prose[start:end], tokens.text[start:end]
        word = new if read == form else read if new == form else casing.copy_case(new, read)
        found.append(word if typed == read or casing.fold(typed) == casing.fold(word) else markup.restored(word, typed))
    return found


def _differences(typed: Sequence[str], guesses: Sequence[str]) -> dict[int, str]:
    return {} if typed == guesses else dict(compress(enumerate(guesses), map(ne, typed, guesses)))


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
        self.words, self.language = WordList(spellings, tokenizer), language
        endings = "|".join(map(re.escape, language.number_endings)) or "(?!)"
        self._is_number = re.compile(rf"[\d.,:]*\d(?:{endings})", re.IGNORECASE).fullmatch

    @property
    def phrases(self) -> list[list[str]]:
        """The tokens of each spelling."""
        return self.words.phrases

    def tokens(self, typed: Sequence[str], guesses: Sequence[str], *, keep_capitals: bool) -> list[str]:
        """One sentence's tokens, recased. `casetag.serving` repeats these rules in TensorFlow operations."""
        return self._recased(typed, _differences(typed, guesses), keep_capitals)

    def _recased(self, typed: Sequence[str], guesses: dict[int, str], keep_capitals: bool) -> list[str]:
        """`guesses` has only those that differ from what was typed, by position."""
        spelled, result = self.words.spell(typed), list(typed)
        for at, guess in (guesses | spelled if spelled else guesses).items():
            word = typed[at]
            if guess.lower() == word and word.isalpha() and word.isascii() and word[0] != "x":
                result[at] = guess  # The usual case, to which none of the rules below applies.
            elif not (guess == word or (keep_capitals and casing.has_capital(word)) or is_verbatim(word)):
                is_number = at not in spelled and not word.isalpha() and self._is_number(word)
                result[at] = casing.lower(word) if is_number else casing.copy_case(guess, word)
        return result

    def sentence(
        self, offsets: Sequence[Offsets], forms: Sequence[str], guesses: Sequence[str], *, keep_capitals: bool
    ) -> list[str]:
        """As `tokens`, for running text: the sentence starts with a capital, and no word gains one in its middle.

        Args:
            offsets: The sentence's tokens.
            forms: Those tokens as the model read them.
            guesses: For the forms.
            keep_capitals: Whether a word that was typed with a capital stays as it is.
        """
        # Most guesses are the token itself, and are passed over without a step of Python.
        changed = _differences(forms, guesses)
        for at, guess in changed.items():
            before = forms[at - 1] if at and offsets[at][0] == offsets[at - 1][1] else ""
            if before or not guess.isalpha():
                is_clitic = before[-1:].isalpha() and (guess[0].isalpha() or guess[0] == "'")
                if is_clitic or self._is_number(before + guess) or self._is_number(guess):
                    changed[at] = casing.lower(guess)
                elif _IDENTIFIER.fullmatch(forms[at]):
                    changed[at] = forms[at]
        for at, form in enumerate(forms):
            if form.isalpha() or any(map(str.isalnum, form)):
                guess = changed.get(at, form)
                if not casing.has_capital(guess) and (form.isalpha() or not _IDENTIFIER.fullmatch(form)):
                    changed[at] = casing.title(guess)
                break
        return self._recased(forms, changed, keep_capitals)

    def speakers(self, labels: Iterable[re.Match[str]]) -> list[Edit]:
        """The edits that put capitals on the names in speakers' labels, which are in no token.

        A name that was typed with a capital stays as it is, unless its whole line is in capitals.
        """
        spelt = ((label, self._speaker(label)) for label in labels)
        return [Edit(*label.span("name"), name) for label, name in spelt if name != label["name"]]

    def _speaker(self, label: re.Match[str]) -> str:
        name, speech = label["name"], _LINE.match(label.string, label.end(), label.end() + _SAMPLED_SPEECH)
        if casing.has_capital(name) and (not speech or _is_mixed(f"{name} {speech[0]}")):
            return name
        guesses = markup.label_case(name, self.language).split(" ")
        return " ".join(self.tokens(name.split(" "), guesses, keep_capitals=False))
