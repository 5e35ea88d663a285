"""A model's scores on labelled text, in each casing."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from casetag.api import inputs
from casetag.api.annotation import label_tokens
from casetag.api.engine import Engine
from casetag.errors import InputError, SettingsError
from casetag.metrics import scores
from casetag.metrics.scores import Labels, total
from casetag.runtime.labels import Output, case_label
from casetag.text import casing, spans
from casetag.text.sentence import Sentence

logger = logging.getLogger(__name__)

Report = dict[str, dict[str, Any]]


def answers_for(sentences: Sequence[Sentence], output: Output) -> list[list[str]]:
    """The right answers. Of CoNLL-U's two tag columns, it takes the kind that the output gives."""
    if output.head.task == "truecase":
        return [sentence.tokens for sentence in sentences]
    answers = []
    for number, sentence in enumerate(sentences, 1):
        is_open = output.head.column or sentence.column in ("upos", "xpos")
        answers.append(sentence.columns.get(output.column, sentence.tags) if is_open else sentence.tags)
        if len(answers[-1]) != len(sentence):
            raise InputError(f"test sentence {number} has no labels")
    return answers


def closest_output(sentences: Sequence[Sentence], outputs: Sequence[Output]) -> Output:
    """Of several outputs, the one whose labels the sentences have; for text with no labels, the truecasing one."""
    tags = Counter(tag for sentence in sentences for tag in sentence.tags)

    def overlap(output: Output) -> int:
        if output.head.task == "truecase":
            return -1 if tags else 1
        return sum(tags[label] for label in output.labels)

    return max(outputs, key=overlap)


def without_labels(tags: Labels, ignored: Collection[str]) -> list[list[str]]:
    """Span tags with those of the ignored labels made `O`."""
    return [[spans.OUTSIDE if tag[2:] in ignored else tag for tag in sentence] for sentence in tags]


def _scheme_of(gold: Labels) -> str:
    """The span scheme in which most of these spans are well formed."""
    return max(
        sorted(spans.SCHEMES, key=lambda scheme: scheme != "iob2"),
        key=lambda scheme: sum(len(spans.to_spans(tags, strict=scheme)) for tags in gold),
    )


def _warn_of_unseen(gold: Labels, output: Output) -> None:
    found, known = Counter(tag for tags in gold for tag in tags), set(output.labels)
    if output.head.task == "ner":
        found, known = Counter(span.label for tags in gold for span in spans.to_spans(tags)), {tag[2:] for tag in known}
    if unseen := sorted(set(found) - known):
        count = sum(found[label] for label in unseen)
        logger.warning(
            "%d test labels were never seen in training, and count as wrong: %s", count, " ".join(unseen[:12])
        )


def _tag_figures(gold: Labels, found: Labels, is_new: Sequence[Sequence[bool]]) -> dict[str, Any]:
    rows = zip(gold, found, is_new, strict=True)
    new = [wanted == given for row in rows for wanted, given, is_unknown in zip(*row, strict=True) if is_unknown]
    return {
        "accuracy": total(scores.token_counts(gold, found)).f1,
        "oov_accuracy": 100 * sum(new) / len(new) if new else None,
        "tokens": sum(map(len, gold)),
        "oov_tokens": len(new),
    }


def _predict(engine: Engine, batch: Sequence[Sequence[str]], output: Output) -> list[list[str]]:
    return label_tokens(engine, batch, [output], keep_capitals=False)[0]


def token_classes(
    engine: Engine, sentences: Sequence[Sentence], output: Output, *, ignore: Collection[str] = ()
) -> tuple[Labels, Labels]:
    """Each token's gold and predicted class, on the text as written: its tag, its entity's label or its case."""
    sides = answers_for(sentences, output), _predict(engine, inputs.token_lists(sentences), output)

    def kind(label: str) -> str:
        if output.head.task == "ner":
            return spans.OUTSIDE if label[2:] in ("", *ignore) else label[2:]
        return label if output.head.task == "pos" else case_label(label)

    gold, found = ([list(map(kind, labels)) for labels in side] for side in sides)
    return gold, found


def _check_ignored(ignore: Collection[str], gold: Labels, output: Output) -> None:
    known = {tag[2:] for tags in (*gold, output.labels) for tag in tags} - {""}
    if unknown := sorted(set(ignore) - known):
        logger.warning("there is no %s to ignore; the entity labels are %s", unknown[0], " ".join(sorted(known)))


def evaluate(
    engine: Engine,
    sentences: Sequence[Sentence],
    output: Output,
    *,
    ignore: Collection[str] = (),
    strict: str | bool | None = None,
) -> Report:
    """For each casing its figures in percent, with the task's main one as `score` too."""
    batch = inputs.token_lists(sentences)
    if not any(batch):
        raise InputError("there are no test tokens")
    task, gold, scheme = output.head.task, answers_for(sentences, output), None
    if task == "ner":
        _check_ignored(ignore, gold, output)
        scheme = _scheme_of(gold) if strict is True else strict or None
        gold = without_labels(gold, ignore)
    elif ignore or strict:
        raise SettingsError(f"ignore and strict are for entities, but the answers being scored are {output.column}")
    if task != "truecase":
        _warn_of_unseen(gold, output)
    known_words = set(engine.bundle.known_words.split("\n"))
    is_new = [[casing.fold(word) not in known_words for word in tokens] for tokens in batch]
    report: Report = {}
    figures: dict[str, Any]
    for name, change in casing.TEST_CASINGS.items():
        found = _predict(engine, [list(map(change, tokens)) for tokens in batch], output)
        if task == "pos":
            figures = _tag_figures(gold, found, is_new) | {"weighted_f1": scores.weighted_f1(gold, found)}
        elif task == "ner":
            found = [spans.convert(tags, scheme or "iob2") for tags in without_labels(found, ignore)]
            by_label = scores.span_counts_by_label(gold, found, strict=scheme)
            wanted, given = ([spans.convert(tags) for tags in side] for side in (gold, found))
            figures = total(by_label.values()).summary() | _tag_figures(wanted, given, is_new)
            figures["by_label"] = {label: counts.summary() for label, counts in by_label.items()}
        else:
            figures = total(scores.capital_counts(gold, found)).summary() | _tag_figures(gold, found, is_new)
            figures["character_f1"] = total(scores.capital_letter_counts(gold, found)).f1
        report[name] = {"score": figures["accuracy" if task == "pos" else "f1"], **figures}
    return report
