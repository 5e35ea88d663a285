"""Kinds of structured file that casetag does not read. As prose they would come back damaged, so they are refused.

A kind shows by its name's ending or by its lines. Chat and prose may quote a line of anything, so a kind must either
open the file with a signature of its own, or make up most of it.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from casetag.transcripts.source import Source, bare


class Kind(NamedTuple):
    """A kind of file.

    Attributes:
        suffixes: Endings of its name, with spaces between them.
        signature: Matches a first line that settles it.
        sign: Matches a line that makes it likely. It is settled if `row`, by default the same, matches most lines.
        is_sure: A further test of those lines.
    """

    name: str
    suffixes: str = ""
    signature: str | None = None
    sign: str | None = None
    row: str | None = None
    is_sure: Callable[[Sequence[str]], bool] = bool


_KEY = r"""(?:[a-z_][\w.-]*|"[^"]+"):(?:\s|$)"""
#: A line that no one chats: its key is a usual field's, or its value is a datum.
_SETTING = rf"""(?:name|title|id|version|author|description|type|text|start|end|speaker|language|date|url|host):
    | [a-z]+_\w+:\s*\S+$ (?<![a-z])
    | {_KEY}\s*(?:true|false|null|~|\d+\.\d[\d.]*|[\[{{].*[\]}}]|\.{{0,2}}/\S+)$"""


def _is_under(above: str, line: str) -> bool:
    """Whether a line is a key of the mapping that the line above opens."""
    indent = above[: len(above) - len(above.lstrip())]
    if re.fullmatch(rf"\s*{_KEY}", above):
        return bool(re.match(rf"{indent}\s+{_KEY}", line))
    return bool(re.match(rf"\s*- {_KEY}", above) and re.match(rf"{indent}  {_KEY}", line))


def _is_yaml(lines: Sequence[str]) -> bool:
    """Chat is lines of `name: words` too, but none is under another, and the words are no numbers, paths or lists."""
    if any(map(_is_under, lines, lines[1:])):
        return True
    keys = [line.partition(":")[0] for line in lines if re.match(_KEY, line)]
    settings = sum(bool(_compiled(_SETTING).match(line)) for line in lines)
    has_block = any(re.match(rf"{_KEY}(?:  - |[|>]-?\n  )", f"{a}\n{b}") for a, b in pairwise(lines))
    is_flat = settings > 2 - (lines[0] == "---") and settings >= _MOST * len(keys)
    return len(set(keys)) == len(keys) > 1 and (is_flat or (has_block and settings > 0))


def _is_xml(lines: Sequence[str]) -> bool:
    """Prose has tags of style, and recognisers' tokens such as `<unk>` are never closed."""
    text, tagged = "\n".join(lines), sum(line.lstrip().startswith("<") and line.endswith(">") for line in lines)
    names = re.findall(r"<([\w:-]+)", text)
    is_closed = re.search(r"xmlns|=[\"']", text) or any(f"</{name}>" in text for name in names[:3])
    return bool(is_closed) and lines[0].endswith(">") and 3 * tagged >= len(lines)


def _several(lines: Sequence[str]) -> bool:
    return len(lines) > 1


_HTML_TAG = r"(?i:[abipsuvq]|em|strong|span|font|div|br|h\d|[uo]l|li|script|style|img|code|pre|blockquote|table|unk)\b"
_CODE = r"""(?:import\ [\w.]+(?:\ as\ \w+|;)?$ | from\ [\w.]+\ import\ | import\ .*\ from\ ['"]
    | \#\s*include\s*[<"] | package\ [\w.]+;?$ | using\ [\w.\ ]+;$ | class\ \w+(?:\(.*\))?:$
    | (?:async\ )?(?:def|function|func|fn)\ [\w.]+\s*\( | (?:const|let|var)\ \w+\ ?=
    | (?:public|private|static|int|void)\ .*[{;]$ | [\w.\#:\ ,>*-]++\{$ | .*\)\ ?\{$ | [^(]*+(?<=\w)\(.*\);$
    | (?:SELECT\ .*\ FROM|INSERT\ INTO|CREATE\ TABLE)\ | (?:for|if|while)\ .*[(=<>].*:$
    | \s*+[\w.]++\((?:[^"'_.=]*+["'_.=].*)?\)$ | \s*+[\w.]++\ =\ [\w.]*+[(\[{"'] )"""
_CODE_ROW = rf"""{_CODE} | \s*(?:\#|//|/?\*|@\w|["']{{3}}|[}})\]]) | .*[;{{(\[]$
    | \s*+[\w.\[\]]++\ ?[-+:]?=\ ?\S | \s\s++\S | \t"""
_JSON_ROW = r"""\s*(?:[\[\]{}]|"[^"]*"\s*(?:[:,]|$)|```|~~~|//|/?\*|\#|-?[\d.]+,?$|.*\*/$)"""

KINDS = (
    Kind("Scenarist captions (SCC)", ".scc", r"Scenarist_SCC"),
    Kind("MacCaption captions (MCC)", ".mcc", r"File\ Format=MacCaption"),
    Kind("SAMI subtitles", ".smi .sami", r"(?i:<sami>)"),
    Kind("MicroDVD or MPL2 subtitles", "", r"\{\d+\}\{\d*\}|\[\d+\]\[\d+\](?=\S)"),
    Kind("SubViewer subtitles", "", r"\[INFORMATION\]$"),
    Kind(
        "subtitles timed in frames",
        "",
        r"\{QTtext\}",
        r"(?:\d+\s+)?(?:\d\d[:;]){3}\d\d\s*[-,\s]\s*(?:\d\d[:;]){3}\d\d",
        r".",
    ),
    Kind("subtitles of a kind that is not read", ".sub .stl .mpl .rt .usf .idx .cap .jss .pjs .srv1 .srv2"),
    Kind("LRC lyrics", ".lrc", r"\[(?:ar|ti|al|by|offset|length):[^\]]*\]$", r"(?:\[\d\d:\d\d[.:]\d{2,3}\])+(?!\s)"),
    Kind("a Praat TextGrid", ".textgrid", r'File\ type\ =\ "ooText'),
    Kind("RTTM speaker turns", ".rttm .uem .mdtm", r"(?:SPEAKER|SPKR-INFO|LEXEME)\s+\S+\s+\d+\s+(?:\d+\.\d|<NA>)"),
    Kind("a CHAT transcript", ".cha", r"@(?:UTF8|Begin)$"),
    Kind("an HTK label file", ".mlf", r"\#!MLF!\#"),
    Kind("NIST's trn, with an id after each line", ".trn", None, r".*\ \((?=\S*\d)\w+[_-][\w-]+\)$", None, _several),
    Kind(
        "a list of timed words or labels", ".wrd .phn", None, r"\d+\.\d+\ +\d+\.\d+\ |\d+\ \d{3,}\ \S+$", None, _several
    ),
    Kind("RTF", ".rtf", r"\{\\rtf"),
    Kind("PDF or PostScript", ".pdf .ps", r"%PDF-|%!PS"),
    Kind("LaTeX", ".tex .bib", r"\\(?:documentclass|begin\{document|usepackage)|@(?:article|book|inproceedings)\{"),
    Kind("HTML", ".html .htm .xhtml .mht", r"(?i:<!doctype\ html|<html[\s>]|<head>|<body[\s>])"),
    Kind("XML", ".xml .xlf .xliff .eaf .trs .tmx .svg .rss .plist", r"<\?xml|<!DOCTYPE\ "),
    Kind("XML", "", None, rf"<(?!{_HTML_TAG})[A-Za-z][\w:-]*(?:\s+[\w:-]+=[^>]*)?>", ".", _is_xml),
    Kind("a calendar or a contact card", ".ics .vcf", r"BEGIN:V(?:CALENDAR|CARD)"),
    Kind("a playlist or a cue sheet", ".m3u .m3u8 .cue .edl", r"\#EXTM3U"),
    Kind("a diff", ".diff .patch", r"diff\ --git\ "),
    Kind("a gettext catalogue", ".po .pot", r'msgid\ "'),
    Kind("a spreadsheet or a word processor's file", ".xls .xlsx .ods .doc .docx .odt .parquet"),
    Kind(
        "a tagged corpus",
        ".conll .conllu .iob .bio .mrg",
        r"-DOCSTART-|\#\ ?(?:newdoc|sent_id\ ?=|global\.columns)|1(?:\t[^\t]+){9}$",
        r"\S+(?:[\t ]\S+){0,3}[\t ](?:O|[BI]-[A-Z]+)$|\S+\t[A-Z$]{2,5}$",
        r"\S+(?:[\t ]\S+){0,3}[\t ](?:O|[BI]-\w+)$|\S+\t[A-Z$.,:]{1,5}$",
        _several,
    ),
    Kind(
        "JSON with comments or other text round it",
        ".json5 .jsonc",
        None,
        r"""\s*(?:(?:```|~~~)\s*json|//\ |/\*|\[?\s*\{\s*(?:"[^"]*"\s*:|$)|\[$)""",
        _JSON_ROW,
        lambda lines: any(re.search(r'(?:^|[{,])\s*"[^"]*"\s*:', line) for line in lines),
    ),
    Kind("a value in Python's or JavaScript's notation", "", r"""\[?\{\s*(?:'[^']*'\s*:|\w+:\s*["'\[\d].*[}\],]$)"""),
    Kind("a JSON list with no named fields", "", r"""\[+\s*(?:"[^"]*"|'[^']*'|(?<=\[\[)[\d.]+)\s*,.*[\],]$"""),
    Kind(
        "INI or TOML settings",
        ".ini .toml .cfg .conf .properties .env .reg .desktop",
        None,
        r"\[+[\w .-]+\]+$|[\w.-]{2,}\ ?=\ ?\S",
        r"""\[+[\w ."-]+\]+$|\s*[\w.-]+\s*=|[;\#]""",
        lambda lines: 2 * sum(bool(re.match(r"\s*[\w.-]+\s*=", line)) for line in lines) >= len(lines) > 1,
    ),
    Kind("YAML", ".yaml .yml", r"%YAML", rf"---$|(?:-\ )?{_KEY}", rf"---$|\s*(?:\#|-\ |{_KEY})|\s\s", _is_yaml),
    Kind(
        "source code",
        ".py .ipynb .js .jsx .mjs .ts .tsx .java .kt .c .h .cc .cpp .hpp .cs .go .rs .rb .php .swift .scala .pl .lua .r"
        " .sh .bash .bat .ps1 .sql .css .scss",
        r"\#!\s?/|<\?php|/\*(?!.*\*/.*\w)|(?://|\#)\ ?(?:Copyright\ |SPDX-|-\*-)",
        _CODE,
        _CODE_ROW,
        lambda lines: len(lines) > 1,
    ),
)
#: The share of the opening lines that must be rows of a kind.
_MOST = 0.75
#: At most this many lines of text may stand above a kind's signature, or be discounted as its title.
_TITLE_LINES = 1


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


def front_matter(source: Source) -> int:
    """How many lines of YAML open a Markdown file, between two rules. They are no speech, and no cause to refuse it."""
    lines = (bare(line) for _, line in source.peek())
    if next(lines, "") != "---":
        return 0
    for count, line in enumerate(lines, 2):
        if not _compiled(rf"{_KEY}|\s|-\ |\#|$").match(line):
            return count if count > 2 and line == "---" else 0
    return 0


def kind_by_name(suffix: str) -> str | None:
    """The kind that a file's ending stands for."""
    return next((kind.name for kind in KINDS if suffix in kind.suffixes.split()), None)


def kind_by_content(line: str, source: Source, title: Sequence[str]) -> str | None:
    """The kind that a source is, whose next line is `line`. It reads ahead only if that line is a sign of one."""
    is_first = all(one.startswith(("#", "%", "//", ";", "<!--", "```")) for one in title)
    # A document may quote code at any length.
    is_quoted = any(one.startswith(("```", "~~~")) for one in title[1:])
    for kind in KINDS:
        if is_quoted and "JSON" not in kind.name:
            continue
        if kind.signature and is_first and _compiled(kind.signature).match(line.lstrip()):
            return kind.name
        if kind.sign and _compiled(kind.sign).match(line):
            lines, row = list(source.opening()), _compiled(kind.row or kind.sign)
            text = [one for one in title if not row.match(one)]
            rows = sum(bool(row.match(one)) for one in lines)
            discount = _TITLE_LINES if rows > 2 or "JSON" in kind.name else 0
            if rows >= _MOST * (len(lines) + max(len(text) - discount, 0)) and kind.is_sure(lines):
                return kind.name
    return None
