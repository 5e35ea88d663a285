"""From raw text to annotated sentences: tokenise, score, cut run-on text, decode, and apply the rules."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

from casetag.api import inputs, labelling
from casetag.api.document import TaggedSentence
from casetag.api.punctuation import choose_marks, sentence_ends
from casetag.api.recasing import MixedCase
from casetag.process import collector_paused
from casetag.runtime.decoding import Scores
from casetag.runtime.labels import Output
from casetag.runtime.prediction import CONTEXT_UNITS, GROUP_UNITS, Prediction, run_on_window
from casetag.text import marks, markup
from casetag.text.tokenizer import LONGEST_SENTENCE, Offsets

if TYPE_CHECKING:
    from casetag.api.tagger import Tagger

#: A sentence, after the number of its text.
Numbered = tuple[int, TaggedSentence]


class Request(NamedTuple):
    """What a caller asks of a tagger; see `Tagger.pipe`."""

    outputs: Sequence[Output]
    keep_capitals: bool = True
    confidence: bool = False
    punctuate: bool = False
    paragraphs: bool = False


class _Passage(NamedTuple):
    """Tokens between two sentence ends that the text shows or, once it is cut, that the model finds."""

    number: int
    text: str
    prose: str
    keeps_capitals: bool
    offsets: list[Offsets]
    forms: list[str]
    marks: Sequence[tuple[int, str]] = ()


def annotate(tagger: "Tagger", texts: Sequence[str], request: Request) -> Iterator[Numbered]:
    """Each sentence with the number of its text. Only a few thousand tokens are held at a time."""
    groups = _groups(tagger, texts, request)
    while True:
        with collector_paused():
            tagged = next(groups, None)
        if tagged is None:
            return
        yield from tagged


def _groups(tagger: "Tagger", texts: Sequence[str], request: Request) -> Iterator[list[Numbered]]:
    batch: list[_Passage] = []
    carried: list[Offsets] = []
    held = 0
    for number, text in enumerate(texts):
        inputs.check_text(text)
        prose = markup.prose(text, tagger.recaser.language)
        is_mixed = MixedCase(prose)
        pieces = tagger.tokenizer.iter_sentences(prose, is_passage=True)
        for piece, following in pairwise(chain(pieces, [[]])):
            offsets, carried = carried + piece, []
            keeps = request.keep_capitals and is_mixed(offsets[0][0])
            batch.append(_Passage(number, text, prose, keeps, offsets, tagger.tokenizer.forms(prose, offsets)))
            held += len(offsets)
            if held >= GROUP_UNITS or len(piece) == LONGEST_SENTENCE:
                tagged, batch, held = _tag(tagger, batch, request), [], 0
                if tagger.can_punctuate and _runs_on(prose, piece, following):
                    carried = _take_unsettled(tagged, offsets)
                yield tagged
    if batch:
        yield _tag(tagger, batch, request)


def _runs_on(prose: str, piece: list[Offsets], following: list[Offsets]) -> bool:
    """Whether the tokenizer cut here only because it had seen no sentence end for so long."""
    if len(piece) < LONGEST_SENTENCE or not following or marks.is_mark(prose[slice(*piece[-1])]):
        return False
    return markup.BREAK not in (gap := prose[piece[-1][1] : following[0][0]]) and gap.count("\n") < 2


def _take_unsettled(tagged: list[Numbered], offsets: list[Offsets]) -> list[Offsets]:
    """Remove the last sentences, which were read without their sequel, and return their tokens to be read again."""
    count = 0
    for taken, (_, sentence) in enumerate(reversed(tagged), 1):
        count += len(sentence.offsets)
        if count > LONGEST_SENTENCE // 2:
            break
        if count >= CONTEXT_UNITS:
            del tagged[-taken:]
            return offsets[-count:]
    return []


def _tag(tagger: "Tagger", passages: list[_Passage], request: Request) -> list[Numbered]:
    marking = tagger.model.marks_output
    outputs = labelling.needed(tagger, request.outputs)
    scored = [*outputs, marking] if marking and marking not in outputs else outputs
    window = run_on_window(tagger.model)
    scores = labelling.score_tokens(tagger, [passage.forms for passage in passages], scored, window=window)
    if marking:
        passages = list(_cut(passages, scores[scored.index(marking)], adding=request.punctuate))
    batch = [passage.forms for passage in passages]
    found = labelling.answers(tagger, batch, request.outputs, scores[: len(outputs)], confidence=request.confidence)
    names = [output.column for output in request.outputs]
    recased = next((output.column for output in request.outputs if output.task.recases), None)
    tagged = []
    for passage, *predictions in zip(passages, *found, strict=True):
        columns = dict(zip(names, predictions, strict=True))
        if recased or request.punctuate:
            # With no head for capitals, a sentence still starts with one.
            guesses, confidence = columns[recased] if recased else (passage.forms, None)
            _, text, prose, keeps, offsets, forms, _ = passage
            words = tagger.recaser.sentence(prose, offsets, forms, guesses, keep_capitals=keeps, typed=text)
            columns[recased or "truecased"] = Prediction(words, confidence)
        tagged.append((passage.number, TaggedSentence(passage.offsets, columns, passage.marks)))
    return tagged


def _cut(passages: list[_Passage], scores: Scores, *, adding: bool) -> Iterator[_Passage]:
    """The passages in sentences, by the punctuation head's scores. With `adding`, each has its missing marks."""
    best = scores.argmax(axis=1).tolist()
    starts = accumulate((len(passage.forms) for passage in passages), initial=0)
    for passage, (first, last) in zip(passages, pairwise(starts), strict=True):
        # Most passages are one sentence: no word but the last is given more than a comma.
        if not adding and max(best[first : last - 1], default=0) <= 1:
            yield passage
            continue
        offsets, forms = passage.offsets, passage.forms
        missing = choose_marks(passage.prose, offsets, forms, scores[first:last], adding=adding)
        for start, end in pairwise([0, *sentence_ends(missing, forms)]):
            added = [(offsets[at][1], missing[at]) for at in range(start, end) if at in missing] if adding else ()
            yield passage._replace(offsets=offsets[start:end], forms=forms[start:end], marks=added)
