"""The baselines, by the method that a model's settings name."""

from collections.abc import Iterator, Sequence
from itertools import product

from casetag.baselines.base import Baseline
from casetag.baselines.crfsuite import Crfsuite
from casetag.baselines.indonesian.tagger import IndonesianRules
from casetag.baselines.lookup import Majority, Memo
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings

BASELINES: dict[str, type[Baseline]] = {
    "majority": Majority,
    "memo": Memo,
    "memo-frequent": Memo,
    "crfsuite": Crfsuite,
    "id-rules": IndonesianRules,
}


def candidates(settings: Settings, train: Sequence[Sentence]) -> Iterator[Baseline]:
    """The trained baselines among which the dev set chooses. Only CRFsuite has more than one."""
    if settings.method == "crfsuite":
        grid = settings.crfsuite
        for l2, window in product(grid.crfsuite_l2, grid.crfsuite_window):
            yield Crfsuite.fit(train, l2=l2, window=window, max_iterations=grid.crfsuite_iterations)
    elif settings.method == "majority":
        yield Majority.fit(train)
    elif settings.method == "id-rules":
        yield IndonesianRules.fit(train)
    else:
        yield Memo.fit(train, most_frequent=settings.method == "memo-frequent")
