"""The base of the subtitle formats in XML, whose cues are `p` elements."""

import html
import re
from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar, NamedTuple
from xml.parsers import expat

from casetag.transcripts.captions import Cue
from casetag.transcripts.cells import Cell, Item, Record
from casetag.transcripts.formats.subtitles import Subtitles
from casetag.transcripts.patterns import pattern
from casetag.transcripts.source import Source

_OTHER = r"<!--.*?-->|<\?.*?\?>|<!\[CDATA\[|\]\]>|<(?:\w+:)?metadata\b(?:[^<>]*/>|.*?metadata>)"
ELEMENT = pattern(
    r"""<(?P<closes>/)?(?:[\w.-]++:)?(?P<name>[\w.-]++)(?:[^<>"'/]++|"[^"]*+"|'[^']*+')*+(?P<empty>/)?>"""
)
ATTRIBUTE = pattern(r"""(?:[\w.-]++:)?(?P<name>[\w.-]++)\s*=\s*(["'])(?P<value>.*?)\2""", re.DOTALL)
_TAG = pattern(rf"{_OTHER}|{ELEMENT.pattern}", re.DOTALL)
_TOKEN = pattern(rf"{_TAG.pattern}|(?P<line_end>\r?\n)", re.DOTALL)
_ESCAPE = pattern(rf"{_TAG.pattern}|&#?\w+;", re.DOTALL)
_REST_OF_LINE = pattern(r"[ \t]*+(?:\r\r\n|\r\n?|\n)[ \t]*+|")


class Scope(NamedTuple):
    """What holds inside an element. `item` is the element, if it has times of its own."""

    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    item: Item | None = None


def root_of(source: Source) -> str | None:
    """The name of the first element in the opening lines, without its prefix."""
    opening = re.sub(r"<!--.*?-->", "", "\n".join(source.opening()), flags=re.DOTALL)
    root = re.search(r"<(?:[\w.-]+:)?([\w.-]+)(?:[\s>]|$)", opening)
    return root and root[1]


def _check(text: str, first_line: int, source: Source) -> None:
    """Only well-formed XML is read, so that the patterns above find what a parser would."""
    content = text.lstrip("\ufeff \t\r\n")
    if "<!ENTITY" in content:
        raise source.error("subtitles that declare XML entities of their own are not read", first_line)
    try:
        expat.ParserCreate().Parse(content, True)
    except expat.ExpatError as error:
        line = first_line + text.count("\n", 0, len(text) - len(content)) + error.lineno - 1
        raise source.error(f"not valid XML: {expat.ErrorString(error.code)}", line) from None


class XmlSubtitles(Subtitles):
    """A parser gives no offsets in characters, so it only checks the file."""

    tags = _TAG
    #: Whether a line end in the text breaks the line, or is only white space.
    has_line_ends: ClassVar[bool] = False
    #: The element that holds a word, even if it has the times of its cue.
    word_element: ClassVar[str | None] = None

    @abstractmethod
    def scope(self, name: str, attributes: Mapping[str, str], outer: Scope) -> Scope:
        """The times and the speaker inside an element. It raises a `ValueError` for a time that it cannot read."""

    def cues(self, text: str, first_line: int, source: Source) -> list[Cue]:
        _check(text, first_line, source)
        cues, scopes = list[Cue](), [Scope()]
        cue, done = None, 0

        def end_cell(end: int, resumes: int) -> None:
            nonlocal done
            if cue and end > done:
                start, stop, speaker, item = scopes[-1]
                cell = cue.cell(text[done:end], done, speaker).decode(_ESCAPE, _meaning)
                cell.start_time, cell.end_time, cell.item = start, stop, item or cell.item
            done = resumes

        for tag in (_TOKEN if self.has_line_ends else _TAG).finditer(text):
            name = tag["name"]
            if cue and (name == "br" or tag.lastgroup == "line_end"):
                end_cell(*tag.span())
                cue.lines[-1].end = tag.start()
                cue.add_line(tag.end(), tag.end())
            elif name and tag["closes"]:
                if cue and name == "p":
                    end_cell(*tag.span())
                    cue.lines[-1].end, cue.end = tag.start(), _REST_OF_LINE.match(text, tag.end()).end()  # type: ignore[union-attr]
                    cue = None
                elif scopes[-1] != scopes[-2]:
                    end_cell(*tag.span())
                    if item := scopes[-1].item:
                        item.end = tag.end()
                scopes.pop()
            elif name and not tag["empty"]:
                attributes = {one["name"]: html.unescape(one["value"]) for one in ATTRIBUTE.finditer(tag[0])}
                try:
                    scope = self.scope(name, attributes, scopes[-1])
                except ValueError as error:
                    raise source.error(str(error), first_line + text.count("\n", 0, tag.start())) from None
                if name == "p" and not cue:
                    cue = Cue(tag.start(), tag.end(), None, *scope[:2], times_at=tag.start(), number=len(cues) + 1)
                    cues.append(cue)
                    done = cue.add_line(tag.end(), tag.end()).start
                elif cue and (scope != scopes[-1] or name == self.word_element):
                    end_cell(*tag.span())
                    outer = scopes[-1].item or cue.lines[-1]
                    scope = scope._replace(item=Item(*tag.span(), outer, *scope[:2], times_at=tag.start()))
                scopes.append(scope)
        return cues

    def escaped(self, text: str, record: Record, cell: Cell) -> str:
        return html.escape(text, quote=False)


def _meaning(escape: str) -> str:
    return html.unescape(escape) if escape[0] == "&" else ""


def attributes_at(record: Record, item: Item) -> dict[str, re.Match[str]]:
    """The attributes of an item's element, where they are written."""
    element = ELEMENT.match(record.source, item.start)
    assert element
    return {one["name"]: one for one in ATTRIBUTE.finditer(record.source, *element.span())}
