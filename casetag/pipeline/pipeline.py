"""The one path from passages to documents: tokenise, score, cut into sentences, decode, and apply the rules."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from casetag.languages.detection import foreign_language
from casetag.pipeline.document import Document, TaggedSentence
from casetag.pipeline.labelling import Labeller
from casetag.pipeline.polishing import draft_of, polished
from casetag.pipeline.recalling import recall_names
from casetag.pipeline.styling import in_style
from casetag.pipeline.timing import with_times
from casetag.pipeline.values import with_values
from casetag.rewriting import capitals, marks
from casetag.rewriting.marks import Found, Tokens
from casetag.rewriting.names import with_hyphenated_names
from casetag.runtime.decoding import Scores, softmax
from casetag.runtime.labels import Output
from casetag.runtime.prediction import GROUP_UNITS, Prediction, run_on_window
from casetag.text import casing, markup
from casetag.text.edits import Edit
from casetag.text.mark_style import MarkStyle
from casetag.text.passages import Passage

#: In a sentence that its writer finished, a capital is added only at these log odds, or about 97%.
_SURE_OF_A_CAPITAL = 3.5
_USUAL_STYLE = MarkStyle()


@dataclass(frozen=True)
class Options:
    """What is asked of a pipeline.

    Attributes:
        outputs: The heads whose answers are wanted.
        keep_capitals: Whether capitals that were typed in a line of mixed case stay.
        confidence: Whether to compute each answer's probability.
        punctuate: Whether to add the missing marks.
        polish: Whether to do that, and also apply the word list's corrections, drop fillers and write digits.
        keep_fillers: Whether polishing leaves `um`, stutters and broken-off words.
        keep_number_words: Whether polishing leaves numbers, addresses and spelt-out letters as they were said.
        skip_foreign: Whether a passage that is clearly in another language than the model's is left as it is.
    """

    outputs: Sequence[Output]
    keep_capitals: bool = True
    confidence: bool = False
    punctuate: bool = False
    polish: bool = False
    keep_fillers: bool = False
    keep_number_words: bool = False
    skip_foreign: bool = False


class Progress(NamedTuple):
    """How far live text has come in a passage.

    Attributes:
        settled: The offset before which the marks are decided.
        marks: Those marks, under the offsets that they follow.
        is_open: Whether more words may follow, so that the last one gets no mark.
    """

    settled: int
    marks: Mapping[int, str]
    is_open: bool


class _Read(NamedTuple):
    """A passage, ready for the model.

    Attributes:
        prose: Its text at the same length, with what is not prose blank and its lines of capitals lowercased.
        runs: The tokens of that, cut where the text itself shows a sentence to end.
        forms: Each run as the model is given it.
        speakers: The labels that open its lines.
        foreign: The language that it is in, if it is to be left as it is.
    """

    passage: Passage
    prose: str
    runs: list[Tokens]
    forms: list[Sequence[str]]
    speakers: Sequence[re.Match[str]] = ()
    foreign: str | None = None


class Pipeline:
    """Turns passages into documents, a few thousand tokens at a time. A passage's answer never depends on another.

    Example:
        >>> pipeline = casetag.load("en").pipeline(punctuate=True)
        >>> [document.edited for document in pipeline.process([Passage("we met sarah")])]
        ['We met Sarah.']
    """

    def __init__(self, labeller: Labeller, options: Options) -> None:
        self.labeller, self.options, self.language = labeller, options, labeller.recaser.language
        self._marking, self._window = labeller.model.marks_output, run_on_window(labeller.model)
        self._recasing = next((output for output in options.outputs if output.task.recases), None)
        self._folds_shouting = labeller.model.settings.features.fold_shouting
        self._style = labeller.model.mark_style
        self._naming = next((output for output in options.outputs if output.column == "ner"), None)
        self._gives_values = bool(self._naming and labeller.further and self.language.spoken)

    def process(self, passages: Iterable[Passage], progress: Progress | None = None) -> Iterator[Document]:
        """A document for each passage. Live text is one passage, with its `progress`."""
        group, held = list[_Read](), 0
        for passage in passages:
            group.append(read := self._read(passage))
            held += 1 + sum(map(len, read.forms))
            if held >= GROUP_UNITS:
                yield from self._documents(group, progress)
                group, held = [], 0
        yield from self._documents(group, progress)

    def label(self, sentences: Sequence[Sequence[str]]) -> list[list[Prediction]]:
        """For each output, its answers for sentences that are given as tokens, and so are not cut again."""
        options = self.options
        return self.labeller.label(
            sentences, options.outputs, keep_capitals=options.keep_capitals, confidence=options.confidence
        )

    def end_chances(self, texts: Sequence[str]) -> list[dict[int, float]]:
        """The model's view of where sentences end, by which a reader cuts plain text; see `line_ends.EndChances`."""
        group = [self._read(Passage(text), check_language=False) for text in texts]
        chances: Iterator[float] = iter(())
        if self._marking:
            (scores,) = self.labeller.score(_batch(group), [self._marking], window=self._window)
            chances = iter(marks.end_chances(softmax(scores)).tolist())
        views: list[dict[int, float]] = [{} for _ in texts]
        for view, read in zip(views, group, strict=True):
            for run in read.runs:
                view.update(zip((end for _, end in run.offsets), chances, strict=False))
                view[run.offsets[-1][1]] = 1.0
        return views

    def _read(self, passage: Passage, *, check_language: bool = True) -> _Read:
        typed, speakers = markup.prose_and_speakers(passage.text, self.language)
        if passage.segments:
            typed = markup.blanked(typed, passage.gaps())
        if check_language and self.options.skip_foreign and (foreign := foreign_language(typed, self.language)):
            return _Read(passage, typed, [], [], foreign=foreign)
        tokenizer, has_capitals = self.labeller.tokenizer, casing.has_capital(typed)
        prose = capitals.quietened(typed) if has_capitals else typed
        sentences = tokenizer.iter_sentences(typed, is_passage=True, is_cut=not self._marking)
        if self._style.by_character:
            sentences = (marks.by_character(typed, offsets) for offsets in sentences)
        runs = [Tokens(passage.text, offsets, tokenizer.forms(prose, offsets)) for offsets in sentences]
        if self._marking and has_capitals:
            runs = [part for run in runs for part in marks.at_typed_starts(run, self.language)]
        if prose is typed or self._folds_shouting:
            return _Read(passage, prose, runs, [run.forms for run in runs], speakers)
        return _Read(passage, prose, runs, [tokenizer.forms(typed, run.offsets) for run in runs], speakers)

    def _documents(self, group: list[_Read], progress: Progress | None) -> Iterator[Document]:
        options, needed = self.options, self.labeller.needed(self.options.outputs)
        scored = [*needed, self._marking] if self._marking and self._marking not in needed else needed
        scores = self.labeller.score(_batch(group), scored, window=self._window)
        by_passage = self._sentences(group, scores[scored.index(self._marking)] if self._marking else None, progress)
        sentences = list(chain.from_iterable(by_passage))
        if self._recasing and options.keep_capitals:
            self._trust_writers(sentences, scores[scored.index(self._recasing)])
        if self._naming:
            recall_names(scores[scored.index(self._naming)], self._naming, [read.forms for read in group])
        batch = [sentence.tokens.forms for sentence in sentences]
        answers = self.labeller.answers(batch, options.outputs, scores[: len(needed)], confidence=options.confidence)
        names = [output.column for output in options.outputs]
        by_sentence = zip(*answers, strict=True) if answers else repeat(())
        columns = map(dict, map(zip, repeat(names), by_sentence))
        for read, found in zip(group, by_passage, strict=True):
            yield self._document(read, list(map(self._tagged, repeat(read), found, columns)))

    def _sentences(self, group: list[_Read], scores: Scores | None, progress: Progress | None) -> list[list[Found]]:
        """Each passage's sentences, by the punctuation head's scores if there is one."""
        if scores is None:
            return [[Found(run, (), marks.is_well_written(run.forms)) for run in read.runs] for read in group]
        sizes = (sum(map(len, read.forms)) for read in group)
        rows = list(pairwise(accumulate(sizes, initial=0)))
        for read, (first, last) in zip(group, rows, strict=True):
            if read.passage.segments and read.runs:
                scores[first:last] = with_times(self.labeller.model, scores[first:last], read.passage, read.runs)
        chances = softmax(scores)
        if progress:
            ends = [end for run in group[0].runs for _, end in run.offsets if end < progress.settled]
            chances[: len(ends)] = marks.certain([progress.marks.get(end, "") for end in ends])
        may_end = (scores.argmax(axis=1) > 1).tolist()
        by_passage: list[list[Found]] = [[] for _ in group]
        for found, read, (first, _) in zip(by_passage, group, rows, strict=True):
            for run in read.runs:
                last = first + len(run.forms)
                # Most runs are one sentence: no word but the last is given more than a comma.
                if self.options.punctuate or any(may_end[first : last - 1]):
                    stays_open = progress is not None and progress.is_open and run is read.runs[-1]
                    found += marks.sentences(run, chances[first:last], self.language, is_open=stays_open)
                else:
                    found.append(Found(run, (), marks.is_well_written(run.forms)))
                first = last
        return by_passage

    def _trust_writers(self, sentences: list[Found], scores: Scores) -> None:
        """Favour small letters, the first label of a truecasing head, in the sentences that are well written."""
        are_written = [sentence.is_well_written for sentence in sentences]
        if any(are_written) and self.labeller.model.settings.features.unit != "character":
            rows = np.repeat(are_written, [len(sentence.tokens.forms) for sentence in sentences])
            scores[rows, 0] += _SURE_OF_A_CAPITAL

    def _tagged(self, read: _Read, sentence: Found, columns: dict[str, Prediction]) -> TaggedSentence:
        text, offsets, forms = sentence.tokens
        is_plain = read.prose is text and self.labeller.tokenizer.are_forms([text[offsets[0][0] : offsets[-1][1]]])
        words = forms if is_plain else [text[start:end] for start, end in offsets]
        if "-" in forms and (found := columns.get("ner")):
            columns["ner"] = found._replace(labels=with_hyphenated_names(found.labels, sentence.tokens))
        if self._recasing or self.options.punctuate:
            name = self._recasing.column if self._recasing else "truecased"
            # With no head for capitals, a sentence still starts with one.
            guesses, confidence = columns[name] if self._recasing else (forms, None)
            keep = self.options.keep_capitals or not self._recasing
            recased = self.labeller.recaser.sentence(offsets, forms, guesses, keep_capitals=keep)
            if words != forms:
                recased = capitals.as_typed(recased, sentence.tokens, read.prose)
            columns[name] = Prediction(recased, confidence)
        return TaggedSentence(offsets, words, columns, sentence.marks if self.options.punctuate else ())

    def _document(self, read: _Read, tagged: list[TaggedSentence]) -> Document:
        options = self.options
        recases = read.speakers and (self._recasing or options.punctuate)
        labels = self.labeller.recaser.speakers(read.speakers) if recases else ()
        document = Document(read.passage.text, tagged, passage=read.passage, labels=labels, foreign=read.foreign)
        if options.polish or self._gives_values:
            self._finish(read, document)
        if options.punctuate and self._style != _USUAL_STYLE:
            document.polished = in_style(document, self._style)
        return document

    def _finish(self, read: _Read, document: Document) -> None:
        """Give a document's entities their values, and polish it."""
        options, tagged = self.options, list(document.tagged)
        draft = partial(draft_of, read.passage, read.prose, read.runs, self.language)
        words, edits = self.labeller.recaser.words, document.token_edits(with_marks=True)
        if self._gives_values and tagged:
            document.tagged = with_values(draft(edits if options.punctuate else _stopped(document)), tagged, words)
        if options.polish:
            keep = {"keep_fillers": options.keep_fillers, "keep_number_words": options.keep_number_words}
            document.polished = polished(draft(edits), words, **keep)


def _batch(group: list[_Read]) -> list[Sequence[str]]:
    return [forms for read in group for forms in read.forms]


def _stopped(document: Document) -> list[Edit]:
    """The capitals of a document that was not punctuated, with a full stop for each sentence end that the model saw."""
    sentences = (one._replace(marks=[(one.offsets[-1][1], ".")]) for one in document.tagged)
    return [edit for sentence in sentences for edit in sentence.edits(with_marks=True)]
