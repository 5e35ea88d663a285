"""Plain text."""

from collections.abc import Iterable, Iterator
from itertools import chain

from casetag.lines import Line
from casetag.text.line_ends import read_passages
from casetag.transcripts.formats.base import Format
from casetag.transcripts.parts import Part, TextPart
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source


class PlainText(Format):
    """Whatever shows no structure. `text.line_ends` says where its passages end."""

    name, title = "text", "plain text"
    sign = pattern("(?!)")

    def read(self, source: Source) -> Iterator[Part]:
        return self.read_lines(source, source.rest())

    def read_lines(self, source: Source, lines: Iterable[Line]) -> Iterator[Part]:
        """Some of a source's lines, such as the title above its cues."""
        lines = iter(lines)
        for number, first in lines:
            chunks = chain([first], (line for _, line in lines))
            yield from map(
                TextPart, read_passages(chunks, source.language, source.line_ends, source.end_chances, number)
            )
