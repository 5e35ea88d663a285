"""How a text writes its marks. A head chooses among four kinds, and its training text decides how each is written."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, Self

from casetag.errors import InputError
from casetag.text import casing
from casetag.text.marks import COMMAS, FULL_STOPS, OPENING_QUESTION, QUESTION_MARKS, is_unspaced

#: A script without spaces is read by character if it has this share of a text's tokens.
_UNSPACED_SHARE = 0.1


@dataclass(frozen=True)
class MarkStyle:
    """The marks of one text.

    Attributes:
        comma: Such as `,`, `，` or `،`.
        full_stop: Such as `.`, `。` or `।`.
        question: Such as `?`, `？` or `؟`.
        opening: What stands before a question, as `¿` does; usually nothing.
        question_words: Words that usually follow that mark, so that it can be put before the clause that asks.
        by_character: Whether a script without spaces, such as Chinese, is read a character at a time.

    Example:
        >>> MarkStyle().learn([["Ana", ",", "¿", "dónde", "estás", "?"]])
        MarkStyle(comma=',', full_stop='.', question='?', opening='¿', question_words=('dónde',), by_character=False)
    """

    comma: str = ","
    full_stop: str = "."
    question: str = "?"
    opening: str = ""
    question_words: tuple[str, ...] = ()
    by_character: bool = False

    def learn(self, sentences: Iterable[Sequence[str]]) -> "MarkStyle":
        """The style of well-written text. This one stands for any kind of mark that the text lacks."""
        counts, opened, unopened = Counter[str](), Counter[str](), Counter[str]()
        for tokens in sentences:
            counts.update(tokens)
            if OPENING_QUESTION in tokens:
                for before, word in pairwise([",", *tokens]):
                    if before in (OPENING_QUESTION, ",") and word.isalpha():
                        (unopened if before == "," else opened)[casing.fold(word)] += 1

        def commonest(marks: str, otherwise: str) -> str:
            return max(marks, key=counts.__getitem__) if any(counts[mark] for mark in marks) else otherwise

        questions = sum(counts[mark] for mark in QUESTION_MARKS)
        opening = OPENING_QUESTION * (2 * counts[OPENING_QUESTION] > questions) if questions else self.opening
        words = tuple(sorted(word for word in opened if opened[word] > unopened[word])) or self.question_words
        unspaced = sum(count for token, count in counts.items() if is_unspaced(token[:1]))
        return MarkStyle(
            commonest(COMMAS, self.comma),
            commonest(FULL_STOPS, self.full_stop),
            commonest(QUESTION_MARKS, self.question),
            opening,
            words if opening else (),
            self.by_character or unspaced > _UNSPACED_SHARE * counts.total(),
        )

    def written(self, mark: str) -> str:
        """How `,`, `.` or `?` is written."""
        return {",": self.comma, ".": self.full_stop, "?": self.question}.get(mark, mark)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        """What `to_json` gave. A model that was saved with none has the defaults."""
        style = cls(**{**saved, "question_words": tuple(saved.get("question_words", ()))})
        texts = style.comma, style.full_stop, style.question, style.opening, *style.question_words
        if not all(isinstance(text, str) for text in texts):
            raise InputError("the marks are not all text")
        return style
