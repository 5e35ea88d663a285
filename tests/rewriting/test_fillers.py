import pytest

from tests.rewriting.drafts import fluent


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("um they they went and uh we w- we left", "they went and we left"),
        ("we uh we were we were er late", "we were late"),
        ("it's it's in the in the box", "it's in the box"),
        ("I-I think w-we spec- particularly can", "I think we particularly can"),
        ("the thing that that we saw", "the thing that we saw"),
        ("i'm gonna go", "i'm going to go"),
        ("we need need to start start small", "we need to start small"),
        ("um", ""),
        ("It is — um — late.", "It is — late."),
        ("Um, so we, we left, uh. Uh, then it rained.", "So we left. Then it rained."),
        ("The, the cost of, um, a ticket", "The cost of a ticket"),
        ("Well, um, we left.", "Well, we left."),
        ("It rose 5%, uh, in May.", "It rose 5% in May."),
        ("Did you, um? Um. Yes.", "Did you? Yes."),
        ('He said, "Um, no."', 'He said, "No."'),
        ("- Uh... maybe.", "- Maybe."),
        ("It was, you know, cold and, like, wet.", "It was cold and wet."),
        ("Hmm. And like we left.", "And we left."),
    ],
)
def test_fillers_go_and_the_sentence_is_mended(said, expected):
    assert fluent(said) == expected
    assert fluent(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "very very good",
        "i know that that works",
        "we had had enough",
        "i told you you could log in in the morning",
        "what it is is a box",
        "more and more and more",
        "no no no",
        "they try it and like it, or see it and like how it looks",
        "my take on that, that is what the plan is, is simple",
        "I don't- oh, well",
        "it came in like a storm, like they said",
        "Like we discussed, it is the devil you know, sadly.",
        "Like, share and subscribe.",
        "we cut expenses, expenses of every kind",
        "a long long time, highly highly likely",
        "turning to revenue revenue was up",
        "just so you know, it is for like fifteen minutes",
        "a history of multiple- strokes",
        "I did it. It works.",
        "we met in in-person talks in Walla Walla",
        "five five five one two one two",
        "the n c a a",
        "uh huh",
        "Uh, huh.",
        "uh-oh",
        "Hmm.",
        "she went to the er",
        "ER visits rose at UM today",
        "short- and long-term debt, pre- and postwar",
        "a B- average",
        "the cost- a big one",
        "do you know, Ann?",
        "I like, and you like, cake like we had",
        "and like I said",
        "it is 5 mm, or so",
    ],
)
def test_what_means_something_stays(text):
    assert fluent(text) == text


def test_a_predicted_stop_moves_back_and_its_commas_go():
    assert fluent("we left uh", {"left": ",", "uh": "?"}) == "we left?"
    assert fluent("in the um box", {"the": ",", "um": ","}) == "in the box"
