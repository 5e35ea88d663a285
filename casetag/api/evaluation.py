"""A model's scores on labelled text, in each casing."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any

from casetag.errors import InputError
from casetag.metrics import scores
from casetag.metrics.scores import Labels, total
from casetag.runtime.labels import Output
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

    def overlap(output: Output) -> float:
        return 0.5 if output.head.task == "truecase" else sum(tags[label] for label in output.labels)

    return max(outputs, key=overlap)


def without_labels(tags: Labels, ignored: Collection[str]) -> list[list[str]]:
    """Span tags with those of the ignored labels made `O`."""
    return [[spans.OUTSIDE if tag[2:] in ignored else tag for tag in sentence] for sentence in tags]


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


def evaluate(
    predict: Callable[[list[list[str]]], list[list[str]]],
    sentences: Sequence[Sentence],
    output: Output,
    known_words: Collection[str],
    *,
    ignore: Collection[str] = (),
    strict: str | None = None,
) -> Report:
    """For each casing its figures in percent, with the task's main one as `score` too."""
    if not any(sentences):
        raise InputError("there are no test tokens")
    task, gold = output.head.task, answers_for(sentences, output)
    gold = without_labels(gold, ignore) if task == "ner" else gold
    if task != "truecase":
        _warn_of_unseen(gold, output)
    is_new = [[casing.fold(word) not in known_words for word in sentence.tokens] for sentence in sentences]
    report = {}
    for name, change in casing.TEST_CASINGS.items():
        found = predict([list(map(change, sentence.tokens)) for sentence in sentences])
        if task == "pos":
            figures = _tag_figures(gold, found, is_new) | {"weighted_f1": scores.weighted_f1(gold, found)}
        elif task == "ner":
            found = [spans.convert(tags, strict or "iob2") for tags in without_labels(found, ignore)]
            by_label = scores.span_counts_by_label(gold, found, strict=strict)
            figures = total(by_label.values()).summary()
            figures |= _tag_figures(*([spans.convert(tags) for tags in side] for side in (gold, found)), is_new=is_new)
            figures["by_label"] = {label: counts.summary() for label, counts in by_label.items()}
        else:
            figures = total(scores.capital_counts(gold, found)).summary() | _tag_figures(gold, found, is_new)
            figures["character_f1"] = total(scores.capital_letter_counts(gold, found)).f1
        report[name] = {"score": figures["accuracy" if task == "pos" else "f1"], **figures}
    return report
