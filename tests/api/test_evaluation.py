import statistics

import numpy as np
import pytest

import casetag
from casetag import Sentence, Tagger
from casetag.api.confusion import confusion_counts, draw_confusion
from casetag.errors import InputError, SettingsError
from casetag.text import spans
from tests.api.support import SENTENCES, labelled


def memo(task, tokens, tags):
    return Tagger(task, "memo").fit([Sentence(tokens.split(), tags.split())])


def test_an_unseen_tag_counts_as_wrong_with_a_warning(caplog):
    tagger = memo("pos", "the dog cat", "DT NN NN")
    test = [Sentence(["The", "dog", "cow", "runs"], ["DT", "NN", "NN", "VBZ"]), Sentence([], [])]
    figures = tagger.evaluate(test)["uppercased"]
    assert [figures[name] for name in ("score", "oov_accuracy", "tokens", "oov_tokens")] == [75, 50, 4, 2]
    assert "never seen in training, and count as wrong: VBZ" in caplog.text


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("scheme", spans.SCHEMES)
def test_every_scheme_gives_the_same_spans(en, scheme, strict):
    test = [sentence.with_tags(spans.convert(sentence.tags, scheme)) for sentence in labelled("ner")]
    figures = en.evaluate(test, strict=strict)["lowercased"]
    assert (figures["f1"], figures["support"], figures["by_label"]["LOC"]["support"]) == (100, 8, 4)


def test_strict_and_ignore_make_spans_outside(caplog):
    tagger = memo("ner", "Ann in Oslo", "B-PER O B-LOC")
    test = [Sentence(["Ann", "in", "Oslo"], ["B-PER", "O", "I-LOC"])]
    assert tagger.evaluate(test)["as_written"]["precision"] == 100
    assert tagger.evaluate(test, strict="iob2")["as_written"]["precision"] == 50
    assert list(tagger.evaluate(test, ignore="LOC")["as_written"]["by_label"]) == ["PER"]
    tagger.evaluate(test, ignore=["loc"])
    assert "there is no loc to ignore" in caplog.text


def test_the_head_is_the_one_whose_labels_the_text_has(en):
    assert [en.evaluate(labelled(column))["lowercased"]["score"] for column in ("upos", "xpos", "ner")] == [100] * 3
    assert en.evaluate([Sentence(sentence.tokens) for sentence in SENTENCES])["as_written"]["character_f1"] == 100
    assert en.evaluate([Sentence(["Oslo"], ["np"])])["as_written"]["weighted_f1"] == 0


def test_a_truecaser_is_not_shown_the_answer(en):
    assert en.evaluate([Sentence(["We", "MET", "in", "Oslo"])])["as_written"]["accuracy"] == 75


def test_cross_validation_scores_each_sentence_once_and_unseen():
    sentences = [Sentence(["the", "w" + letter], ["DT", "AB"[at % 3 == 0]]) for at, letter in enumerate("abcdefghij")]
    tagger = Tagger(preset="memo")
    result = casetag.cross_validate(tagger, iter(sentences), folds=3)
    folds = [fold["as_written"] for fold in result.folds]
    assert [(fold["tokens"], fold["oov_tokens"]) for fold in folds] == [(8, 4), (6, 3), (6, 3)]
    scores = [fold["score"] for fold in folds]
    assert result.mean["as_written"]["score"] == statistics.mean(scores)
    assert result.std["as_written"]["score"] == pytest.approx(np.std(scores, ddof=1)) != 0
    assert result == casetag.cross_validate(tagger, sentences, folds=3)
    assert tagger._engine is None


@pytest.mark.parametrize("folds", [1, 7])
def test_the_number_of_folds_must_fit(folds):
    with pytest.raises(SettingsError, match="from 2 to the number of sentences, 6"):
        casetag.cross_validate(Tagger(preset="memo"), SENTENCES, folds=folds)


@pytest.mark.parametrize(
    ("gold", "found"), [([["NN", "NN"], ["DT"]], [["NN", "VB"], ["NN"]]), (["NN", "NN", "DT"], ["NN", "VB", "NN"])]
)
def test_confusion_rows_are_gold_and_columns_predicted(gold, found):
    labels, matrix = confusion_counts(gold, found)
    assert (labels, matrix.tolist()) == (["DT", "NN", "VB"], [[0, 1, 0], [0, 1, 1], [0, 0, 0]])
    with pytest.raises(InputError, match="cannot compare 3"):
        confusion_counts(gold, found[:1])


def test_the_picture_keeps_labels_as_text_and_merges_the_rarest(tmp_path, monkeypatch):
    monkeypatch.setattr("casetag.api.confusion._MOST_LABELS", 3)
    draw_confusion(["$\\x$", "<b>", "rare", "rarer"], np.diag([9, 8, 3, 4]), tmp_path / "a.svg", title="$\\y$")
    picture = (tmp_path / "a.svg").read_text()
    assert all(f"<!-- {text} -->" in picture for text in ("$\\x$", "&lt;b&gt;", "(2 others)", "7"))
