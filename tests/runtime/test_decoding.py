from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag.runtime.decoding import marginals, viterbi
from casetag.runtime.labels import FORBIDDEN, Chain

LABELS = 3
cases = {
    "seed": st.integers(0, 1000),
    "lengths": st.lists(st.integers(0, 5), min_size=1, max_size=4).filter(any),
    "constrained": st.booleans(),
}


def problem(seed, lengths, constrained):
    random = np.random.default_rng(seed)
    scores, start, transitions, end = (
        random.normal(0, 2, shape).astype(np.float32)
        for shape in ((sum(lengths), LABELS), LABELS, (LABELS, LABELS), LABELS)
    )
    if constrained:
        start[2] = transitions[0, 2] = end[1] = FORBIDDEN
    return scores, Chain(start, transitions, end)


def every_path(scores, lengths, chain):
    """For each sentence that is not empty, the score of each sequence of labels."""
    for rows in filter(len, np.split(scores.astype(float), np.cumsum(lengths))):
        yield {
            path: rows[range(len(path)), path].sum()
            + sum(map(float, [chain.start[path[0]], chain.end[path[-1]], *map(chain.transitions.item, pairwise(path))]))
            for path in product(range(LABELS), repeat=len(rows))
        }


@given(**cases)
def test_viterbi_finds_what_brute_force_finds(seed, lengths, constrained):
    scores, chain = problem(seed, lengths, constrained)
    best = [label for paths in every_path(scores, lengths, chain) for label in max(paths, key=paths.get)]
    assert viterbi(scores, lengths, chain).tolist() == best


@given(**cases)
def test_marginals_are_those_of_brute_force(seed, lengths, constrained):
    scores, chain = problem(seed, lengths, constrained)
    expected = []
    for paths in every_path(scores, lengths, chain):
        weights = np.exp(list(paths.values()))
        expected.append(np.tensordot(weights / weights.sum(), np.eye(LABELS)[list(paths)], 1))
    np.testing.assert_allclose(marginals(scores, lengths, chain), np.vstack(expected), atol=1e-5)


@pytest.mark.parametrize("scale", [1, 100])
def test_a_long_sentence_with_extreme_scores_stays_finite_and_valid(scale):
    scores, chain = problem(0, [5000], True)
    path = viterbi(scores * scale, [5000], chain)
    assert (chain.transitions[path[:-1], path[1:]] > FORBIDDEN).all()
    np.testing.assert_allclose(marginals(scores * scale, [5000], chain).sum(axis=1), 1, atol=1e-5)
