"""Input sizes past which casetag refuses, well above what real text needs."""

LINE_CHARACTERS = 20_000_000
TOKEN_CHARACTERS = 1_000_000
SENTENCE_TOKENS = 100_000
REQUEST_BYTES = 2_000_000
ARCHIVE_BYTES = 20_000_000_000
