"""The spaCy component `casetag`, which spaCy finds by its entry point.

Example:
    >>> nlp = spacy.blank("en")
    >>> nlp.add_pipe("casetag", config={"model": "en"})
    >>> doc = nlp("met sarah in austin")
    >>> doc._.truecased, doc.ents, doc[0].tag_
    ('Met Sarah in Austin', (sarah, austin), 'VBD')
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans, minibatch

# spaCy imports this module for every pipeline, with or without the component, so the rest of casetag waits for a call.
import casetag
from casetag.zoo.shipped import SHIPPED

_MODEL_FOLDER = "model"


def _truecased(part: Token | Span) -> str | None:
    """Recasing moves no character, so a part's offsets hold in the recased text."""
    text, start = part.doc._.truecased, part.idx if isinstance(part, Token) else part.start_char
    return None if text is None else text[start : start + len(part.text)]


def _set_tags(doc: Doc, ours: Sequence["casetag.Token"]) -> None:
    """Each of spaCy's tokens gets the tags of the one of ours that covers most of it."""
    starts, ends = [token.start for token in ours], [token.end for token in ours]
    for token in doc:
        start, end = token.idx, token.idx + len(token)
        overlapping = ours[bisect_right(ends, start) : bisect_left(starts, end)]
        best = max(overlapping, key=lambda one: min(one.end, end) - max(one.start, start), default=None)
        upos, xpos = (best.upos, best.xpos) if best else ("SPACE", "_SP") if token.is_space else ("X", "XX")
        token.tag_ = xpos or upos or ""
        # A user's model may have any labels, and spaCy refuses all but the universal ones here.
        if upos in UNIVERSAL_TAGS:
            token.pos_ = upos


def _set_sentence_starts(doc: Doc, found: "casetag.Document") -> None:
    offsets = [token.idx for token in doc]
    # A sentence that begins inside one of spaCy's tokens begins after it.
    firsts = {0, *(bisect_left(offsets, sentence[0].start) for sentence in found.sentences[1:])}
    # Token by token, spaCy would search the whole document for a parse each time.
    doc.from_array(["SENT_START"], np.array([1 if at in firsts else -1 for at in range(len(doc))]).astype("uint64"))


def _set_entities(doc: Doc, found: "casetag.Document") -> None:
    spans = [doc.char_span(one.start, one.end, one.label, alignment_mode="expand") for one in found.entities]
    # Two entities may have grown into the same token.
    doc.set_ents(filter_spans(filter(None, spans)))


class Component:
    """Tags a `Doc`'s text as casetag does, and sets the answers on spaCy's own tokens.

    It replaces the tags and entities that the model has heads for, sets sentence starts unless the `Doc` is parsed,
    and fills `._.truecased` of the `Doc`, its spans and its tokens.

    Args:
        model: A zoo name or a model folder. It is loaded at the first call.
        entities: "names", or "all" for dates, amounts and the other types too.
        words: Words and phrases that are always spelt as given, as in `Tagger.with_words`.
        keep_capitals: Whether the capitals of a line in mixed case stay.
    """

    def __init__(
        self, model: str, *, entities: str = "names", words: Sequence[str] = (), keep_capitals: bool = True
    ) -> None:
        self.model = model if model in SHIPPED else str(Path(model).absolute())
        self.entities, self.words, self.keep_capitals = entities, words, keep_capitals
        Doc.set_extension("truecased", default=None, force=True)
        for part in (Span, Token):
            part.set_extension("truecased", getter=_truecased, force=True)

    # Not at once: a saved pipeline's config may name a folder that is gone, and `from_disk` then gives the copy.
    @cached_property
    def tagger(self) -> "casetag.Tagger":
        """The loaded model."""
        tagger = casetag.load(self.model, entities=self.entities)
        return tagger.with_words(self.words) if self.words else tagger

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        """Annotate many documents, a batch at a time."""
        for batch in minibatch(docs, batch_size):
            found = self.tagger.pipe([doc.text for doc in batch], keep_capitals=self.keep_capitals, confidence=False)
            yield from map(self.set_annotations, batch, found)

    def set_annotations(self, doc: Doc, found: "casetag.Document") -> Doc:
        """Copy what casetag found in `doc.text` to `doc`."""
        columns = self.tagger.columns
        if "upos" in columns or "xpos" in columns:
            _set_tags(doc, found.tokens)
        if "ner" in columns:
            _set_entities(doc, found)
        if not doc.has_annotation("DEP"):
            _set_sentence_starts(doc, found)
        if "truecased" in columns:
            doc._.truecased = found.truecased
        return doc

    def to_disk(self, path: str | Path, **_: Any) -> None:
        """Copy a user's own model into the saved pipeline. A zoo model is saved as its name."""
        if self.model not in SHIPPED:
            casetag.load(self.model).save(Path(path, _MODEL_FOLDER))

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        """Use the model that `to_disk` copied, if it did."""
        if Path(path, _MODEL_FOLDER).exists():
            self.model = str(Path(path, _MODEL_FOLDER).absolute())
            vars(self).pop("tagger", None)
        return self

    def __getstate__(self) -> dict[str, Any]:
        # Each process of `nlp.pipe(n_process=...)` loads the model for itself.
        return {name: value for name, value in vars(self).items() if name != "tagger"}


@Language.factory(  # type: ignore[untyped-decorator]
    "casetag",
    default_config={"model": "en", "entities": "names", "words": [], "keep_capitals": True},
    assigns=["token.tag", "token.pos", "token.is_sent_start", "doc.ents", "doc._.truecased"],
)
def make_component(
    nlp: Language, name: str, model: str, entities: str, words: list[str], keep_capitals: bool
) -> Component:
    """The factory behind `nlp.add_pipe("casetag", config={...})`. `Component` describes the settings."""
    return Component(model, entities=entities, words=words, keep_capitals=keep_capitals)
