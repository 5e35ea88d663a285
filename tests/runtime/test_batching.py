from hypothesis import given
from hypothesis import strategies as st

from casetag.runtime.batching import like_sized


@given(st.lists(st.integers(0, 50)), st.integers(1, 100), st.sampled_from([0, 0.8]))
def test_each_sentence_is_in_one_group_that_fits_the_budget(lengths, budget, share):
    groups = list(like_sized(lengths, budget, share=share))
    assert sorted(at for group in groups for at in group) == list(range(len(lengths)))
    for sizes in ([lengths[at] for at in group] for group in groups):
        assert len(sizes) == 1 or len(sizes) * sizes[0] <= budget
        assert sizes[0] == max(sizes) and min(sizes) >= share * sizes[0]


def test_groups_are_as_full_as_they_can_be():
    assert list(like_sized([2, 9, 3, 2, 3, 2], 9)) == [[1], [2, 4, 0], [3, 5]]
    assert list(like_sized([9, 9, 9], 9, least=2)) == [[0, 1], [2]]
