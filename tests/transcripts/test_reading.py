"""What holds for every format."""

import random
from contextlib import suppress

import pytest

from casetag import limits
from casetag.errors import InputError, LimitError, SettingsError
from casetag.transcripts.alignment import same_words
from tests.transcripts.support import CTM, FILES, SRT, edited, opened, passages, place, restore, shout, texts

SAVED = {
    "clean": lambda content: content,
    "crlf": lambda content: content.replace("\n", "\r\n"),
    "cr": lambda content: content.replace("\n", "\r"),
    "bom": lambda content: "\ufeff" + content,
    "no last line end": lambda content: content.rstrip("\n"),
    "blank lines round it": lambda content: f"\n\n{content}\n\n",
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_a_file_comes_back_as_it_was_saved(name, saved):
    clean, format, field = FILES[name]
    content = SAVED[saved](clean)
    assert opened(content, field=field).format == format
    assert edited(content, lambda passage: [], field=field) == content
    assert edited(content, restore, field=field) == SAVED[saved](edited(clean, restore, field=field)) != content
    assert texts(edited(content, shout, field=field), field=field) == [
        text.upper() for text in texts(content, field=field)
    ]


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_refused_or_keeps_all_but_the_case_of_its_letters(name):
    clean, format, field = FILES[name]
    draw = random.Random(name)
    for _ in range(60):
        start = draw.randrange(len(clean))
        content = (
            clean[:start] + draw.choice(["", "\n", '"', "<", ",", "1", "{", " "]) + clean[start + draw.randrange(9) :]
        )
        with suppress(InputError):
            assert edited(content, shout, format=format, field=field).lower().replace("00c9", "00e9") == content.lower()
            edited(content, restore, format=format, field=field)


@pytest.mark.parametrize(
    "content",
    [
        "we met, and then left\nso, we did\n",
        "ann\tOK\nbob\twe met in oslo\n",
        "[laughter] we met\n",
        "{name} is here\n",
        "1\nwe met\n2\nwe left\n",
        "10:30 is fine\n11:45 is not\n",
        "he said: no\nnote: this\n",
        "From: ann\nTo: bob\n\nwe met\nin oslo\n",
        "a 1 0 3 the\na 1 4 7 dog\n",
        "",
    ],
)
def test_prose_is_no_transcript(content):
    assert opened(content).format == "text"
    assert edited(content, shout) == content.upper()


def test_a_field_is_for_tables():
    with pytest.raises(SettingsError, match="is read as srt"):
        opened(SRT, field="text")


def test_what_is_held_whole_has_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 60)
    monkeypatch.setattr(limits, "FILE_CHARACTERS", 60)
    for content, field in ((SRT, None), (FILES["amazon.json"][0], None), ('id,text\n1,"' + "a\n" * 40, "text")):
        with pytest.raises(LimitError, match="at most 60 characters"):
            opened(content, field=field)
    assert texts("text\n" + "we met\n" * 20, field="text") == ["we met"] * 20


def test_ctm_is_read_across_its_lines_until_the_channel_or_the_recording_changes():
    assert texts(CTM) == ["we met sarah in oslo", "yes", "no"]
    assert passages(CTM)[0].place(7, 20) == (4, "A", 1.0, 2.5)
    words = [line.split()[4] for line in edited(CTM, restore).splitlines()[1:] if line]
    assert words == ["We", "met", "Sarah,", "<unk>", "in", "Oslo.(2)", "Yes.", "No."]


def test_ctm_may_name_speakers_and_hold_alternations():
    content = "f 1 0.5 0.2 we NA lex ann\nf 1 * * <ALT_BEGIN>\nf 1 0.7 0.2 @\nf 1 0.9 0.2 no 0.5 lex bob\n"
    assert [place(content, word) for word in ("we", "no")] == [(1, "ann", 0.5, 0.7), (4, "bob", 0.9, 1.1)]


@pytest.mark.parametrize("row", ["call A 3.0", "call A x 0.1 so", "call A 3.0 0.1 two words"])
def test_a_damaged_ctm_row_is_named(row):
    with pytest.raises(InputError, match=r"call\.ctm, line 11: a CTM row is"):
        opened(CTM + row, name="call.ctm")


def test_a_long_pause_ends_a_passage_and_a_short_one_ends_a_very_long_passage():
    assert texts("f A 0.0 0.5 we\nf A 5.0 0.5 met\nf A 30.0 0.5 so\n") == ["we met", "so"]
    rows = [f"f A {at + 2 * (at // 100)}.0 1.0 {'x' * 100}\n" for at in range(700)]
    assert [len(passage.segments) for passage in passages("".join(rows))] == [200, 200, 200, 100]


def test_copies_are_aligned_again_after_they_differ():
    words = [f"w{at}" for at in range(900)]
    original, copy = " ".join(words), " ".join([*words[:10], "other", *words[12:300], *words[600:]])
    found = list(same_words(original, copy))
    assert all(original[here : here + size] == copy[there : there + size] for here, there, size in found)
    assert len(found) == 598
