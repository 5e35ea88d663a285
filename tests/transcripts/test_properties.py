"""Random speech is written in each format and edited. An independent parser must find just those edits."""

import pickle
import random
from itertools import pairwise

import pytest

from casetag.text.edits import Edit
from casetag.transcripts.reading import FORMATS
from tests.transcripts.layouts import LAYOUTS, flat, said
from tests.transcripts.support import opened, speech

WORDS = ["we", "met", "sarah", "émile", "don't", "r&d", "in", "oslo"]
#: Words that are dropped or respelt, and for each new word, how many of the old it stands for.
PHRASES = {
    "um": [],
    "you know": [],
    "twelve percent": [("12%", 2)],
    "four thousand euros": [("€4,000", 3)],
    "two point five billion": [("2.5", 3), ("billion", 1)],
    "ay tee and tee": [("AT&T", 4)],
}


def random_case(draw, *, respells):
    """A script, the edits of its words by their positions, and the words that should be left."""
    words, edits, expected, time = [], [], [], 0.25
    for phrase in ["so", *draw.choices([*WORDS, *PHRASES] if respells else WORDS, k=draw.randrange(4, 25))][
        :: draw.choice([1, -1])
    ]:
        first = len(words)
        for word in phrase.split():
            words.append((word, time, time + 0.5))
            time += draw.choice([0.5, 0.75])
        new = PHRASES.get(phrase, [(draw.choice([phrase, phrase.capitalize()]), 1)])
        mark = draw.choice(["", "", ",", ".", "?"]) if new else ""
        edits.append((first, len(words) - 1, " ".join(word for word, _ in new), mark))
        for word, count in new:
            first += count
            expected.append((word + mark * (first == len(words)), words[first - count][1], words[first - 1][2]))
    cuts = sorted(draw.sample(range(1, len(words)), len(words) // 4))
    return [words[start:end] for start, end in pairwise([0, *cuts, len(words)])], edits, expected


def patched(layout, content, script, edits):
    transcript = opened(content, field=getattr(layout, "field", None))
    assert transcript.format == layout.format
    parts = pickle.loads(pickle.dumps(transcript.parts))
    (passage,) = (passage for part in parts for passage in part.passages)
    text, spans = speech(passage), [(0, 0)]
    assert text.strip("«» ").split() == said(flat(script)).split()
    for word, _, _ in flat(script):
        start = text.index(word, spans[-1][1])
        spans.append((start, start + len(word)))
    found = [Edit(spans[first + 1][0], spans[last + 1][1], words, mark) for first, last, words, mark in edits]
    found = [edit for edit in found if edit.mark or edit.words != text[edit.start : edit.end]]
    return "".join(part.patch([found] * len(part.passages)) for part in parts)


def check_words(found, expected):
    assert [(text.strip(), start) for text, start, _ in found] == [(text, start) for text, start, _ in expected]
    assert all(end in (None, wanted) for (_, _, end), (_, _, wanted) in zip(found, expected, strict=True))


def check_segments(found, expected):
    """None is empty or overlaps another, and each word starts in its own."""
    assert " ".join(text.strip() for text, _, _ in found) == said(expected)
    words = iter(expected)
    for text, start, end in found:
        starts = [next(words)[1] for _ in text.split()]
        assert starts and (start is None or start <= starts[0] <= starts[-1] < end)
    assert all(before[2] <= after[1] for before, after in pairwise(found))


@pytest.mark.parametrize("respells", [False, True], ids=["marks and capitals", "merged and dropped words"])
@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)
def test_only_the_speech_changes_and_every_layer_agrees(layout, respells):
    for seed in range(25):
        draw = random.Random(seed)
        script, edits, expected = random_case(draw, respells=respells)
        content = layout.write(script, draw)
        assert patched(layout, content, script, []) == content
        before, after = layout.parse(content), layout.parse(patched(layout, content, script, edits))
        assert after.rest == before.rest
        for words in after.words:
            check_words(words, expected)
        for words in after.bare:
            check_words(words, [(text.lower().rstrip(",.?"), *times) for text, *times in expected])
        for segments, old in zip(after.segments, before.segments, strict=True):
            check_segments(segments, expected)
            assert respells or [one[1:] for one in segments] == [one[1:] for one in old]


def test_every_format_has_a_layout():
    assert {layout.format for layout in LAYOUTS} == FORMATS.keys() - {"text"}
