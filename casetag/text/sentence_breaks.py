"""Group tokens into sentences, without relying on capitals."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from casetag.languages import Language
from casetag.text.casing import has_capital, upper
from casetag.text.markup import FILL
from casetag.text.scanner import Offsets, is_face

_STOPS = ".!?…。！？؟।"
# Most stops have a space and a word after them, and need no closer look. `xD` is a face and not a word.
_STOP = re.compile(rf"[{_STOPS}](?P<plain>(?<=[.!?])(?= [a-wyzA-WYZ]{{2}}))?")
_CLOSERS = "\"'”’»)]}"
_CONTINUATIONS = ",;:)]}"
# The line ends of `str.splitlines`, which cannot be used: it holds every line at once.
_ENDS = r"\n-\r\x1c-\x1e\x85\u2028\u2029"
_LINE = re.compile(rf"[^{_ENDS}]++")
_PARAGRAPH = re.compile(rf"(?<![^{_ENDS}])(?:[^\S{_ENDS}]*+\S[^{_ENDS}]*+(?:\r\n|[{_ENDS}])?+)++")
_NEW_ITEM = re.compile(r"\s*+(?:[-*•>#\[<|]|\d{1,3}[.)]\s|\d\d?:\d\d|[\w.-]{1,30}:\s)")
_WRAP_WIDTHS = range(40, 133)
# Proportional fonts and editing by hand leave wrapped lines a little short of the margin.
_FULL_LINE = 0.85
_LONGEST_SPEAKER = 3
#: Whether a sentence ends at a token depends on fewer than this many of the tokens after it.
LOOK_AHEAD = 16


def passages(text: str, language: Language, *, wrapped: bool) -> Iterator[Offsets]:
    """Where each line that is not blank starts and ends. Lines of hard-wrapped prose count as one.

    Unless the text is known to be `wrapped`, each paragraph's margin and the last word of a line decide.
    """
    if (line := text.rstrip()).isprintable():
        yield from [(0, len(line))] if line else []
        return
    for paragraph in _PARAGRAPH.finditer(text):
        start, end = paragraph.span()
        margin = 0 if wrapped else _margin(text, start, end)
        for current, following in pairwise(_LINE.finditer(text, start, end)):
            if _NEW_ITEM.match(text, following.start()) or not _runs_on(current[0], following[0], margin, language):
                yield start, current.end()
                start = following.start()
        yield start, end


def split_passage(text: str, tokens: list[Offsets], language: Language) -> Iterator[list[Offsets]]:
    """The sentences of one passage. An abbreviation that only its context reveals is joined to its full stop."""
    return _Passage(text, tokens, language).sentences()


def _margin(text: str, start: int, end: int) -> int | None:
    """The width of a paragraph, if its lines could be wrapped prose. Chat and lists seldom end in a stop."""
    if text[start:end].rstrip().rstrip(_CLOSERS)[-1:] not in tuple(_STOPS + ":"):
        return None
    width = max(len(line[0].rstrip()) for line in _LINE.finditer(text, start, end))
    return width if width in _WRAP_WIDTHS else None


def _runs_on(line: str, following: str, margin: int | None, language: Language) -> bool:
    if line.rsplit(maxsplit=1)[-1].lower() in language.dangling:
        return True
    return margin is not None and len(f"{line.rstrip()} {following.split(maxsplit=1)[0]}") > _FULL_LINE * margin


def _is_capitalised(word: str) -> bool:
    """True of no word in text that is all small letters or all capitals."""
    return has_capital(word[:1]) and upper(word) != word


class _Passage(NamedTuple):
    """Tokens that no line end divides."""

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
            elif self._word(index)[-1] in _STOPS:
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
            if not (closes or not word.strip(_STOPS) or is_face(word)):
                break
            index += 1
        return index

    def _ends_sentence(self, first: int, stop: int, following: int) -> bool:
        mark, word = self._word(stop), self._word(following)
        trailers = "".join(map(self._word, range(stop + 1, following)))
        if word in _CONTINUATIONS:
            return False
        if stem := mark.rstrip(_STOPS).lower():
            if any(trailer in _STOPS for trailer in trailers):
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
