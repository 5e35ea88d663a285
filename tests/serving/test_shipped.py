import pytest
import tensorflow as tf

import casetag
from casetag.serving.export import export
from tests.serving.test_saved_model import assert_as_library, assert_punctuates_as_python, padded, plain

pytestmark = [pytest.mark.real_data, pytest.mark.slow]


@pytest.mark.parametrize("name", ["en", "en-large", "en-truecase-char"])
def test_a_shipped_model_s_export_gives_python_s_answers_in_each_casing(name, tmp_path):
    tagger, sentences = casetag.load(name, precision="float32"), casetag.load_corpus("ud-en-ewt").dev
    loaded = tf.saved_model.load(export(tagger, tmp_path))
    for start, change in enumerate((str, str.lower, str.upper)):
        batch = [list(map(change, one.tokens)) for one in sentences[start::30]]
        assert_as_library(plain(loaded.signatures["serving_default"](tokens=tf.constant(padded(batch)))), tagger, batch)
    if tagger.can_punctuate:
        words = [token.lower() for one in sentences[-200:] for token in one.tokens if token.isalpha()]
        whole = [word for word in words if sum(map(len, tagger.tokenizer.iter_sentences(word))) == 1]
        assert_punctuates_as_python(loaded.signatures["punctuate"], tagger, whole, (1, 9, 40, 97, 400))
