"""Text like that which the models meet, with no labels. It shows which of their units they can do without."""

import random

from casetag.runtime.batching import Batch
from casetag.text import casing, marks
from recipes.sources import unlabelled

#: So many thousand tokens of each corpus, and the share of them that runs on.
_CORPORA = {"earnings22": (90, 0.9), "rev16": (50, 0.9), "ud-en-ewt": (60, 0.35), "wiki": (50, 0.35)}
_PASSAGE_SENTENCES = 12


def sample() -> Batch:
    """Lowercased sentences and windows from the training sets."""
    draw, batch = random.Random(0), []
    for name, (thousands, run_on) in _CORPORA.items():
        text, wanted = unlabelled(name), 1000 * thousands
        while wanted > 0:
            start = draw.randrange(len(text) - _PASSAGE_SENTENCES)
            passage = text[start : start + _PASSAGE_SENTENCES]
            for example in marks.run_on(passage, seed=start) if draw.random() < run_on else passage:
                wanted -= len(example)
                batch.append(casing.fold_each(example.tokens))
    return batch
