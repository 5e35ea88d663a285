"""The Python calls for transcripts. A stand-in scorer labels by a word list, so each right answer is known."""

import gzip
import json
import random

import pytest

from casetag.api.transcripts import parse_transcript, read_transcript, restore_transcript
from casetag.errors import InputError
from tests.api.test_punctuation import tagger
from tests.transcripts.support import FILES
from tests.transcripts.test_subtitles import cues

__all__ = ["tagger"]

TALK = """\
WEBVTT

00:01.000 --> 00:03.000
<v maria>well i met <i>sarah</i>

00:03.000 --> 00:05.000
<v maria>in <00:04.000>austin did you see her

00:05.000 --> 00:06.000
<v tom>i did [laughter]
"""


def restored(tagger, content, **options):
    return restore_transcript(tagger, parse_transcript(content), **options)


def test_one_pass_gives_the_file_readable_text_and_timed_entities(tagger):
    talk = restored(tagger, TALK, punctuate=True)
    assert talk.content.splitlines()[3::3] == [
        "<v maria>Well, I met <i>Sarah</i>",
        "<v maria>in <00:04.000>Austin. Did you see her?",
        "<v tom>I did. [laughter]",
    ]
    assert talk.text == "[0:00:01.0] maria: Well, I met Sarah in Austin. Did you see her?\n\n[0:00:05.0] tom: I did."
    assert talk.to_frame().drop(columns=["confidence", "value"]).to_numpy().tolist() == [
        ["Sarah", "PER", 1, "maria", 1.0, 3.0],
        ["Austin", "LOC", 2, "maria", 4.0, 5.0],
    ]
    turn = json.loads(json.dumps(talk.to_json()))["turns"][0]
    assert [turn["text"][one["start"] : one["end"]] for one in turn["mentions"]] == ["Sarah", "Austin"]


@pytest.mark.parametrize("name", FILES)
def test_truecasing_any_format_changes_only_letter_case(tagger, name):
    content, _, field = FILES[name]
    result = restore_transcript(tagger, parse_transcript(content, field=field)).content
    assert result.lower() == content.lower() and "Sarah" in result


def test_for_any_subtitle_file_truecasing_changes_only_the_case_of_speech(tagger):
    speech = ["sarah", "austin", "i", "we met", "MET SARAH", "émile's", "maß", "İz", "42", "no.", "😀"]
    others = ["<i>", "</i>", "<v sarah>", "<c.austin>", '<font face="sarah">', "{\\an8}", "&amp;", "<00:00:01.500>"]
    others += ["[sarah laughs]", "♪"]
    for seed in range(150):
        draw = random.Random(seed)
        is_vtt, end = draw.random() < 0.5, draw.choice(["\n", "\r\n", "\r"])
        pieces = [(draw.choice(["", "\ufeff"]) + f"WEBVTT sarah{end}{end}" * is_vtt, False)]
        for cue in range(draw.randrange(1, 6)):
            note = f"NOTE sarah met{end}in austin{end}{end}" * (is_vtt and draw.random() < 0.3)
            times = f"00:00:0{cue},000 --> 00:00:0{cue + 1},000".replace(",", ",."[is_vtt])
            name = draw.choice(["", f"sarah {cue}{end}"]) if is_vtt else f"{cue}{end}"
            pieces.append((f"{note}{name}{times}{' align:start' * is_vtt}{end}", False))
            for _ in range(draw.randrange(1, 3)):
                pieces.append((draw.choice(["", "", "- ", ">> ", "SARAH: "]), False))
                for word in draw.choices(speech * 2 + others, k=draw.randrange(1, 6)):
                    pieces += [(word, word in speech), (" ", False)]
                pieces.append((end, False))
            pieces.append((end * draw.randrange(1, 3), False))
        result, at = restored(tagger, "".join(text for text, _ in pieces)).content, 0
        for text, is_speech in pieces:
            new, at = result[at : at + len(text)], at + len(text)
            assert new == text or (is_speech and new.lower() == text.lower()), seed
            assert not (is_speech and new == "sarah"), result
        assert at == len(result)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["<i>WE MET SARAH</i>"], ["<i>We met Sarah</i>"]),
        (["we met <b>NATO</b>", "AND SARAH [LAUGHS]", "OK"], ["We met <b>NATO</b>", "and Sarah [LAUGHS]", "OK"]),
        (["WE MET McSARAH", "SARAH", "AT HTTP://A.COM/B"], ["We met mcsarah", "Sarah", "at HTTP://A.COM/B"]),
    ],
)
def test_a_line_of_capitals_is_recased_whatever_its_neighbours_are(tagger, lines, expected):
    assert restored(tagger, cues(*lines)).content == cues(*expected)


def test_plain_text_gets_what_the_taggers_own_calls_give(tagger):
    text = "well fish &amp; chips with <b>sarah</b>\n\nin austin did you see her\r\nand so on"
    talk = restored(tagger, text, punctuate=True)
    assert talk.text == talk.content == tagger.punctuate(text)
    assert restored(tagger, text).content == tagger.restore(text)
    assert talk.turns[0].text == "Well, fish &amp; chips with <b>Sarah.</b>"
    assert [(one.text, one.cue) for one in talk.mentions] == [("Sarah", 1), ("Austin", 3)]
    assert restored(tagger, "").mentions == []


def test_the_names_of_speakers_in_plain_text_get_capitals(tagger):
    assert restored(tagger, "[00:01] maria: i met\nsarah\n").content == "[00:01] Maria: I met\nSarah\n"


def test_a_monologue_is_cut_into_paragraphs_at_sentence_ends(tagger):
    talk = restored(tagger, cues(*(f"so {at} met sarah in austin" for at in range(50))), punctuate=True)
    assert len(talk.turns) == 4 and len(talk.mentions) == 100
    assert " ".join(turn.text for turn in talk.turns) == " ".join(f"So {at} met Sarah in Austin." for at in range(50))


@pytest.mark.parametrize(("encoding", "named"), [("utf-16", None), ("utf-8-sig", None), ("cp1252", "cp1252")])
def test_a_file_is_saved_as_it_came_and_never_over_itself(tagger, tmp_path, encoding, named):
    given, saved = tmp_path / "a.srt.gz", tmp_path / "b.srt.gz"
    given.write_bytes(gzip.compress(cues("émile met sarah").replace("\n", "\r\n").encode(encoding)))
    talk = restore_transcript(tagger, read_transcript(given, encoding=named))
    talk.save(saved)
    assert gzip.decompress(saved.read_bytes()) == cues("Émile met Sarah").replace("\n", "\r\n").encode(encoding)
    with pytest.raises(InputError, match="both the output and an input"):
        talk.save(given)


def test_a_capital_that_the_encoding_lacks_gets_an_error(tagger, tmp_path):
    (tmp_path / "a.srt").write_bytes(cues("ÿ met").encode("latin-1"))
    with pytest.raises(InputError, match="has no 'Ÿ'"):
        restore_transcript(tagger, read_transcript(tmp_path / "a.srt", encoding="latin-1")).save(tmp_path / "b.srt")
    assert [file.name for file in tmp_path.iterdir()] == ["a.srt"]


def test_a_path_or_bytes_in_the_wrong_call_get_a_pointer(tagger):
    with pytest.raises(TypeError, match="read_transcript"):
        restore_transcript(tagger, "talk.vtt")
    with pytest.raises(TypeError, match="read_transcript"):
        parse_transcript(b"WEBVTT")
