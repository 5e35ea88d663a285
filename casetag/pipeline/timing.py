"""What a passage's word times and changes of speaker say about its marks."""

from collections.abc import Sequence
from itertools import chain
from operator import ne

import numpy as np

from casetag.rewriting.marks import Tokens
from casetag.runtime.decoding import Scores
from casetag.runtime.model import Model
from casetag.runtime.pauses import with_pauses
from casetag.text.passages import Passage

#: With nothing learnt of it, a recogniser's change of speaker adds these log odds to a sentence end.
_CHANGE_OF_SPEAKER = 2.5


def with_times(model: Model, scores: Scores, passage: Passage, runs: Sequence[Tokens]) -> Scores:
    """The scores of the marks after a passage's tokens, corrected by what its segments know."""
    firsts, lasts, _, speakers, start_times, end_times = zip(*passage.segments, strict=True)
    has_turns, text = len(set(speakers)) > 1, passage.text
    # A cue's times say nothing of the pauses between its words.
    are_words = [" " not in text[first:last] for first, last in zip(firsts, lasts, strict=True)]
    has_times = model.reads_pauses and 2 * sum(are_words) > len(are_words)
    if not (has_times or has_turns):
        return scores
    offsets = np.fromiter(chain.from_iterable(chain.from_iterable(run.offsets for run in runs)), np.intp).reshape(-1, 2)
    opening = (np.searchsorted(firsts, offsets[:, 0], "right") - 1).clip(0)
    closing = (np.searchsorted(firsts, offsets[:, 1], "left") - 1).clip(0)
    changes = np.cumsum([False, *map(ne, speakers, speakers[1:])])
    turns = np.diff(changes[opening], prepend=changes[opening[0]]) > 0
    starts = np.where(are_words, np.array(start_times, float), np.nan)[opening]
    ends = np.where(are_words, np.array(end_times, float), np.nan)[closing]
    unheard = turns & np.isnan(starts) if has_times else turns
    if has_times:
        scores = with_pauses(model, scores, [form for run in runs for form in run.forms], starts, ends, turns)
    scores[np.flatnonzero(unheard) - 1, -2:] += _CHANGE_OF_SPEAKER
    return scores
