"""`casetag evaluate`: a model's scores on labelled text."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from casetag.cli import options
from casetag.cli.corpus import read_corpus
from casetag.errors import ModelError, check_choice
from casetag.text.sentence import TASKS, Sentence

if TYPE_CHECKING:
    from casetag.api.tagger import Tagger
    from casetag.runtime.labels import Output


def evaluate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A name from `casetag models`, or a folder.")],
    test: Annotated[str, typer.Argument(metavar="TEST", help="A file, a named corpus's test split, or NAME:SPLIT.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    task: Annotated[
        str | None, typer.Option("--task", metavar="TASK", help="pos, ner or truecase, for a model that has several.")
    ] = None,
    column: options.Column = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="LABEL", help="Count this entity label as O.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Count malformed gold spans as O.")] = False,
    confusion: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the confusion matrix in this PNG, SVG or PDF file.")
    ] = None,
    input_format: options.CorpusFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Score a model on text as written, lowercased and uppercased."""
    from casetag.api import evaluation
    from casetag.api.confusion import check_picture, confusion_counts, draw_confusion
    from casetag.api.tagger import load
    from casetag.cli.reports import print_report

    if confusion:
        check_picture(confusion)
    tagger = load(model)
    sentences, output = read_test(tagger, test, task=task, column=column, format=input_format, encoding=encoding)
    ignored = [label for labels in ignore or () for label in labels.split(",")]
    report = tagger.evaluate(sentences, column=output.column, ignore=ignored, strict=strict)
    if as_json:
        print(json.dumps(report, indent=1))
    else:
        tokens, unknown = (report["as_written"][name] for name in ("tokens", "oov_tokens"))
        print(
            f"{output.column}: {len(sentences):,} sentences, {tokens:,} tokens, {unknown:,} out of vocabulary (OOV)\n"
        )
        print_report(report, output.head.task)
    if confusion:
        counts = confusion_counts(*evaluation.token_classes(tagger.engine, sentences, output, ignore=ignored))
        draw_confusion(*counts, confusion, title=f"{Path(model).name} on {Path(test).name}, as written")


def read_test(
    tagger: "Tagger", source: str, *, task: str | None, column: str | None, format: str | None, encoding: str | None
) -> "tuple[list[Sentence], Output]":
    """The test sentences, and the head that they test."""
    from casetag.api.evaluation import closest_output

    outputs = tagger.outputs()
    if column == "truecased":
        task, column = "truecase", None
    if task is not None:
        check_choice("task", task, TASKS)
        outputs = [output for output in outputs if output.head.task == task]
        if not outputs:
            raise ModelError(f"this model gives {', '.join(tagger.columns)}, and cannot do the task {task}")
    outputs = [output for output in outputs if output.column == column] or outputs
    if len({output.head.task for output in outputs}) == 1:
        task = outputs[0].head.task
    sentences = read_corpus(source, "test", task=task, column=column, format=format, encoding=encoding)
    # With its other columns gone, a sentence is scored on the one that was asked for.
    held = [Sentence(sentence.tokens, sentence.tags or None) if column else sentence for sentence in sentences]
    return held, closest_output(held, outputs)
