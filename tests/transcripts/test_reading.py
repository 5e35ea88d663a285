"""What holds for every format."""

import gzip
import random
import re

import pytest

from casetag import limits
from casetag.errors import InputError, LimitError, SettingsError
from casetag.text.edits import Edit
from casetag.transcripts.alignment import same_words
from casetag.transcripts.reading import read
from casetag.transcripts.source import Source
from tests.transcripts.support import FILES, SRT, edited, opened, passages, restore, shout, speech, texts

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
    accepted = 0
    for _ in range(60):
        start = draw.randrange(len(clean))
        content = (
            clean[:start] + draw.choice(["", "\n", '"', "<", ",", "1", "{", " "]) + clean[start + draw.randrange(9) :]
        )
        try:
            opened(content, format=format, field=field)
        except InputError:
            continue
        accepted += 1
        assert edited(content, shout, format=format, field=field).lower().replace("00c9", "00e9") == content.lower()
        for edit in (restore, drop_some):
            edited(content, edit, format=format, field=field)
    assert accepted >= 5


def drop_some(passage):
    return [Edit(*word.span(), "") for word in re.finditer(r"\S+", speech(passage))][1::2]


def described(parts):
    return [(part.source, part.line, list(part.passages)) for part in parts]


@pytest.mark.parametrize("title", ["", "\n", "weekly call\n\n"])
@pytest.mark.parametrize("name", ["a.srt", "a.vtt", "a.ass", "a.ctm", "a.stm", "a.txt"])
def test_a_file_a_pipe_and_a_string_give_the_same_parts_under_any_title(tmp_path, name, title):
    content, format, _ = FILES[name]
    (tmp_path / name).write_text(title + content)
    sources = Source.of_file(tmp_path / name), Source.of_text(title + content, is_pipe=True)
    for transcript in map(read, sources):
        assert (described(transcript.parts), transcript.format) == (described(opened(title + content).parts), format)
    assert texts(title + content) == ["weekly call"] * bool(title.strip()) + texts(content)


@pytest.mark.parametrize(
    "line",
    ["we met, at 5 (or so)\n", "\n", "he said: no\n", "10:30 is fine\n", "#oslo\n", "<b>we</b> met\n", "2 came\n"],
)
def test_a_plain_line_of_a_pipe_is_given_before_the_next_is_read(line):
    sent = []
    lines = (sent.append(number) or (number, line) for number in range(1, 30))
    for count, part in enumerate(read(Source(None, lines, line_ends="lines", is_pipe=True)).parts, 1):
        assert (part.source, len(sent)) == (line, count)


@pytest.mark.parametrize("name", FILES)
def test_a_word_is_found_in_the_source_and_on_its_line(name):
    content, _, field = FILES[name]
    for part in opened(content, field=field).parts:
        for index, passage in enumerate(part.passages):
            for word in re.finditer(r"\b(?:met|sarah|oslo)\b", speech(passage)):
                start, end = part.source_span(index, *word.span())
                line, origin = part.line_at(start)
                assert content.split("\n")[line - 1][start - origin : end - origin] == word[0]


def test_a_file_of_nothing_but_line_ends_is_soon_refused(tmp_path):
    (tmp_path / "a.srt.gz").write_bytes(gzip.compress(SRT.encode()) + gzip.compress(b"\n" * 1_000_000) * 2000)
    with pytest.raises(LimitError, match="at most 100,000 blank lines in a row"):
        read(Source.of_file(tmp_path / "a.srt.gz"))


def test_a_recording_on_one_line_may_be_longer_than_a_line_of_text(monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 60)
    assert texts(FILES["whisper.json"][0] + "\n") == ["we met sarah in oslo with émile"]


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


@pytest.mark.parametrize(
    "content", ["r A 0.0 x we\nr A 0.3 0.3 met\nr A 0.6 0.3 ann\n", "0:00:xx --> soon\nwe\n\n0:01,0 --> 0:02,0\nmet\n"]
)
def test_a_damaged_first_row_is_no_title(content):
    with pytest.raises(InputError, match="above this line is damaged"):
        opened(content)
