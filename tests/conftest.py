import os

import pytest
from hypothesis import HealthCheck, settings

from casetag.process import prepare_for_tensorflow

# Some tests compare all that a command prints, to which a lower level adds TensorFlow's own lines.
os.environ.pop("TF_CPP_MIN_LOG_LEVEL", None)
# Before any test imports Keras, so that this process and those that it starts use the same kernels.
prepare_for_tensorflow()
os.environ["CASETAG_OFFLINE"] = "1"

settings.register_profile(
    "quick", max_examples=60, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", parent=settings.get_profile("quick"), max_examples=2000, derandomize=False)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, so as a test's id they would differ between parallel workers."""
    return argname if isinstance(val, bytes) else None


#: Nearly all the tests of these packages trace or train a network, and so do those that use the tiny trained models.
SLOW_FOLDERS = {"experiments", "network", "recipes", "search", "training"}
SLOW_FILES = {"test_fitting.py", "test_train.py", "test_scorer.py", "test_folder.py", "test_graph.py"}


def pytest_itemcollected(item):
    if (
        SLOW_FOLDERS.intersection(item.path.parts[-3:])
        or item.path.name in SLOW_FILES
        or "weights" in item.fixturenames
    ):
        item.add_marker("slow")


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and not os.environ.get("CASETAG_DATA"):
        pytest.skip("set CASETAG_DATA to a folder of corpora")
    if item.get_closest_marker("hub") and os.environ.get("CASETAG_TEST_HUB") != "1":
        pytest.skip("set CASETAG_TEST_HUB=1 to download from Hugging Face")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ["CASETAG_CACHE"] = str(tmp_path_factory.mktemp("cache"))
