import numpy as np
import pytest

from casetag import Tagger, load
from tests.training.support import FLAT, corpus


@pytest.mark.parametrize(("fine_tune", "buckets"), [(False, False), (True, True)])
def test_bert_trains_beside_learned_words_and_tags_the_same_when_loaded(tiny_bert, tmp_path, fine_tune, buckets):
    options = {"embeddings": f"bert:{tiny_bert}", "bert_layers": 1, "fine_tune": fine_tune, "buckets": buckets}
    tagger = Tagger(preset=FLAT, **options).fit(corpus(20), corpus(5, seed=1))
    first, last = (epoch["loss"] for epoch in tagger.history)
    assert np.isfinite(first) and last < first
    tagger.save(tmp_path / "model")
    assert load(tmp_path / "model").predict(corpus(9, seed=2)) == tagger.predict(corpus(9, seed=2))
