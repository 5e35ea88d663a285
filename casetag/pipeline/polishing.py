"""The last step of `polish`: corrections, dropped fillers and written forms join a passage's capitals and marks."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from operator import attrgetter

from casetag.languages import Language
from casetag.rewriting.draft import Draft
from casetag.rewriting.fillers import drop_fillers
from casetag.rewriting.marks import Tokens
from casetag.rewriting.word_list import WordList
from casetag.rewriting.written.scanning import write_forms
from casetag.text import casing
from casetag.text.edits import Edit
from casetag.text.passages import Passage

#: What the later rules read in place of a correction: an ordinary word, which none of them changes.
_CORRECTED = "corrected"


def draft_of(passage: Passage, prose: str, runs: Sequence[Tokens], language: Language, edits: Iterable[Edit]) -> Draft:
    """A draft in which no words merge across a change of speaker, or across what is not speech, such as markup.

    Args:
        passage: With its speakers.
        prose: Its text as it was tokenised, in which all that is not speech is blank.
        runs: Its tokens.
        language: The model's.
        edits: Its capitals and marks.
    """
    text, breaks = passage.text, set[int]()
    offsets = list(chain.from_iterable(run.offsets for run in runs))
    if prose != text:
        breaks = {at for at, ((_, end), (start, _)) in enumerate(pairwise(offsets), 1) if text[end:start].strip()}
    if len(set(map(attrgetter("speaker"), passage.segments))) > 1:
        changes = (after.start for before, after in pairwise(passage.segments) if before.speaker != after.speaker)
        breaks.update(bisect_left(offsets, (start,)) for start in changes)
    forms = list(chain.from_iterable(run.forms for run in runs))
    return Draft(text, offsets, forms, language, edits, sorted(breaks - {0, len(offsets)}))


def polished(draft: Draft, words: WordList, *, keep_fillers: bool, keep_number_words: bool) -> list[Edit]:
    """Every edit of a passage, settled. Each step reads what the one before it left: `twenty uh five` is 25."""
    for start, end, meant in words.corrections(draft.words):
        needs_capital = draft.opens_sentence(start) and not casing.has_capital(meant)
        draft.write(start, end, casing.title(meant) if needs_capital else meant)
        draft.words[start] = _CORRECTED
    draft.compact()
    if draft.language.spoken and not keep_fillers:
        drop_fillers(draft)
    if draft.language.spoken and not keep_number_words:
        write_forms(draft)
    return draft.edits()
