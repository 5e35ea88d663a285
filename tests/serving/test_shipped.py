import pytest

import casetag
from tests.serving.test_saved_model import assert_same_on_a_test_set, plain_tensorflow

__all__ = ["plain_tensorflow"]


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["en", "en-truecase-char"])
def test_a_shipped_model_exports_with_the_same_tags(name, tmp_path, plain_tensorflow):
    assert_same_on_a_test_set(casetag.load(name, precision="float32"), tmp_path, plain_tensorflow)
