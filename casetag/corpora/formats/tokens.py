"""Tokenised text with no labels: one sentence on each line."""

from collections.abc import Iterator

from casetag.corpora.formats.source import Source
from casetag.text.sentence import Sentence


def read_tokens(source: Source) -> Iterator[Sentence]:
    """Read each line as a sentence. Of a tab-separated table of sentences, read one column."""
    if source.labelled:
        first_line = next((number for number, line in source.peek() if line.strip()), None)
        raise source.error(
            "no tags found: the file looks like plain text with a sentence on each line, which suits "
            "--task truecase or punctuate. If it has tags, name its format with --input",
            first_line,
        )
    column = _sentence_column(source)
    for number, line in source:
        if column is not None and line.strip():
            cells = line.split("\t", column + 1)
            if column >= len(cells):
                raise source.error(f"the row has no column {column + 1}", number)
            line = cells[column]
        yield source.tagged(source.words(line, number), None, number)


def _sentence_column(source: Source) -> int | None:
    if isinstance(source.column, int):
        return source.column - 1
    if source.column is not None:
        raise source.error(f"there is no column {source.column!r}: plain text has only numbered columns")
    # Looking at the first line alone keeps a pipe of ordinary text prompt.
    if "\t" not in next((line for _, line in source.peek() if line.strip()), "").strip():
        return None
    rows = [line.split("\t") for _, line in source.peek() if line.strip()]
    if len(rows) == 1 or len({len(row) for row in rows}) > 1:
        return None
    wordy = (index for index, cells in enumerate(zip(*rows, strict=True)) if any(" " in cell.strip() for cell in cells))
    return next(wordy, None)
