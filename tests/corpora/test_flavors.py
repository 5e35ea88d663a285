from collections import Counter

import pytest

from casetag.corpora.flavors import FLAVORS, PAPER_FLAVORS, get_flavor
from casetag.errors import SettingsError
from casetag.text.sentence import Sentence

TEXT = [Sentence(["NASA", "won", str(number)], ["N", "V", "C"]) for number in range(200)]


def truecaser(batch):
    assert all(token == token.lower() for tokens in batch for token in tokens)
    return [[tokens[0].capitalize(), *tokens[1:]] for tokens in batch]


def epoch_of(name, **options):
    flavor = get_flavor(name)
    return list(flavor.apply(list(flavor.source_text(TEXT, truecaser)), **options))


def openings(sentences):
    return Counter(" ".join(sentence.tokens[:2]) for sentence in sentences)


@pytest.mark.parametrize(
    ("name", "trains_on", "reads_cased_as", "reads_uncased_as"),
    [
        ("cased", {"NASA won": 200}, "NASA", "nasa"),
        ("uncased", {"nasa won": 200}, "nasa", "nasa"),
        ("both", {"NASA won": 200, "nasa won": 200}, "NASA", "nasa"),
        ("half", {"NASA won": 100, "nasa won": 100}, "NASA", "nasa"),
        ("truecase-test", {"NASA won": 200}, "Nasa", "Nasa"),
        ("truecase-all", {"Nasa won": 200}, "Nasa", "Nasa"),
    ],
)
def test_the_paper_s_flavors(name, trains_on, reads_cased_as, reads_uncased_as):
    assert name in PAPER_FLAVORS
    assert openings(epoch_of(name)) == trains_on
    assert epoch_of(name, epoch=0) == epoch_of(name, epoch=1)
    assert get_flavor(name).transform([["NASA"], ["nasa"]], truecaser) == [[reads_cased_as], [reads_uncased_as]]


@pytest.mark.parametrize("name", FLAVORS)
def test_every_sentence_is_seen_with_its_labels(name):
    sentences = epoch_of(name)
    assert {sentence.tokens[2] for sentence in sentences} == {sentence.tokens[2] for sentence in TEXT}
    assert all(sentence.tags == ["N", "V", "C"] for sentence in sentences)


def test_the_seed_picks_the_half():
    assert epoch_of("half", seed=1) == epoch_of("half", seed=1) != epoch_of("half", seed=2)


def test_random_draws_four_casings_afresh_in_each_epoch():
    counts = openings(epoch_of("random"))
    assert set(counts) == {"NASA won", "nasa won", "NASA WON", "Nasa Won"}
    assert min(counts.values()) > 30
    assert epoch_of("random", epoch=1) == epoch_of("random", epoch=1) != epoch_of("random", epoch=2)
    assert set(get_flavor("random").plan(200, seed=0, shares=(0, 3, 0, 1))[:, 1]) == {1, 3}


@pytest.mark.parametrize("name", FLAVORS)
def test_copying_makes_no_rare_word_common(name):
    assert max(counts["7"] for counts in get_flavor(name).word_counts(TEXT, seed=0)) == 1


def test_mistakes_are_named():
    with pytest.raises(SettingsError, match="unknown casing flavor 'lower'; choose from cased, uncased"):
        get_flavor("lower")
    with pytest.raises(SettingsError, match="needs a truecaser"):
        get_flavor("truecase-test").transform([["a"]])
