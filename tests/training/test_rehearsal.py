import os
from pathlib import Path

import numpy as np
import pytest

from casetag import Head, Sentence, Tagger
from casetag.training.rehearsal import general_examples
from casetag.zoo import shipped
from tests.training.support import FLAT, NO_NOISE, corpus

pytestmark = pytest.mark.slow

DEV = corpus(20, seed=1)
#: Learnt alone and at a high rate, this makes everything a noun.
ONLY_NOUNS = [Sentence(["dog", "cat", "dog"], ["NN"] * 3)] * 200


@pytest.fixture(scope="module")
def start():
    settings = FLAT.change(heads=[Head("ner", "ner"), Head("pos", "xpos")], language="english", epochs=3, **NO_NOISE)
    return Tagger(preset=settings).fit(corpus(60), DEV, strategy="single")


@pytest.fixture
def general(tmp_path, monkeypatch):
    (tmp_path / "general-english.txt").write_text("".join(" ".join(one.tokens) + "\n" for one in corpus(60, seed=2)))
    monkeypatch.setattr(shipped, "WEIGHTS", tmp_path)


def further(start, text, **settings):
    tagger = Tagger("pos", init=start, epochs=1, batch_size=4, average_weights=False, **settings)
    return tagger.fit(text, text[:1], strategy="single")


def scores(tagger):
    return [tagger.evaluate(DEV, column=name)["as_written"]["score"] for name in ("xpos", "ner")]


def test_rehearsal_keeps_what_the_new_text_would_undo(start, general):
    text = [Sentence(["the", "saw", "in"], ["NN"] * 3), *ONLY_NOUNS]
    kept, forgetful = (
        further(start, text * 2, learning_rate=0.05, rehearsal=share, start_share=0) for share in (1.0, 0.0)
    )
    assert kept.columns == forgetful.columns == ["xpos", "ner"]
    assert min(scores(start) + scores(kept)) > 95
    assert scores(forgetful)[0] < 90
    assert not Path(os.environ["CASETAG_CACHE"], "teacher", f"{start.model.digest[:32]}-float32").exists()


def test_the_kept_weights_lie_between_the_old_and_the_new(start, general):
    new, mixed = (further(start, ONLY_NOUNS, start_share=share).model.weights["ner_scores"][0] for share in (0, 0.25))
    old = start.model.weights["ner_scores"][0]
    assert abs(new - old).max() > 1e-3
    np.testing.assert_allclose(mixed, 0.75 * new + 0.25 * old, atol=1e-6)


def test_new_labels_replace_their_head_and_the_result_can_be_fitted_again(start, general):
    text = [Sentence(one.tokens, [tag[0] for tag in one.columns["xpos"]]) for one in corpus(40)]
    tagger = further(start, text).fit(text, text[:1], strategy="single")
    assert (tagger.columns, set(tagger.labels)) == (["xpos", "ner"], set("DNVI"))
    assert tagger.predict([["Anna", "saw", "Oslo"]], column="ner") == [["B-X", "O", "B-X"]]


def test_the_shipped_general_text_is_drawn_afresh_for_each_seed(start):
    first, again, second = (list(general_examples(start.model, 2000, seed=seed)) for seed in (0, 0, 1))
    assert first == again != second
    assert 2000 <= sum(map(len, first)) < 2100
