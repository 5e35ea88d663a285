"""A frozen encoder's vectors on disk, by sentence."""

import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from casetag.files import atomic_file

logger = logging.getLogger(__name__)

_ENTRY = np.dtype([("key", "V16"), ("start", "<i8"), ("stop", "<i8")])


class VectorCache:
    """A folder of shards that never change. A shard is a memory-mapped float16 array and an index into it.

    Each file appears whole, and the index last, so any number of processes may add shards or be killed with no lock.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._shards: set[Path] = set()
        self._places: dict[bytes, tuple[NDArray[np.float16], int, int]] = {}
        self.refresh()

    def get(self, sentence: Sequence[str]) -> NDArray[np.float16] | None:
        """The sentence's vectors, of shape (tokens, depth, width), if they are here."""
        place = self._places.get(_key(sentence))
        return None if place is None else place[0][place[1] : place[2]]

    def add(self, sentences: Sequence[Sequence[str]], vectors: Sequence[NDArray[np.float16]]) -> None:
        """Store these sentences as one shard."""
        keys = [_key(sentence) for sentence in sentences]
        bounds = np.cumsum([0, *map(len, vectors)])
        index = np.array(list(zip(keys, bounds[:-1], bounds[1:], strict=True)), _ENTRY)
        # Named by its sentences, so that two processes which write the same name write the same layout.
        shard = self.folder / f"{hashlib.sha256(b''.join(keys)).hexdigest()[:32]}.index"
        for path, array in (shard.with_suffix(".vectors"), np.concatenate(vectors)), (shard, index):
            with atomic_file(path) as draft, draft.open("wb") as file:
                np.save(file, array)
        self._open(shard)

    def refresh(self) -> None:
        """Take in the shards that other processes have added."""
        for shard in sorted(set(self.folder.glob("*.index")) - self._shards):
            self._open(shard)

    def _open(self, shard: Path) -> None:
        self._shards.add(shard)
        try:
            vectors = np.asarray(np.load(shard.with_suffix(".vectors"), mmap_mode="r"))
            entries = np.load(shard).tolist()
        except (OSError, ValueError, EOFError) as error:
            logger.warning("ignoring %s, which is damaged: %s", shard, error)
            return
        for key, start, stop in entries:
            self._places.setdefault(key, (vectors, start, stop))


def _key(sentence: Sequence[str]) -> bytes:
    return hashlib.sha256(json.dumps(list(sentence)).encode()).digest()[: _ENTRY["key"].itemsize]
