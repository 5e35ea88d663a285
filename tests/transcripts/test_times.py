import pytest

from casetag.transcripts.times import seconds


@pytest.mark.parametrize(
    "written", ["62.5", "62,5", "62.5s", "1:02.5", "00:01:02,500", "6.25E+01", "625e-1", "６２．５"]
)
def test_a_time_is_the_same_in_any_spelling(written):
    assert seconds(written) == 62.5


@pytest.mark.parametrize("written", ["", "n/a", "nan", "inf", "1e999", "-1", None])
def test_anything_else_is_no_time(written):
    assert seconds(written) is None
