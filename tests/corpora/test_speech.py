import io
import json
import random
import tarfile

import pytest

from casetag.corpora import speech
from casetag.corpora import speech_formats as formats
from casetag.corpora.speech import Word
from casetag.errors import InputError
from casetag.text.marks import MARKS


def written(words):
    return " ".join(word.text + MARKS[word.mark] for word in words)


def test_an_episode_loses_its_speakers_notes_and_links():
    text = '**Ann Lee:** \\[00:04\\] Well - I said "no", Dr. Wu... \\[laughs\\]\n\n**Bo:** Is it [here](https://a.example)?'
    assert written(formats.markdown_words(text)) == "Well, I said no, Dr Wu. Is it here?"


def test_any_markdown_gives_words_with_no_space_and_a_known_mark():
    draw, parts = random.Random(0), ["**", "a", "B:", "\\[", "]", "(http", ")", " ", " - ", "\n", ".", "?", "…", "é"]
    for _ in range(500):
        for word in formats.markdown_words("".join(draw.choices(parts, k=20))):
            assert word.text.split() == [word.text] and word.mark in MARKS


def test_an_archive_of_other_transcripts_is_refused(tmp_path):
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("top/news/1.md"), io.BytesIO())
    (tmp_path / "b.tar.gz").write_bytes(b"no archive")
    for name, message in ("a", "not the transcripts"), ("b", "cannot be unpacked"):
        with pytest.raises(InputError, match=message):
            formats.read_changelog(tmp_path / f"{name}.tar.gz")


def test_a_clinical_dialogue_loses_its_roles_and_a_short_note_is_left_out(tmp_path):
    turns = "Doctor: Any pain, Mr. Lee?\nGuest_family: None at all.\n" * 3
    (tmp_path / "a.csv").write_text(f'ID,section_text,dialogue\n0,No pain.,"{turns}"\n')
    (words,) = formats.read_mts(tmp_path / "a.csv", "dialogue")
    assert written(words) == " ".join(["Any pain, Mr Lee? None at all."] * 3)
    assert not list(formats.read_mts(tmp_path / "a.csv", "section_text"))


def test_careless_turns_of_a_service_dialogue_are_left_out(tmp_path):
    turns = [{"utterance": text} for text in ("Which city?", "oslo please.", "At noon", "Thanks!")]
    (tmp_path / "a.json").write_text(json.dumps([{"turns": turns}]))
    assert list(map(written, formats.read_sgd(tmp_path / "a.json"))) == ["Which city? Thanks."]


def test_times_and_speakers_become_columns(tmp_path):
    rows = ["token|speaker|ts|endTs|punctuation", "It's|1|0.5|0.75|", "<inaudible>|1|||.", "So|2|||"]
    (tmp_path / "a.nlp").write_text("\n".join(rows))
    first, second = speech.to_sentences(speech.read_nlp(tmp_path / "a.nlp"))
    assert first.tokens == ["It", "'s", "."]
    assert first.columns == {"start": ["0.5", "0.5", ""], "end": ["0.75", "0.75", ""], "speaker": ["1", "1", ""]}
    assert second.columns == {"start": [""], "end": [""], "speaker": ["2"]}
    assert [one.columns for one in speech.to_sentences([Word("So")])] == [{}]


def test_the_words_heard_right_are_paired():
    said, heard = (list(map(Word, text.split())) for text in ("We met Ann today", "uh we met and today"))
    assert speech.heard_right(said, heard) == [(0, 1), (1, 2), (3, 4)]


@pytest.mark.parametrize(
    ("corpus", "files"),
    [("earnings21", [21, 4, 11]), ("rev16-verbatim", [7, 2, 3]), ("mts-notes", [1, 1, 1]), ("changelog", [1, 0, 0])],
)
def test_the_splits_have_their_files(corpus, files):
    assert [len(speech.split_resources(corpus, split)) for split in ("train", "dev", "test")] == files
