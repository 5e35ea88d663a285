"""From labels to examples, on a few sentences of our own."""

import random
from collections import Counter

import pytest

from casetag import Sentence
from casetag.corpora.speech import Word
from casetag.runtime.prediction import Prediction
from casetag.text import marks
from recipes import labels
from recipes.general_text import generated
from recipes.mixture import shown, with_some_marks
from recipes.names import with_wordlike_names
from recipes.writing import with_dots, without_apostrophes

INSIDE = Counter(["we", "well", "hope", "did"] * 9)


def guess(tags, sure=1.0):
    return Prediction(tags.split(), [sure] * len(tags.split()))


def labelled(line, names, cased=None):
    tokens = line.split()
    tags = guess("NN " * len(tokens))
    sentence = labels.with_guesses(
        labels.well_written(tokens), [tags, tags, names, guess("O " * len(tokens))], cased, INSIDE
    )
    return labels.with_inherent_case(sentence, INSIDE)


MET = labelled("We met Ada in Oslo .", guess("O O B-PER O B-LOC O"))
ASKED = labelled("Well , did you see her ?", guess("O " * 7))


@pytest.mark.parametrize(
    ("own", "cased", "expected"),
    [
        (guess("O O O O"), guess("O O B-PER O"), "B-PER"),
        (guess("O O B-LOC O"), guess("O O B-PER O"), "B-PER"),
        (guess("O O B-LOC O"), guess("O O B-PER O", 0.5), "B-LOC"),
        (guess("O O O O"), guess("O O B-PER O", 0.5), ""),
        (guess("O O O O"), None, ""),
        (guess("O B-PER O O"), guess("O O B-MISC O"), "O"),
    ],
)
def test_a_name_is_the_sure_teacher_s_and_a_doubtful_capital_teaches_nothing(own, cased, expected):
    assert labelled("We met Hope .", own, cased).columns["ner"] == ["O", "O", expected, "O"]


def test_a_request_gets_its_places_a_capital_and_a_mark():
    found = labels.request([Word("is"), Word("it"), Word("cold"), Word("in"), Word("oslo", types=frozenset(["city"]))])
    assert (found.columns["truecased"], found.columns["ner"][4]) == (["Is", "it", "cold", "in", "", "?"], "B-LOC")


@pytest.mark.parametrize(
    ("kept", "text", "missing"),
    [
        ("none", "Well did you see her", {"COMMA", "QUESTION"}),
        ("stops", "Well did you see her ?", {"COMMA"}),
        ("commas", "Well , did you see her", {"QUESTION"}),
        ("all", "Well , did you see her ?", set()),
    ],
)
def test_only_the_marks_that_are_taken_out_are_labels(kept, text, missing):
    found = with_some_marks(ASKED, kept, random.Random(0))
    assert (" ".join(found.tokens), set(found.tags) - {"O"}) == (text, missing)


def test_text_is_shown_wholly_partly_and_not_at_all_punctuated_in_long_and_short_windows():
    draw = random.Random(0)
    windows = [one for _ in range(80) for one in shown("rev16", [MET, ASKED] * 10, (60, 60), draw)[:1] if len(one) > 7]
    kinds = {(any(map(marks.is_mark, one.tokens)), set(one.columns["marks"]) != {"O"}) for one in windows}
    assert kinds == {(True, False), (True, True), (False, True)}
    assert min(map(len, windows)) < 30 < max(map(len, windows)) == 60
    assert {"Oslo", "oslo"} < {word for one in windows for word in one.tokens}
    assert "oslo" not in {word for one in windows for word in one.columns["truecased"]}


def test_some_passages_are_shown_as_utterances_of_two_or_three_whole_sentences():
    draw = random.Random(0)
    passages = [shown("rev16", [MET] * 30, (60, 60), draw) for _ in range(300)]
    stops = [{one.columns["marks"].count("PERIOD") for one in passage[:-1]} for passage in passages]
    whole = [all(one.columns["marks"][-1] == "PERIOD" for one in passage) for passage in passages]
    assert 10 < sum(is_whole and counts == {2, 3} for is_whole, counts in zip(whole, stops, strict=True)) < 40


def test_a_person_may_get_a_name_that_is_a_word_and_a_place_may_not():
    changed = with_wordlike_names(MET, 1.0, random.Random(0))
    assert changed.tokens[2] != MET.tokens[2] == "Ada" and changed.tokens[4] == "Oslo"
    assert changed.columns["truecased"] == changed.tokens and changed.columns["ner"] == MET.columns["ner"]


def test_without_its_apostrophes_a_sentence_is_cut_as_the_tokenizer_would_cut_it():
    typed = without_apostrophes(labelled("I 'll ask Ada , so do n't .", guess("O O O B-PER O O O O O")))
    assert " ".join(typed.tokens) == " ".join(typed.columns["truecased"]) == "Ill ask Ada , so do nt ."
    assert typed.columns["ner"][2] == "B-PER" and typed.columns["xpos"][:2] == ["", "NN"]


def test_an_abbreviation_that_gets_its_dots_still_ends_its_sentence():
    plain = labelled("I am in the US at 7 pm .", guess("O " * 9))
    found = marks.without_marks(with_dots(plain))
    assert " ".join(found.tokens) == " ".join(found.columns["truecased"]) == "I am in the U.S. at 7 p.m."
    assert found.tags[-1] == "PERIOD" and plain.columns["truecased"][-2] == "pm"


def test_generated_sentences_are_new_and_hold_no_address():
    text = [
        Sentence(line.split()) for line in ("we saw the dog .", "they fed the dog now .", "we saw a@b.example .")
    ] * 2
    found = {" ".join(tokens) for tokens in generated(text, 50)}
    assert found == {"we saw the dog now .", "they fed the dog ."}
