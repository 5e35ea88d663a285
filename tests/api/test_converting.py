"""Transcripts written anew, with the shipped model."""

import json

import pytest
import srt

import casetag
from casetag.errors import InputError


@pytest.fixture(scope="module")
def en():
    return casetag.load("en", entities="all")


def ctm(text, recording="call"):
    return "".join(f"{recording} A {at / 2:.2f} 0.50 {word}\n" for at, word in enumerate(text.split()))


def finished(tagger, content):
    return casetag.restore_transcript(tagger, casetag.parse_transcript(content), polish=True)


def test_merged_words_have_the_first_start_and_the_last_end(en):
    (segment,) = json.loads(finished(en, ctm("um we grew twenty five percent")).to("json"))["segments"]
    words = [(word["word"], word["start"], word["end"]) for word in segment["words"]]
    assert words == [(" We", 0.5, 1.0), (" grew", 1.0, 1.5), (" 25%.", 1.5, 3.0)]


def test_what_is_written_is_read_back(en):
    call = finished(en, ctm("so we met sarah in austin last week did you see her there " * 3))
    for format in ("srt", "vtt", "json"):
        again = casetag.restore_transcript(en, casetag.parse_transcript(call.to(format)))
        assert (again.format, [turn.text for turn in again.turns]) == (format, [turn.text for turn in call.turns])


def test_the_words_of_a_cue_share_its_time(en):
    cue = "1\n00:00:10,000 --> 00:00:16,000\nwe met sarah in austin\ndid you see her there\n"
    first, second = srt.parse(finished(en, cue).to("srt", line_length=25, cue_lines=1))
    assert (first.content, second.content) == ("We met Sarah in Austin.", "Did you see her there?")
    assert (first.start.seconds, first.end.seconds, second.end.seconds) == (10, 13, 16) and first.end == second.start


def test_rolling_captions_come_out_once(en):
    lines = ["we met sarah", "we met sarah\nin austin", "in austin\nlast week"]
    cues = "".join(f"00:0{at}.000 --> 00:0{at + 1}.000\n{text}\n\n" for at, text in enumerate(lines))
    assert finished(en, f"WEBVTT\n\n{cues}").to("text") == "[0:00:00.0] We met Sarah in Austin last week.\n"


def test_a_recogniser_s_early_change_of_speaker_ends_no_sentence(en):
    words = "today's call is being recorded".split()  # noqa: SIM905
    rows = "".join(
        f"call A {at * 0.3:.1f} 0.3 {word} 1.0 lex {'ann' if at else 'bob'}\n" for at, word in enumerate(words)
    )
    assert finished(en, rows).to("text") == "[0:00:00.0] ann: Today's call is being recorded.\n"


def test_plain_text_has_paragraphs_and_no_subtitles(en):
    text = finished(en, "so we met sarah in austin last week did you see her there " * 20)
    assert 2 <= text.to("text").count("\n\n") <= 3
    with pytest.raises(InputError, match="has no times"):
        text.to("srt")


def test_two_recordings_are_not_mixed_in_one_file(en):
    with pytest.raises(InputError, match="line 3: a second recording"):
        finished(en, ctm("we met") + ctm("we left", "other")).to("vtt")


def test_the_ending_of_a_saved_file_names_its_format(en, tmp_path):
    finished(en, ctm("we met")).save(tmp_path / "call.srt")
    assert (tmp_path / "call.srt").read_text() == "1\n00:00:00,000 --> 00:00:01,000\nWe met.\n\n"
