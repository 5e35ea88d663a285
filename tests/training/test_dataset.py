import numpy as np
import pytest
import tensorflow as tf

from casetag import Tagger
from casetag.corpora.flavors import FLAVORS
from casetag.features.vocabulary import FIRST_ID, UNKNOWN
from casetag.network.heads import NO_LABEL
from casetag.text.sentence import Sentence
from casetag.training import fit
from casetag.training.dataset import Batches, labels_of
from casetag.training.validation import dev_chunks
from casetag.zoo.presets import preset_settings
from tests.training.support import FLAT, corpus, prepared, with_heads

EXACT = FLAT.change(fold_words=False, min_word_count=1, unknown_rate=0.0, casing="cased")


def batches_of(settings, sentences, epoch=0, **options):
    examples, model = prepared(settings, sentences)
    pipeline = Batches(examples, model)
    return pipeline, list(pipeline.dataset(epoch, **options).as_numpy_iterator()), model


def word_ids(batches):
    rows = ((batch["words"][batch["positions"], 0], batch["mask"]) for batch in batches)
    return [ids[mask].tolist() for batch in rows for ids, mask in zip(*batch, strict=True) if mask.any()]


def text_of(batches, model):
    words = model.featurizer.vocabularies["words"].keys
    return [[words[number - FIRST_ID] for number in ids] for ids in word_ids(batches)]


@pytest.mark.parametrize("count", [1, 7, 101])
def test_an_epoch_holds_each_sentence_once_and_padding_has_no_label(count):
    pipeline, batches, model = batches_of(EXACT, corpus(count))
    assert sorted(text_of(batches, model)) == sorted(sentence.tokens for sentence in corpus(count))
    assert (pipeline.steps, pipeline.tokens) == (len(batches), sum(map(len, corpus(count))))
    assert set(model.outputs[0].labels) == {tag for sentence in corpus(count) for tag in sentence.tags}
    for batch in batches:
        np.testing.assert_array_equal(batch[labels_of("pos")] != NO_LABEL, batch["mask"])


def test_each_epoch_has_an_order_of_its_own():
    first, again, second = (word_ids(batches_of(EXACT, corpus(40), epoch)[1]) for epoch in (0, 0, 1))
    assert first == again != second


def test_the_programs_global_seed_does_not_change_the_order():
    orders = []
    for seed in 1, None:
        tf.random.set_seed(seed)
        orders.append(word_ids(batches_of(EXACT, corpus(40))[1]))
    assert orders[0] == orders[1]


def test_buckets_leave_little_padding():
    sentences = corpus(200, longest=60)
    pipeline, batches, _ = batches_of(EXACT, sentences)
    assert sum(batch["mask"].size for batch in batches) < 1.1 * pipeline.tokens
    _, batches, _ = batches_of(EXACT.change(buckets=False), sentences)
    assert {batch["mask"].shape for batch in batches} == {(4, max(map(len, sentences)))}


def test_batches_of_so_many_tokens_hold_more_short_sentences_and_all_count_alike():
    sentences = [Sentence(["a"] * length, ["DT"] * length) for length in [2] * 60 + [30] * 20]
    _, batches, _ = batches_of(EXACT.change(batch_tokens=60), sentences)
    assert sorted(batch["mask"].shape for batch in batches) == [(2, 30)] * 10 + [(30, 2)] * 2
    assert {float(batch["sentences"]) for batch in batches} == {EXACT.training.batch_size}


def test_replicas_share_out_each_batch_and_know_its_whole_size():
    _, whole, _ = batches_of(EXACT, corpus(5))
    _, parts, _ = batches_of(EXACT, corpus(5), replicas=(0, 1, 2), replica_count=3)
    for at, batch in enumerate(whole):
        shares = parts[3 * at : 3 * at + 3]
        assert sorted(word_ids(shares)) == sorted(word_ids([batch]))
        assert {float(share["sentences"]) for share in shares} == {len(batch["mask"])}


def test_a_head_learns_nothing_from_a_sentence_without_its_column_or_with_its_answer():
    settings = with_heads(EXACT, ("pos", "xpos"), ("truecase",)).change(casing="both")
    pipeline = Batches(*prepared(settings, [Sentence(["Anna"], columns={"xpos": ["NNP"]}), Sentence(["Oslo"])]))
    batch = pipeline.batch(np.array([(0, 0), (0, 1), (1, 1)]), total=3)
    assert (batch[labels_of("xpos")][:, 0] != NO_LABEL).tolist() == [True, True, False]
    assert (batch[labels_of("truecase")][:, 0] != NO_LABEL).tolist() == [False, True, True]


def test_a_very_long_sentence_is_learned_in_pieces():
    examples, _ = prepared(EXACT, [Sentence(["a"] * 1100, ["DT"] * 1100)])
    assert list(map(len, examples)) == [512, 512, 76]


@pytest.mark.parametrize("scheme", ["rare", "random"])
def test_the_truecaser_s_two_ways_to_make_half_a_percent_unknown(scheme):
    settings = preset_settings("paper-truecase", "truecase")
    settings = settings if scheme == "rare" else settings.change(rare_share=0.0, unknown_rate=0.005)
    sentences = [Sentence(["Aab" * 66 + "b", rare]) for rare in "qxz" * 40]
    runs = [{"epoch": 0}, {"epoch": 1}, {"training": False}]
    first, second, dev = (np.array(word_ids(batches_of(settings, sentences, **run)[1])) == UNKNOWN for run in runs)
    if scheme == "rare":
        # q, x and z fall just short of the share, so the space goes too.
        assert all(hidden[:, -2:].all() and not hidden[:, :-2].any() for hidden in (first, second, dev))
    else:
        assert first.mean() == pytest.approx(0.005, rel=0.25)
        assert (first != second).any()
        assert not dev.any()


@pytest.mark.parametrize("flavor", FLAVORS)
def test_no_flavor_moves_a_sentence_across_splits(flavor, monkeypatch):
    sentences, seen = [Sentence(["Row", str(number)], ["NN", "CD"]) for number in range(40)], {}

    def look_instead_of_training(settings, train, dev, **_):
        _, batches, model = batches_of(settings, train)
        seen["train"] = {tokens[1] for tokens in text_of(batches, model)}
        ((inputs, _),) = dev_chunks(dev, model.outputs[0], settings.training)
        seen["dev"] = {tokens[1] for tokens in inputs}
        seen["counted"] = set(filter(str.isdigit, model.featurizer.vocabularies["words"].keys))
        raise InterruptedError

    truecaser = Tagger("truecase", "memo").fit(sentences)
    monkeypatch.setattr(fit, "fit_network", look_instead_of_training)
    with pytest.raises(InterruptedError):
        Tagger(preset=EXACT, casing=flavor, truecaser=truecaser).fit(sentences)
    assert (len(seen["train"]), len(seen["dev"]), len(seen["train"] | seen["dev"])) == (36, 4, 40)
    assert seen["counted"] == seen["train"]
