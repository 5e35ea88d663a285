"""A corpus and networks that train in a moment."""

import random
from dataclasses import replace

import numpy as np

from casetag.text.sentence import Sentence
from casetag.training.preparation import new_model, to_examples
from casetag.zoo.settings import Head, Settings

WORDS = {"the": "DT", "a": "DT", "dog": "NN", "cat": "NN", "Oslo": "NNP", "Anna": "NNP", "saw": "VBD", "in": "IN"}
_SIZES = ("word_size", "affix_size", "shape_size", "character_size", "character_filters", "character_units")
TINY = Settings().change(**dict.fromkeys(_SIZES, 4), hidden_units=4, batch_size=4, epochs=2, learning_rate=0.05)
#: With no loop in its graph, it is traced several times as quickly.
FLAT = TINY.change(embeddings=("words",), encoder="window", window=1, decoder="softmax")
#: With nothing drawn for each replica apart, the number of replicas must make no difference.
NO_NOISE = {"dropout": 0.0, "unknown_rate": 0.0}


def corpus(count, *, seed=0, longest=7):
    """Sentences with the columns `xpos` and `ner`."""
    draw = random.Random(seed)
    sentences = [draw.choices(list(WORDS), k=draw.randint(1, longest)) for _ in range(count)]
    return [
        Sentence(words, columns={"xpos": map(WORDS.get, words), "ner": ["B-X" if w.istitle() else "O" for w in words]})
        for words in sentences
    ]


def with_heads(settings, *heads):
    return replace(settings, heads=tuple(Head(*head) for head in heads))


def prepared(settings, sentences):
    """The arguments of a `Batches`."""
    examples = to_examples(sentences, settings)
    return examples, new_model(settings, sentences, examples)


def flattened(weights):
    return np.concatenate([array.ravel() for layer in sorted(weights) for array in weights[layer]])
