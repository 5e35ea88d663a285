import random

import pytest

import casetag
from casetag.errors import InputError
from casetag.pipeline.live import AHEAD
from tests.api.test_punctuation import SPEECH, WRITTEN, tagger

__all__ = ["tagger"]


@pytest.fixture(scope="module")
def en():
    return casetag.load("en")


def test_word_by_word_gives_the_whole_text_with_few_words_unsettled(tagger):
    live, shown = tagger.live(), ""
    for count, word in enumerate(f"{SPEECH} ".split() * 10, 1):
        update = live.feed(word)
        shown += update.settled
        assert len(update.tentative.split()) == min(count, AHEAD) and update.tentative[-1].isalpha()
    assert shown + live.flush().settled == " ".join([WRITTEN] * 10)
    assert live.feed("we met").tentative == " We met"


def test_a_preview_consumes_nothing(tagger):
    live = tagger.live()
    live.feed("i met")
    assert live.preview("sarah in") == "I met Sarah in"
    assert live.flush() == ("I met.", "")


def test_a_settled_mark_decides_the_next_capital(en):
    words = "so we went home and then it was late we slept it rained all night did you see it i did not".split() * 3  # noqa: SIM905
    live = en.live()
    written = "".join([*(live.feed(word).settled for word in words), live.flush().settled]).split()
    assert [word.lower().strip(",.?") for word in written] == words
    pairs = zip(written, written[1:], strict=False)  # noqa: RUF007
    assert all(word[0].isupper() == (before[-1] in ".?" or word == "I") for before, word in pairs)


def test_a_number_is_never_cut_however_the_words_arrive(en):
    words = "um we we paid two million three hundred and forty thousand five hundred and six dollars for uh it".split()  # noqa: SIM905
    for seed in range(10):
        draw, live, left, shown = random.Random(seed), en.live(polish=True), list(words), ""
        while left:
            size = draw.randint(1, 4)
            shown, left = shown + live.feed(" ".join(left[:size])).settled, left[size:]
        assert shown + live.flush().settled == "We paid $2,340,506 for it."


def test_times_must_fit_the_words(tagger):
    assert tagger.live().feed("we met", [(0, 0.2), (0.2, 0.5)], "Ann").tentative == "We met"
    with pytest.raises(InputError, match="2 words and 1 times"):
        tagger.live().feed("we met", [(0, 1)])
    with pytest.raises(TypeError, match="as a string"):
        tagger.live().feed(["we"])
