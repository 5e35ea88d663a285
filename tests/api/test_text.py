"""What holds for any model on raw text and on tokens."""

import gc
import re
import unicodedata
from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import casetag
from casetag import limits
from casetag.errors import LimitError, ModelError, SettingsError
from casetag.text.casing import fold

PIECES = ["we", "met", "OSLO", "Sarah", "iphone", "won't", "İzmir", "maß", "ÅSA", "zu\u0308rich", "ΟΔΟΣ", "οδός", "ǅ"]
PIECES += ["ﬁ", "3RD", "@Bob", "http://A.org/b", "👩‍💻", "\ufeff", "\u200b", "’", ".", '"', *" " * 8, *"\t\n\r\xa0"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
TOKENS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8)


@pytest.fixture(scope="module", params=["en", "en-truecase-char"])
def truecaser(request, weights):
    return casetag.load(weights / request.param)


@given(TEXTS, st.booleans())
@example("she won't, he can't", True)
@example("pay  €40\tto (tom)\n", True)
def test_truecasing_changes_only_case(truecaser, text, keep_capitals):
    assert fold(truecaser.restore(text, keep_capitals=keep_capitals)) == fold(text)


@given(TEXTS)
@example("İzmir Port maß ÅSA zu\u0308rich")
def test_offsets_slice_the_original_text(en, text):
    document = en(text)
    assert all(text[part.start : part.end] == part.text for part in (*document.tokens, *document.entities))
    # A byte-order mark that opens a line is in no token.
    assert "".join(token.text for token in document) == "".join(re.sub(r"(?<![^\r\n])\ufeff+", "", text).split())
    assert all(document.truecased[token.start : token.end] == token.truecased for token in document)
    assert document.truecased == en.restore(text)


@given(st.lists(TOKENS, max_size=5))
@example([["oslo"], ["we", "met"] * 30 + ["x" * 40]])
@example([[]])
@example([["", "hi"]])
@example([])
def test_each_token_gets_a_tag_that_does_not_depend_on_the_batch(en, truecaser, batch):
    for tagger, column in ((truecaser, "truecased"), (en, "xpos"), (en, "ner")):
        together = tagger.predict(batch, column=column)
        assert list(map(len, together)) == list(map(len, batch))
        assert together == [tagger.predict([tokens], column=column)[0] for tokens in batch]


@given(st.lists(TEXTS, max_size=4))
def test_pipe_gives_what_single_calls_give(en, texts):
    for piped, text in zip(en.pipe(texts, batch_size=3), texts, strict=True):
        assert piped.to_sentences() == en(text).to_sentences()


@pytest.mark.parametrize("text", ["we met in oslo", "WE MET IN OSLO", "\ufeffwe met in oslo"])
def test_caseless_text_is_restored(truecaser, text):
    assert truecaser.restore(text).lstrip("\ufeff") == "We met in Oslo"


def test_a_decomposed_word_is_read_as_the_composed_one(en):
    text = "the dog likes zürich."
    decomposed = en(unicodedata.normalize("NFD", text))
    assert decomposed.truecased == "The dog likes Zu\u0308rich."
    assert [token.confidences for token in decomposed] == [token.confidences for token in en(text)]


def test_typed_capitals_stay_unless_dropped(en):
    assert en.restore("we MET in oslo") == "We MET in Oslo"
    assert en.restore("we MET in oslo", keep_capitals=False) == "We met in Oslo"
    assert en.restore("we MET in oslo\nWE MET IN OSLO") == "We MET in Oslo\nWe met in Oslo"
    assert en.predict([["we", "MET", "in", "oslo"]], column="truecased") == [["We", "MET", "in", "Oslo"]]


def test_a_word_list_wins_and_is_saved(en, tmp_path):
    words = ["OsLo", "We MET", "O’Neill"]
    assert en.restore("we met in oslo", words=words) == "We MET in OsLo"
    assert en.restore("o'neill", words=words) == "O'Neill"
    assert en.restore("we met in oslo") == "We met in Oslo"
    en.with_words(words).save(tmp_path / "model")
    assert casetag.load(tmp_path / "model").restore("we met in oslo") == "We MET in OsLo"


def test_an_entity_is_as_typed(en):
    (entity,) = en("call McAllister now").entities
    assert (entity.text, entity.label, entity.start, entity.end) == ("McAllister", "PER", 5, 15)
    assert 0.5 < entity.confidence <= 1


@pytest.mark.parametrize(("text", "count"), [("we met " * 1500, 3000), ("x" * 10_000, 1), ("dog " * 5000, 5000)])
def test_every_token_of_a_long_text_gets_a_tag(en, truecaser, text, count):
    assert [token.xpos in en.labels for token in en(text)] == [True] * count
    assert truecaser.restore(text).lower() == text


def test_the_parts_of_en_agree_with_it(zoo, en):
    text = "sarah met nato in new york. The dog likes zu\u0308rich"
    whole = en(text)
    assert [(t.xpos, t.upos) for t in casetag.load("en-pos")(text)] == [(t.xpos, t.upos) for t in whole]
    assert casetag.load("en-ner")(text).entities == whole.entities
    assert casetag.load("en-truecase").restore(text) == whole.truecased
    assert casetag.load("en-pos").predict([["the", "dog"]]) == [["DT", "NN"]]
    assert casetag.load("en-ner").predict([["nato", "met", "in", "new", "york"]])[0][-2:] == ["B-LOC", "I-LOC"]


def test_the_garbage_collector_is_left_alone(en, monkeypatch):
    states, scores = set(), en.scorer.scores
    monkeypatch.setattr(en.scorer, "scores", lambda *given: states.add(gc.isenabled()) or scores(*given))
    en("we met in oslo")
    assert states == {True}


def test_jupyter_html_keeps_text_as_text(en):
    text = "we met in oslo\n<script>alert(1)</script> &amp; <b onclick='x'>"
    tags, parts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), parts.append
    document = en(text)
    parser.feed(document._repr_html_())
    assert set(tags) == {"div", "mark", "sub"}
    shown = "".join(part for part in parts if part not in ("PER", "LOC", "ORG"))
    assert shown.lower().replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda en: en.predict("dog"), TypeError, r"tagger\(text\)"),
        (lambda en: en.predict(["the", "dog"]), TypeError, r"tagger\(text\)"),
        (lambda en: en.tag("dog"), TypeError, r"tagger\(text\)"),
        (lambda en: en.predict([["a", None]]), TypeError, "not a string"),
        (lambda en: en(["a", "dog"]), TypeError, "call predict"),
        (lambda en: en.restore_all("dog"), TypeError, "list of texts"),
        (lambda en: en.restore("dog", words="Oslo"), TypeError, "is a list"),
        (lambda en: en.predict([["a"]], column="lemma"), SettingsError, "choose from xpos"),
        (lambda en: list(en.pipe(["a"], batch_size=0)), SettingsError, "batch_size"),
        (lambda _: casetag.load("en-pos").restore("a"), ModelError, "does not truecase"),
        (lambda _: casetag.load("english"), ModelError, "one of en, en-large, en-pos"),
        (lambda _: casetag.Tagger()("a"), ModelError, "not trained"),
        (lambda en: en("x" * (limits.TOKEN_CHARACTERS + 1)), LimitError, "a token may have"),
        (lambda en: en.predict([["x" * (limits.TOKEN_CHARACTERS + 1)]]), LimitError, "a token may have"),
        (lambda en: en.predict([["x"] * (limits.SENTENCE_TOKENS + 1)]), LimitError, "100,000 tokens"),
        (lambda en: en.predict([["x" * 1000] * 30_000]), LimitError, "20,000,000 characters"),
        (lambda en: en.restore(" " * (limits.LINE_CHARACTERS + 1)), LimitError, "pass it in parts"),
    ],
)
def test_a_mistake_is_explained(zoo, en, call, error, message):
    with pytest.raises(error, match=message):
        call(en)
