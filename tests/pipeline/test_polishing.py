"""`polish` and entities' values with the shipped model. tests/rewriting has the rules' own cases."""

import re
from dataclasses import replace

import pytest

import casetag
from casetag.errors import InputError
from casetag.text.passages import Passage, Segment
from casetag.text.spans import to_spans


@pytest.fixture(scope="module")
def en():
    return casetag.load("en", entities="all")


def bare(text):
    """Without the marks between its words, and in lowercase."""
    return re.sub(r"[,.?](?= |$)", "", text).lower()


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("a second later she came twenty second", "a second later she came 22nd"),
        ("oh dial five five five oh one zero four", "oh dial 555-0104"),
        ("leave at four oh five p m with ten to twelve people", "leave at 4:05 PM with 10 to 12 people"),
        ("march third twenty twenty one", "March 3, 2021"),
        ("our c e o met the f b i", "our CEO met the FBI"),
        ("ann at example dot com", "ann@example.com"),
        ("um they they went and uh we w- we left", "they went and we left"),
        ("maybe six seven 200 guests", None),
        ("she went to the er", None),
        ("very very good", None),
        ("i know that that works", None),
        ("uh huh", None),
    ],
)
def test_the_models_marks_and_capitals_do_not_mislead_the_rules(en, said, expected):
    polished = en.polish(said)
    assert bare(polished) == bare(expected or said)
    assert en.polish(polished) == polished


def test_each_part_of_polishing_can_be_kept_out(en):
    said = "um we we grew twelve percent in twenty twenty one"
    assert en.polish(said) == "We grew 12% in 2021."
    assert bare(en.polish(said, keep_fillers=True)) == "um we we grew 12% in 2021"
    assert bare(en.polish(said, keep_number_words=True)) == "we grew twelve percent in twenty twenty one"
    assert en.polish(said, keep_fillers=True, keep_number_words=True) == en.punctuate(said)


def test_only_polish_makes_corrections(en):
    listed = en.with_words(["zag => ZAGG\tORG", "ten two => 10-Q", "cap ex => capex"])
    said = "cap ex is in the ten two that zag filed"
    assert listed.polish(said) == "Capex is in the 10-Q that ZAGG filed."
    assert listed.polish(said, keep_fillers=True, keep_number_words=True) == listed.polish(said)
    assert listed.punctuate(said) == en.punctuate(said)
    assert ("zag", "ORG") in [(entity.text, entity.label) for entity in listed(said).entities]


@pytest.mark.parametrize("line", ["zag =>", "=> ZAGG", "a => b => c"])
def test_half_a_correction_is_refused(en, line):
    with pytest.raises(InputError, match="both sides"):
        en.with_words([line])


def test_a_language_with_no_spoken_forms_gets_only_corrections(en):
    settings = replace(en.settings, features=replace(en.settings.features, language="plain"))
    plain = casetag.Tagger.from_model(replace(en.model, settings=settings))
    assert bare(plain.polish("um zag grew twelve percent", words=["zag => ZAGG"])) == "um zagg grew twelve percent"


def test_nothing_merges_across_markup_or_speakers(en):
    assert bare(en.polish("<i>um we</i> met <b>twenty</b> five people")) == "<i>we</i> met <b>twenty</b> five people"
    passage = Passage("we sold twelve percent is a word", [Segment(0, 14, 1, "A"), Segment(15, 32, 2, "B")])
    (document,) = en.pipeline(polish=True).process([passage])
    assert bare(document.edited) == "we sold 12 percent is a word"


def test_a_polished_mention_has_its_value_and_the_times_of_its_words(en):
    said = "um we paid twelve hundred dollars"
    rows = [f"call A {at}.0 0.5 {word}\n" for at, word in enumerate(said.split())]
    restored = casetag.restore_transcript(en, casetag.parse_transcript("".join(rows), format="ctm"), polish=True)
    assert [(one.text, one.value, one.start_time, one.end_time) for one in restored.mentions] == [
        ("$1,200", "1200 USD", 3.0, 5.5)
    ]


def test_live_text_is_polished_only_if_asked(en):
    said = "um so we we grew twelve percent in twenty twenty one and uh paid forty nine dollars and ninety nine cents"

    def heard(**options):
        live = en.live(**options)
        return bare("".join(live.feed(word).settled for word in said.split()) + live.flush().settled)

    assert heard() == said
    assert heard(polish=True) == "so we grew 12% in 2021 and paid $49.99"
    assert heard(keep_number_words=False) == "um so we we grew 12% in 2021 and uh paid $49.99"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("it costs forty nine dollars and ninety nine cents", [("MONEY", "49.99 USD")]),
        ("we left at four oh five pm", [("TIME", "16:05")]),
        ("It was due on 3/14/2024, or 2024-06-30.", [("DATE", "2024-03-14"), ("DATE", "2024-06-30")]),
        ("Sales fell in Q3.", [("DATE", "Q3")]),
        ("we grew last year", [("DATE", None)]),
        ("we waited for three days", [("DATE", "P3D")]),
        ("we left three days ago", [("DATE", None)]),
        ("we met in march", [("DATE", "--03")]),
        ("it grew twenty uh five percent", [("PERCENT", "25%")]),
        ("call five five five one two one two", [("PHONE", "5551212")]),
        ("Write to ann at gmail. Dot com", [("EMAIL", "ann@gmail.com")]),
    ],
)
def test_entities_have_values_that_agree_with_their_tags(en, text, expected):
    document = en(text)
    assert [(entity.label, entity.value) for entity in document.entities] == expected
    assert [label for label, _, _ in to_spans([token.ner for token in document])] == [label for label, _ in expected]


def test_a_disease_is_no_date_and_names_alone_have_no_rules(en):
    assert "DATE" not in [entity.label for entity in en("Sales fell during COVID-19.").entities]
    assert not en.with_entities("names")("call five five five one two one two").entities
    assert {"PHONE", "EMAIL", "URL"} <= set(en.entity_types)
