"""The Penn Treebank's two formats: bracketed trees, and word/TAG text, which the Brown corpus shares."""

import re
from collections.abc import Iterator

from casetag.corpora.formats.source import Source
from casetag.text.sentence import Sentence

COPYRIGHT_BANNER = "*x*"
PARAGRAPH_RULE = "====="
CHUNK_BRACKETS = ("[", "]")

_TRACE = "-NONE-"
_BRACKET_OR_WORD = re.compile(r"[()]|[^() \t]+")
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


def read_word_tag(source: Source) -> Iterator[Sentence]:
    """Read word/TAG pairs, split at the last slash.

    A sentence is a line, except in files with one pair on each line, where a blank line ends it, and in the
    Treebank's chunked `.pos` files, where a rule does, or a blank line after a full stop.
    """
    _refuse_column(source)
    sample = source.sample()
    chunked = any(line.startswith(("[ ", PARAGRAPH_RULE)) for line in sample)
    vertical = all(len(line.split(maxsplit=1)) == 1 for line in sample)
    tokens: list[str] = []
    tags: list[str] = []
    start = 0
    after_full_stop = False
    for number, line in source:
        rule = line.startswith(COPYRIGHT_BANNER) or (line.startswith(PARAGRAPH_RULE) and "/" not in line)
        pairs = [] if rule else source.words(line, number)
        start = start if tokens else number
        for pair in pairs:
            token, slash, tag = pair.rpartition("/")
            if not slash or not tag or (token.endswith("\\") and token != "\\"):
                if chunked and pair in CHUNK_BRACKETS:
                    continue
                raise source.error(f"{pair[:40]!r} has no tag; expected word/TAG", number)
            if tag != _TRACE:
                tokens.append(token)
                tags.append(tag)
                after_full_stop = tag == "." or (after_full_stop and tag in _CLOSING_TAGS)
        source.check_length(len(tokens), start)
        ends = rule or (not pairs and after_full_stop) if chunked else not (vertical and pairs)
        if ends and tokens:
            yield source.tagged(tokens, tags, start)
            tokens, tags = [], []
    yield source.tagged(tokens, tags, start)


def _refuse_column(source: Source) -> None:
    if source.column not in (None, 2, "pos", "xpos", "tags"):
        raise source.error(f"there is no column {source.column!r}: this format has one tag for each word")
