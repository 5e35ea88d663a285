"""Plain text with speakers' names and time stamps."""

import pytest

from tests.transcripts.support import TURNS, edited, passages, place, polish, restore, speech, texts


def test_a_speaker_is_read_across_lines_and_a_stamp_ends_the_one_before():
    assert texts(TURNS) == ["we met sarah in new york", "did you"]
    assert (place(TURNS, "new york"), place(TURNS, "did")) == ((2, "Maria", 1.0, 4.0), (4, "Speaker 2", 4.0, None))
    assert edited(TURNS, restore) == (
        "[00:00:01] Maria: We met Sarah,\nin New\n[00:00:03] Maria: York.\n[00:00:04] Speaker 2: Did you.\n"
    )


@pytest.mark.parametrize(
    "layout",
    [
        "{time} {name}: {text}\n",
        "[{time}] {name}: {text}\n",
        "({time}) - {name}: {text}\n",
        "{name} ({time}): {text}\n",
        "{name} [{time}]:\n{text}\n\n",
        "{name}: [{time}] {text}\n",
        "{name}  {time}\n{text}\n\n",
        "{time}\n{name}: {text}\n",
        "[{name}] {time}\n{text}\n\n",
        "{time}\t{name}:\t{text}\n",
    ],
)
def test_the_layouts_of_recorders_and_meeting_tools(layout):
    turns = [("00:01:02", "Maria Lopez", "we met"), ("00:01:05", "Speaker 2", "in oslo")]
    content = "".join(layout.format(time=time, name=name, text=text) for time, name, text in turns)
    assert [(speech(one).strip(), *one.place(0, 1)[1:]) for one in passages(content)] == [
        ("we met", "Maria Lopez", 62.0, 65.0),
        ("in oslo", "Speaker 2", 65.0, None),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "[00:00.000 --> 00:04.000]  we met\n[00:04.000 --> 00:06.000]  sarah\n",
        "0:00:00.000,0:00:04.000\nwe met\n\n0:00:04.000,0:00:06.000\nsarah\n",
        "0:00\nwe met\n0:04\nsarah\n0:06\n",
        "0:00 we met\n0:04 sarah\n0:06 \n",
    ],
)
def test_stamps_with_no_speakers(content):
    assert (texts(content), place(content, "sarah")[2:]) == (["we met sarah"], (4.0, 6.0))


def test_a_title_a_blank_line_and_chevrons_end_a_passage():
    content = "weekly call\n\nann: we met\nsarah\n\nthen left\n>> no\nann: yes\n"
    assert texts(content) == ["weekly call", "we met sarah", "then left", "no", "yes"]


@pytest.mark.parametrize(
    ("content", "speakers"),
    [
        ("[0.00s -> 1.60s]  we met\n[1.60s -> 5.00s]  sarah\n", [None, None]),
        ("Speaker 0    00:00:00    we met\nSpeaker 1    00:00:01.6    sarah\n", ["Speaker 0", "Speaker 1"]),
        (
            "Smith, John  0:00\nwe met\n\nAna de la Cruz (Acme)  0:01.6\nsarah\n",
            ["Smith, John", "Ana de la Cruz (Acme)"],
        ),
    ],
)
def test_the_stamps_of_faster_whisper_rev_and_teams(content, speakers):
    for saved in (content, content.replace(" ", "\xa0")):
        assert [place(saved, word)[1:3] for word in ("met", "sarah")] == list(zip(speakers, [0.0, 1.6], strict=True))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Ann: so\nAnn: um\nTom: yes\n", "Ann: so\nTom: yes\n"),
        ("Ann: um\nAnn: so\nTom: um\n", "Ann: so\n"),
        ("Ann  0:01\num\n\nTom  0:02\nyes\n", "\nTom  0:02\nyes\n"),
        ("Ann: um\nso\num\nTom: yes\nAnn: no\n", "Ann:\nso\nTom: yes\nAnn: no\n"),
    ],
)
def test_a_line_whose_words_are_all_dropped_goes_unless_the_next_needs_its_label(content, expected):
    assert edited(content, polish) == expected
