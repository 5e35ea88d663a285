import errno
import json
import statistics
from functools import partial

import pytest

from casetag.baselines.crfsuite import Crfsuite, window_features
from casetag.baselines.indonesian.tagger import IndonesianRules
from casetag.baselines.lookup import Majority, Memo
from casetag.errors import InputError, ModelError, SettingsError
from casetag.text.sentence import Sentence

TRAIN = [
    Sentence(["the", "can", "of", "12", "figs"], ["DT", "NN", "IN", "CD", "NN"]),
    Sentence(["the", "can", "the", "jar", "the"], ["DT", "NN", "DT", "NN", "DT"]),
    Sentence([], []),
    Sentence(["we", "can", "the"], ["PRP", "MD", "DT"]),
]
fit_crfsuite = partial(Crfsuite.fit, l2=0.001, window=1, max_iterations=50)
TRAINED = [Majority.fit, Memo.fit, fit_crfsuite]


@pytest.mark.parametrize("fit", [*TRAINED, IndonesianRules.fit])
def test_odd_input_gets_the_same_tags_after_saving(fit, tmp_path):
    sentences = [[], ["", "the", " "], ["we", "can"], ["a\0b", "\ud800", "-", "x-" * 5000]]
    tagger = fit(iter(TRAIN))
    tags = tagger.predict(sentences)
    assert list(map(len, tags)) == list(map(len, sentences))
    assert tagger.predict([]) == []
    tagger.save(tmp_path)
    assert type(tagger).load(tmp_path).predict(sentences) == tags


@pytest.mark.parametrize("fit", TRAINED)
@pytest.mark.parametrize("train", [[], [Sentence([], [])], [Sentence(["untagged"])]])
def test_training_needs_tagged_tokens(fit, train):
    with pytest.raises(InputError, match=r"no tokens|no tags"):
        fit(train)


@pytest.mark.parametrize("fit", TRAINED)
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"[]", None])
def test_a_damaged_or_missing_file_is_a_model_error(fit, damage, tmp_path):
    tagger = fit(TRAIN)
    tagger.save(tmp_path)
    for file in list(tmp_path.iterdir()):
        whole = file.read_bytes()
        file.unlink()
        if damage:
            file.write_bytes(damage(whole))
        with pytest.raises(ModelError, match=file.name):
            type(tagger).load(tmp_path)
        file.write_bytes(whole)


def test_majority_counts_tokens():
    assert Majority.fit(TRAIN).predict([["can", "new"]]) == [["DT", "DT"]]


def test_memo_keeps_the_last_tag_and_counts_distinct_words_for_unknown_ones():
    assert Memo.fit(TRAIN).predict([["CAN", "345", "new"]]) == [["MD", "CD", "NN"]]


def test_memo_can_keep_the_most_frequent_tag():
    assert Memo.fit(TRAIN, most_frequent=True).predict([["can"]]) == [["NN"]]


def test_crfsuite_uses_context_and_ignores_case():
    assert fit_crfsuite(TRAIN).predict([["WE", "CAN"], ["the", "can"]]) == [["PRP", "MD"], ["DT", "NN"]]


def test_window_features():
    assert window_features(["Makan", "12"], 1)[0] == [
        "-1:start",
        *["0:word='makan'", "0:prefix2='ma'", "0:prefix3='mak'", "0:suffix2='an'", "0:suffix3='kan'"],
        *["1:word='0'", "1:prefix2='0'", "1:prefix3='0'", "1:suffix2='0'", "1:suffix3='0'"],
    ]


@pytest.mark.parametrize("setting", [{"l2": -1}, {"l2": float("nan")}, {"window": -1}, {"max_iterations": 0}])
def test_crfsuite_refuses_bad_settings(setting):
    with pytest.raises(SettingsError, match=next(iter(setting))):
        fit_crfsuite(TRAIN, **setting)


def test_crfsuite_refuses_tags_that_do_not_fit_its_model(tmp_path):
    fit_crfsuite(TRAIN).save(tmp_path)
    file = tmp_path / "crfsuite.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"tags": ["NN"]}))
    with pytest.raises(ModelError, match="do not fit"):
        Crfsuite.load(tmp_path)


@pytest.fixture(scope="module")
def folds():
    from casetag.corpora.registry import load_corpus

    return [load_corpus(f"idn-{fold}") for fold in range(1, 6)]


def weighted_f1(tagger, sentences):
    from sklearn.metrics import f1_score

    found = [tag for tags in tagger.predict([sentence.tokens for sentence in sentences]) for tag in tags]
    return 100 * f1_score([tag for sentence in sentences for tag in sentence.tags], found, average="weighted")


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("fit", "expected"),
    [
        (Majority.fit, "9.39 (0.21)"),
        (Memo.fit, "90.62 (0.82)"),
        (partial(Memo.fit, most_frequent=True), "94.39 (0.15)"),
    ],
)
def test_five_fold_scores_are_exact(folds, fit, expected):
    scores = [weighted_f1(fit(fold.train), fold.test) for fold in folds]
    assert f"{statistics.mean(scores):.2f} ({statistics.stdev(scores):.2f})" == expected


@pytest.mark.real_data
def test_indonesian_rules_on_dev(folds):
    assert weighted_f1(IndonesianRules(), folds[0].dev) >= 93


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.99])
def test_a_crfsuite_model_that_could_not_be_written_whole_is_the_systems_error(share, tmp_path):
    resource = pytest.importorskip("resource")
    fit_crfsuite(TRAIN).save(tmp_path)
    room, usual = int(share * (tmp_path / "crfsuite.model").stat().st_size), resource.getrlimit(resource.RLIMIT_FSIZE)
    # Past this limit a write fails, as on a full disk.
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
    try:
        with pytest.raises(OSError, match=r"crfsuite\.model") as caught:
            fit_crfsuite(TRAIN)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert caught.value.errno == errno.EFBIG
