"""What is read and counted before training: pretrained embeddings, vocabularies and label sets."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from casetag.corpora.flavors import get_flavor
from casetag.corpora.raw_text import read_raw_text
from casetag.corpora.spool import spool
from casetag.errors import InputError
from casetag.features.featurizer import Featurizer
from casetag.features.settings import CONTEXTUAL, STATIC
from casetag.features.vectors import VectorTable, load_vectors, train_word2vec
from casetag.runtime.labels import Output, to_example
from casetag.runtime.model import Blueprint, NeuralModel, Weights, layer_name
from casetag.tasks import TASKS
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings

logger = logging.getLogger(__name__)

#: A longer training sentence is cut in pieces, which bounds the memory of a batch.
_LONGEST_EXAMPLE = 512
_TRAIN = "train"


def to_examples(sentences: Iterable[Sentence], settings: Settings) -> Sequence[Sentence]:
    """The sentences as the network learns them."""

    def pieces() -> Iterator[Sentence]:
        for example in (to_example(sentence, settings) for sentence in sentences):
            for start in range(0, len(example), _LONGEST_EXAMPLE):
                part = slice(start, start + _LONGEST_EXAMPLE)
                yield Sentence(
                    example.tokens[part], columns={name: tags[part] for name, tags in example.columns.items()}
                )

    examples = spool(pieces())
    if not examples:
        raise InputError("there are no tokens to learn from")
    return examples


def _static_vectors(kind: str, source: str | None, examples: Sequence[Sentence], seed: int) -> VectorTable:
    """`word2vec:train` learns vectors from the training text, and `word2vec:train:FILE` from a file of plain text."""
    action, _, file = (source or "").partition(":")
    if kind != "word2vec" or action != _TRAIN:
        return load_vectors(kind, source)
    return train_word2vec((sentence.tokens for sentence in (read_raw_text(file) if file else examples)), seed=seed)


def _featurizer(settings: Settings, examples: Sequence[Sentence]) -> Featurizer:
    features, seed = settings.features, settings.training.seed
    tables, contextuals = {}, {}
    for kind, source in features.sources.items():
        if kind in STATIC:
            tables[kind] = _static_vectors(kind, source, examples, seed)
        elif kind in CONTEXTUAL:
            from casetag.network.contextual.registry import open_contextual

            layers = features.bert_layers or None if kind == "bert" else None
            contextuals[kind] = open_contextual(kind, source, fine_tune=features.fine_tune, layers=layers)
    counts = get_flavor(settings.training.casing).word_counts(examples, seed=seed)
    return Featurizer.fit(features, counts, tables, contextuals)


def _outputs(settings: Settings, sentences: Sequence[Sentence], examples: Sequence[Sentence]) -> tuple[Output, ...]:
    return tuple(
        Output.fit(head, settings, examples, TASKS[head.task].learn_forms(sentences)) for head in settings.heads
    )


def draw_blueprint(settings: Settings, sentences: Sequence[Sentence], examples: Sequence[Sentence]) -> Blueprint:
    """The blueprint of a new model, counted on the training text alone."""
    return Blueprint(settings, _featurizer(settings, examples), _outputs(settings, sentences, examples))


def inherit_blueprint(
    settings: Settings, sentences: Sequence[Sentence], examples: Sequence[Sentence], start: NeuralModel
) -> tuple[Blueprint, Weights]:
    """The blueprint and first weights for training `start` further.

    Features and encoder carry over. So does a head that already has all the new text's labels; any other starts anew.
    """
    parts = ("highway", "dense", "scores", "decoder")
    of_heads = {layer_name(output.head, part) for output in start.blueprint.outputs for part in parts}
    weights = {name: values for name, values in start.weights.items() if name not in of_heads}
    outputs = []
    for new in _outputs(settings, sentences, examples):
        same_task = (old for old in start.blueprint.outputs if old.head.task == new.head.task)
        old = next((old for old in same_task if set(new.labels) <= set(old.labels)), None)
        if old is None:
            logger.info("the %s labels differ from the starting model's, so that head starts anew", new.head.name)
            outputs.append(new)
            continue
        head = replace(old.head, column=new.head.column)
        outputs.append(replace(old, head=head, forms={**old.forms, **new.forms}))
        known = [part for part in parts if layer_name(old.head, part) in start.weights]
        weights |= {layer_name(head, part): start.weights[layer_name(old.head, part)] for part in known}
    settings = replace(settings, heads=tuple(output.head for output in outputs))
    return Blueprint(settings, start.blueprint.featurizer, tuple(outputs)), weights
