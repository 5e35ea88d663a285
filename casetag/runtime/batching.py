"""Ways to cut a batch of sentences, which bound memory and waste little on padding."""

from collections.abc import Iterator, Sequence

Batch = Sequence[Sequence[str]]


def groups(sentences: Batch, units: int) -> Iterator[Batch]:
    """Runs of sentences, each ending once it holds `units` units."""
    start = held = 0
    for end, sentence in enumerate(sentences, 1):
        held += len(sentence)
        if held >= units or end == len(sentences):
            yield sentences[start:end]
            start, held = end, 0


def like_sized(lengths: Sequence[int], budget: int, *, share: float = 0.0, least: int = 1) -> Iterator[list[int]]:
    """Indices in groups of like length, the longest first.

    Padded to its longest, a group is within `budget` or has at most `least` members.
    None is under `share` of that longest.
    """
    chosen: list[int] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        longest = lengths[chosen[0]] if chosen else 0
        if lengths[at] < share * longest or (len(chosen) >= least and (len(chosen) + 1) * longest > budget):
            yield chosen
            chosen = []
        chosen.append(at)
    if chosen:
        yield chosen
