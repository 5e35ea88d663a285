"""One table of who and what was mentioned in any number of files, and a summary of it."""

import json
import logging
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casetag.api.restoring import (
    OPENING_SPEECH,
    Restored,
    check_language,
    reader_options,
    report_foreign,
    restore_parts,
)
from casetag.api.summary import SUMMARY_COLUMNS, summarise
from casetag.api.tagger import Tagger
from casetag.api.turns import restored_turn
from casetag.errors import CasetagError, InputError, LanguageError, LimitError, ModelError, require
from casetag.files import PathLike
from casetag.folders import files_in
from casetag.grids import to_csv
from casetag.lines import BYTE_ORDER_MARK, source_name
from casetag.pipeline.pipeline import Pipeline
from casetag.text.line_ends import LineEnds, chosen
from casetag.transcripts.parts import Part
from casetag.transcripts.reading import read
from casetag.transcripts.source import Source

if TYPE_CHECKING:
    import pandas

logger = logging.getLogger(__name__)

#: The columns of every row. Those of the row that a mention came from follow, with `row_` before a name that is here.
COLUMNS = (
    *("file", "recording", "text", "label", "value", "speaker", "start_time", "end_time"),
    *("cue", "line", "start", "end", "confidence", "sentence"),
)

Row = dict[str, Any]


def line_of(part: Part, offset: int) -> tuple[int, int]:
    """The line that holds an offset of a part's source, and where it starts. A byte-order mark is not part of it."""
    line, origin = part.line_at(offset)
    return line, origin + (origin >= 0 and part.source.startswith(BYTE_ORDER_MARK, origin))


def mention_rows(restored: Restored, file: str | None) -> Iterator[Row]:
    """A row for each entity in a part of a file. `start` and `end` count characters from the start of its `line`."""
    part = restored.part
    for index, document in enumerate(restored.documents):
        for sentence in document.tagged:
            if not (entities := sentence.entities(document.text)):
                continue
            turn = restored_turn(document, [sentence], sentence.offsets[0][0], sentence.offsets[-1][1])
            for entity, mention in zip(entities, turn.mentions, strict=False):
                start, end = part.source_span(index, entity.start, entity.end)
                line, origin = line_of(part, start)
                cells = (
                    *(file, document.passage.recording, " ".join(mention.text.split()), mention.label, mention.value),
                    *(mention.speaker, mention.start_time, mention.end_time, mention.cue),
                    *(line, start - origin, end - origin, mention.confidence and round(mention.confidence, 3)),
                    " ".join(turn.text.split()),
                )
                row = dict(zip(COLUMNS, cells, strict=True))
                for name, value in part.columns(index, entity.start).items():
                    while name in row:
                        name = f"row_{name}"
                    row[name] = value
                yield row


@dataclass
class FileMentions:
    """What one file gave: its rows, or else an error, and how many of its passages were in each other language."""

    file: str
    rows: list[Row] = field(default_factory=list)
    foreign: Counter[str] = field(default_factory=Counter)
    #: Whether its rows are unrelated texts, so that a name in one says nothing of a name in another.
    is_table: bool = False
    error: Exception | None = None


@dataclass(frozen=True)
class MentionFinder:
    """A model, with the way that files are to be read. It pickles, so that several processes can share the files."""

    tagger: Tagger
    format: str | None = None
    fields: Sequence[str] = ()
    encoding: str | None = None
    line_ends: LineEnds = None
    keep_capitals: bool = True

    def __post_init__(self) -> None:
        if not any(output.task.has_spans for output in self.tagger.outputs()):
            raise ModelError(f"this model gives {', '.join(self.tagger.columns)} and finds no entities; try en")

    def find(self, files: Sequence[PathLike]) -> list[FileMentions]:
        """Each file's mentions. Short files share the model's batches, and a bad file does not stop the others."""
        columns = [output.column for output in self.tagger.outputs() if output.task.has_spans or output.task.recases]
        options = {"punctuate": self.tagger.can_punctuate, "keep_capitals": self.keep_capitals}
        pipeline = self.tagger.pipeline(columns=columns, confidence=True, skip_foreign=True, **options)
        results, owners = [FileMentions(source_name(file)) for file in files], deque[FileMentions]()

        def parts() -> Iterator[Part]:
            for file, result in zip(files, results, strict=True):
                try:
                    for part in self._parts(file, pipeline, result):
                        owners.append(result)
                        yield part
                except (CasetagError, OSError) as error:
                    result.error = error

        try:
            for restored in restore_parts(pipeline, parts()):
                result = owners.popleft()
                result.rows += mention_rows(restored, result.file)
                result.foreign.update(document.foreign for document in restored.documents if document.foreign)
        except LimitError as error:
            # The pipeline does not know whose text it refused.
            if len(files) > 1:
                return [result for file in files for result in self.find([file])]
            results[0].error = LimitError(error.cause, results[0].file)
        return [FileMentions(one.file, error=one.error) if one.error else one for one in results]

    def _parts(self, file: PathLike, pipeline: Pipeline, result: FileMentions) -> Iterator[Part]:
        options = reader_options(pipeline, self.line_ends)
        transcript = read(Source.of_file(file, self.encoding, fields=self.fields, **options), self.format)
        result.is_table, parts = transcript.is_table, iter(transcript.parts)
        opening, size = [], 0
        while size <= OPENING_SPEECH and (part := next(parts, None)):
            opening.append(part)
            size += 1 + sum(len(passage.text) for passage in part.passages)
        if not transcript.is_table:
            check_language(pipeline, opening, transcript.language, result.file)
        return chain(opening, parts)


def listed_files(paths: Iterable[PathLike], out: Path | None = None) -> list[PathLike]:
    """These files and those in these folders, each once."""
    files: dict[Path, PathLike] = {}
    for path in paths:
        if not (inside := files_in(Path(path), out=out) if Path(path).is_dir() else [path]):
            raise InputError("the folder holds no file to read", path)
        for file in inside:
            files.setdefault(Path(file).resolve(), file)
    return list(files.values())


def table_of(results: Sequence[FileMentions], *, summary: bool = False) -> tuple[list[str], list[Row]]:
    """The columns and the rows of some files' mentions, or of their summary."""
    if summary:
        return list(SUMMARY_COLUMNS), summarise(chain.from_iterable(map(_recordings, results)))
    rows = [row for result in results for row in result.rows]
    return list(dict.fromkeys(chain(COLUMNS, *rows))), rows


def _recordings(result: FileMentions) -> Iterable[list[Row]]:
    """The rows of each recording. A table with no speakers and no recordings holds a text in each row."""
    groups: dict[object, list[Row]] = {}
    for row in result.rows:
        is_alone = result.is_table and row["speaker"] is None
        groups.setdefault(row["recording"] or (row["cue"] if is_alone else None), []).append(row)
    return groups.values()


def as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], delimiter: str = ",") -> str:
    """A table as CSV. A list goes into one cell, with semicolons."""
    cells = (["; ".join(cell) if isinstance(cell, list) else cell for cell in map(row.get, columns)] for row in rows)
    return to_csv(chain([columns], cells), delimiter=delimiter)


def as_json_lines(rows: Iterable[Mapping[str, Any]]) -> str:
    """A table as JSON Lines."""
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def find_mentions(
    tagger: Tagger,
    paths: PathLike | Iterable[PathLike],
    *,
    summary: bool = False,
    format: str | None = None,
    field: str | Sequence[str] | None = None,
    encoding: str | None = None,
    keep_capitals: bool = True,
    lines: bool = False,
    paragraphs: bool = False,
) -> "pandas.DataFrame":
    """A pandas table with a row for each entity in some transcripts, tables or texts.

    Args:
        tagger: A model. `casetag.load("en", entities="all")` finds amounts and dates too, with their values.
        paths: Files and folders.
        summary: Whether to give a row for each person, place and company instead, the most mentioned first.
        format: As for `read_transcript`, and so are `field` and `encoding`.
        keep_capitals: As for `Tagger.punctuate`, and so are `lines` and `paragraphs`.

    Raises:
        InputError: For the first file that cannot be read. Of several files, one in another language gets a warning.

    Example:
        >>> casetag.find_mentions(casetag.load("en"), "calls", summary=True)[["text", "count"]].values.tolist()
        [['Christy Harrison', 3], ['Austin', 1]]
    """
    require("pandas")
    import pandas

    fields = [field] if isinstance(field, str) else field or ()
    finder = MentionFinder(tagger, format, fields, encoding, chosen(lines=lines, paragraphs=paragraphs), keep_capitals)
    results = finder.find(listed_files([paths] if isinstance(paths, str | Path) else paths))  # type: ignore[arg-type]
    for result in results:
        if isinstance(result.error, LanguageError) and len(results) > 1:
            logger.warning("passed over %s", result.error)
        elif result.error:
            raise result.error
        report_foreign(result.foreign, result.file)
    columns, rows = table_of(results, summary=summary)
    return pandas.DataFrame(rows, columns=columns)
