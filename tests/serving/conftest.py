from dataclasses import replace

import pytest

import casetag
from scripts.screenshot import serving
from tests.runtime.support import tiny_model
from tests.serving.support import SPELLINGS


@pytest.fixture(scope="session")
def tagger():
    """Four heads, as `en` has."""
    return casetag.Tagger.from_model(replace(tiny_model("heads"), spellings=SPELLINGS))


@pytest.fixture(scope="session")
def model_folder(tagger, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "tiny"
    tagger.save(folder)
    return folder


@pytest.fixture(scope="session")
def url(model_folder):
    with serving(model_folder) as address:
        yield address
