"""Tell a corpus from raw text, reading as little as will do: a pipe may send no more until it has an answer."""

import re
from collections.abc import Iterator
from itertools import islice

#: How many lines are asked whether they look like rows.
CHECKED_LINES = 20

_JSON = re.compile(r'\{.*"(?:tokens|words)"\s*:\s*\[')
_CORPUS_ONLY = re.compile(
    r"""\#\ ?(?:newdoc|newpar|(?:sent_id|text|global\.columns|generator)\ ?=)
      | 1(?:-\d)?(?:\t[^\t]+){9}$
      | -DOCSTART-
      | \(\ ?\((?:S|SINV|SQ|SBARQ|NP|FRAG)\b | \((?:ROOT|TOP|S)\ \([A-Z]""",
    re.VERBOSE,
)
_ROW = re.compile(
    r"""[^\t]{1,40}(?:\t[^\t ]+)*\t(?:[A-Z][A-Z$-]{0,15}|[BIESLU]-\w+)
      | (?:\S+\ )+[BI]-[A-Z]+ | (?:\S+\ ){1,3}O
      | (?:\S+/[^\s/a-z\d]+\ +)+\S+/[^\s/a-z\d]+""",
    re.VERBOSE,
)
_DELIMITER = re.compile("[,;|\t]")
_LONGEST_ROW = 1_000


def is_row(line: str) -> bool:
    """Whether a line looks like a token with its tag, or like word/TAG pairs."""
    return len(line) <= _LONGEST_ROW and _ROW.fullmatch(line.strip()) is not None


def is_heading(line: str) -> bool:
    """Whether a line names the columns of a table of tokens."""
    if len(line) > _LONGEST_ROW or ", " in line or not _DELIMITER.search(line):
        return False
    from casetag.corpora.formats.layout import is_header

    return is_header(_DELIMITER.split(line))


def corpus_format(lines: Iterator[str]) -> str | None:
    """`jsonl`, `auto` for any other corpus, or `None` for raw text. It reads on only if the first line is a row."""
    first = next(lines, "")[:10_000]
    if _JSON.match(first):
        return "jsonl"
    if _CORPUS_ONLY.match(first):
        return "auto"
    if not is_row(first):
        return "auto" if is_heading(first) else None
    others = [line for line in islice(lines, CHECKED_LINES - 1) if line.strip()]
    return "auto" if 0 < len(others) <= 2 * sum(map(is_row, others)) else None
