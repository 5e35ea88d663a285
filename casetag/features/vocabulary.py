"""Numbered strings."""

from collections import Counter
from collections.abc import Iterable
from itertools import repeat

PADDING, UNKNOWN = 0, 1
FIRST_ID = 2


class Vocabulary:
    """Keys numbered from 2: 0 is padding, and 1 is any other key."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.keys = list(keys)
        self._ids = {key: number for number, key in enumerate(self.keys, FIRST_ID)}

    @classmethod
    def from_counts(cls, counts: Counter[str], *, min_count: int = 1, rare_share: float = 0.0) -> "Vocabulary":
        """The keys seen `min_count` times or more, less the rarest ones that make up `rare_share` of all."""
        ranked = sorted(counts, key=lambda key: (-counts[key], key))
        to_drop = rare_share * counts.total()
        while ranked and (to_drop > 0 or counts[ranked[-1]] < min_count):
            to_drop -= counts[ranked.pop()]
        return cls(ranked)

    def __len__(self) -> int:
        return len(self.keys) + FIRST_ID

    def __contains__(self, key: str) -> bool:
        return key in self._ids

    def ids(self, keys: Iterable[str]) -> list[int]:
        """The id of each key."""
        return list(map(self._ids.get, keys, repeat(UNKNOWN)))
