"""What keeps a model that is trained further from forgetting.

It keeps all its heads. Its earlier self teaches them on the new text, wherever that has no labels, and on as much
general text again, which is drawn afresh for each epoch. What is kept is then a mix of the old weights and the new.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice

from casetag.runtime.labels import gold_labels
from casetag.runtime.model import HEAD_PARTS, Model, layer_name
from casetag.tasks import TASKS
from casetag.text import marks
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings
from casetag.zoo.shipped import general_text

_PASSAGE_SENTENCES = 24
#: The share of the general text that runs on with no marks, for a model that punctuates.
_RUN_ON = 0.7


def heads_to_train(settings: Settings, start: Model, train: Sequence[Sentence]) -> Settings:
    """Without the later heads that `start` has and the text has no labels for, which are kept instead."""
    first, *others = settings.heads
    known = {output.column for output in start.outputs}
    trained = [
        head for head in others if head.column not in known or any(gold_labels(one, head) is not None for one in train)
    ]
    return replace(settings, heads=(first, *trained))


def with_kept_heads(model: Model, start: Model) -> Model:
    """The model with, after its own heads, those of `start` whose answers it does not give."""
    taken = {name for output in model.outputs for name in (output.column, output.head.name)}
    kept, weights = [], dict(model.weights)
    for old in start.outputs:
        if old.column not in taken:
            kept.append(new := replace(old, head=replace(old.head, column=old.column)))
            names = {layer_name(new.head, part): layer_name(old.head, part) for part in HEAD_PARTS}
            weights |= {name: start.weights[was] for name, was in names.items() if was in start.weights}
    settings = model.settings
    if all(TASKS[head.task].learns_from_text for head in settings.heads) and kept:
        # Such heads read lowercased text whatever the flavor, so it can stay the one that the kept heads need.
        settings = settings.change(
            casing=start.settings.training.casing, casing_shares=start.settings.training.casing_shares
        )
    return replace(model, settings=settings, weights=weights).with_outputs(*model.outputs, *kept)


def carries_on(model: Model, start: Model) -> bool:
    """Whether no layer starts anew, so that the weights before and after training can be mixed."""
    has_weights = all(layer_name(output.head, "scores") in model.weights for output in model.outputs)
    return has_weights and model.reads_pauses <= start.reads_pauses


def _passages(lines: Sequence[str], draw: random.Random, *, run_on: float) -> Iterator[Sentence]:
    remaining = cycle(draw.sample(lines, len(lines)))
    while True:
        passage = [Sentence(line.split()) for line in islice(remaining, _PASSAGE_SENTENCES)]
        yield from marks.run_on(passage, seed=draw.getrandbits(32)) if draw.random() < run_on else passage


def general_examples(start: Model, tokens: int, *, seed: int) -> Iterator[Sentence]:
    """About so many tokens of unlabelled text in the model's language, or none if casetag has no such text."""
    features = start.settings.features
    if features.unit != "word" or not (lines := general_text(features.language)):
        return
    for example in _passages(lines, random.Random(seed), run_on=_RUN_ON if start.marks_output else 0):
        if tokens <= 0:
            return
        tokens -= len(example)
        yield Sentence(example.tokens)
