"""Good text is left alone and half-done text is finished, with the shipped model."""

import logging

import pytest

import casetag
from casetag.errors import LanguageError

FRENCH = "le soir on va dormir chez nos amis dans la montagne et le matin on part"


@pytest.fixture(scope="module")
def en():
    return casetag.load("en")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Anna teaches She moved to Boston She has sons.", "Anna teaches. She moved to Boston. She has sons."),
        ("We flew to The Hague and read Table 3.", None),
        ("We met sarah in austin.", "We met Sarah in Austin."),
        ("we left at 7 p.m. did you see us", "We left at 7 p.m. Did you see us?"),
        ("my username is jsmith92", "My username is jsmith92."),
        ("max_retries is set to 3", "max_retries is set to 3."),
        ("the card is 4111 1111 1111 1111", "The card is 4111 1111 1111 1111."),
        ("Q. where were you\nA. at home", "Q. Where were you?\nA. At home."),
        ("♪ RIVERS RUN ♪\n♪ THE ROAD IS LONG ♪\nWHERE IS TOM?", "♪ Rivers run ♪\n♪ The road is long ♪\nWhere is Tom?"),
        ("( clock ticking )\nACTOR AS EINSTEIN:\nTime is odd.\n(radio playing\nsoft music)", None),
        ("WE MET ON THE 3rd OF MAY\nWE ATE AT McDONALD'S", "We met on the 3rd of May.\nWe ate at McDonald's."),
        ('<script>\nvar x = a < b\n</script>\n<img\n src="a.png">\n<!-- a\nb -->\nUse &lt;b&gt; here.', None),
        ("WE SELL DVDs", "We sell DVDs."),
        ("(john left early)", "(John left early)."),
        ("\ufeffwe met", "\ufeffWe met."),
    ],
)  # fmt: skip
def test_marks_and_capitals(en, text, expected):
    assert en.punctuate(text) == (expected or text)
    assert en.punctuate(expected or text) == (expected or text)


@pytest.mark.parametrize("model", ["en", "en-large"])
def test_a_line_of_capitals_with_a_stop_gets_its_names(model):
    assert casetag.load(model).restore("WE MET THE BISHOP OF LEEDS ON FRIDAY.").endswith("of Leeds on Friday.")


@pytest.mark.parametrize(
    ("text", "names"),
    [("she is mary-jane mcdonald", ["mary-jane mcdonald"]), ("ask tom - sarah lee knows", ["tom", "sarah lee"])],
)
def test_a_name_with_a_hyphen_is_one_person(en, text, names):
    assert [entity.text for entity in en(text).entities] == names


@pytest.mark.parametrize("model", ["en", "en-large"])
@pytest.mark.parametrize(
    ("text", "written", "names"),
    [
        ("hello my name is hope", "Hello, my name is Hope.", ["hope"]),
        ("we hope it will be sunny", "We hope it will be sunny.", []),
        ("follow us on instagram", "Follow us on Instagram.", ["instagram"]),
        ("i dont think so ill ask mike", "I dont think so. Ill ask Mike.", ["mike"]),
    ],
)
def test_context_tells_a_name_or_a_contraction_from_the_same_word(model, text, written, names):
    tagger = casetag.load(model)
    assert tagger.punctuate(text) == written
    assert [entity.text for entity in tagger(text).entities] == names


def test_will_as_a_name_gets_its_capital_and_the_large_model_marks_it(en):
    text, large = "i spoke to will about it", casetag.load("en-large")
    assert en.punctuate(text) == large.punctuate(text) == "I spoke to Will about it."
    assert [entity.text for entity in large(text).entities] == ["will"]


@pytest.mark.parametrize("model", ["en", "en-large"])
def test_most_first_names_that_are_also_words_are_found(model):
    names = ["hope", "will", "sunny", "grace", "mark", "bill", "rose", "faith", "dawn", "frank"]
    frames = [
        "i spoke to {} about it",
        "hello my name is {}",
        "this is {} from accounting",
        "can you ask {} to call me",
        "{} said that it was fine",
        "we had lunch with {} yesterday",
    ]
    tagger = casetag.load(model)
    found = [name in [one.text for one in tagger(frame.format(name)).entities] for name in names for frame in frames]
    assert sum(found) >= 0.75 * len(found)


def test_a_finished_cue_does_not_silence_those_before_it(en):
    cues = ["we met sarah in", "austin last week", "did you see her", "Yes, I did."]
    file = "".join(f"{at}\n00:00:0{at},000 --> 00:00:0{at + 1},000\n{cue}\n\n" for at, cue in enumerate(cues, 1))
    talk = casetag.restore_transcript(en, casetag.parse_transcript(file), punctuate=True)
    assert talk.turns[0].text == "We met Sarah in Austin last week. Did you see her? Yes, I did."


def test_unrelated_lines_stay_apart_and_the_options_settle_it(en):
    text = "what is the weather going to be like in chicago tomorrow morning\nplay the new album by the killers"
    assert "morning?\nPlay" in en.punctuate(text)
    assert en.punctuate("we met sarah in\naustin", paragraphs=True) == "We met Sarah in\nAustin."
    assert en.restore("we saw the\ndog", lines=True) == "We saw the\nDog"


@pytest.mark.parametrize(
    "text", ['{"a": 1}', "1\n00:00:01,000 --> 00:00:02,000\nwe met\n", "ann: we met in\noslo\nbo: yes"]
)
def test_a_stream_is_read_as_the_whole_string_is(en, text):
    assert "".join(en.punctuate_stream(text)) == en.punctuate(text)


def test_another_language_is_refused_or_left_and_counted(en, caplog):
    for call in (en.punctuate, en.restore, en.polish, lambda text: list(en.punctuate_stream(text))):
        with pytest.raises(LanguageError, match=r"in French.*--model"):
            call(FRENCH)
    with caplog.at_level(logging.WARNING):
        assert en.restore_all([FRENCH, "we met in oslo", None]) == [FRENCH, "We met in Oslo", None]
    assert "1 in French" in caplog.text


@pytest.mark.parametrize(
    ("text", "entity", "value"),
    [
        ("a rate of around 24% to 26% was paid", "around 24% to 26%", "24 to 26%"),
        ("we sold it for close to $200 million", "close to $200 million", "200000000 USD"),
        ("sales have been down by minus 40% so far", "minus 40%", "-40%"),
    ],
)
def test_an_amount_keeps_its_range_its_hedge_and_its_sign(en, text, entity, value):
    assert (entity, value) in [(one.text, one.value) for one in en.with_entities("all")(text).entities]
