"""Cut plain text into passages: at each line end that does not merely wrap, and in a long line at a sentence end.

This is the one rule for line ends. A line is wrapped if it ends in a word such as `the`, or if it and its neighbours
are full and their ends do not read like the ends of sentences. Lines of like length alone are weak evidence: a list
of requests may be sorted by length.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise
from math import log
from typing import Literal

from casetag import limits
from casetag.errors import InputError, LimitError, SettingsError
from casetag.languages import Language
from casetag.lines import LINE_END
from casetag.text import markup
from casetag.text.marks import ENDS
from casetag.text.passages import Passage

#: With "lines" each line is an utterance, with "paragraphs" only a blank line ends one, and `None` asks for a guess.
LineEnds = Literal["lines", "paragraphs"] | None
#: For each text, a model's probability that a sentence ends after each token, under the offset of that token's end.
#: It may leave out the tokens of which it has no view.
EndChances = Callable[[Sequence[str]], Sequence[Mapping[int, float]]]

#: A passage that grows past this many characters is cut, which bounds the memory for text of any length.
LONGEST_PASSAGE = 32_000
#: It is cut at the surest sentence end among its last so many characters, less some context at both edges.
_CUT_WINDOW, _CUT_CONTEXT = 800, 60
#: A large chunk is cut into lines this many characters at a time.
_BLOCK = 65_536

_LINE = re.compile(rf"[^\r\n]{{0,{LONGEST_PASSAGE - 1}}}+(?:\r\r\n|\r\n?|\n)|[^\r\n]{{1,{LONGEST_PASSAGE}}}+")
_REST_OF_GAP = re.compile(r"[^\S\r\n]*+(?:\r\r\n|\r\n?|\n)?")
_NEW_ITEM = re.compile(r"\s*+(?:[-*•>#\[<|]|\d{1,3}[.)]\s|\d\d?:\d\d|[\w.-]{1,30}:\s)")
_STOP = re.compile(rf"[{ENDS}:][\"'”’»)\]]*\s*$")

#: The margins at which text is wrapped, and the longest word that is expected to have been pushed past one.
_NARROWEST, _WIDEST, _LONGEST_WORD = 30, 200, 15
#: Proportional fonts and editing by hand leave wrapped lines a little short of the margin.
_FULL_LINE = 0.85
#: How many lines on each side are looked at, and the share of them that must be full.
_REACH, _FULL_SHARE = 8, 0.75
#: Markup that is not closed within this many lines was none.
_MARKUP_LINES = 2000

#: The chance of a sentence end after any word, which is what a wrapped line's last word has.
_ANY_WORD = 0.07
#: With no model, the chance after a line with no stop: among lines that have their stops, and where none has.
_NO_STOP, _NO_VIEW = 0.002, 0.4
#: No model is believed beyond this.
_LEAST = 0.0002
#: Log odds of wrapping at which lines are joined, and at which the guess stands for the rest of the text.
_ENOUGH, _CERTAIN = 3.5, 15.0
#: What a line adds to those odds if the next word would have fitted, if it would not, and if its margin is wide.
_LOOSE, _TIGHT, _WIDE_ODDS, _WIDE = -1.0, 0.8, 0.8, 66


def chosen(*, lines: bool, paragraphs: bool) -> LineEnds:
    """What the two options ask for."""
    if lines and paragraphs:
        raise SettingsError("lines and paragraphs are opposites; choose one")
    return "lines" if lines else "paragraphs" if paragraphs else None


def read_passages(
    chunks: Iterable[str],
    language: Language,
    line_ends: LineEnds = None,
    end_chances: EndChances | None = None,
    first_line: int = 1,
) -> Iterator[Passage]:
    """The passages of plain text, each as soon as it is certain. Their texts join up to the input.

    Args:
        chunks: The text in pieces of any size, such as its lines. The result does not depend on where they are cut.
        language: Whose words are meant.
        line_ends: What a single line end stands for.
        end_chances: A model's view. Without it only written stops count, and a long line stays whole.
        first_line: The number of the text's first line.

    Example:
        >>> [passage.text for passage in read_passages(["we went to the\\nstore\\nplay jazz"], ENGLISH)]
        ['we went to the\\nstore\\n', 'play jazz']
    """
    line, column = first_line, 0
    lines = _Lines(chunks)
    for text in _texts(lines, _Joiner(lines, language, line_ends, end_chances), end_chances):
        yield Passage(text, (), line, column)
        if text[-1] in "\r\n":
            line, column = line + (len(LINE_END.findall(text)) if "\r" in text else text.count("\n")), 0
        elif ends := list(LINE_END.finditer(text)):
            line, column = line + len(ends), len(text) - ends[-1].end()
        else:
            column += len(text)
    if lines.error:
        raise lines.error


def split_lines(chunks: Iterable[str]) -> Iterator[str]:
    """The lines of a text, wherever its chunks are cut. A long line comes in pieces, and only the last has an end."""
    held = ""
    for piece in (chunk[at : at + _BLOCK] for chunk in chunks for at in range(0, len(chunk), _BLOCK)):
        text = held + piece
        # Carriage returns may be the first part of a line end.
        certain = text.removesuffix("\r").removesuffix("\r")
        lines = _LINE.findall(certain)
        is_unfinished = lines and lines[-1][-1] != "\n" and (len(lines[-1]) < LONGEST_PASSAGE or lines[-1][-1] == "\r")
        held = (lines.pop() if is_unfinished else "") + text[len(certain) :]
        yield from lines
    yield from _LINE.findall(held)


class _Lines:
    """The lines of some chunks, with a look ahead."""

    def __init__(self, chunks: Iterable[str]) -> None:
        #: What stopped the reading. It is held back until all the text before it has been given out.
        self.error: InputError | None = None
        self._unread, self._ahead = split_lines(self._until_error(chunks)), deque[str]()

    def _until_error(self, chunks: Iterable[str]) -> Iterator[str]:
        try:
            yield from chunks
        except InputError as error:
            self.error = error

    def take(self) -> str:
        """The next line, or nothing at the end."""
        return self._ahead.popleft() if self._ahead else next(self._unread, "")

    def ahead(self) -> Iterator[str]:
        """The lines that `take` will give. Each is read only when it is asked for."""
        yield from self._ahead
        for line in self._unread:
            self._ahead.append(line)
            yield line


class _Joiner:
    """Tells of each line in turn whether its sentence may go on in the next."""

    def __init__(self, lines: _Lines, language: Language, line_ends: LineEnds, end_chances: EndChances | None) -> None:
        self._lines, self._language, self._line_ends, self._end_chances = lines, language, line_ends, end_chances
        self._before = deque[str](maxlen=_REACH)
        #: How many more lines lie inside one piece of markup.
        self._inside = 0
        #: The log odds that the text is wrapped, and how many line ends ahead they already count.
        self._odds, self._weighed = 0.0, 0

    def goes_on(self, line: str) -> bool:
        self._inside = self._inside - 1 if self._inside else 0
        if not self._inside and (closer := markup.closer(line)):
            following = enumerate(islice(self._lines.ahead(), 1 if closer == ")" else _MARKUP_LINES), 1)
            self._inside = next((count for count, later in following if closer in later.lower()), 0)
        if self._inside or line[-1] not in "\r\n":
            return True
        if self._line_ends == "lines":
            return False
        goes_on = not line.isspace() and self._wraps(line)
        self._weighed -= 1
        if _may_wrap(line):
            self._before.append(line)
        else:
            self._before.clear()
        return goes_on

    def _wraps(self, line: str) -> bool:
        is_sure = self._line_ends == "paragraphs" or line.rsplit(maxsplit=1)[-1].lower() in self._language.dangling
        if not (is_sure or (_NARROWEST - _LONGEST_WORD < len(line) <= _WIDEST and self._odds > -_CERTAIN)):
            return False
        following = next(self._lines.ahead(), "")
        if not following.strip() or _NEW_ITEM.match(following):
            return False
        return is_sure or self._is_full_and_reads_on(line)

    def _is_full_and_reads_on(self, line: str) -> bool:
        lines = [line]
        for later in islice(self._lines.ahead(), _REACH):
            if not _may_wrap(later):
                break
            lines.append(later)
        margin = max(len(one.rstrip()) for one in chain(self._before, lines))
        pairs = pairwise(chain(self._before, lines))
        widths = [len(one.rstrip()) + 1 + len(following.split(maxsplit=1)[0]) for one, following in pairs]
        is_full = [width > _FULL_LINE * margin for width in widths]
        full = [at for at, is_so in enumerate(is_full[len(self._before) :]) if is_so]
        if margin < _NARROWEST or full[:1] != [0] or sum(is_full) < _FULL_SHARE * len(is_full):
            return False
        if self._odds < _CERTAIN and self._weighed <= 0:
            self._odds += sum(log(_ANY_WORD / max(chance, _LEAST)) for chance in self._chances(lines, full))
            # Wrapping leaves no room for the next word, and an utterance is seldom as long as a page is wide.
            self._odds += sum(_LOOSE if widths[len(self._before) + at] <= margin else _TIGHT for at in full)
            self._odds += _WIDE_ODDS * len(full) * (margin >= _WIDE)
            self._weighed = full[-1] + 1
        return self._odds >= _ENOUGH

    def _chances(self, lines: list[str], asked: list[int]) -> Iterator[float]:
        """For some of the lines, the chance that a sentence ends with each, were its line end a space."""
        texts = [f"{lines[at].strip()} {lines[at + 1].strip()}" for at in asked]
        views = self._end_chances(texts) if self._end_chances else [{}] * len(texts)
        unstopped = _NO_STOP if any(map(_STOP.search, lines)) else _NO_VIEW
        for at, view in zip(asked, views, strict=True):
            yield 1.0 if _STOP.search(lines[at]) else view.get(len(lines[at].strip()), unstopped)


def _may_wrap(line: str) -> bool:
    return len(line) <= _WIDEST and not line.isspace()


def _texts(lines: _Lines, joiner: _Joiner, end_chances: EndChances | None) -> Iterator[str]:
    held, size, most = list[str](), 0, LONGEST_PASSAGE
    while line := lines.take():
        goes_on = joiner.goes_on(line)
        if not (held or goes_on):
            yield line
            continue
        held.append(line)
        size += len(line)
        while end_chances and size >= most:
            text = "".join(held)
            if cut := _surest_end(text[:most], end_chances):
                yield text[:cut]
            # With no place to cut, as in one huge token, looking again at twice the size keeps the time linear.
            held, size, most = [text[cut:]], size - cut, LONGEST_PASSAGE if cut else 2 * most
        if size > limits.LINE_CHARACTERS + 2:
            raise LimitError(f"text with no sentence end may have at most {limits.LINE_CHARACTERS:,} characters")
        if not goes_on:
            yield from filter(None, ["".join(held)])
            held, size, most = [], 0, LONGEST_PASSAGE
    if size:
        yield "".join(held)


def _surest_end(text: str, end_chances: EndChances) -> int:
    """Where to cut a long text near its end, or 0 if there is nowhere."""
    start = max(text.rfind(space, 0, -_CUT_WINDOW) for space in " \t\r\n") + 1
    window = text[start:]
    if window.isspace():
        return len(text.rstrip("\r"))
    (chances,) = end_chances([window])
    inner = range(_CUT_CONTEXT, len(window) - _CUT_CONTEXT)
    ends = [word.end() for word in re.finditer(r"\S++", window) if word.end() in inner]
    # Text with no spaces can be cut only where the model knows of a token's end.
    ends = ends or [end for end in chances if end in inner]
    if not ends:
        return 0
    gap = _REST_OF_GAP.match(text, start + max(reversed(ends), key=lambda end: chances.get(end, 0.0)))
    assert gap
    return 0 if markup.closer(text[: gap.end()]) else gap.end()
