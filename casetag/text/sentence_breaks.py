"""Group tokens into sentences, without relying on capitals."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from casetag.languages import Language
from casetag.text.casing import has_capital, upper
from casetag.text.marks import ENDS
from casetag.text.markup import FILL
from casetag.text.scanner import Offsets, is_face

# Most stops have a space and a word after them, and need no closer look. `xD` is a face and not a word.
_STOP = re.compile(rf"[{ENDS}](?P<plain>(?<=[.!?])(?= [a-wyzA-WYZ]{{2}}))?")
_CLOSERS = "\"'”’»)]}"
_CONTINUATIONS = ",;:)]}"
_LONGEST_SPEAKER = 3
#: Whether a sentence ends at a token depends on fewer than this many of the tokens after it.
LOOK_AHEAD = 16


def split_sentences(text: str, tokens: list[Offsets], language: Language) -> Iterator[list[Offsets]]:
    """The sentences of a run of tokens. An abbreviation that only its context reveals is joined to its full stop."""
    first_stop = _STOP.search(text, tokens[0][0], tokens[-1][1])
    # Most runs have no stop, or one that is their last token and follows no abbreviation.
    if not first_stop or (
        first_stop.start() == tokens[-1][0]
        and (len(tokens) == 1 or text[slice(*tokens[-2])].rstrip(FILL).lower() not in language.abbreviation_ends)
    ):
        return iter([tokens])
    return _Run(text, tokens, language).sentences()


def _is_capitalised(word: str) -> bool:
    """True of no word in text that is all small letters or all capitals."""
    return has_capital(word[:1]) and upper(word) != word


class _Run(NamedTuple):
    """Tokens that no break divides."""

    text: str
    tokens: list[Offsets]
    language: Language

    def sentences(self) -> Iterator[list[Offsets]]:
        sentence: list[Offsets] = []
        tokens, taken, first, seen = self.tokens, 0, 0, 0
        for stop in _STOP.finditer(self.text, tokens[0][0], tokens[-1][1]):
            index = bisect_left(tokens, (stop.end(),)) - 1
            if index < seen:
                continue
            seen = index + 1
            if index > taken and self._ends_abbreviation(index):
                sentence += [*tokens[taken : index - 1], (tokens[index - 1][0], tokens[index][1])]
                taken = seen
                if self._opens_sentence(self._word(seen)):
                    yield sentence
                    sentence, first = [], seen
            elif seen == len(tokens):
                break
            elif stop.lastgroup == "plain" and index > first + 1 and tokens[index][0] == stop.start():
                yield sentence + tokens[taken:seen]
                sentence, taken, first = [], seen, seen
            elif self._word(index)[-1] in ENDS:
                seen = self._skip_trailers(index)
                if seen < len(tokens) and self._ends_sentence(first, index, seen):
                    yield sentence + tokens[taken:seen]
                    sentence, taken, first = [], seen, seen
        yield sentence + tokens[taken:]

    def _word(self, index: int) -> str:
        if not 0 <= index < len(self.tokens):
            return ""
        start, end = self.tokens[index]
        return self.text[start:end].rstrip(FILL) or FILL

    def _touches_previous(self, index: int) -> bool:
        return self.tokens[index - 1][1] == self.tokens[index][0]

    def _ends_abbreviation(self, index: int) -> bool:
        """Whether this is the full stop of `no. 5` or `et al.`."""
        word = self._word(index - 1).lower()
        if word not in self.language.abbreviation_ends:
            return False
        if word in self.language.before_numbers:
            fits = self._word(index + 1)[:1].isdigit()
        else:
            phrases = self.language.abbreviated_phrases
            fits = word in phrases or f"{self._word(index - 2).lower()} {word}" in phrases
        return fits and self._word(index) == "." and self._touches_previous(index)

    def _opens_sentence(self, word: str) -> bool:
        return word.lower() in self.language.openers and _is_capitalised(word)

    def _skip_trailers(self, index: int) -> int:
        """The first token after the closing quotes, brackets, further stops and faces that follow a stop."""
        index += 1
        while word := self._word(index):
            closes = not word.strip(_CLOSERS) and (self._touches_previous(index) or word in "”»)]}")
            if not (closes or not word.strip(ENDS) or is_face(word)):
                break
            index += 1
        return index

    def _ends_sentence(self, first: int, stop: int, following: int) -> bool:
        mark, word = self._word(stop), self._word(following)
        trailers = "".join(map(self._word, range(stop + 1, following)))
        if word in _CONTINUATIONS:
            return False
        if stem := mark.rstrip(ENDS).lower():
            if any(trailer in ENDS for trailer in trailers):
                return True
            return stem not in self.language.titles and self._opens_sentence(word)
        if mark == "." and stop == first + 1 and self._word(first).isdigit() and len(self._word(first)) < 3:
            return False  # The number of an item in a list.
        if mark == ".":
            return (
                not self._touches_previous(following) or word.lower() in self.language.openers or _is_capitalised(word)
            )
        if trailers.endswith(")"):
            return self._word(first) == "(" or _is_capitalised(word)
        if not mark.strip(".…"):
            return _is_capitalised(word)
        if trailers and trailers[0] in _CLOSERS:
            clause = range(following, following + _LONGEST_SPEAKER + 1)
            return not any(self._word(index).lower() in self.language.reporting for index in clause)
        return True
