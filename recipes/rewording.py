"""New text for a teacher to label, made from old: a pupil that has seen its text many times learns more from this."""

import random
from collections import defaultdict
from collections.abc import Sequence

from casetag.text.sentence import Sentence

#: The Penn tags of nouns, adjectives, verbs and adverbs start so.
_OPEN_CLASSES = ("NN", "JJ", "VB", "RB")
#: The share of such words that change in a reworded example.
_CHANGED = 0.2


def reworded(text: Sequence[Sentence], share: float, *, seed: int) -> list[Sentence]:
    """In that share of the tagged examples, some words give way to others of their tag, and the labels go."""
    draw, words = random.Random(seed), defaultdict[str, list[str]](list)
    for example in text:
        for word, tag in zip(example.tokens, example.columns.get("xpos", ()), strict=False):
            if tag.startswith(_OPEN_CLASSES):
                words[tag].append(word)

    def changed(example: Sentence) -> Sentence:
        tagged = zip(example.tokens, example.columns["xpos"], strict=True)
        return Sentence(
            draw.choice(words[tag]) if tag in words and draw.random() < _CHANGED else word for word, tag in tagged
        )

    return [changed(one) if "xpos" in one.columns and draw.random() < share else one for one in text]
