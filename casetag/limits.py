"""Input sizes past which casetag refuses, well above what real text needs."""

from collections.abc import Iterable

from casetag.errors import LimitError

LINE_CHARACTERS = 20_000_000
#: Of JSON that is held whole. Ten hours of speech take up to 60% of this, with word times and indented by four.
FILE_CHARACTERS = 100_000_000
#: Lines, and objects and lists, in such JSON. Ten hours have up to two million, and half a million.
JSON_LINES, JSON_CONTAINERS = 4_000_000, 3_000_000
#: In a row. A few kilobytes of gzip can hold a hundred times as many.
BLANK_LINES = 100_000
TOKEN_CHARACTERS = 1_000_000
CUE_LINES = 1_000
#: As many as a spreadsheet has.
ROW_COLUMNS = 16_384
SENTENCE_TOKENS = 100_000
REQUEST_BYTES = 2_000_000
ARCHIVE_BYTES = 20_000_000_000


def check_token_lengths(lengths: Iterable[int], file: object = None, line: int | None = None) -> None:
    """Refuse a token past the limit."""
    if max(lengths, default=0) > TOKEN_CHARACTERS:
        raise LimitError(f"a token may have at most {TOKEN_CHARACTERS:,} characters", file, line)
