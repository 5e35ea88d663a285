"""What a model found in a piece of raw text."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from itertools import compress, count, islice, repeat
from operator import ne
from typing import TYPE_CHECKING, Any, NamedTuple

from casetag.errors import check_choice, require
from casetag.runtime.prediction import Prediction
from casetag.text.edits import Edit, apply, settle
from casetag.text.passages import Passage
from casetag.text.sentence import Sentence
from casetag.text.spans import OUTSIDE, to_spans
from casetag.text.tokenizer import Offsets

if TYPE_CHECKING:
    import pandas

_TOKEN_COLUMNS = ("upos", "xpos", "ner", "truecased")
_NOTHING = repeat(None)
_COLOURS = {"PER": "#cfe3ff", "LOC": "#cdeccf", "ORG": "#ffe0b3"}


# Not frozen, which would make building the tokens a tenth of all the time that a document takes.
@dataclass(slots=True)
class Token:
    """`text` is `document.text[start:end]`. What the model does not predict is `None`.

    `confidence` is the probability of the model's first answer, the tag for a model that has one; `confidences`
    has one for each answer, by name.
    """

    text: str
    start: int
    end: int
    upos: str | None
    xpos: str | None
    ner: str | None
    truecased: str | None
    confidence: float | None
    _answers: Mapping[str, Prediction] = field(repr=False, compare=False)
    _at: int = field(repr=False, compare=False)

    # Made on request: a dictionary for every token would take a tenth of the time too.
    @property
    def confidences(self) -> dict[str, float]:
        return {name: found.confidence[self._at] for name, found in self._answers.items() if found.confidence}


@dataclass(frozen=True, slots=True)
class Entity:
    """`text` is `document.text[start:end]`, as typed. `confidence` is that of its least sure token.

    `value` is what an amount, a date or a time comes to, such as `1200 USD` or `2021-03-03`.
    """

    text: str
    label: str
    start: int
    end: int
    confidence: float | None
    value: str | None = None


class TaggedSentence(NamedTuple):
    """What the model found in one sentence.

    Attributes:
        offsets: Where each token is.
        words: Each token as it was typed.
        columns: The answers for them, by name.
        marks: The missing marks, each after the offset at which it belongs.
        values: Those of its entities, each under the place of the entity's first token.
    """

    offsets: Sequence[Offsets]
    words: Sequence[str]
    columns: Mapping[str, Prediction]
    marks: Sequence[tuple[int, str]] = ()
    values: Mapping[int, str] = {}

    def tokens(self) -> Iterator[Token]:
        # Column by column, which is quicker than a loop over the tokens.
        columns, (starts, ends) = self.columns, zip(*self.offsets, strict=True)
        answers = [columns[name].labels if name in columns else _NOTHING for name in _TOKEN_COLUMNS]
        confidence = next(iter(columns.values())).confidence if columns else None
        return map(Token, self.words, starts, ends, *answers, confidence or _NOTHING, repeat(columns), count())

    def entities(self, text: str) -> list[Entity]:
        """Its entities, given the document's text."""
        entities = []
        if (found := self.columns.get("ner")) and found.labels.count(OUTSIDE) < len(found.labels):
            for label, first, after in to_spans(found.labels):
                start, end = self.offsets[first][0], self.offsets[after - 1][1]
                confidence = min(found.confidence[first:after]) if found.confidence else None
                entities.append(Entity(text[start:end], label, start, end, confidence, self.values.get(first)))
        return entities

    def edits(self, *, with_marks: bool) -> list[Edit]:
        """An edit for each token that gains or loses a capital or, `with_marks`, gains a mark."""
        if not (found := self.columns.get("truecased")):
            return []
        changed = compress(zip(self.offsets, found.labels, strict=True), map(ne, self.words, found.labels))
        recased = [Edit(start, end, word) for (start, end), word in changed]
        if not (with_marks and self.marks):
            return recased
        edits = {edit.end: edit for edit in recased}
        for end, mark in self.marks:
            at = bisect_left(self.offsets, (end,)) - 1
            edits[end] = Edit(self.offsets[at][0], end, found.labels[at], mark)
        return sorted(edits.values())

    def moved(self, shift: int) -> "TaggedSentence":
        """The same sentence, further on in a longer text."""
        offsets = [(start + shift, end + shift) for start, end in self.offsets]
        return self._replace(offsets=offsets, marks=[(offset + shift, mark) for offset, mark in self.marks])


_TOKEN_FIELDS = ("text", "start", "end", *_TOKEN_COLUMNS, "confidence")


def _as_json(items: Iterable[Token | Entity], names: Sequence[str]) -> list[dict[str, Any]]:
    # `dataclasses.asdict` deep-copies each value, and takes about as long as tagging.
    return [{name: getattr(item, name) for name in names} for item in items]


class Document:
    """A text with its tokens, entities and capitals. Iterating over it gives the tokens.

    Args:
        text: The raw text, which every offset points into.
        tagged: Its sentences.
        passage: The passage whose text this is, with its speakers and times.
        labels: The edits to what is in no token: the capitals of its speakers' names.
        foreign: The language that it is in, if it was left as it is for that reason. It then has no sentences.

    Example:
        >>> document = casetag.load("en")("met sarah in austin")
        >>> document.truecased, [entity.label for entity in document.entities]
        ('Met Sarah in Austin', ['PER', 'LOC'])
    """

    def __init__(
        self,
        text: str,
        tagged: Sequence[TaggedSentence],
        *,
        passage: Passage | None = None,
        labels: Sequence[Edit] = (),
        foreign: str | None = None,
    ) -> None:
        self.text, self.tagged, self.labels, self.foreign = text, tagged, labels, foreign
        self.passage = passage or Passage(text)
        #: What takes the place of its capitals and marks, if it was polished or its marks are written another way.
        self.polished: list[Edit] | None = None

    @classmethod
    def joined(cls, documents: Sequence["Document"]) -> "Document":
        """One document for the passages of a text, whose texts join up to it."""
        if len(documents) == 1:
            return documents[0]
        tagged, labels, polished, shift = list[TaggedSentence](), list[Edit](), list[Edit](), 0
        for document in documents:
            tagged += (sentence.moved(shift) for sentence in document.tagged)
            for moved, edits in (labels, document.labels), (polished, document.polished or ()):
                moved += (Edit(start + shift, end + shift, words, mark) for start, end, words, mark in edits)
            shift += len(document.text)
        whole = cls("".join(document.text for document in documents), tagged, labels=labels)
        if any(document.polished is not None for document in documents):
            whole.polished = polished
        return whole

    @cached_property
    def sentences(self) -> list[list[Token]]:
        """The tokens of each sentence."""
        remaining = iter(self.tokens)
        return [list(islice(remaining, len(sentence.offsets))) for sentence in self.tagged]

    @cached_property
    def tokens(self) -> list[Token]:
        """Every token, in order."""
        tokens: list[Token] = []
        for sentence in self.tagged:
            tokens += sentence.tokens()
        return tokens

    @cached_property
    def entities(self) -> list[Entity]:
        """Every entity, in order; none for a model that has no NER head."""
        return [entity for sentence in self.tagged for entity in sentence.entities(self.text)]

    def token_edits(self, *, with_marks: bool) -> list[Edit]:
        """The edits that change no word: its capitals and, `with_marks`, the marks that were asked for."""
        edits = [edit for sentence in self.tagged for edit in sentence.edits(with_marks=with_marks)]
        return settle([*self.labels, *edits]) if self.labels else edits

    @cached_property
    def _capitals_and_marks(self) -> list[Edit]:
        return self.token_edits(with_marks=True)

    @property
    def edits(self) -> list[Edit]:
        """Every change that was asked for, in order: capitals, and any marks, digits and dropped fillers."""
        return self._capitals_and_marks if self.polished is None else self.polished

    @property
    def edited(self) -> str:
        """The text with its `edits` made."""
        return apply(self.text, self.edits)

    @cached_property
    def truecased(self) -> str:
        """The same text with only letter case changed; unchanged by a model that has no truecasing head."""
        return apply(self.text, self.token_edits(with_marks=False))

    def to_frame(self, rows: str = "tokens") -> "pandas.DataFrame":
        """A pandas table with a row for each of the `"tokens"` or the `"entities"`, numbered by sentence from 0."""
        check_choice("rows", rows, ("tokens", "entities"))
        require("pandas")
        import pandas

        entities: Iterable[Sequence[Token | Entity]] = (sentence.entities(self.text) for sentence in self.tagged)
        items = self.sentences if rows == "tokens" else entities
        names = _TOKEN_FIELDS if rows == "tokens" else Entity.__slots__
        cells = [[at, *(getattr(item, name) for name in names)] for at, found in enumerate(items) for item in found]
        return pandas.DataFrame(cells, columns=["sentence", *names])

    def to_sentences(self) -> list[Sentence]:
        """The sentences with a column for each answer, as the corpus writers take them."""
        return [
            Sentence(
                sentence.words,
                columns={name: found.labels for name, found in sentence.columns.items()},
            )
            for sentence in self.tagged
        ]

    def to_json(self) -> dict[str, Any]:
        """Everything as plain lists and dictionaries."""
        return {
            "text": self.text,
            "truecased": self.truecased,
            "entities": _as_json(self.entities, Entity.__slots__),
            "tokens": _as_json(self.tokens, (*_TOKEN_FIELDS, "confidences")),
            "sentences": [[sentence.offsets[0][0], sentence.offsets[-1][1]] for sentence in self.tagged],
        }

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def __repr__(self) -> str:
        return f"Document({self.truecased!r})"

    def _repr_html_(self) -> str:
        """What Jupyter draws: the text with its entities marked."""
        parts: list[str] = []
        done = 0
        for entity in self.entities:
            style = (
                f"background:{_COLOURS.get(entity.label, '#e4e0f3')};color:#111;padding:.15em .3em;border-radius:.3em"
            )
            words, label = escape(self.truecased[entity.start : entity.end]), escape(entity.label)
            parts += (
                escape(self.truecased[done : entity.start]),
                f'<mark style="{style}">{words} <sub>{label}</sub></mark>',
            )
            done = entity.end
        return f'<div style="line-height:2;white-space:pre-wrap">{"".join(parts)}{escape(self.truecased[done:])}</div>'
