"""The Penn Treebank's two formats: bracketed trees, and word/TAG text, which the Brown corpus shares."""

import re
from collections.abc import Iterator

from casetag.corpora.formats.labels import KINDS, choose_labels, is_span_tag, most
from casetag.corpora.formats.layout import DOCUMENT_START, usual_width
from casetag.corpora.formats.source import Source
from casetag.text.sentence import Sentence

COPYRIGHT_BANNER = "*x*"
PARAGRAPH_RULE = "====="
CHUNK_BRACKETS = ("[", "]")

_TRACE = "-NONE-"
_BRACKET_OR_WORD = re.compile(r"[()]|[^() \t]+")
_PAIRS = {
    "/": re.compile(r".*/[^/\d][^/]*"),
    "|": re.compile(r".+\|[^|=]+"),
    "_": re.compile(r"(?!.*_[BI]_).+_[^_a-z\d]+"),
}
_TWO_SLASHED_TAGS = re.compile(r".+/[^/a-z\d]+/(?:O|[BIESLU]-[^/]+)")
_CLOSING_TAGS = ("''", ")", "-RRB-")


def read_trees(source: Source) -> Iterator[Sentence]:
    """Read the leaves of bracketed trees, without traces."""
    # Not `nltk.Tree`: casetag-lite has no nltk, and it names no line and recurses too deeply for a tall tree.
    _refuse_column(source)
    tokens: list[str] = []
    tags: list[str] = []
    node: list[str] = []
    depth = start = 0
    may_be_leaf = False
    for number, line in source:
        if line.startswith(COPYRIGHT_BANNER) or (not depth and line.startswith(("#", ";"))):
            continue
        for match in _BRACKET_OR_WORD.finditer(line):
            piece = match[0]
            if piece == "(":
                if len(node) > 1:
                    raise source.error(f"the word {node[1][:40]!r} has no tag, or a bracket is missing", number)
                start = start if depth else number
                depth, node, may_be_leaf = depth + 1, [], True
            elif piece != ")":
                if not may_be_leaf or len(node) == 2:
                    raise source.error(f"{piece[:40]!r} is not in a leaf of the form (TAG word)", number)
                node.append(piece)
            elif not depth:
                raise source.error("a closing bracket has no opening one", number)
            else:
                if len(node) == 1:
                    raise source.error(f"the leaf ({node[0][:40]}) needs a tag and a word", number)
                if node and node[0] != _TRACE:
                    tags.append(node[0])
                    tokens.append(node[1])
                    source.check_length(len(tokens), start)
                depth, node, may_be_leaf = depth - 1, [], False
                if not depth:
                    yield source.tagged(tokens, tags, start)
                    tokens, tags = [], []
    if depth:
        raise source.error("the tree that starts here is never closed", start)


def find_separator(sample: list[str]) -> str | None:
    """What stands between each word and its tag in these lines, if they are such pairs: `/`, `|` or `_`."""
    lines = [line.split() for line in sample if not line.startswith(PARAGRAPH_RULE)]
    pairs = [word for words in lines for word in words if word not in CHUNK_BRACKETS]
    share = {mark: sum(map(bool, map(shape.fullmatch, pairs))) / max(len(pairs), 1) for mark, shape in _PAIRS.items()}
    has_tabs = any("\t" in line for line in sample)
    # With one pair on each line, `|` makes a table.
    if not has_tabs and len(pairs) > 1.5 * len(lines) and (others := [mark for mark in "|_" if share[mark] >= 0.9]):
        return others[0]
    return "/" if share["/"] > 0.5 or (share["/"] == 0.5 and not has_tabs) else None


def read_word_tag(source: Source) -> Iterator[Sentence]:
    """Read word/TAG pairs, split at the last slash, or words with several tags, as in spaCy's `Ada|NNP|B-PER`.

    A sentence is a line, except in files with one pair on each line, where a blank line ends it, and in the
    Treebank's chunked `.pos` files, where a rule does, or a blank line after a full stop.
    """
    sample = source.sample()
    separator = find_separator(sample) or "/"
    pairs = [pair for line in sample for pair in line.split(maxsplit=50)[:50]]
    count, chosen = _find_tags(source, separator, pairs)
    has_both_kinds = count == 2 and most(pairs, lambda pair: is_span_tag(pair.rpartition(separator)[2]))
    chunked = any(line.startswith(("[ ", PARAGRAPH_RULE)) for line in sample)
    vertical = all(len(line.split(maxsplit=1)) == 1 for line in sample)
    rows: list[list[str]] = []
    start = 0
    after_full_stop = False

    def sentence() -> Sentence:
        tokens, *tags = map(list, zip(*rows, strict=True))
        if has_both_kinds:
            return source.sentence(tokens, dict(zip(KINDS, tags, strict=True)), start, column=list(KINDS)[chosen - 1])
        return source.tagged(tokens, tags[chosen - 1], start)

    for number, line in source:
        rule = line.startswith((COPYRIGHT_BANNER, DOCUMENT_START)) or (
            line.startswith(PARAGRAPH_RULE) and "/" not in line
        )
        pairs = [] if rule else source.words(line, number)
        start = start if rows else number
        for pair in pairs:
            row = pair.rsplit(separator, count)
            if len(row) <= count or not all(row[1:]) or (separator == "/" and row[0][1:].endswith("\\")):
                if chunked and pair in CHUNK_BRACKETS:
                    continue
                raise source.error(f"{pair[:40]!r} has no tag; expected word{f'{separator}TAG' * count}", number)
            if row[1] != _TRACE:
                rows.append(row)
                after_full_stop = row[1] == "." or (after_full_stop and row[1] in _CLOSING_TAGS)
        source.check_length(len(rows), start)
        ends = rule or (not pairs and after_full_stop) if chunked else not (vertical and pairs)
        if ends and rows:
            yield sentence()
            rows = []
    if rows:
        yield sentence()


def _find_tags(source: Source, separator: str, pairs: list[str]) -> tuple[int, int]:
    """How many tags each word has, and which of them to read, from 1."""
    count = usual_width(pair[1:].split("|") for pair in pairs) - 1 if separator == "|" else 1
    count = 2 if separator == "/" and most(pairs, _TWO_SLASHED_TAGS.fullmatch) else max(count, 1)
    if count == 1:
        _refuse_column(source)
        return 1, 1
    if isinstance(source.column, int) and 1 < source.column <= count + 1:
        return count, source.column - 1
    if source.column not in (None, *KINDS):
        raise source.error(f"there is no column {source.column!r}; choose from pos, ner, or 2 to {count + 1}")
    words, *tags = map(
        list, zip(*(row for pair in pairs if len(row := pair.rsplit(separator, count)) > count), strict=True)
    )
    wants_spans = KINDS.get(str(source.column), source.wants_spans)
    return count, choose_labels(source, wants_spans, dict(enumerate(tags, 1)), words, 1) or 1


def _refuse_column(source: Source) -> None:
    if source.column not in (None, 2, "xpos", "tags", *KINDS):
        raise source.error(f"there is no column {source.column!r}: this format has one tag for each word")
