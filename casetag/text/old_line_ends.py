"""Which line ends of unpunctuated text end an utterance, and which only wrap it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, takewhile

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
#: The margins at which text is wrapped. Under the second, it takes several full lines to show that it was.
_NARROWEST, _NARROW, _WIDEST = 30, 60, 200
_SEVERAL = 3
#: How many lines on each side are looked at, and the share of them that must be full.
_REACH, _FULL_SHARE = 8, 0.75
#: The longest first word that is looked for, so that a much shorter line is an end whatever follows.
_LONGEST_WORD = 15


def _may_wrap(line: str) -> bool:
    return len(line) <= _WIDEST and not line.isspace()


def _wraps(before: Sequence[str], line: str, after: Sequence[str]) -> bool:
    """Whether this line and most of its neighbours are full: the next word would not have fitted on them."""
    lines = [*before, line, *after]
    margin = max(len(one.rstrip()) for one in lines)
    full = [len(one.rstrip()) + 1 + len(following.split()[0]) > margin for one, following in pairwise(lines)]
    if not after or not full[len(before)] or margin < _NARROWEST:
        return False
    return sum(full) >= max(_FULL_SHARE * len(full), _SEVERAL if margin < _NARROW else 1)


def passages(chunks: Iterable[str], *, paragraphs: bool = False) -> Iterator[list[str]]:
    """Cut a stream of text at the line ends that end an utterance, wherever its chunks are cut.

    Args:
        chunks: The text, in pieces of any size.
        paragraphs: Whether only a blank line ends an utterance.

    Yields:
        For each chunk, the text that is now certain, cut at those ends. The last part goes on in the first of the
        next list, and may be empty. The very last list ends the text.
    """
    before: list[str] = []
    waiting: list[str] = []
    unfinished = ""
    for chunk in chain(chunks, [None]):
        lines = _LINE.findall(unfinished + (chunk or ""))
        # A carriage return may be the first half of a line end.
        unfinished = lines.pop() if chunk is not None and lines and lines[-1][-1] != "\n" else ""
        if len(unfinished) > 2 * (_WIDEST + 1) and not unfinished.isspace():
            # Both parts stay too long to be taken for wrapped lines, and neither is blank.
            cut = len(unfinished.rstrip()) - _WIDEST - 1
            if cut > _WIDEST and not unfinished[:cut].isspace():
                lines, unfinished = [*lines, unfinished[:cut]], unfinished[cut:]
        waiting += lines
        parts: list[list[str]] = [[]]
        for at, line in enumerate(waiting):
            goes_on = line[-1] not in "\r\n" or (paragraphs and not line.isspace())
            if not goes_on and _may_wrap(line) and len(line) > _NARROWEST - _LONGEST_WORD:
                following = waiting[at + 1 : at + 1 + _REACH]
                after = list(takewhile(_may_wrap, following))
                if chunk is not None and len(after) == len(following) < _REACH:
                    waiting = waiting[at:]
                    break
                goes_on = _wraps(before, line, after)
            before = [*before[1 - _REACH :], line] if _may_wrap(line) else []
            parts[-1].append(line)
            if not goes_on:
                parts.append([])
        else:
            waiting = []
        yield list(map("".join, parts))
