"""Raw text as sentences."""

from functools import partial

from casetag.corpora.reading import iter_read

read_raw_text = partial(iter_read, format="text", labelled=False)
