from dataclasses import replace

import numpy as np
import pytest

import casetag
from casetag.runtime.labels import Output
from casetag.runtime.model import layer_name
from casetag.text import marks, spans
from casetag.zoo.settings import Head
from scripts.screenshot import serving
from tests.runtime.support import tiny_model
from tests.serving.support import SPELLINGS


@pytest.fixture(scope="session")
def tagger():
    """The heads that `en` has: four that answer unasked, one for marks, and one for further entities."""
    model, random = tiny_model("heads"), np.random.default_rng(0)
    scheme, weights = model.settings.network.scheme, dict(model.weights)
    hidden = (
        Output(Head("punctuate", "marks", "softmax"), tuple(marks.MARKS), scheme),
        Output(Head("ner", "entities", "softmax"), tuple(spans.all_tags({"DATE", "MONEY"}, scheme)), scheme),
    )
    width = len(weights[layer_name(model.outputs[0].head, "scores")][0])
    for output in hidden:
        kernel, bias = np.float32(random.normal(0, 0.7, (width, len(output.labels)))), np.zeros(len(output.labels))
        weights[layer_name(output.head, "scores")] = [kernel, np.float32(bias)]
    model = model.with_outputs(*model.outputs, *hidden)
    return casetag.Tagger.from_model(replace(model, weights=weights, spellings=SPELLINGS))


@pytest.fixture(scope="session")
def model_folder(tagger, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "tiny"
    tagger.save(folder)
    return folder


@pytest.fixture(scope="session")
def url(model_folder):
    with serving(model_folder) as address:
        yield address
