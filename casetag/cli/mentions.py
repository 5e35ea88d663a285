"""`casetag mentions`: one table of who and what was mentioned, in any number of files."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from operator import methodcaller
from pathlib import Path
from typing import Annotated

import typer

from casetag.cli import options
from casetag.cli.guard import STANDARD_OUTPUT, guard, output_file
from casetag.errors import SettingsError
from casetag.files import PathLike

#: Files are given to the model in groups of about this many bytes.
_GROUP_BYTES = 64_000


def mentions(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE|FOLDER]...", help="By default standard input.")
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="The table to write: CSV, or by its ending .tsv or .jsonl.")
    ] = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="A row for each person, place and company, with its count.")
    ] = False,
    model: options.Model = "en",
    entities: Annotated[
        str | None, typer.Option(metavar="WHICH", help="names, or by default all the types that the model has.")
    ] = None,
    words: options.Words = None,
    field: options.Fields = None,
    jobs: options.Jobs = 1,
    keep_capitals: options.KeepCapitals = True,
    lines: options.Lines = False,
    paragraphs: options.Paragraphs = False,
    input_format: options.TranscriptFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """List who and what many files mention, in one table."""
    from casetag.api.endings import DOCUMENTS
    from casetag.api.mentions import MentionFinder, as_csv, as_json_lines, listed_files, table_of
    from casetag.api.restoring import report_foreign
    from casetag.cli.jobs import each
    from casetag.cli.output import Tally
    from casetag.cli.work import load_tagger
    from casetag.lines import BYTE_ORDER_MARK
    from casetag.text.line_ends import chosen
    from casetag.transcripts.saving import text_file
    from casetag.transcripts.source import suffix_of

    paths = paths or ["-"]
    target = output_file(out, "mentions", "summary.csv" if summary else "mentions.csv") if out and out != "-" else None
    ending = suffix_of(target.name) if target else ""
    if ending in (*DOCUMENTS, ".json", ".srt", ".vtt"):
        raise SettingsError(f"{out}: the table is CSV or JSON Lines; end its name in .csv, .tsv or .jsonl")
    files = listed_files(paths)
    guard([target or STANDARD_OUTPUT], files, *paths, model, words)
    tagger = load_tagger(model, words, encoding, entities or "names")
    if entities is None and tagger.model.further_entities and not summary:
        tagger = tagger.with_entities("all")
    line_ends = chosen(lines=lines, paragraphs=paragraphs)
    finder = MentionFinder(tagger, input_format, field or (), encoding, line_ends, keep_capitals)
    # A worker cannot read this process's standard input.
    jobs, results = 1 if "-" in paths else min(jobs, len(files)), []

    def outcomes() -> Iterator[tuple[str, Exception | None]]:
        with closing(each(finder, jobs, [methodcaller("find", group) for group in _groups(files)])) as groups:
            for result in (result for group in groups for result in group):
                if result.error and files == paths[:1]:
                    raise result.error
                results.append(result)
                report_foreign(result.foreign, result.file)
                yield result.file, result.error

    tally = Tally.of(outcomes(), len(files))
    columns, rows = table_of(results, summary=summary)
    is_json = ending in (".jsonl", ".ndjson")
    table = as_json_lines(rows) if is_json else as_csv(columns, rows, "\t" if ending == ".tsv" else ",")
    if tally.failed == len(files):
        tally.report("passed over", "nothing was written")
    elif target:
        with text_file(target, "utf-8") as file:
            # Without the byte-order mark, Excel would garble every accent.
            file.write(table if is_json or table.isascii() else BYTE_ORDER_MARK + table)
    else:
        sys.stdout.write(table)
    tally.report("passed over", "the table has the others")


def _groups(files: Sequence[PathLike]) -> Iterator[list[PathLike]]:
    group, size = list[PathLike](), 0
    for file in files:
        group.append(file)
        size += Path(file).stat().st_size if Path(file).is_file() else 0
        if size > _GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
