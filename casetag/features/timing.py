"""What word times say about marks: the pause after each word, how slowly it was said, and a change of speaker."""

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from casetag.corpora.speech import END, SPEAKER, START
from casetag.errors import InputError
from casetag.features.shapes import Shapes
from casetag.text.marks import is_mark
from casetag.text.sentence import Sentence

#: The name of the network's optional input.
TIMING = "timing"
#: The first is 1 where the times bear on the mark after a token, and 0 elsewhere. With no times, all are 0.
FEATURES = 7
TIMING_SHAPE: Shapes = {TIMING: ((None, None, FEATURES), "float32")}

_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.02, 3.0
#: Typical of English speech. They only centre the features.
_SECONDS_A_WORD, _SECONDS_A_LETTER = 0.25, 0.055
#: So many words in a row that last equally long, to a rounded hundredth of a second, were not timed by ear.
_EVEN_WORDS, _ROUNDING = 4, 0.0105


def _is_made_up(durations: NDArray[np.float64], letters: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which words' times were spread over a cue by a program: evenly, or by their letters with or without a space."""
    made_up, run = np.zeros(len(durations), bool), np.ones(_EVEN_WORDS)
    if len(durations) < _EVEN_WORDS:
        return made_up
    for size in np.ones_like(letters), letters, letters + 1:
        as_before = np.abs(np.diff(durations / size)) * np.minimum(size[1:], size[:-1]) <= _ROUNDING
        opens_run = np.convolve(as_before, run[1:], "valid") == _EVEN_WORDS - 1
        made_up |= np.convolve(opens_run, run) > 0
    return made_up


def timing_features(
    tokens: Sequence[str], starts: ArrayLike, ends: ArrayLike, turns: ArrayLike | None = None
) -> NDArray[np.float32]:
    """The features of consecutive tokens, (tokens, FEATURES).

    Args:
        tokens: Words and any marks. All the tokens of one written word have that word's times.
        starts: In seconds, with NaN for unknown.
        ends: The same.
        turns: Whether a recogniser changed the speaker at each token.
    """
    features = np.zeros((len(tokens), FEATURES), np.float32)
    is_spoken = ~np.fromiter(map(is_mark, tokens), bool, len(tokens))
    if not len(spoken := np.flatnonzero(is_spoken)):
        return features
    start, end = (np.asarray(times, np.float64)[spoken] for times in (starts, ends))
    start, end = (np.where(np.isfinite(times), times, nan) for times in (start, end))
    firsts = np.flatnonzero(np.r_[True, (start[1:] != start[:-1]) | (end[1:] != end[:-1])])
    lasts = spoken[np.r_[firsts[1:], len(spoken)] - 1]
    letters = np.add.reduceat(np.fromiter(map(len, tokens), np.float64, len(tokens))[spoken], firsts).clip(1)
    start, end = start[firsts], end[firsts]
    is_timed = (end >= start) & ~_is_made_up(end - start, letters)
    has_gap = is_timed & np.r_[is_timed[1:], False]
    gaps = np.where(has_gap, np.r_[start[1:], nan] - end, 0).clip(0, _LONGEST_SECONDS)
    durations = np.where(is_timed, end - start, 0).clip(_SHORTEST_SECONDS, _LONGEST_SECONDS)
    changes = np.zeros(len(tokens), bool) if turns is None else np.asarray(turns, bool)
    columns: list[NDArray[Any]] = [
        # A word that has its mark already needs no other.
        has_gap & np.r_[is_spoken[1:], True][lasts],
        is_timed,
        gaps > _ROUNDING,
        np.log1p(gaps / _SECONDS_A_LETTER) / 2,
        np.log(durations / _SECONDS_A_WORD),
        np.log(durations / (letters + 1) / _SECONDS_A_LETTER),
        np.r_[changes[spoken[firsts[1:]]], False],
    ]
    features[lasts] = np.column_stack(columns) * is_timed[:, None]
    return features


def has_times(sentence: Sentence) -> bool:
    """Whether a sentence has the columns `start` and `end`."""
    return START in sentence.columns and END in sentence.columns


def sentence_timing(sentence: Sentence) -> NDArray[np.float32]:
    """`timing_features` from a sentence's columns `start`, `end` and, if it has one, `speaker`."""
    if not has_times(sentence):
        return np.zeros((len(sentence), FEATURES), np.float32)
    try:
        starts, ends = ([float(time or nan) for time in sentence.columns[name]] for name in (START, END))
    except ValueError as error:
        raise InputError(f"the columns {START} and {END} hold seconds, such as 3.25, or nothing ({error})") from None
    turns, latest = [], ""
    for speaker in sentence.columns.get(SPEAKER) or [""] * len(sentence):
        turns.append(bool(speaker and latest and speaker != latest))
        latest = speaker or latest
    return timing_features(sentence.tokens, starts, ends, turns)
