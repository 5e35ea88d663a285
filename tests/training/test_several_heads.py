"""Several corpora, weighted heads, unknown labels and a teacher."""

import logging
from types import SimpleNamespace

import numpy as np
import pytest

from casetag import Sentence, Tagger
from casetag.errors import SettingsError
from casetag.network.build import build_network, get_weights
from casetag.network.heads import NO_LABEL
from casetag.runtime.prediction import run_on_window
from casetag.text.marks import run_on
from casetag.training.dataset import Batches, labels_of
from casetag.training.loop import Trainer
from casetag.training.preparation import new_model, to_examples
from casetag.training.strategies import get_strategy
from casetag.training.teacher import Teacher
from casetag.zoo.settings import Head
from tests.training.support import FLAT, NO_NOISE, corpus, prepared

pytestmark = pytest.mark.slow

HEADS = FLAT.change(heads=[Head("pos", "xpos"), Head("ner", "ner")], casing="cased", **NO_NOISE)
DEV = corpus(10, seed=1)
GAPPED = Sentence(["Anna", "saw", "Oslo"], columns={"xpos": ["NNP", "", "NNP"], "ner": ["B-X", "O", ""]})


def only(column, sentences):
    return [Sentence(sentence.tokens, sentence.columns[column], column=column) for sentence in sentences]


def first_batch(pipeline, size):
    return pipeline.batch(np.array([(at, 0) for at in range(size)]), total=size, training=False)


@pytest.fixture(scope="module")
def teacher():
    train = only("xpos", corpus(30, seed=2)) + only("ner", corpus(30, seed=3))
    return Tagger(preset=HEADS, epochs=4, monitor="loss").fit(train, [*DEV, GAPPED], strategy="single")


def test_each_head_learns_from_its_own_corpus_and_unknown_labels_are_not_scored(teacher):
    assert (teacher.history[-1]["val_xpos"], teacher.history[-1]["val_ner"]) == (100, 100)


def test_a_head_s_loss_counts_by_its_weight():
    def loss(pos, ner):
        settings = HEADS.change(heads=[Head("pos", "xpos", weight=pos), Head("ner", "ner", weight=ner)])
        pipeline = Batches(*prepared(settings, DEV))
        inputs, labels = pipeline.pair(first_batch(pipeline, 4))
        network = build_network(prepared(settings, DEV)[1], weights)
        return float(network.summed_loss(labels, network(inputs)))

    weights = get_weights(build_network(prepared(HEADS, DEV)[1]))
    assert loss(1, 0) > 0 and loss(0, 1) > 0
    assert loss(2, 0.5) == pytest.approx(2 * loss(1, 0) + 0.5 * loss(0, 1))


@pytest.mark.parametrize("decoder", ["softmax", "crf"])
def test_an_unknown_label_costs_only_its_own_token(decoder):
    examples, model = prepared(HEADS.change(decoder=decoder), [GAPPED, DEV[0]])
    labels = first_batch(Batches(examples, model), 2)[labels_of("xpos")] != NO_LABEL
    assert (labels[0, :3].tolist(), labels[1].sum()) == ([True, False, True], len(DEV[0]))
    assert "" not in model.outputs[0].labels


def test_a_teacher_fills_in_only_what_is_missing_and_is_asked_once(teacher):
    asked, sentences = [], [GAPPED, Sentence(["the", "cat"]), Sentence(["a"], columns={"xpos": ["NEW"], "ner": ["O"]})]
    examples = to_examples(sentences, HEADS, taught=True)
    for _ in range(2):
        tutor = Teacher(teacher.model, teacher.scorer, lambda batch: asked.extend(map(list, batch)) or batch)
        model = new_model(HEADS, sentences, examples, teachers=[tutor])
        tutor.prepare(examples)
    assert sorted(asked) == [GAPPED.tokens, ["the", "cat"]]
    soft, labels = first_batch(Batches(examples, model, [tutor]), 3)[labels_of("xpos")], model.outputs[0].labels
    np.testing.assert_allclose(soft.sum(axis=2), [[1, 1, 1], [1, 1, 0], [1, 0, 0]], atol=1e-6)
    assert [labels[at] for at in soft.argmax(axis=2)[soft.any(axis=2)]] == ["NNP", "VBD", "NNP", "DT", "NN", "NEW"]
    ((saw,),) = teacher.predictions([GAPPED.tokens], teacher.outputs("xpos"), confidence=True)
    assert soft[0].max(axis=1).tolist() == pytest.approx([1, saw.confidence[1], 1], abs=1e-3)
    assert saw.confidence[1] < 1


def test_a_teacher_s_scratch_folder_does_not_grow_with_each_epoch(teacher, tmp_path):
    tutor = Teacher(teacher.model, teacher.scorer, lambda batch: batch, tmp_path / "scratch")
    tutor.lessons = {"xpos": teacher.model.outputs[0]}
    for word in "the", "dog":
        tutor.prepare([Sentence([word])])
    assert len(list((tmp_path / "scratch").glob("*.index"))) == 1


def test_several_teachers_give_their_mean_to_the_heads_that_they_share(teacher):
    renamed = [Sentence(one.tokens, ["WORD"] * len(one), column="xpos") for one in DEV]
    other = Tagger(preset=HEADS, heads=[Head("pos", "xpos")], epochs=1).fit(renamed, renamed, strategy="single")

    def taught_by(*taggers):
        tutors = [Teacher(one.model, one.scorer, one.labeller.in_training_case) for one in taggers]
        examples = to_examples([GAPPED], HEADS, taught=True)
        model = new_model(HEADS, [GAPPED], examples, teachers=tutors)
        for tutor in tutors:
            tutor.prepare(examples)
        batch = first_batch(Batches(examples, model, tutors), 1)
        return [dict(zip(one.labels, batch[labels_of(one.head.name)][0].T, strict=True)) for one in model.outputs]

    (alone, names_alone), (both, names) = taught_by(teacher), taught_by(teacher, other)
    assert both["WORD"].tolist() == [0, 0.5, 0]
    assert both["VBD"][1] == alone["VBD"][1] / 2 and both["NNP"][0] == 1
    np.testing.assert_equal(names, names_alone)


def test_a_teacher_that_punctuates_reads_run_on_text_in_the_windows_that_it_tags_in():
    _, model = prepared(FLAT.change(heads=[Head("punctuate", decoder="softmax")]), list(run_on(DEV)))
    lengths = []

    def scores(sentences, outputs):
        lengths.extend(map(len, sentences))
        return [np.zeros((sum(lengths), 4), np.float32)]

    tutor = Teacher(model, SimpleNamespace(scores=scores), lambda batch: batch)
    tutor.lessons = {"marks": model.marks_output}
    tutor.prepare([Sentence(["so"] * 500)])
    assert (run_on_window(model), lengths) == (384, [262, 262])


@pytest.mark.parametrize("listed", [False, True])
def test_a_pupil_learns_from_unlabelled_text(teacher, listed):
    settings = HEADS.change(heads=[Head("pos"), Head("ner", "ner", "crf")], epochs=4)
    text = [Sentence(sentence.tokens) for sentence in corpus(40, seed=4)]
    pupil = Tagger(preset=settings).fit(text, DEV, teacher=[teacher] * 2 if listed else teacher, strategy="single")
    assert pupil.history[-1]["val_score"] == 100


@pytest.mark.parametrize(
    ("pupil", "message"),
    [
        (Tagger("truecase"), r"heads \(xpos, ner\) match none"),
        (Tagger(heads=Head("ner", "ner"), scheme="iob2"), "set scheme=iobes"),
        (Tagger(preset="memo"), "must both be networks"),
    ],
)
def test_a_teacher_that_cannot_teach_is_refused(teacher, pupil, message):
    with pytest.raises(SettingsError, match=message):
        pupil.fit(DEV, DEV, teacher=teacher)


def test_training_further_matches_heads_by_name_and_adds_new_ones(caplog):
    sentences = [one.with_tags(one.columns["ner"], "more") for one in DEV]
    _, start = prepared(HEADS.change(heads=[Head("ner", "ner"), Head("ner", "more")]), sentences)
    start.weights.update(get_weights(build_network(start)))
    settings = HEADS.change(heads=[Head("ner", "more", weight=3), Head("pos", "xpos")])
    with caplog.at_level(logging.INFO, "casetag"):
        model = new_model(settings, sentences, to_examples(sentences, settings), start=start)
    assert model.settings.heads == settings.heads
    assert model.weights["more_scores"] is start.weights["more_scores"]
    assert "xpos_scores" not in model.weights and "xpos labels, so that head starts anew" in caplog.text


def test_the_rate_rises_through_the_warm_up_and_then_falls_to_zero():
    settings = FLAT.change(optimizer="sgd", learning_rate=1, clip_norm=0, warmup_steps=2, decay="linear")
    trainer = Trainer(prepared(settings, DEV)[1], get_strategy("single"))
    optimizer, weights = trainer.optimizer, trainer.network.trainable_weights
    optimizer.total_steps, optimizer.momentum, moves = 6, 0.0, []
    for _ in range(7):
        before = weights[-1].numpy()[0]
        optimizer.apply([np.ones(weight.shape, np.float32) for weight in weights], weights)
        moves.append(before - weights[-1].numpy()[0])
    assert moves == pytest.approx([0.5, 1, 1, 0.75, 0.5, 0.25, 0])
