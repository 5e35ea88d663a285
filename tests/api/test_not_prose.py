"""Text with things in it that are not prose, through the shipped model."""

import pytest

import casetag


@pytest.fixture(scope="module")
def en():
    return casetag.load("en")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("WEBVTT\n\n00:01.000 --> 00:02.000 align:start\n<v sarah>", None),
        ("<i>WE MET SARAH</i>", "<i>We met Sarah</i>"),
        ("we had fish &amp; chips with <b>tom</b>", "We had fish &amp; chips with <b>Tom</b>"),
        ("we don&#39;t work for at&amp;t", "We don&#39;t work for AT&amp;T"),
        ("we met <unk> in oslo [laughter] then left", "We met <unk> in Oslo [laughter] then left"),
        ("{\\an8}♪ we met in oslo ♪", "{\\an8}♪ We met in Oslo ♪"),
        ("maria: i think so", "Maria: I think so"),
        ("[00:01:02] john smith: we met sarah", "[00:01:02] John Smith: We met Sarah"),
        ("Speaker 1: I MET SARAH", "Speaker 1: I met Sarah"),
        ("smith et al. said", "Smith et al. said"),
        ("\x1b[1;31mwe met\x1b[m sarah", "\x1b[1;31mWe met\x1b[m Sarah"),
        ("[the man from oslo] said so", "[The man from Oslo] said so"),
    ],
)
def test_only_prose_is_recased(en, text, expected):
    assert en.restore(text) == en(text).truecased == (expected or text)


def test_markup_is_no_token_and_no_entity(en):
    document = en("maria: <v sarah>we met <b>tom</b> at at&amp;t [laughter]")
    assert [token.text for token in document] == ["we", "met", "tom", "at", "at&amp;t"]
    assert [entity.text for entity in document.entities] == ["tom", "at&amp;t"]


def test_an_entity_runs_across_a_line_end_in_a_paragraph(en):
    (document,) = en.pipe(["new\nyork"], paragraphs=True)
    assert (document.truecased, [entity.text for entity in document.entities]) == ("New\nYork", ["new\nyork"])


def test_a_typed_word_is_spelt_and_marked_and_saved(en, tmp_path):
    en.with_words(["New Relic\tORG", "gRPC\tPRODUCT"]).save(tmp_path / "model")
    tagger = casetag.load(tmp_path / "model")
    document = tagger("we send grpc traces to new <b>relic</b>")
    assert document.truecased == "We send gRPC traces to New <b>Relic</b>"
    assert [(one.text, one.label) for one in document.entities] == [("grpc", "PRODUCT"), ("new <b>relic", "ORG")]
    assert tagger.predict([["ask", "new", "relic"]], column="ner") == [["O", "B-ORG", "I-ORG"]]
