"""Untokenised text as sentences, for the tasks that learn from well-written text, and for word vectors."""

import re
from collections.abc import Iterator

from casetag.corpora.formats.source import Source
from casetag.text.marks import ENDS
from casetag.text.sentence import Sentence

_ATTACHED_STOP = re.compile(r"[^\W\d]{2}[\"'”’»)]?[.?!][\"'”’»)]?(?!\S)|[。？！]|\S[।؟۔]")
_DETACHED_MARK = re.compile(r"(?<!\S)[.,](?!\S)")
_ENDS_A_SENTENCE = re.compile(rf"[{ENDS}][\"'”’»)]*$")
#: A paragraph of this size ends with the next line that ends a sentence, and at twice this size with any line.
_PARAGRAPH_CHARACTERS = 20_000
_LONGEST_HEADING = 32


def is_prose(source: Source) -> bool:
    """Whether the opening lines are as people type them: in tokenised text, stops and commas stand alone."""
    sample = "\n".join(source.sample())
    return len(_ATTACHED_STOP.findall(sample)) > len(_DETACHED_MARK.findall(sample))


def read_text(source: Source) -> Iterator[Sentence]:
    """Tokenise raw text, a paragraph at a time, so that a sentence may run on over hard-wrapped lines."""
    if source.labelled:
        raise source.error("raw text has no labels, so it suits only a task that learns from text, such as truecase")
    has_stops = is_prose(source)
    held: list[str] = []
    size = start = 0
    is_open = False
    for number, line in source:
        line = line.strip()
        if held and (not line or size + len(line) > _PARAGRAPH_CHARACTERS * (1 + is_open)):
            yield from source.tokenised("".join(held), start)
            held, size = [], 0
        if line:
            start = start if held else number
            # Where stops can be trusted, a sentence with none runs on, unless it may be a heading.
            runs_on = has_stops and is_open and (line[0].islower() or len("".join(held[-1:])) > _LONGEST_HEADING)
            held += [" " if runs_on else "\n", line]
            size += len(line)
            is_open = not _ENDS_A_SENTENCE.search(line[-8:])
    yield from source.tokenised("".join(held), start)
