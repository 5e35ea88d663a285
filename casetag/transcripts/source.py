"""What every reader is given: the lines of one file, and what the user has said about it."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count, islice
from operator import itemgetter
from pathlib import Path, PurePath
from typing import Any, Self

from casetag import limits
from casetag.errors import InputError, LimitError
from casetag.files import PathLike
from casetag.languages import DEFAULT, Language
from casetag.lines import BYTE_ORDER_MARK, STANDARD_INPUT, Line, iter_lines, lines_of, source_name
from casetag.text.line_ends import EndChances, LineEnds

#: A file is recognised from this many lines, not counting blank ones, and from this many characters of each.
OPENING_LINES = 20
_SEEN_CHARACTERS = 10_000
_HELD_CHARACTERS = 1_000_000


def bare(line: str) -> str:
    """The start of a line, without a byte-order mark or the white space at its end."""
    return line[:_SEEN_CHARACTERS].lstrip(BYTE_ORDER_MARK).rstrip()


def suffix_of(name: str | None) -> str:
    """The ending of a file's name, such as `.srt` for `Talk.SRT.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix if name else ""


class _Lookahead(Iterator[Line]):
    """Lines, some of which have been looked at and are still to come."""

    def __init__(self, unread: Iterator[Line]) -> None:
        self.seen: list[Line] = []
        self.unread = unread

    def __next__(self) -> Line:
        return self.seen.pop(0) if self.seen else next(self.unread)


@dataclass
class Source:
    """A file that is being read.

    Attributes:
        name: What messages call it. Its ending is a sign of its format.
        lines: The numbered lines that are still to be read, with their ends.
        fields: The columns or keys that hold the text, in a table or in JSON that is no recogniser's.
        language: Whose words tell a speaker's name from prose, and a wrapped line from a sentence.
        line_ends: What a line end of plain text stands for.
        end_chances: A model's view of where the sentences of plain text end.
        is_pipe: Whether its writer may be waiting for an answer, so that nothing is read before it is needed.

    Example:
        >>> Source.of_text("id,text\\n1,met sarah\\n", "calls.csv", fields=["text"])
    """

    name: str | None
    lines: Iterator[Line]
    fields: Sequence[str] = ()
    language: Language = DEFAULT
    line_ends: LineEnds = None
    end_chances: EndChances | None = None
    is_pipe: bool = False

    @classmethod
    def of_text(cls, content: str, name: str | None = None, **options: Any) -> Self:
        """The source whose whole content is a string."""
        return cls(name, lines_of(content, name), **options)

    @classmethod
    def of_file(
        cls, path: PathLike, encoding: str | None = None, before_read: Callable[[], None] = lambda: None, **options: Any
    ) -> Self:
        """A file, or standard input for "-". `before_read` is called before each wait for more of it."""
        lines = iter_lines(path, encoding=encoding, keep_ends=True, before_read=before_read)
        is_pipe = True
        with suppress(OSError, ValueError, AttributeError):  # A missing file, or a stand-in for standard input.
            status = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT else Path(path).stat()
            is_pipe = not stat.S_ISREG(status.st_mode)
        return cls(source_name(path), lines, is_pipe=is_pipe, **options)

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    def peek(self) -> Iterator[Line]:
        """The next lines, without using them up. No more are read than the caller takes, nor past a megabyte."""
        ahead = self.lines if isinstance(self.lines, _Lookahead) else _Lookahead(self.lines)
        self.lines, size = ahead, 0
        for index in count():
            ahead.seen += islice(ahead.unread, int(index == len(ahead.seen)))
            if index == len(ahead.seen):
                return
            yield ahead.seen[index]
            size += max(len(ahead.seen[index][1]), 100)
            if size > _HELD_CHARACTERS:
                return

    def opening(self) -> Iterator[str]:
        """The next few lines that are not blank, each `bare`, without using them up."""
        return islice(filter(None, (bare(line) for _, line in self.peek())), OPENING_LINES)

    def has_content(self) -> bool:
        """Whether a line that is not blank is at hand. Of a pipe, only what has been looked at is."""
        seen = self.lines.seen if isinstance(self.lines, _Lookahead) else []
        return any(bare(line) for _, line in (seen if self.is_pipe else self.peek()))

    def rest(self) -> Iterable[Line]:
        """All the lines that are left, for a reader that looks ahead no more."""
        if isinstance(self.lines, _Lookahead):
            self.lines = chain(self.lines.seen, self.lines.unread)
        return self.lines

    def whole(self, what: str) -> tuple[str, int]:
        """All that is left as one string, and the number of its first line. `what` names it in a refusal."""
        first = next(self.peek(), (1, ""))[0]
        lines, blocks, size = map(itemgetter(1), self.rest()), [], 0
        # Few lines at a time, since each may be long.
        while block := "".join(islice(lines, 16)):
            blocks.append(block)
            size += len(block)
            self.check_size(what, size, first)
        return "".join(blocks), first

    def error(self, cause: str, line: int | None = None) -> InputError:
        """The error for a damaged line."""
        return InputError(cause, self.name, line)

    def check_size(self, what: str, characters: int, line: int, limit: int | None = None) -> None:
        """Refuse something that has to be held whole, once it has grown past a limit, by default that of a line."""
        limit = limit or limits.LINE_CHARACTERS
        if characters > limit:
            raise LimitError(f"{what} may have at most {limit:,} characters", self.name, line)
