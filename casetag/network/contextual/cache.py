"""A frozen encoder's vectors or a teacher's probabilities on disk, by sentence."""

import errno
import hashlib
import json
import logging
import random
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rich.filesize import decimal

from casetag.files import atomic_file
from casetag.runtime.batching import Batch, like_sized

logger = logging.getLogger(__name__)

Compute = Callable[[Batch], Sequence[NDArray[np.float16]]]

_SHARD_BYTES, _SHARD_TOKENS = 128_000_000, 100_000
_ENTRY = np.dtype([("key", "V16"), ("start", "<i8"), ("stop", "<i8")])


class VectorCache:
    """A folder of shards that never change. A shard is a memory-mapped float16 array and an index into it.

    Each file appears whole, and the index last, so any number of processes may add shards or be killed with no lock.
    Measured on ELMo's vectors, SQLite took five times as long to write them and ten times as long to read them.
    """

    def __init__(self, folder: Path, *, quiet: bool = False) -> None:
        self.folder, self._log = folder, logger.debug if quiet else logger.info
        self._shards: set[Path] = set()
        self._places: dict[bytes, tuple[NDArray[np.float16], int, int]] = {}
        self.refresh()

    def get(self, sentence: Sequence[str]) -> NDArray[np.float16] | None:
        """The sentence's vectors, with a row for each token, if they are here."""
        place = self._places.get(_key(sentence))
        return None if place is None else place[0][place[1] : place[2]]

    def fill(self, sentences: Iterable[Sequence[str]], compute: Compute, width: int) -> None:
        """Compute and store the sentences that are not here yet, at `width` numbers a token.

        It first says how much room they take, or raises an `OSError` if the disk cannot hold them.
        """
        if not (missing := self._missing(dict.fromkeys(map(tuple, sentences)))):
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        size, free = 2 * width * sum(map(len, missing)), shutil.disk_usage(self.folder).free
        need = f"the cache needs {decimal(size)} more, and the disk has {decimal(free)} free"
        if size > free:
            raise OSError(errno.ENOSPC, f"{need}; make room, or set CASETAG_CACHE to another disk", str(self.folder))
        self._log("%s: %s", self.folder, need)
        shard_tokens = min(_SHARD_TOKENS, _SHARD_BYTES // (2 * width))
        shards = list(like_sized([len(sentence) + 2 for sentence in missing], shard_tokens))
        # Processes that prepare the same corpus at once then share the work instead of repeating it.
        random.SystemRandom().shuffle(shards)
        for number, rows in enumerate(shards, 1):
            if shard := self._missing(missing[row] for row in rows):
                self._log("filling the cache, part %d of %d", number, len(shards))
                self.add(shard, compute(shard))

    def _missing(self, sentences: Iterable[Sequence[str]]) -> Batch:
        self.refresh()
        return [sentence for sentence in sentences if sentence and self.get(sentence) is None]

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
