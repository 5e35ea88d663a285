"""A punctuator writes the marks of the text that it learnt from."""

import json

import pytest

import casetag
from casetag.errors import ModelError
from casetag.runtime import folder
from casetag.text.mark_style import MarkStyle
from tests.api.support import LOOKUP

SAMPLES = {
    "chinese": ("你好，我叫小明。你在哪里？", "你好我叫小明你在哪里"),
    "hindi": ("नमस्ते, मेरा नाम राम है। तुम कहाँ हो?", "नमस्ते मेरा नाम राम है तुम कहाँ हो"),
    "arabic": ("مرحبا، اسمي علي. أين أنت؟", "مرحبا اسمي علي أين أنت"),
    "spanish": ("Hola, ¿dónde está Juan? Ya llegó. ¿Quién lo vio?", "hola dónde está juan ya llegó quién lo vio"),
}


@pytest.mark.slow
@pytest.mark.parametrize("language", SAMPLES)
def test_a_text_s_own_marks_are_learnt_saved_and_written(language, tmp_path):
    written, heard = SAMPLES[language]
    (tmp_path / "text.txt").write_text(f"{written}\n" * 200, encoding="utf-8")
    text = casetag.read(tmp_path / "text.txt", task="punctuate", format="text", language="plain")
    tagger = casetag.Tagger("punctuate", language="plain", epochs=12, batch_size=4, **LOOKUP)
    tagger.fit(text, text[:30], strategy="single").save(tmp_path / "model")
    tagger = casetag.load(tmp_path / "model")
    assert tagger.punctuate(heard) == tagger.polish(heard) == tagger.punctuate(written) == written
    cue = "1\n00:00:01,000 --> 00:00:03,000\n{}\n"
    subtitles = casetag.restore_transcript(tagger, casetag.parse_transcript(cue.format(heard)), punctuate=True)
    assert subtitles.content == cue.format(written)
    assert tagger.evaluate(text)["as_written"]["f1"] == 100


def test_a_kind_of_mark_that_the_text_lacks_stays_as_it_was():
    chinese = MarkStyle("，", "。", "？", by_character=True)
    assert chinese.learn([["we", "met", "."]]) == MarkStyle("，", ".", "？", by_character=True)


def test_damaged_marks_are_named(tmp_path, monkeypatch):
    casetag.Tagger(preset="id-rules").save(tmp_path / "model")
    described = json.loads((tmp_path / "model" / "model.json").read_text())
    (tmp_path / "model" / "model.json").write_text(json.dumps(described | {"marks": {"comma": 3}}))
    monkeypatch.setattr(folder, "_verify", lambda _: None)
    with pytest.raises(ModelError, match="marks are not all text"):
        casetag.load(tmp_path / "model")
