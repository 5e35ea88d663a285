"""SRT and WebVTT, with the srt and webvtt-py packages as independent readers."""

import pytest
import srt
import webvtt

from casetag.errors import InputError
from tests.transcripts.support import (
    ASS,
    SRT,
    TTML,
    VTT,
    YOUTUBE,
    edited,
    opened,
    passages,
    place,
    polish,
    restore,
    texts,
)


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
        ("0:00:01.000,0:00:02.000\nwe\n\n0:00:02.000,0:0x\nmet\n", "line 4: a cue's times must look like 0:01:02.000,"),
        (SRT + "\n8\n", "line 15: cue 8 has no times"),
        (VTT.replace("00:02.500 --> 00:04.000", "00:02.500 --> later"), "line 17: a cue's times must look like"),
        (VTT.replace("00:02.500 --> 00:04.000\n", ""), "line 17: this text is in no cue"),
    ],
)
def test_a_damaged_file_gets_an_error_with_its_line(content, message):
    with pytest.raises(InputError, match=message):
        opened(content)


@pytest.mark.parametrize(
    ("label", "speaker"),
    [
        *((f"{name}:", name) for name in ("John Smith (he/him)", "Smith, John", "Dr. Ana de la Cruz", "Ana's iPhone")),
        *((f"{name}:", name) for name in ("Maria Lopez - Acme", "john smith (guest)", "MARIA (V.O.)", "Room 2")),
        ("(speaker 0)", "speaker 0"),
        ("[Speaker 1]", "Speaker 1"),
    ],
)
def test_the_labels_of_meeting_tools_are_speakers(label, speaker):
    content = cues("Ann: so", f"{label} we met", "in oslo")
    assert (texts(content), place(content, "oslo")[1]) == (["so", "we met in oslo"], speaker)


@pytest.mark.parametrize("line", ["Well, John: we met", "And Then He Said: no", "9:30 -> 10:00 in austin"])
def test_other_lines_with_a_colon_are_speech(line):
    assert texts(cues("so", line)) == [f"so {line}"]


def test_a_voice_ends_with_its_cue():
    content = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Mary>hello</v>\n\n00:02.000 --> 00:03.000\nwe met\n"
    assert [place(content, word)[1] for word in ("hello", "met")] == ["Mary", None]


def test_a_name_above_the_speech_of_every_cue_is_its_speaker():
    content = "0:0:0.0 --> 0:0:2.510\nJohn Smith\nwe met\n0:0:3.40 --> 0:0:5.0\nCruz, Ana\num\n"
    assert [place(content, word) for word in ("met", "um")] == [(1, "John Smith", 0, 2.51), (2, "Cruz, Ana", 3.4, 5)]
    assert edited(content, polish) == content[: content.index("0:0:3")]


def test_word_pieces_are_joined_and_each_keeps_its_letters():
    content = cues(" we", " met", " sa", "rah", " in", " os", "lo")
    assert (passages(content)[0].text, place(content, "oslo")[2:]) == ("we met sarah in oslo", (6.0, 8.0))
    assert edited(content, restore) == cues(" We", " met", " Sa", "rah,", " in", " Os", "lo.")


def test_a_highlighted_word_has_its_own_time():
    content = cues("<u>met</u> sarah now", "met <u>sarah</u> now", "met sarah <u>now</u>")
    assert place(content, "sarah") == (2, None, 2.0, 3.0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["MARIA: um", "we met"], [None, "MARIA: we met"]),
        (["- um\n- we met", "<i>um\nso</i>"], ["- we met", "<i>so</i>"]),
        (["so <b>um</b> yes", "[Music] um", "(sighs)\num"], ["so yes", "[Music]", "(sighs)"]),
        (["up twelve", "percent, or so"], ["up 12%,", "or so"]),
    ],
)
def test_dropped_words_take_their_lines_and_cues_but_no_label_or_note(before, after):
    result = {cue.index: cue.content for cue in srt.parse(edited(cues(*before), polish))}
    assert [result.get(number) for number in range(1, len(before) + 1)] == after


def test_words_merge_and_drop_in_every_showing_of_a_rolling_caption():
    content = YOUTUBE.replace("met", "twelve").replace("sarah", "percent").replace("oslo", "um")
    assert [cue.text.strip() for cue in webvtt.from_string(edited(content, polish))] == [
        "we 12%",
        "we 12%",
        "we 12%\nin",
        "in",
    ]
    assert "00:00.800" not in edited(content, polish)


def test_ass_has_speakers_drawings_and_signs_beside_the_dialogue():
    assert texts(ASS) == ["we met sarah in oslo, then left", "no entry"]
    assert place(ASS, "in oslo") == (1, "Ann", 1.0, 5.0)
    expected = ASS.replace("}we met\\Nsarah", "}We met\\NSarah,").replace("}no entry", "}No entry.")
    assert edited(ASS, restore) == expected.replace("oslo,\\hthen left", "Oslo,\\hthen left.")
    with pytest.raises(InputError, match="line 10: a Dialogue has 10 fields"):
        opened(ASS + "Dialogue: 0,soon\n")


def test_ttml_counts_time_from_the_enclosing_element_in_any_metric():
    assert (texts(TTML), opened(TTML).language) == (["we met sarah in oslo for fish & chips"], "en-GB")
    assert [place(TTML, word) for word in ("we", "met", "oslo")] == [
        *((1, "ann", 61.2, 63.2), (1, "ann", 61.7, 62.2), (2, "ann", 64.0, 65.5))
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</tt:span>", "", "line 6: not valid XML: mismatched tag"),
        ("100f", "soon", "line 7: a time must look like"),
        ('"25"', '"0"', "line 3: a frame rate"),
        ("<!-- <p>sarah</p> -->", '<!DOCTYPE tt [<!ENTITY a "b">]>', "entities of their own"),
    ],
)
def test_damaged_ttml_gets_an_error_with_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        opened(TTML.replace(old, new))
