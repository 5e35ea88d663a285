import json

import pytest

from casetag.errors import ModelError
from casetag.text.casing import lower, upper
from casetag.text.learned_tokenizer import LearnedTokenizer

CORPUS = [
    sentence.split("|")
    for sentence in [
        "Ibu|-nya|biasanya|ke|rumah sakit|.",
        "Buku|-ku|dan|mobil|-nya|ada|di|Jln.|Melati|ke-2|.",
        "Kata|-nya|pelaku|itu|orang tua|.",
        "Orang|tua|dan|orang|tua|.",
    ]
]


@pytest.fixture(scope="module")
def tokenizer():
    return LearnedTokenizer.from_json(json.loads(json.dumps(LearnedTokenizer.fit(CORPUS).to_json())))


def forms(tokenizer, text):
    return ["|".join(tokenizer.form(text[start:end]) for start, end in tokens) for tokens in tokenizer.sentences(text)]


@pytest.mark.parametrize("casing", [str, lower, upper])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rumah \t sakitnya besar. Ya", ["Rumah sakit|-nya|besar|.", "Ya"]),
        ("hanya punya buku biasanya", ["hanya|punya|buku|biasanya"]),
        ("bukuku berlaku", ["buku|-ku|berlaku"]),
        ("anak-anaknya berkali-kali Jakarta-Bogor", ["anak-anak|-nya|berkali-kali|Jakarta|-|Bogor"]),
        ("KTP-nya Rp1.000,5 ke-2", ["KTP|-nya|Rp|1.000,5|ke-2"]),
        ("di Jln. Mawar No. 5", ["di|Jln.|Mawar|No.|5"]),
        ("orang tua", ["orang|tua"]),
        ("rumah\n\nsakit", ["rumah", "sakit"]),
        ("@bukunya http://a.id/bukunya", ["@bukunya|http://a.id/bukunya"]),
    ],
)
def test_cuts_as_the_corpus_does(tokenizer, text, expected, casing):
    assert forms(tokenizer, casing(text)) == [casing(sentence) for sentence in expected]


@pytest.mark.parametrize("corpus", [[], [[]], [["", "-LRB-", "-", "do", "n't"]], [["a"] * 999, ["new york", "-ish"]]])
def test_a_corpus_without_such_conventions_gives_none(corpus):
    assert LearnedTokenizer.fit(corpus) is None


def test_an_english_corpus_with_expressions_keeps_english_cuts():
    tokenizer = LearnedTokenizer.fit([["New York", "is", "n't", "near"]])
    assert forms(tokenizer, "don't leave new york") == ["do|n't|leave|new york"]


@pytest.mark.parametrize(
    "saved",
    [None, {}, {"units": [1], "clitics": {}, "english": False}, {"units": [], "clitics": {"a": 1}, "english": False}],
)
def test_damaged_json_is_a_model_error(saved):
    with pytest.raises(ModelError, match="damaged"):
        LearnedTokenizer.from_json(saved)


@pytest.mark.real_data
def test_token_f1_on_indonesian_dev():
    from benchmarks.tokenizer import indonesian_paragraphs, score
    from casetag.corpora.registry import load_corpus

    corpus = load_corpus("idn-1")
    tokenizer = LearnedTokenizer.fit(sentence.tokens for sentence in corpus.train)
    assert score(tokenizer, indonesian_paragraphs(corpus.dev), lower)["token_f1"] >= 98
