"""SRT and WebVTT, with the srt and webvtt-py packages as independent readers."""

import pytest
import srt
import webvtt

from casetag.errors import InputError
from tests.transcripts.support import SRT, VTT, YOUTUBE, edited, opened, passages, place, restore, texts


def cues(*lines):
    return "".join(f"{at}\n00:00:{at:02},000 --> 00:00:{at + 1:02},000\n{text}\n\n" for at, text in enumerate(lines, 1))


def test_srt_is_read_across_lines_and_cues():
    assert texts(SRT) == ["we met sarah in new york", "did you", "we did"]
    assert (place(SRT, "new york"), place(SRT, "we did")) == ((1, None, 1.0, 4.0), (7, None, 5.0, 6.0))
    before, after = list(srt.parse(SRT)), list(srt.parse(edited(SRT, restore)))
    assert [cue.content for cue in after] == [
        "{\\an8}<i>We met\nSarah,</i> in New",
        '<font color="red">York.</font> [door slams]',
        "- Did you.\n- We did.",
    ]
    assert [vars(cue) | {"content": ""} for cue in after] == [vars(cue) | {"content": ""} for cue in before]


def test_webvtt_has_voices_word_times_and_blocks_that_are_not_speech():
    assert texts(VTT) == ["we met sarah in new york for fish & chips", "émile did"]
    assert (place(VTT, "sarah"), place(VTT, "émile")) == ((1, "maria", 1.5, 2.0), (3, "tom lee", 3604.0, 3605.0))
    result = edited(VTT, restore)
    before, after = webvtt.from_string(VTT), webvtt.from_string(result)
    assert [cue.text for cue in after] == ["We met Sarah, in New", "York for fish &amp; chips.", "&Eacute;mile did."]
    assert [(cue.identifier, cue.start, cue.end, cue.voice, cue.comments) for cue in after] == [
        (cue.identifier, cue.start, cue.end, cue.voice, cue.comments) for cue in before
    ]
    assert result.startswith(VTT[: VTT.index("we met <")])


def test_rolling_captions_are_read_once_and_edited_everywhere():
    assert (texts(YOUTUBE), place(YOUTUBE, "oslo")) == (["we met sarah in oslo"], (3, None, 2.64, 4.95))
    expected = YOUTUBE.replace("we", "We").replace("sarah", "Sarah,").replace("oslo", "Oslo.")
    assert edited(YOUTUBE, restore) == expected
    assert edited(YOUTUBE.replace("\n \n", "\n\n"), restore) == expected.replace("\n \n", "\n\n")


def test_whispers_highlighted_words_are_read_once():
    content = cues("<u>met</u> sarah now", "met <u>sarah</u> now", "met sarah <u>now</u>")
    assert edited(content, restore) == cues(
        "<u>Met</u> Sarah, now.", "Met <u>Sarah,</u> now.", "Met Sarah, <u>now.</u>"
    )


def test_a_line_that_is_said_twice_is_read_twice():
    assert texts(cues("oh", "no", "no", "not again")) == ["oh no no not again"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["MARIA: we met", "in oslo", "TOM: no"], [("we met\nin oslo", "MARIA"), ("no", "TOM")]),
        (["[SPEAKER_00]: we met", "[SPEAKER_00]: again"], [("we met\nagain", "SPEAKER_00")]),
        (["<b>MARIA:</b>\nwe met", "&gt;&gt; no"], [("we met", "MARIA"), ("no", None)]),
        (["<v ann>we met</v> <v bob>no</v>"], [("we met", "ann"), ("no", "bob")]),
        (["he said: no", "-5 degrees -- or\n--less"], [("he said: no\n-5 degrees -- or\n--less", None)]),
        (["we\n(DOOR SLAMS)", "♪ met ♪", "[Music]", "a < b"], [("we\n♪ met ♪\na < b", None)]),
        (["un<i>believ</i>able<br>yes\\Nno", "42", "a --> b"], [("unbelievable\nyes\nno\n42\na --> b", None)]),
        (["we met\n\nin oslo", ""], [("we met\nin oslo", None)]),
    ],
)
def test_what_is_speech_and_whose(lines, expected):
    assert [(one.text, one.place(0, 1).speaker) for one in passages(cues(*lines))] == expected


@pytest.mark.parametrize(
    "content",
    [
        "1\n0:0:1.0-->0:0:2.0\nwe met\n2\n0:0:2.0-->0:0:3.0\nsarah",
        "00:00:01,000 --> 00:00:02,000\nwe met\n\n00:00:02,000 --> 00:00:03,000\nsarah\n",
        "WEBVTT\n00:01.000 --> 00:02.000 \nwe met \n \nsecond\n00:02.000 --> 00:03.000\nsarah\n",
        "WEBVTT\n\n00:01.000 --> 00:02.000\nwe met\n\n\ufeffWEBVTT\n\n00:02.000 --> 00:03.000\nsarah\n",
    ],
)
def test_loosely_written_files_are_read(content):
    assert texts(content) == ["we met sarah"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SRT.replace("02,500 --> ", "02,500 -> "), "line 7: a cue's times must look like 00:01:02,000"),
        (SRT.replace("00:00:01,000", "00:00:xx,000"), "line 2: a cue's times"),
        (SRT.replace("00:00:05,000 --> 00:00:06,000\n", ""), "line 10: cue 7 has no times"),
        (SRT + "\n8\n00:00:07,000 --> 00:", "line 16: a cue's times"),
        (SRT + "\n8\n", "line 15: cue 8 has no times"),
        (VTT.replace("00:02.500 --> 00:04.000", "00:02.500 --> later"), "line 17: a cue's times must look like"),
        (VTT.replace("00:02.500 --> 00:04.000\n", ""), "line 17: this text is in no cue"),
    ],
)
def test_a_damaged_file_gets_an_error_with_its_line(content, message):
    with pytest.raises(InputError, match=message):
        opened(content)
