import csv
import statistics
from functools import partial

import numpy as np
import pytest

import casetag
from casetag import Sentence, Tagger
from casetag.api.confusion import confusion_counts, draw_confusion
from casetag.api.evaluation import Evaluation
from casetag.errors import InputError, ModelError, SettingsError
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


def evaluation(tagger, tokens, tags=None, **options):
    return Evaluation(tagger, [Sentence(tokens.split(), tags and tags.split())], tagger.outputs(), **options)


def test_mapped_tags_are_renamed_once_and_in_the_test_text_only(caplog):
    tagger = memo("pos", "the dog runs", "A B C")
    swapped = evaluation(tagger, "the dog runs", "B A verb", rename={"A": "B", "B": "A", "verb": "C", "noun": "B"})
    assert swapped.report()["as_written"]["score"] == 100
    assert caplog.messages == ["there is no noun to map; the labels are A B verb"]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("scheme", spans.SCHEMES)
def test_mapped_entities_keep_their_ends_and_may_be_dropped_or_ignored(scheme, strict, caplog):
    tagger = memo("ner", "Oslo Norway today Ann", "B-LOC B-LOC O O")
    tags = " ".join(spans.convert(["B-CITY", "B-LAND", "B-DATE", "B-PERSON"], scheme))
    rename = {"CITY": "LOC", "LAND": "LOC", "DATE": "O", "PERSON": "PER"}
    mapped = evaluation(tagger, "Oslo Norway today Ann", tags, rename=rename, ignore=["PER"], strict=strict)
    figures = mapped.report()["as_written"]
    assert (figures["f1"], figures["support"], list(mapped.mistakes()), caplog.messages) == (100, 2, [], [])


def test_the_head_is_chosen_by_the_mapped_labels(en):
    assert evaluation(en, "Oslo", "np", rename={"np": "NNP"}).output.column == "xpos"


def test_each_wrong_span_is_listed_with_its_kind():
    tokens = "Ann saw New York City and Bo in May"
    tagger = memo("ner", tokens, "B-ORG O B-LOC I-LOC O O O O B-PER")
    mistakes = list(evaluation(tagger, tokens, "B-PER O B-LOC I-LOC I-LOC O B-PER O O").mistakes())
    assert [mistake[1:6] for mistake in mistakes] == [
        (1, "Ann", "PER", "ORG", "label"),
        (3, "New York", "O", "LOC", "boundary"),
        (3, "New York City", "LOC", "O", "boundary"),
        (7, "Bo", "PER", "O", "missed"),
        (9, "May", "O", "PER", "spurious"),
    ]
    assert mistakes[1][-2:] == (None, "Ann saw [[New York]] City and Bo in May")


def test_a_mistake_has_the_networks_confidence_and_a_bounded_context(en):
    (mistake,) = evaluation(en, "We MET in Oslo").mistakes()
    (found,) = en.predictions([["we", "met", "in", "oslo"]], [en.truecasing_output()], confidence=True)[0]
    assert mistake[2:7] == ("MET", "MET", "met", "label", round(found.confidence[1], 3))
    long = evaluation(memo("pos", "a", "DT"), "a " * 500, "NN " * 500)
    assert max(len(mistake.context.split()) for mistake in long.mistakes()) == 121


@pytest.mark.parametrize(("name", "delimiter"), [("errors.csv", ","), ("errors.TSV", "\t")])
def test_a_spreadsheet_reads_the_mistakes_as_text(tmp_path, name, delimiter):
    tagger, tokens = memo("pos", "a", "-LRB-"), ["=cmd()", 'é,"b"', "x\ry\tz"]
    tagger.evaluate([Sentence(tokens, ["at"] * 3)], rename={"at": "@"}, errors=tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(b"\xef\xbb\xbfsentence")
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=delimiter))
    assert [row["text"] for row in rows] == ["'=cmd()", tokens[1], "x\\ry\tz"]
    assert (rows[1]["gold"], rows[1]["predicted"], rows[1]["context"][:9]) == ("'@", "'-LRB-", "'=cmd() [")


@pytest.fixture
def fits(monkeypatch):
    """The checkpoint of each training. The third is cut short."""
    calls, fit = [], Tagger.fit

    def fit_or_stop(tagger, *splits, checkpoint):
        calls.append(checkpoint)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return fit(tagger, *splits)

    monkeypatch.setattr(Tagger, "fit", fit_or_stop)
    return calls


@pytest.mark.parametrize(
    ("change", "trainings", "warning"),
    [({}, 1, ""), ({"shuffle": False}, 3, "other settings or data"), ({"dev": SENTENCES}, 3, "other settings or data")],
)
def test_a_killed_cross_validation_trains_only_its_missing_folds(tmp_path, fits, caplog, change, trainings, warning):
    run = partial(casetag.cross_validate, Tagger(preset="memo"), SENTENCES, folds=3)
    with pytest.raises(KeyboardInterrupt):
        run(checkpoint=tmp_path / "folds")
    resumed = run(checkpoint=tmp_path / "folds", **change)
    assert fits == [tmp_path / "folds.epoch"] * (3 + trainings)
    assert ("afresh" in caplog.text) == bool(warning) and warning in caplog.text
    assert resumed == run(**change)


@pytest.mark.parametrize("damage", [b"", b"\xff\x00", b"[]", b'{"folds": []}'])
def test_a_damaged_file_of_folds_is_not_used(tmp_path, caplog, damage):
    (tmp_path / "folds").write_bytes(damage)
    result = casetag.cross_validate(Tagger(preset="memo"), SENTENCES, folds=2, checkpoint=tmp_path / "folds")
    assert len(result.folds) == 2 and "is damaged" in caplog.text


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
    with pytest.raises(ModelError, match="not trained"):
        tagger.predict([["the"]])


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
