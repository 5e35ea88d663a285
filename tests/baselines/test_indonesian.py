import re
from collections import Counter

import pytest

from casetag.baselines.indonesian.disambiguation import read_rules
from casetag.baselines.indonesian.lexicon import data_lines, entries
from casetag.baselines.indonesian.morphology import Analyser
from casetag.baselines.indonesian.tagger import IndonesianRules

TAGSET = {*"CC CD DT FW IN JJ MD NEG NN NND NNP OD PR PRP RB RP SC SYM UH VB WH X Z".split()}  # noqa: SIM905
TAGGER = IndonesianRules()
ANALYSER = Analyser()


@pytest.mark.parametrize(
    ("tag", "words"),
    [
        ("VB", "menyapu|dicuci|berlayar|tertidur|bacakan|tolong-menolong|berlari-lari|berjalan kaki"),
        ("NN", "kebersihan|pelabuhan|penyanyi|makanan|menteri|berita|rumahku|obat-obatan|kapal selam"),
        ("JJ", "terbesar|terendah|setinggi|kreatif|besar-besar"),
        ("RB", "secepatnya"),
        ("CD", "1.000,5|dua belas"),
        ("OD", "ke-20"),
        ("SYM", "%|€"),
        ("Z", ",|--"),
    ],
)
def test_morphology(tag, words):
    assert {word: ANALYSER.analyse(word).tags[0] for word in words.split("|")} == dict.fromkeys(words.split("|"), tag)


@pytest.mark.parametrize(
    "sentence",
    [
        "Ibu/NN membeli/VB dua/CD ekor/NND ayam/NN untuk/IN Sari/NNP ./Z",
        "Ekor/NN -nya/PRP dipakai/VB untuk/SC berenang/VB",
        "Bank/NNP Dunia/NNP tengah/MD mencari/VB cash/FW baru/JJ",
        "ia/PRP baru/RB tiba/VB di/IN jawa/NNP tengah/NNP",
        "KEDUA/CD ANAK/NN ADA/VB DI/IN DALAM/NN RUMAH/NN KEDUA/OD",
        "Sudah/MD jelas/JJ ,/Z jelas/VB -nya/PRP",
    ],
)
def test_context_decides(sentence):
    tokens, tags = zip(*(pair.split("/") for pair in sentence.split()), strict=True)
    assert TAGGER.predict([tokens]) == [list(tags)]


def test_its_tokenizer_follows_the_lexicon():
    text = "akhirnya ia bertanya di rumah sakitnya"
    [tokens] = TAGGER.tokenizer.sentences(text)
    forms = [TAGGER.tokenizer.form(text[start:end]) for start, end in tokens]
    assert forms == ["akhirnya", "ia", "bertanya", "di", "rumah sakit", "-nya"]


def test_no_word_is_listed_twice():
    assert [word for word, count in Counter(word for word, _ in entries()).items() if count > 1] == []


def test_the_data_files_use_only_the_tagset():
    for name in ("closed_classes.txt", "expressions.txt", "roots.txt", "affixes.txt", "rules.txt"):
        assert set(re.findall(r"[A-Z]+", " ".join(data_lines(name)))) <= TAGSET


def test_rules_name_only_properties_that_exist():
    values = {value for rule in read_rules() for condition in rule.conditions for value in condition.values}
    properties = {value for value in values if value.startswith("<")}
    assert properties == {"<first>", "<capital>", "<caseless>", "<unknown>", "<foreign>"}
