import textwrap

import pytest

from casetag import limits
from casetag.corpora.reading import read
from casetag.errors import InputError, LimitError

SENTENCES = [
    "We met Sarah in Oslo , and it rained for the whole of that long day in the middle of March .",
    "Did you see her ?",
    "She did n't say , so we asked the people at the Grand Hotel , who had seen her leave for Bergen .",
]
PROSE = " ".join(SENTENCES).replace(" ,", ",").replace(" .", ".").replace(" ?", "?").replace(" n't", "n't")


def sentences(path, **options):
    return [" ".join(sentence.tokens) for sentence in read(path, **options)]


def test_tokens_are_spelled_as_a_tagger_sees_them(saved):
    path = saved("It’s <b>here</b>. We left\r\n\r\nBye")
    assert sentences(path, format="text", labelled=False) == ["It 's here .", "We left", "Bye"]


@pytest.mark.parametrize("task", ["truecase", "punctuate"])
@pytest.mark.parametrize("width", [45, 60, 72, 80, 1_000])
def test_prose_is_recognised_hard_wrapped_or_not(saved, task, width):
    paragraph = textwrap.fill(PROSE, width)
    assert sentences(saved(f"Notes\n\n{paragraph}\n\n{paragraph}\n"), task=task) == ["Notes", *SENTENCES * 2]


def test_lines_that_stand_alone_stay_apart(saved):
    assert sentences(saved("see you\nat noon"), task="truecase", format="text") == ["see you", "at noon"]
    assert sentences(saved("\n".join(SENTENCES)), task="punctuate") == SENTENCES


def test_the_language_cuts_the_text(saved):
    assert sentences(saved("She didn't say."), task="truecase", language="plain") == ["She didn't say ."]


def test_raw_text_has_no_labels(saved):
    with pytest.raises(InputError, match="raw text has no labels"):
        read(saved(PROSE), format="text", task="ner")


def test_a_token_past_the_limit_is_refused_with_its_line(saved):
    with pytest.raises(LimitError, match="line 2: a token may have at most"):
        read(saved("fine\n" + "a" * (limits.TOKEN_CHARACTERS + 1)), format="text", labelled=False)
