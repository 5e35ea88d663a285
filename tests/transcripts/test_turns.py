"""Plain text with speakers' names and time stamps."""

import pytest

from tests.transcripts.support import TURNS, edited, passages, place, restore, speech, texts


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
