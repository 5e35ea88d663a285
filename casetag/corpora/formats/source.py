"""What every parser is given: the lines of one file, and what the caller wants from them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from casetag import limits
from casetag.corpora.lines import Line
from casetag.errors import InputError, LimitError
from casetag.tasks import Task
from casetag.text.sentence import DEFAULT_COLUMN, Sentence

SAMPLE_LINES = 1_000
_SAMPLE_CHARACTERS = 200_000
_SPAN_TAG = re.compile(r"O|[BIESLUM][-_].+")


def is_span_tag(tag: str) -> bool:
    """Whether a tag has the shape of IOB, IOBES or BILOU."""
    return _SPAN_TAG.fullmatch(tag) is not None


def looks_like_tag(cell: str) -> bool:
    """Whether a cell is in capitals or span-shaped, as the tags of most corpora are."""
    return (cell.isupper() and cell not in ("I", "A")) or is_span_tag(cell)


def split_spaces(line: str) -> list[str]:
    """Split at spaces and tabs. A no-break space, unlike with `str.split`, stays inside its token."""
    return line.split() if line.isascii() else list(filter(None, line.replace("\t", " ").split(" ")))


@dataclass
class Source:
    """A file that is being read. Parsers may look ahead in it, and build their sentences through it."""

    name: str
    unread: Iterator[Line]
    column: str | int | None = None
    task: Task | None = None
    labelled: bool = False
    blank_tokens: int = 0
    _ahead: list[Line] = field(default_factory=list)

    @property
    def wants_spans(self) -> bool | None:
        """Whether the task's labels are spans or plain tags; `None` where no task says."""
        return None if self.task is None or self.task.learns_from_text else self.task.has_spans

    def __iter__(self) -> Iterator[Line]:
        return chain(self._ahead, self.unread)

    def skip_blank_lines(self) -> None:
        """Move to the first line that holds anything. Call it before looking ahead."""
        self._ahead = list(islice((line for line in self.unread if line[1].strip()), 1))

    def peek(self) -> Iterator[Line]:
        """Yield the opening lines without using them up, reading no further than the caller goes."""
        characters = 0
        for index in range(SAMPLE_LINES):
            if index == len(self._ahead):
                line = next(self.unread, None)
                if line is None:
                    return
                self._ahead.append(line)
            yield self._ahead[index]
            characters += len(self._ahead[index][1])
            if characters > _SAMPLE_CHARACTERS:
                return

    def sample(self) -> list[str]:
        """The opening lines that are not blank, stripped, and cut to a length that is cheap to examine."""
        return [text for _, line in self.peek() if (text := line[:_SAMPLE_CHARACTERS].strip())]

    def error(self, cause: str, line: int | None = None) -> InputError:
        """An error that names this file."""
        return InputError(cause, self.name, line)

    def check_length(self, tokens: int, line: int) -> None:
        """Refuse a sentence that has grown past the limit."""
        if tokens > limits.SENTENCE_TOKENS:
            raise LimitError(
                f"a sentence may have at most {limits.SENTENCE_TOKENS:,} tokens; are the sentence breaks missing?",
                self.name,
                line,
            )

    def words(self, text: str, line: int) -> list[str]:
        """Split a line that holds a sentence, counting first so that a huge one costs little memory."""
        if len(text) > limits.SENTENCE_TOKENS:
            self.check_length(len(text.split(maxsplit=limits.SENTENCE_TOKENS)), line)
        return split_spaces(text)

    def sentence(
        self,
        tokens: list[str],
        columns: dict[str, list[str]],
        line: int,
        *,
        column: str | None = None,
        source_lines: tuple[str, ...] = (),
    ) -> Sentence:
        """Build the sentence that starts at `line`, less its blank tokens, which are counted."""
        self.check_length(len(tokens), line)
        limits.check_token_lengths(map(len, tokens), self.name, line)
        if not all(map(str.strip, tokens)):
            kept = [index for index, token in enumerate(tokens) if token.strip()]
            self.blank_tokens += len(tokens) - len(kept)
            tokens = [tokens[index] for index in kept]
            columns = {name: [labels[index] for index in kept] for name, labels in columns.items()}
            source_lines = ()
        return Sentence(tokens, columns=columns, column=column, source_lines=source_lines)

    def tagged(self, tokens: list[str], tags: list[str] | None, line: int) -> Sentence:
        """Build a sentence of one label column, or of none."""
        return self.sentence(tokens, {} if tags is None else {DEFAULT_COLUMN: tags}, line)
