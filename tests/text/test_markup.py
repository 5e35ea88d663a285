import random

import pytest

from casetag.languages import get_language
from casetag.text import markup
from casetag.text.tokenizer import Tokenizer

TOKENIZER = Tokenizer()


def read(text, **options):
    """What a model is given: the forms, with a bar between sentences."""
    prose = markup.prose(text)
    return " | ".join(" ".join(TOKENIZER.forms(prose, one)) for one in TOKENIZER.iter_sentences(prose, **options))


@pytest.mark.parametrize(
    "thing",
    [
        *["<i>", "</B>", "<br/>", "<br />", '<font color="#fff" size=2>', "<a href='/a>b'>", '<img src="a.png" >'],
        *["<c.yellow.bg_blue>", "<lang en-GB>", "<00:00:01.500>", "<input disabled />", "<!-- a - note -->"],
        *["<!DOCTYPE html>", '<?xml version="1.0"?>', "<code>print(x)</code>", "<style>p { color: red }</style>"],
        *[r"{\an8}", r"{\i1\c&H00FF00&}", r"\N", "{y:i}", "{vocalsound}", "<unk>", "<|endoftext|>", "<foreign word>"],
        *["[laughter]", "[Music]", "[ APPLAUSE ]", "[door slams]", "[speaking spanish]", "[inaudible 00:12:01]"],
        *["[BLANK_AUDIO]", "[ __ ]", "[12]", "(applause)", "(LAUGHS)", "(upbeat music)", "*sighs*"],
        *["\x1b[m", "\x1b[1;31m", "\x1b[2K", "\x1b(B", "\x1b]8;;http://a.org\x1b\\", r"\033[0m"],
        *["[00:01:02]", "[1:02]", "(00:15)", "[00:01.000 --> 00:04.000]", "00:00:01,000 --> 00:00:02,000"],
        *["align:start", "position:10%,line-left", "&amp;", "&nbsp;", "&#8212;", "&NBSP;"],
    ],
)
def test_markup_is_in_no_token(thing):
    text = f"we met {thing} in oslo"
    assert read(text) == "we met in oslo"
    assert list(markup.spans(text)) == [(7, 7 + len(thing))]


@pytest.mark.parametrize(
    "text",
    [
        *["a < b and c > d", "if a<b and c>d then", "n <p and q > 3", "i <3 you", "<jo@a.org>", "<http://a.org/b>"],
        *["[the minister] said", "so [the music teacher] said", "[t]he dog[s]", "see [music](a.org)", "f(noise)"],
        *["(it was late.)", "a degree (in music)", "we meet (2:30) or at 10:30:15", "10:30 is fine", "meet tom 10:30"],
        *["r&d; at&t", r"open C:\Users\Nick", "2 * 3 * 4", "{a, b}", "- hello", "> quoted", "http://a.org"],
        *["he said: go", "note: it rained", "the answer is: yes", "obama visits paris: photos", "ratio 3:1", "ok :)"],
        *["ray's pizza: the best", "we're back: photos", "[http://a.org/a_b]"],
    ],
)
def test_prose_stays(text):
    assert markup.prose(text) == text


@pytest.mark.parametrize(
    "opening",
    [
        *["maria: ", "MARIA : ", "Speaker 1: ", "speaker a: ", "SPEAKER_00: ", "[SPEAKER_00]: ", "Q: ", "josé núñez: "],
        *["DR. J. SMITH: ", "Mary Ann Lee: ", "- maria: ", ">> ", ">> maria: ", "&gt;&gt; ", "<i>maria:</i> "],
        *["[00:01:02] maria: ", "10:30 maria: ", "maria (00:01): ", "maria [10:30]: ", "maria (1:05): "],
        *["Speaker 2  0:15\n", "maria:\n", "<v Dr. Lee>", "</p><p class=a>", "\ufeffmaria: "],
    ],
)
def test_a_label_is_in_no_token_and_ends_the_sentence_before_it(opening):
    assert read(f"we saw the\n{opening}we left", is_passage=True) == "we saw the | we left"


@pytest.mark.parametrize("stamp", ["00:01:02 ", "0:15 ", "1:02:03.5 - ", "[00:15] ", "(10:30) ", "10:30 - "])
def test_a_sentence_runs_on_past_a_time_stamp(stamp):
    assert read(f"{stamp}we saw the\n{stamp}river") == "we saw the river"


def test_the_frame_of_a_subtitle_file_is_not_prose():
    assert read("WEBVTT - a talk\n\n1\n00:01.000 --> 00:02.000 align:start\nhello\n[anything at all]\n") == "hello"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AT&amp;T don&#39;t caf&eacute; &#x4F;slo", "AT&T do n't café Oslo"),
        ("<b>t</b>om<br>left\x1b[0m.", "tom left ."),
        ("he said &quot;go.&quot; we left", 'he said " go . " | we left'),
        ("a.org/?x=1&amp;y=2 r&amp;amp;b", "a.org/?x=1&y=2 r&b"),
        ("[so <i>he</i> left] then", "[ so he left ] then"),
    ],
)
def test_the_model_reads_what_the_markup_shows(text, expected):
    assert read(text) == expected


def test_a_label_gives_its_name_and_time():
    label = markup.speaker_label("> Speaker 1 (00:15):  hello", 2)
    assert (label["name"], label["time"], label.end()) == ("Speaker 1", "00:15", 22)


def test_a_language_without_lists_takes_one_word_for_a_name_and_no_note():
    text = "er sagte: ja (laughter)"
    assert markup.prose(f"{text}\nuwe: ja", get_language("plain")).split() == [*text.split(), "ja"]


def test_any_text_keeps_its_length_its_lines_and_its_other_characters():
    parts = [*"<>/&;#[](){}\\*:-=\"' \n\r\x1b♪aN1", "<i>", "<p", "&amp;", "&#10;", "&#0;", "00:01", "maria", "music"]
    chance = random.Random(0)
    for _ in range(3000):
        text = "".join(chance.choices(parts, k=chance.randint(1, 14)))
        prose = markup.prose(text)
        for old, new in zip(text, prose, strict=True):
            assert new == old or old == "&" or new in (" ", markup.FILL, markup.BREAK), text
            assert (old in "\r\n") == (new in "\r\n") or new == markup.BREAK, text
