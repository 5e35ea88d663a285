import pytest

from casetag import limits
from casetag.corpora.raw_text import read_raw_text
from casetag.errors import LimitError


def test_tokens_are_spelled_as_a_tagger_sees_them(saved):
    sentences = read_raw_text(saved("It’s here. We left\r\n\r\nBye"))
    assert [sentence.tokens for sentence in sentences] == [["It", "'s", "here", "."], ["We", "left"], ["Bye"]]


def test_a_token_past_the_limit_is_refused_with_its_line(saved):
    with pytest.raises(LimitError, match="line 2: a token may have at most"):
        list(read_raw_text(saved("fine\n" + "a" * (limits.TOKEN_CHARACTERS + 1))))
