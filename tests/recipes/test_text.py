from casetag.text.sentence import Sentence
from recipes.text import clean, respell


def sentences(*lines):
    return [Sentence(line.split()) for line in lines]


def test_tokens_are_respelled_as_in_the_web_treebank():
    tokens = ["``", "well-known", "”", "-LRB-", "e-mail", "’s", "1999-2000", ")"]
    respelled = respell(Sentence(tokens))
    assert " ".join(respelled.tokens) == '" well - known " ( e-mail \'s 1999-2000 )'
    assert respell(respelled) == respelled


def test_a_held_out_sentence_is_dropped_however_it_is_cased_and_cut():
    text = sentences("We do n't see -LRB- it -RRB- .", "We do see it .")
    assert clean(text, held_out=sentences("we don't SEE (it)!")) == text[1:]


def test_repeats_and_carelessly_cased_text_are_dropped():
    good = sentences("Ann works at Dell .")
    bad = sentences("ann works here", "Now i work at dell", "ANN WAS HERE", "To : 1 2", "We don ’ t go", "Hi Ann", "")
    assert clean(good + bad + good, held_out=[]) == good
