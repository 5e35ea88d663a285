"""The spaCy component `casetag`, which spaCy finds by its entry point.

Example:
    >>> nlp = spacy.blank("en")
    >>> nlp.add_pipe("casetag", config={"model": "en"})
    >>> doc = nlp("met sarah in austin")
    >>> doc._.truecased, doc.ents, doc[0].tag_
    ('Met Sarah in Austin', (sarah, austin), 'VBD')
"""

import io
import logging
import os
import shutil
import weakref
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span, Token
from spacy.training import Example
from spacy.util import filter_spans, minibatch

# spaCy imports this module for every pipeline, with or without the component, so the rest of casetag waits for a call.
import casetag
from casetag.errors import LanguageError
from casetag.zoo.shipped import SHIPPED

logger = logging.getLogger(__name__)

_MODEL_FOLDER = "model"
#: The values of `Token.ent_iob` for a token inside an entity and for its first, which also marks a blocked token.
_INSIDE, _BEGINS = 1, 3


def _truecased(part: Token | Span) -> str | None:
    """Recasing moves no character, so a part's offsets hold in the recased text."""
    text, start = part.doc._.truecased, part.idx if isinstance(part, Token) else part.start_char
    return None if text is None else text[start : start + len(part.text)]


def _add_extensions() -> None:
    for name in ("truecased", "polished"):
        Doc.set_extension(name, default=None, force=True)
    for part in (Span, Token):
        part.set_extension("truecased", getter=_truecased, force=True)


def _remove(folder: str, owner: int) -> None:
    # A forked worker that ends must leave its parent the files.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def _set_tags(doc: Doc, ours: Sequence["casetag.Token"], *, overwrite: bool) -> None:
    """Each of spaCy's tokens gets the tags of the one of ours that covers most of it."""
    starts, ends = [token.start for token in ours], [token.end for token in ours]
    for token in doc:
        start, end = token.idx, token.idx + len(token)
        overlapping = ours[bisect_right(ends, start) : bisect_left(starts, end)]
        best = max(overlapping, key=lambda one: min(one.end, end) - max(one.start, start), default=None)
        upos, xpos = (best.upos, best.xpos) if best else ("SPACE", "_SP") if token.is_space else ("X", "XX")
        if overwrite or not token.tag:
            token.tag_ = xpos or upos or ""
        # A user's model may have any labels, and spaCy refuses all but the universal ones here.
        if upos in UNIVERSAL_TAGS and (overwrite or not token.pos):
            token.pos_ = upos


def _set_sentence_starts(doc: Doc, found: "casetag.Document", *, overwrite: bool) -> None:
    offsets = [token.idx for token in doc]
    # A sentence that begins inside one of spaCy's tokens begins after it.
    firsts = {0, *(bisect_left(offsets, sentence[0].start) for sentence in found.sentences[1:])}
    ours = np.array([1 if token.i in firsts and token.ent_iob != _INSIDE else -1 for token in doc]).astype("uint64")
    preset = doc.to_array("SENT_START")
    # Token by token, spaCy would search the whole document for a parse each time.
    doc.from_array(["SENT_START"], ours if overwrite else np.where(preset, preset, ours))


def _set_entities(doc: Doc, found: "casetag.Document", *, overwrite: bool) -> None:
    taken = {token.i for token in doc if token.ent_iob in (_INSIDE, _BEGINS) and not overwrite}
    spans = [doc.char_span(one.start, one.end, one.label, alignment_mode="expand") for one in found.entities]
    # Two entities may have grown into the same token.
    new = filter_spans(span for span in spans if span and taken.isdisjoint(range(span.start, span.end)))
    taken.update(token.i for span in new for token in span)
    doc.set_ents(new, outside=[doc[at : at + 1] for at in range(len(doc)) if at not in taken], default="unmodified")


class Component:
    """Tags a `Doc`'s text as casetag does, and sets the answers on spaCy's own tokens.

    It sets the tags and entities that the model has heads for, and sentence starts unless the `Doc` is parsed, and
    fills `._.truecased` of the `Doc`, its spans and its tokens.

    Args:
        model: A zoo name or a model folder. It is loaded at the first call.
        entities: "names", or "all" for dates, amounts and the other types too.
        words: Words and phrases that are always spelt as given, as in `Tagger.with_words`.
        keep_capitals: Whether the capitals of a line in mixed case stay.
        lines: Whether each line is an utterance, and `paragraphs` whether lines run on. By default the text decides.
        polish: Whether to fill `doc._.polished` with what `Tagger.polish` gives. A foreign text stays as it is.
        overwrite: Whether to replace the tags, entities and sentence starts that the `Doc` already has.
    """

    def __init__(
        self,
        model: str,
        *,
        entities: str = "names",
        words: Sequence[str] = (),
        keep_capitals: bool = True,
        lines: bool = False,
        paragraphs: bool = False,
        polish: bool = False,
        overwrite: bool = False,
    ) -> None:
        self.model = model if model in SHIPPED else str(Path(model).absolute())
        self.entities, self.words, self.keep_capitals, self.overwrite = entities, words, keep_capitals, overwrite
        self.lines, self.paragraphs, self.polish = lines, paragraphs, polish
        _add_extensions()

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
        options: dict[str, Any] = {
            "keep_capitals": self.keep_capitals,
            "lines": self.lines,
            "paragraphs": self.paragraphs,
        }
        for batch in minibatch(docs, batch_size):
            texts = [doc.text for doc in batch]
            for doc in batch if self.polish else ():
                try:
                    doc._.polished = self.tagger.polish(doc.text, **options)
                except LanguageError as error:
                    logger.warning("a text was left unpolished: %s", error)
                    doc._.polished = doc.text
            found = self.tagger.pipe(texts, confidence=False, **options)
            yield from map(self.set_annotations, batch, found)

    def set_annotations(self, doc: Doc, found: "casetag.Document") -> Doc:
        """Copy what casetag found in `doc.text` to `doc`."""
        columns = self.tagger.columns
        if "upos" in columns or "xpos" in columns:
            _set_tags(doc, found.tokens, overwrite=self.overwrite)
        if "ner" in columns:
            _set_entities(doc, found, overwrite=self.overwrite)
        if not doc.has_annotation("DEP"):
            _set_sentence_starts(doc, found, overwrite=self.overwrite)
        if "truecased" in columns:
            doc._.truecased = found.truecased
        return doc

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """For `nlp.evaluate`: the scores of spaCy's own tagger, sentence recogniser and entity recogniser."""
        examples, columns = list(examples), self.tagger.columns
        scores: dict[str, Any] = Scorer.score_spans(
            examples, "sents", has_annotation=lambda doc: doc.has_annotation("SENT_START")
        )
        del scores["sents_per_type"]
        if "upos" in columns or "xpos" in columns:
            scores |= Scorer.score_token_attr(examples, "tag") | Scorer.score_token_attr(examples, "pos")
        if "ner" in columns:
            scores |= get_ner_prf(examples)
        return scores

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

    def to_bytes(self, **_: Any) -> bytes:
        """What `to_disk` writes, as a zip archive."""
        archive = io.BytesIO()
        with TemporaryDirectory() as folder, zipfile.ZipFile(archive, "w") as opened:
            self.to_disk(folder)
            for file in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
                # An entry that is made by hand has a fixed date, so that the same model gives the same bytes.
                opened.writestr(zipfile.ZipInfo(file.relative_to(folder).as_posix()), file.read_bytes())
        return archive.getvalue()

    def from_bytes(self, content: bytes, **_: Any) -> Self:
        """Use the model that `to_bytes` holds, if it has one. Its files last as long as this component."""
        with zipfile.ZipFile(io.BytesIO(content)) as opened:
            if not opened.namelist():
                return self
            folder = mkdtemp(prefix="casetag-")
            weakref.finalize(self, _remove, folder, os.getpid())
            opened.extractall(folder)
        return self.from_disk(folder)

    def __getstate__(self) -> tuple[dict[str, Any], bytes]:
        return {name: value for name, value in vars(self).items() if name != "tagger"}, self.to_bytes()

    def __setstate__(self, state: tuple[dict[str, Any], bytes]) -> None:
        # Extensions belong to the process, and unpickling in a new one does not call `__init__`.
        _add_extensions()
        vars(self).update(state[0])
        self.from_bytes(state[1])


@Language.factory(  # type: ignore[untyped-decorator]
    "casetag",
    default_config={"model": "en", "entities": "names", "words": [], "keep_capitals": True}
    | dict.fromkeys(("lines", "paragraphs", "polish", "overwrite"), False),
    assigns=["token.tag", "token.pos", "token.is_sent_start", "doc.ents", "doc._.truecased"],
    default_score_weights={"tag_acc": 0.5, "ents_f": 0.5, "pos_acc": 0.0, "sents_f": 0.0, "ents_per_type": None},
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    entities: str,
    words: list[str],
    keep_capitals: bool,
    lines: bool,
    paragraphs: bool,
    polish: bool,
    overwrite: bool,
) -> Component:
    """The factory behind `nlp.add_pipe("casetag", config={...})`. `Component` describes the settings."""
    return Component(
        model,
        entities=entities,
        words=words,
        keep_capitals=keep_capitals,
        lines=lines,
        paragraphs=paragraphs,
        polish=polish,
        overwrite=overwrite,
    )
