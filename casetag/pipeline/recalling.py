"""A name that the model is sure of in one place of a passage makes the same word likelier to be one in the others."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, chain

import numpy as np

from casetag.runtime.decoding import Scores, softmax
from casetag.runtime.labels import Output

_NAMES = ("PER", "ORG", "LOC")
#: From this probability a word is sure. Its other mentions gain up to these log odds, which settle only close cases.
_SURE, _GAIN = 0.8, 2.0


@cache
def _of_each_type(labels: tuple[str, ...]) -> Scores:
    """(types, labels), with 1 where a label is of that type."""
    return np.array([[label[2:] == kind for label in labels] for kind in _NAMES], np.float32)


def recall_names(scores: Scores, output: Output, passages: Sequence[Sequence[Sequence[str]]]) -> None:
    """Raise an entity head's scores, by the share of a word's other mentions in its passage that are sure.

    Args:
        scores: For all the tokens of `passages`, laid end to end. They are changed in place.
        output: The head.
        passages: Each one's runs of tokens.
    """
    types, named = _of_each_type(output.labels), np.flatnonzero(scores.argmax(axis=1))
    places, kinds = np.nonzero(softmax(scores[named]) @ types.T > _SURE)
    starts = list(accumulate((sum(map(len, runs)) for runs in passages), initial=0))
    owners = np.searchsorted(starts, named[places], side="right") - 1
    sure_in: dict[int, dict[int, int]] = defaultdict(dict)
    for owner, row, kind in zip(owners.tolist(), named[places].tolist(), kinds.tolist(), strict=True):
        sure_in[owner][row] = kind
    for owner, sure in sure_in.items():
        words, first = list(chain.from_iterable(passages[owner])), starts[owner]
        mentions: dict[str, list[int]] = {words[row - first]: [] for row in sure}
        for row, word in enumerate(words, first):
            if word in mentions:
                mentions[word].append(row)
        for rows in (rows for rows in mentions.values() if len(rows) > 1):
            for kind, count in Counter(sure[row] for row in rows if row in sure).items():
                others = np.array([count - (sure.get(row) == kind) for row in rows], np.float32)
                scores[rows] += _GAIN * np.sqrt(others / (len(rows) - 1))[:, None] * types[kind]
