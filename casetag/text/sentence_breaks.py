"""Group tokens into sentences, without relying on capitals."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from casetag.languages import Language
from casetag.text.casing import has_capital, upper
from casetag.text.scanner import Offsets, is_face

_STOPS = ".!?…。！？؟।"
# Most stops have a space and a word after them, and need no closer look. `xD` is a face and not a word.
_STOP = re.compile(rf"[{_STOPS}](?P<plain>(?<=[.!?])(?= [a-wyzA-WYZ]{{2}}))?")
_CLOSERS = "\"'”’»)]}"
_CONTINUATIONS = ",;:)]}"
_NEW_ITEM = re.compile(r"\s*+(?:[-*•>#\[<|]|\d{1,3}[.)]\s|\d\d?:\d\d|[\w.-]{1,30}:\s)")
_WRAP_WIDTHS = range(40, 133)
# Proportional fonts and editing by hand leave wrapped lines a little short of the margin.
_FULL_LINE = 0.85
_LONGEST_SPEAKER = 3


def passages(text: str, tokens: list[Offsets], language: Language) -> Iterator[list[Offsets]]:
    """The tokens of each line. Lines of hard-wrapped prose count as one."""
    first = 0
    for end in _passage_ends(text, language):
        last = bisect_left(tokens, (end,), first)
        if last > first:
            yield tokens[first:last]
        first = last


def split_passage(text: str, tokens: list[Offsets], language: Language) -> Iterator[list[Offsets]]:
    """The sentences of one passage. An abbreviation that only its context reveals is joined to its full stop."""
    return _Passage(text, tokens, language).sentences()


def _passage_ends(text: str, language: Language) -> Iterator[int]:
    paragraph: list[str] = []
    end = 0
    for line in [*text.splitlines(keepends=True), ""]:
        if line.strip():
            paragraph.append(line)
            continue
        width = _wrap_width(paragraph)
        for current, following in pairwise([*paragraph, ""]):
            end += len(current)
            if not (following and _runs_on(current.rstrip(), following, width, language)):
                yield end
        end += len(line)
        paragraph = []


def _wrap_width(paragraph: list[str]) -> int | None:
    """The margin, if these lines could be wrapped prose. Chat and lists seldom end in a stop."""
    if len(paragraph) < 2 or paragraph[-1].rstrip().rstrip(_CLOSERS)[-1:] not in tuple(_STOPS + ":"):
        return None
    width = max(len(line.rstrip()) for line in paragraph)
    return width if width in _WRAP_WIDTHS else None


def _runs_on(line: str, following: str, width: int | None, language: Language) -> bool:
    if _NEW_ITEM.match(following):
        return False
    if line.rsplit(maxsplit=1)[-1].lower() in language.dangling:
        return True
    return width is not None and len(line) + 1 + len(following.split(maxsplit=1)[0]) > _FULL_LINE * width


def _is_capitalised(word: str) -> bool:
    """True of no word in text that is all small letters or all capitals."""
    return has_capital(word[:1]) and upper(word) != word


class _Passage(NamedTuple):
    """Tokens that no line end divides."""

    text: str
    tokens: list[Offsets]
    language: Language

    def sentences(self) -> Iterator[list[Offsets]]:
        tokens, sentence = self.tokens, list[Offsets]()
        taken = first = seen = 0
        for stop in _STOP.finditer(self.text, tokens[0][0], tokens[-1][1]):
            index = bisect_left(tokens, (stop.end(),)) - 1
            if index < seen:
                continue
            seen = index + 1
            if stop.lastgroup == "plain" and index > first + 1 and tokens[index][0] == stop.start():
                yield sentence + tokens[taken:seen]
                sentence, taken, first = [], seen, seen
            elif self._abbreviates_before_number(index) and index > taken:
                sentence += [*tokens[taken : index - 1], (tokens[index - 1][0], tokens[index][1])]
                taken = seen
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
        return self.text[start:end]

    def _touches_previous(self, index: int) -> bool:
        return self.tokens[index - 1][1] == self.tokens[index][0]

    def _abbreviates_before_number(self, index: int) -> bool:
        return (
            self._word(index - 1).lower() in self.language.before_numbers
            and self._word(index) == "."
            and self._touches_previous(index)
            and self._word(index + 1)[:1].isdigit()
        )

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
            return stem not in self.language.titles and word.lower() in self.language.openers and _is_capitalised(word)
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
