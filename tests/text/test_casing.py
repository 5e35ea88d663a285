import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag.text.casing import fold, fold_each, has_capital, is_shouted, lower, title, upper

texts = st.text(st.characters() | st.sampled_from("aAßẞİıǅΣςσﬁK ."))


@given(texts, st.sampled_from([fold, lower, upper, title]))
def test_a_change_of_case_keeps_the_length_and_what_a_caseless_model_sees(text, change):
    assert len(change(text)) == len(text)
    assert fold(change(text)) == fold(text)
    assert change(change(text)) == change(text)


@given(texts)
def test_lowercased_text_has_no_capital(text):
    assert not has_capital(lower(text))
    assert not has_capital(fold(text))


@pytest.mark.parametrize(
    ("change", "text", "expected"),
    [
        (upper, "maß", "MAß"),
        (lower, "İzmir ÅSA", "İzmir åsa"),
        (lower, "ΟΔΟΣ ΣΟΦΟΣ", "οδος σοφος"),
        (fold, "ΟΔΟΣ οδος", "οδοσ οδοσ"),
        (title, "mcDONALD'S", "Mcdonald's"),
        (title, "3RD", "3rd"),
    ],
)
def test_hard_letters(change, text, expected):
    assert change(text) == expected


def test_shouting_takes_a_capital_and_no_small_letter():
    assert is_shouted(["WE", "WON", "2-0", "!"])
    assert not any(map(is_shouted, [["NATO", "agreed"], ["2-0"], []]))


@given(st.lists(texts))
def test_tokens_fold_together_as_each_does_alone(tokens):
    assert fold_each(tokens) == list(map(fold, tokens))
