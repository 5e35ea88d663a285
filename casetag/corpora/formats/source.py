"""What every parser is given: the lines of one file, and what the caller wants from them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

from casetag import limits
from casetag.errors import InputError, LimitError
from casetag.languages import get_language
from casetag.lines import Line
from casetag.tasks import Task
from casetag.text.markup import prose
from casetag.text.sentence import DEFAULT_COLUMN, Sentence
from casetag.text.tokenizer import Tokenizer
from casetag.transcripts.source import Source as TextSource

SAMPLE_LINES = 1_000
_SAMPLE_CHARACTERS = 200_000
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def split_spaces(line: str) -> list[str]:
    """Split at spaces and tabs. A no-break space, unlike with `str.split`, stays inside its token."""
    return line.split() if line.isascii() else list(filter(None, line.replace("\t", " ").split(" ")))


@dataclass
class Source:
    """A file that is being read. Parsers may look ahead in it, and build their sentences through it.

    Attributes:
        line: Where the latest sentence starts.
        notes: What the parser has chosen and the user has yet to be told: a cause, its line, and whether it warns.
        dropped: How many things of each kind were left out, such as "blank token".
    """

    name: str
    unread: Iterator[Line]
    column: str | int | None = None
    task: Task | None = None
    labelled: bool = False
    language: str | None = None
    line: int = 0
    notes: list[tuple[str, int | None, bool]] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    _ahead: list[Line] = field(default_factory=list)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer of `language`, for a format that holds raw text."""
        return Tokenizer(get_language(self.language))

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

    def as_text(self, lines: Iterable[Line]) -> TextSource:
        """Some of its lines with their ends again, as the parsers of CSV and JSON take them."""
        return TextSource(self.name, ((number, f"{line}\n") for number, line in lines))

    def declared_columns(self) -> list[str]:
        """The names of the columns, if the first line gives them as CoNLL-U Plus does."""
        key, _, names = next(self.peek(), (0, ""))[1].partition("=")
        return names.split() if key.split() in (["#", "global.columns"], ["#global.columns"]) else []

    def error(self, cause: str, line: int | None = None) -> InputError:
        """An error that names this file."""
        return InputError(cause, self.name, line)

    def say(self, choice: str, line: int | None = None, *, warn: bool = True) -> None:
        """Tell the user of a choice that the parser had to make. Each is told once."""
        self.notes.append((choice, line, warn))

    def characters(self, text: str, line: int) -> str:
        """The text, unless an escape in it stands for no character."""
        if _HALF_CHARACTER.search(text):
            raise self.error("the text holds half of a surrogate pair, which is not a character", line)
        return text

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
        self.line = line
        self.check_length(len(tokens), line)
        limits.check_token_lengths(map(len, tokens), self.name, line)
        if not all(map(str.strip, tokens)):
            kept = [index for index, token in enumerate(tokens) if token.strip()]
            self.dropped["blank token"] += len(tokens) - len(kept)
            tokens = [tokens[index] for index in kept]
            columns = {name: [labels[index] for index in kept] for name, labels in columns.items()}
            source_lines = ()
        return Sentence(tokens, columns=columns, column=column, source_lines=source_lines)

    def tagged(self, tokens: list[str], tags: list[str] | None, line: int) -> Sentence:
        """Build a sentence of one label column, or of none."""
        return self.sentence(tokens, {} if tags is None else {DEFAULT_COLUMN: tags}, line)

    def tokenised(self, text: str, line: int) -> Iterator[Sentence]:
        """The sentences of raw text, with the tokens spelled as a tagger is given them, and no markup."""
        text = prose(text, self.tokenizer.language)
        try:
            for offsets in self.tokenizer.iter_sentences(text):
                yield self.tagged(self.tokenizer.forms(text, offsets), None, line)
        except LimitError as error:
            raise LimitError(error.cause, self.name, line) from None
