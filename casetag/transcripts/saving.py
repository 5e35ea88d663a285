"""Write a text file back as it came: in its encoding, with its line ends, and gzipped if its name says so."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from casetag.errors import InputError
from casetag.files import PathLike, atomic_file


@contextmanager
def text_file(path: PathLike, encoding: str) -> Iterator[TextIO]:
    """An open file that becomes `path` only if the block ends without an error."""
    opener = gzip.open if str(path).endswith(".gz") else open
    try:
        with atomic_file(path) as draft, opener(draft, "wt", encoding=encoding, newline="") as file:
            yield file
    except UnicodeEncodeError as error:
        cause = f"{encoding} has no {error.object[error.start]!r}; convert the input to UTF-8. Nothing was written"
        raise InputError(cause, path) from None
