import io
import json
import random
from itertools import pairwise

import pytest
import srt
import webvtt

from casetag.errors import SettingsError
from casetag.transcripts.cues import CueLimits, Word, cut, in_turn
from casetag.transcripts.writing import WRITERS


def spoken(text, **flags):
    """Words of 0.3 seconds each. A `|` is a pause, and `_` joins the words of a name."""
    words, time = [], 0.0
    for name in text.split():
        parts = name.split("_") if name != "|" else []
        time += 0.4 * (not parts)
        for at, part in enumerate(parts, 1):
            words.append(Word(part, time, time + 0.3, None, part[-1] in ".?", at < len(parts), part in ("the", "in")))
            time += 0.3
    return [word._replace(**flags) for word in words]


def shown(text, **limits):
    cues = cut(spoken(text), CueLimits(**limits))
    return ["\n".join(" ".join(word.text for word in line) for line in cue.lines) for cue in cues]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We met last week. It rained, so we went home.", ["We met last week.", "It rained, so we went home."]),
        ("We met last week, when it rained all day.", ["We met last week,", "when it rained all day."]),
        ("We met last week when | it rained all day.", ["We met last week when", "it rained all day."]),
        ("We saw Salt_Lake_City_Airport today.", ["We saw", "Salt Lake City Airport today."]),
    ],
)
def test_a_cue_ends_at_the_best_place_that_fits(text, expected):
    assert shown(text, line_length=30, lines=1) == expected


def test_no_line_ends_in_an_article_or_a_preposition():
    assert shown("We all stayed on in the old house.", line_length=25) == ["We all stayed on\nin the old house."]


def test_limits_are_checked():
    with pytest.raises(SettingsError, match="at least one line"):
        CueLimits(lines=0)


def test_any_speech_keeps_every_word_and_every_limit_in_every_format():
    for seed in range(60):
        draw = random.Random(seed)
        limits = CueLimits(draw.randint(12, 50), draw.randint(1, 3), draw.uniform(1, 8))
        passages = []
        for speaker in ("Ann", "Bob <b>"):
            time, words = draw.uniform(0, 5), []
            for text in draw.choices(["we", "met,", "Austin.", "a<b", "-->", "R&D", "é" * 11, "<i>"], k=40):
                length = draw.choice([0, 0.2, 0.4, 9])
                words.append(Word(text, time, time + length, speaker, text[-1] == "."))
                time += length + draw.choice([0, 0, 0.3, 5])
            passages.append(words)
        cues = in_turn([cue for words in passages for cue in cut(words, limits)], limits)
        assert [
            [word for cue in cues for word in cue.words if word.speaker == one[0].speaker] for one in passages
        ] == passages
        assert all(len(cue.lines) <= limits.lines and 0 < cue.end - cue.start <= limits.seconds + 1e-9 for cue in cues)
        assert (
            max(len(" ".join(word.text for word in line)) for cue in cues for line in cue.lines) <= limits.line_length
        )
        written = {name: "".join(write(cues, "en")) for name, write in WRITERS.items()}
        subtitles = list(srt.parse(written["srt"]))
        assert all(one.start < one.end <= following.start for one, following in pairwise(subtitles)), seed
        captions = webvtt.from_buffer(io.StringIO(written["vtt"]))
        segments = json.loads(written["json"])["segments"]
        sizes = [len(cue.words) for cue in cues]
        assert [len(one.content.split()) for one in subtitles] == [len(one.text.split()) for one in captions] == sizes
        assert [[word["word"][1:] for word in one["words"]] for one in segments] == [
            [w.text for w in c.words] for c in cues
        ]
        assert "<i>" not in written["srt"] + written["vtt"]
