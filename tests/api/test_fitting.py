"""Each kind of model, through fit, save, load and tag."""

import pytest

import casetag
from casetag import Sentence, Tagger
from casetag.corpora.flavors import FLAVORS
from casetag.errors import InputError, SettingsError
from tests.api.support import LOOKUP, SENTENCES, labelled
from tests.network.contextual.conftest import tiny_bert, tiny_elmo

__all__ = ["tiny_bert", "tiny_elmo"]

pytestmark = pytest.mark.slow

TOKENS = [sentence.tokens for sentence in SENTENCES]


@pytest.fixture
def reloaded(tmp_path):
    def save_and_load(tagger):
        tagger.save(tmp_path / "model")
        loaded = casetag.load(tmp_path / "model")
        assert loaded.predict(TOKENS) == tagger.predict(TOKENS)
        assert (loaded.settings, loaded.history) == (tagger.settings, tagger.history)
        return loaded

    return save_and_load


@pytest.mark.parametrize("flavor", FLAVORS)
def test_a_saved_model_reads_the_casings_of_its_flavor(zoo, reloaded, flavor):
    tagger = Tagger("pos", casing=flavor, values=LOOKUP, fold_words=False, epochs=1, batch_size=3)
    tagger = reloaded(tagger.fit(labelled("xpos") * 100, labelled("xpos"), strategy="single"))
    perfect = [casing for casing, figures in tagger.evaluate(labelled("xpos")).items() if figures["score"] == 100]
    # It knows only the spellings that it was trained on, so any other casing must have been transformed.
    assert perfect == ["as_written", "lowercased", "uppercased"][: {"cased": 1, "both": 2, "half": 2}.get(flavor, 3)]
    assert (tagger.model.truecaser is not None) == flavor.startswith("truecase")


@pytest.mark.parametrize("preset", ["memo", "memo-frequent", "crfsuite"])
@pytest.mark.parametrize(("task", "column"), [("pos", "upos"), ("ner", "ner"), ("truecase", "truecased")])
def test_a_baseline_learns_any_task(reloaded, preset, task, column):
    train = SENTENCES if task == "truecase" else labelled(column)
    tagger = reloaded(Tagger(task, preset).fit(iter(train * 3), train))
    assert tagger.columns == [column]
    assert tagger.evaluate(train)["lowercased"]["accuracy"] > 95
    assert tagger("we met sarah").tokens[2].confidence is None


def test_majority_gives_the_commonest_tag(reloaded):
    assert reloaded(Tagger(preset="majority").fit(labelled("xpos"))).predict([["a", "b"]]) == [["NNP", "NNP"]]


@pytest.mark.parametrize("is_fitted", [False, True])
def test_the_indonesian_rules_need_no_training(reloaded, is_fitted):
    tagger = Tagger(preset="id-rules")
    tagger = reloaded(tagger.fit([Sentence(["ibu"], ["X"])]) if is_fitted else tagger)
    assert [(token.text, token.xpos) for token in tagger("rumahnya")] == [("rumah", "NN"), ("nya", "PRP")]


def test_raw_text_is_cut_as_the_corpus_was(reloaded):
    train = [Sentence(["rumah sakit", "-nya", "besar"], ["NN", "PRP", "JJ"])] * 5
    document = reloaded(Tagger(preset="memo").fit(train))("rumah  sakitnya besar")
    assert [(token.text, token.xpos) for token in document] == [("rumah  sakit", "NN"), ("nya", "PRP"), ("besar", "JJ")]


@pytest.mark.parametrize(("kind", "fine_tune"), [("bert", True), ("elmo", False)])
def test_a_contextual_model_survives_saving(request, reloaded, kind, fine_tune):
    embeddings = ("words", f"{kind}:{request.getfixturevalue(f'tiny_{kind}')}")
    tagger = Tagger("ner", values=LOOKUP | {"embeddings": embeddings}, fine_tune=fine_tune, epochs=1)
    tagger.fit(labelled("ner"), strategy="single")
    document = reloaded(tagger)("the fox. the cat")
    assert document.tokens == tagger(document.text).tokens
    # The same word, so only its context can tell the two apart.
    assert document.tokens[0].confidence != document.tokens[3].confidence


def test_static_vectors_are_saved_with_the_model(en):
    assert en.model.featurizer.tables["glove"].lookup(["Bergen"]).tolist() == [[1, 0]]


def test_the_network_has_the_heads_of_its_part(zoo):
    assert set(casetag.load("en-pos").network.output) == {"xpos", "upos"}


@pytest.mark.parametrize(
    ("name", "task", "casing"),
    [("en-ner", "ner", "random"), ("en-truecase", "truecase", "uncased"), ("en-truecase-char", "truecase", "uncased")],
)
def test_task_and_features_follow_from_the_starting_model(zoo, name, task, casing):
    settings = Tagger(init=name).settings
    assert (settings.heads[0].task, settings.training.casing) == (task, casing)
    assert settings.features == casetag.load(name).settings.features


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Tagger(init="en"), SettingsError, "pos, ner, truecase; name the task"),
        (lambda: Tagger(init="en-ner", hidden_units=3), SettingsError, "hidden_units is fixed"),
        (lambda: Tagger(init="en-ner", embeddings="bert"), SettingsError, "embeddings is fixed"),
        (lambda: Tagger(init="en-ner", preset="memo"), SettingsError, "only a neural model"),
        (lambda: Tagger(casing="truecase-test", truecaser="en-pos"), SettingsError, "does not truecase"),
        (lambda: Tagger("ner", "id-rules"), SettingsError, "cannot do the task ner"),
        (lambda: Tagger(preset="memo", embeddings="glove"), SettingsError, "takes no embedding"),
        (lambda: Tagger(hiden_units=3), SettingsError, "unknown setting"),
        (lambda: Tagger().fit("train.conllu"), TypeError, "casetag.read"),
        (lambda: Tagger().fit(iter([(["a"], ["DT"])])), TypeError, "casetag.Sentence"),
        (lambda: Tagger().fit([Sentence(["a", "b"], [0, 1])]), InputError, "sentence 1 has the label 0, which is not"),
        (lambda: Tagger("ner", "memo").fit(labelled("ner"), [Sentence(["a"], [None])]), InputError, "dev sentence 1"),
        (lambda: Tagger("truecase").fit([Sentence(["a", 1.5])]), InputError, "has the token 1.5"),
        (lambda: Tagger(preset="memo").fit([Sentence(["a", "b"], ["", "X"])]), InputError, "unknown labels"),
        (lambda: Tagger().fit([]), InputError, "no training sentences"),
        (lambda: Tagger(preset="memo").fit([Sentence(["a"])]), InputError, "no pos labels"),
    ],
)
def test_a_mistake_is_explained(zoo, make, error, message):
    with pytest.raises(error, match=message):
        make()
