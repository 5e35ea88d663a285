"""Tells whether the files behind an embedding's name are still those that stored work was done with."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from casetag.features.settings import split_embedding
from casetag.files import checksum


def file_digests(embeddings: Iterable[str]) -> dict[str, str]:
    """A digest of each source that is a path. By content, since a copy on another machine must match."""
    digests = {}
    for source in filter(None, (split_embedding(embedding)[1] for embedding in embeddings)):
        path = Path(source.removeprefix("train:"))
        # A parent is a file where the path leads into a zip archive.
        files = [file for file in (*path.parents, path, *sorted(path.glob("*"))) if file.is_file()]
        if files and source != "train":
            digests[source] = hashlib.sha256("".join(map(checksum, files)).encode()).hexdigest()[:16]
    return digests
