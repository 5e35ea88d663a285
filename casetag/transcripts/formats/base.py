"""What a format is."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

from casetag.transcripts.parts import Part
from casetag.transcripts.patching import Patcher
from casetag.transcripts.source import Source


class Format(Patcher, ABC):
    """A kind of file. An instance reads one file, and is then used by that file's parts to patch them.

    To add a format, subclass this, yield its speech as `cells`, override the steps of `Patcher` in which it is special,
    and list it in `reading.FORMATS`.
    """

    #: What `--input` calls it, and what people do.
    name: ClassVar[str]
    title: ClassVar[str]
    #: A file with one of these endings is never taken for prose.
    suffixes: ClassVar[tuple[str, ...]] = ()
    #: Matches the first line of such a file. Plain lines must not match, since a pipe is kept waiting when one does.
    sign: ClassVar[re.Pattern[str]]
    takes_fields: ClassVar[bool] = False

    #: What the file declares, known by the time its first part is read.
    language: str | None = None
    #: Whether its passages are unrelated texts.
    is_table = False

    @classmethod
    def recognises(cls, source: Source, title: Sequence[str]) -> bool:
        """Whether the source, whose next line matches `sign`, is in this format. It must use up no line.

        Args:
            source: The rest of the file.
            title: The lines of text before it, without the blank ones.
        """
        return True

    @classmethod
    def is_damaged(cls, title: str, first: str) -> bool:
        """Whether what seems a line of the title is a damaged row of this format, whose first good line is given."""
        return False

    @abstractmethod
    def read(self, source: Source) -> Iterator[Part]:
        """The rest of the file, a part at a time."""
