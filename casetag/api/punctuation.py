"""The rules around a punctuation head: where a mark may go, and where run-on text is cut into sentences."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from casetag.runtime.decoding import Scores, share_of
from casetag.text.marks import MARKS, is_mark
from casetag.text.tokenizer import Offsets

_NONE, _COMMA, _PERIOD, _QUESTION = _MARKS = tuple(MARKS.values())
#: Text that ends in a stop, and has a mark in every so many tokens, was punctuated by its writer.
_TOKENS_TO_A_MARK = 40
#: Such text gains a mark only where the head is this sure.
_SURE = 0.9
_CLOSERS = "\"'”’»)]}"
#: What ends a token that a mark can follow, besides a letter or a digit.
_WORD_ENDS = "%+#°" + _CLOSERS


def _without_closers(forms: Sequence[str]) -> int:
    """How many tokens there are before the closing quotes and brackets."""
    return next((at for at in range(len(forms), 0, -1) if forms[at - 1].strip(_CLOSERS)), 0)


def _is_punctuated(forms: Sequence[str]) -> bool:
    last = forms[_without_closers(forms) - 1]
    if last[-1] not in ".!?…":
        return False
    return len(forms) <= _TOKENS_TO_A_MARK or len(forms) <= _TOKENS_TO_A_MARK * sum(map(is_mark, forms))


def _takes(mark: str, text: str, offsets: Sequence[Offsets], forms: Sequence[str], at: int) -> bool:
    """Whether a token ends a written word, and has no mark of its own on either side."""
    word, end = forms[at], offsets[at][1]
    if at + 1 < len(forms):
        following = forms[at + 1]
        if is_mark(following) or following[0] in "-–—" or not any(map(str.isspace, text[end : offsets[at + 1][0]])):
            return False
    if not word.strip(_CLOSERS):
        return at > 0 and offsets[at - 1][1] == offsets[at][0] and forms[at - 1][-1].isalnum()
    # An abbreviation's own full stop serves for the sentence too.
    return word[-1].isalnum() or word[-1] in _WORD_ENDS or (word[-1] == "." and not is_mark(word) and mark != _PERIOD)


def _last_word(forms: Sequence[str]) -> int | None:
    """Where the final stop belongs: before any emoji, and nowhere if the text ends in a mark or a dash."""
    for at in reversed(range(len(forms))):
        if is_mark(forms[at]) or forms[at][0] in "-–—":
            return None
        if forms[at][-1] in _WORD_ENDS or any(map(str.isalnum, forms[at])):
            return at
    return None


def choose_marks(
    text: str, offsets: Sequence[Offsets], forms: Sequence[str], scores: Scores, *, adding: bool
) -> dict[int, str]:
    """The marks that are missing from a passage, each under the place of the token that it follows.

    Args:
        text: The whole text, which `offsets` point into.
        offsets: The passage's tokens, as the tokenizer cut them. Its end is the end of a sentence.
        forms: Those tokens as the model read them.
        scores: The head's, (tokens, labels).
        adding: Whether the marks will be written. If they only cut sentences, a writer's own marks are trusted.
    """
    best = scores.argmax(axis=1)
    places = np.flatnonzero(best).tolist()
    if _is_punctuated(forms):
        places = list(compress(places, share_of(best, scores)[places] >= _SURE)) if adding and places else []
    chosen = {at: _MARKS[best[at]] for at in places}
    if (last := _last_word(forms)) is not None:
        chosen = {at: mark for at, mark in chosen.items() if at < last}
        chosen[last] = _QUESTION if scores[last, -1] > scores[last, -2] else _PERIOD
    return {at: mark for at, mark in chosen.items() if _takes(mark, text, offsets, forms, at)}


def sentence_ends(marks: dict[int, str], forms: Sequence[str]) -> list[int]:
    """The place after each sentence of a passage. What trails the last word stays with it."""
    last = _last_word(forms) if len(marks) > 1 or len(forms) - 1 not in marks else len(forms) - 1
    return [*(at + 1 for at, mark in marks.items() if mark != _COMMA and at != last), len(forms)]
