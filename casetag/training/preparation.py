"""What is read and counted before training: pretrained embeddings, vocabularies and label sets."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from casetag.corpora.flavors import get_flavor
from casetag.corpora.reading import iter_read
from casetag.corpora.speech import END, SPEAKER, START
from casetag.corpora.spool import spool
from casetag.errors import InputError, SettingsError
from casetag.features.bert import FineTunedBert
from casetag.features.featurizer import Featurizer
from casetag.features.settings import CONTEXTUAL, STATIC
from casetag.features.timing import has_times
from casetag.features.vectors import VectorTable, load_vectors, train_word2vec
from casetag.network.contextual.registry import open_contextual, with_dropout
from casetag.runtime.labels import Output, gold_labels, to_example
from casetag.runtime.model import HEAD_PARTS, PAUSES, Model, layer_name
from casetag.runtime.pauses import untrained_weights
from casetag.tasks import TASKS
from casetag.text.sentence import Sentence
from casetag.training.teacher import Teacher
from casetag.zoo.settings import Head, Settings

logger = logging.getLogger(__name__)

#: A longer training sentence is cut in pieces, which bounds the memory of a batch.
_LONGEST_EXAMPLE = 512
#: The share of a text's words under which static vectors are probably of another language, or keyed in another way.
_LEAST_COVERAGE = 0.7
_TRAIN = "train"


def has_labels(sentence: Sentence, settings: Settings) -> bool:
    """Whether any head can learn from the sentence, or be scored on it."""
    return any(gold_labels(sentence, head) is not None for head in settings.heads)


def time_columns(sentence: Sentence, settings: Settings) -> dict[str, list[str]]:
    """The sentence's word times and speakers, if it has times and the network punctuates."""
    if not has_times(sentence) or not any(TASKS[head.task].adds_marks for head in settings.heads):
        return {}
    return {name: sentence.columns[name] for name in (START, END, SPEAKER) if name in sentence.columns}


def to_examples(sentences: Iterable[Sentence], settings: Settings, *, taught: bool = False) -> Sequence[Sentence]:
    """The sentences as the network learns them. If it is `taught` by a teacher, they need no labels."""

    def pieces() -> Iterator[Sentence]:
        for sentence in sentences:
            is_bare = taught and not has_labels(sentence, settings)
            example = Sentence(sentence.tokens) if is_bare else to_example(sentence, settings)
            example.columns |= time_columns(sentence, settings)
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
    text = iter_read(file, format="text", labelled=False) if file else examples
    return train_word2vec((sentence.tokens for sentence in text), seed=seed)


def _report_coverage(kind: str, table: VectorTable, counts: Counter[str]) -> None:
    # Many tables have no punctuation or numbers, which is no sign of a wrong one.
    words = Counter({word: count for word, count in counts.items() if any(map(str.isalpha, word))})
    missing = Counter({word: count for word, count in words.items() if table.row(word) < 0})
    share = 1 - missing.total() / max(1, words.total())
    named = kind if kind == "vectors" else f"{kind} vectors"
    covered = f"the {named} cover {share:.0%} of the training text's words"
    if share < _LEAST_COVERAGE:
        commonest = ", ".join(repr(word) for word, _ in missing.most_common(3))
        logger.warning("%s, and lack %s; check that they are of the same language", covered, commonest)
    else:
        logger.info("%s", covered)


def _featurizer(settings: Settings, examples: Sequence[Sentence]) -> Featurizer:
    features, seed = settings.features, settings.training.seed
    counts = get_flavor(settings.training.casing).word_counts(examples, seed=seed)
    tables, contextuals = {}, {}
    for kind, source in features.sources.items():
        if kind in STATIC:
            tables[kind] = _static_vectors(kind, source, examples, seed)
            _report_coverage(kind, tables[kind], counts[0])
        elif kind in CONTEXTUAL:
            layers = features.bert_layers or None if kind == "bert" else None
            dropout = features.bert_dropout if features.bert_dropout >= 0 else None
            contextuals[kind] = open_contextual(
                kind, source, fine_tune=features.fine_tune, layers=layers, dropout=dropout
            )
    return Featurizer.fit(features, counts, tables, contextuals)


def _carried_featurizer(settings: Settings, old: Featurizer) -> Featurizer:
    bert, dropout = old.contextuals.get("bert"), settings.features.bert_dropout
    if dropout < 0 or not isinstance(bert, FineTunedBert):
        return old
    return Featurizer(
        old.settings, old.vocabularies, old.tables, {**old.contextuals, "bert": with_dropout(bert, dropout)}
    )


def counterpart(head: Head, labels: Collection[str], other: Model) -> Output | None:
    """Another model's head of the same task and name, or else its first of that task which has all these labels."""
    same_task = [output for output in other.outputs if output.task is TASKS[head.task]]
    named = [output for output in same_task if output.head.name == head.name]
    return next(iter(named or (output for output in same_task if set(labels) <= set(output.labels))), None)


def _output(
    head: Head,
    settings: Settings,
    sentences: Sequence[Sentence],
    examples: Sequence[Sentence],
    teachers: Sequence[Teacher],
) -> Output:
    """A head with the labels of the training text, and those of the teachers' heads that it learns from."""
    seen = {label for example in examples for label in example.columns.get(head.name, ()) if label}
    labels, forms = set(seen), TASKS[head.task].learn_forms(sentences)
    for teacher in teachers:
        if tutor := counterpart(head, seen, teacher.model):
            if tutor.task.has_spans and tutor.scheme != settings.network.scheme:
                raise SettingsError(f"a teacher's span scheme is {tutor.scheme}; set scheme={tutor.scheme} to match it")
            teacher.lessons[head.name] = tutor
            labels, forms = labels.union(tutor.labels), {**tutor.forms, **forms}
    return Output.fit(head, settings, [Sentence(labels, labels, column=head.name)], forms)


def new_model(
    settings: Settings,
    sentences: Sequence[Sentence],
    examples: Sequence[Sentence],
    *,
    start: Model | None = None,
    teachers: Sequence[Teacher] = (),
) -> Model:
    """The model that training begins with: counted on the training text alone, or carried over from `start`.

    Features and encoder carry over. So does a head that already has all the new text's labels; any other starts anew.
    If any example has word times, the model reads pauses.
    """
    outputs = [_output(head, settings, sentences, examples, teachers) for head in settings.heads]
    is_timed = any(output.task.adds_marks for output in outputs) and any(map(has_times, examples))
    weights = {PAUSES: untrained_weights(settings.training.seed)} if is_timed else {}
    if start is None:
        return Model(settings, _featurizer(settings, examples), tuple(outputs), weights)
    of_heads = {layer_name(output.head, part) for output in start.outputs for part in HEAD_PARTS}
    weights |= {name: values for name, values in start.weights.items() if name not in of_heads}
    for at, new in enumerate(outputs):
        old = counterpart(new.head, new.labels, start)
        if old is None or not set(new.labels) <= set(old.labels):
            logger.info("the starting model has no head with these %s labels, so that head starts anew", new.head.name)
            continue
        head = replace(old.head, column=new.head.column, weight=new.head.weight)
        outputs[at] = replace(old, head=head, forms={**old.forms, **new.forms})
        known = [part for part in HEAD_PARTS if layer_name(old.head, part) in start.weights]
        weights |= {layer_name(head, part): start.weights[layer_name(old.head, part)] for part in known}
    return Model(settings, _carried_featurizer(settings, start.featurizer), (), weights).with_outputs(*outputs)
