"""`casetag evaluate`: a model's scores on labelled text."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from casetag.cli import options
from casetag.cli.corpus import read_corpus
from casetag.cli.guard import guard
from casetag.errors import ModelError, SettingsError
from casetag.tasks import TASKS, get_task
from casetag.text.sentence import Sentence

if TYPE_CHECKING:
    from casetag.api.tagger import Tagger
    from casetag.runtime.labels import Output


def evaluate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A name from `casetag models`, or a folder.")],
    test: Annotated[str, typer.Argument(metavar="TEST", help="A file, a named corpus's test split, or NAME:SPLIT.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    task: Annotated[
        str | None, typer.Option("--task", metavar="TASK", help=f"For a model that has several: {', '.join(TASKS)}.")
    ] = None,
    column: options.Column = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="LABEL", help="Count this entity label as O.")] = None,
    pairs: Annotated[
        list[str] | None, typer.Option("--map", metavar="FROM=TO", help="Rename a label of TEST. May be repeated.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Count malformed gold spans as O.")] = False,
    errors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="List each mistake, in its sentence, in this CSV or TSV file.")
    ] = None,
    confusion: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the confusion matrix in this PNG, SVG or PDF file.")
    ] = None,
    input_format: options.CorpusFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Score a model on text as written, lowercased and uppercased."""
    from casetag.api.confusion import check_picture, confusion_counts, draw_confusion
    from casetag.api.evaluation import Evaluation
    from casetag.api.mistakes import check_table, write_mistakes
    from casetag.api.tagger import load
    from casetag.cli.reports import print_report

    guard([errors, confusion], test, model)
    for path, check in ((errors, check_table), (confusion, check_picture)):
        if path:
            check(path)
    rename, ignored = _read_map(pairs or ()), [label for labels in ignore or () for label in labels.split(",")]
    tagger = load(model)
    sentences, outputs = _read_test(tagger, test, task=task, column=column, format=input_format, encoding=encoding)
    evaluation = Evaluation(tagger, sentences, outputs, ignore=ignored, strict=strict, rename=rename)
    report = evaluation.report()
    if as_json:
        print(json.dumps(report, indent=1))
    else:
        tokens, unknown = (report["as_written"][name] for name in ("tokens", "oov_tokens"))
        size = f"{len(sentences):,} sentences, {tokens:,} tokens, {unknown:,} out of vocabulary (OOV)"
        print(f"{evaluation.output.column}: {size}\n")
        print_report(report, evaluation.task)
    if errors:
        write_mistakes(evaluation.mistakes(), errors)
    if confusion:
        title = f"{Path(model).name} on {Path(test).name}, as written"
        draw_confusion(*confusion_counts(*evaluation.classes()), confusion, title=title)


def _read_map(pairs: Iterable[str]) -> dict[str, str]:
    rename: dict[str, str] = {}
    for pair in pairs:
        old, _, new = map(str.strip, pair.partition("="))
        if not (old and new) or "=" in new:
            raise SettingsError(f"each --map takes one FROM=TO, as in --map PERSON=PER --map GPE=LOC; not {pair!r}")
        if rename.setdefault(old, new) != new:
            raise SettingsError(f"--map gives {old} two names, {rename[old]} and {new}")
    return rename


def _read_test(
    tagger: "Tagger", source: str, *, task: str | None, column: str | None, format: str | None, encoding: str | None
) -> "tuple[list[Sentence], Sequence[Output]]":
    """The test sentences, and the heads that they may test."""
    outputs = tagger.outputs()
    if in_text := next((one for one in TASKS.values() if one.learns_from_text and one.column == column), None):
        task, column = in_text.name, None
    if task is not None:
        # The head for marks is not among those that answer unasked.
        fitting = [output for output in tagger.model.outputs if output.task is get_task(task)]
        outputs = [output for output in fitting if output in outputs] or fitting
        if not outputs:
            raise ModelError(f"this model gives {', '.join(tagger.columns)}, and cannot do the task {task}")
    outputs = [output for output in outputs if output.column == column] or outputs
    if all(output.task.name in (outputs[0].task.name, *outputs[0].task.companions) for output in outputs):
        task = outputs[0].task.name
    sentences = read_corpus(source, "test", task=task, column=column, format=format, encoding=encoding)
    # With its other columns gone, a sentence is scored on the one that was asked for.
    return [Sentence(one.tokens, one.tags or None) if column else one for one in sentences], outputs
