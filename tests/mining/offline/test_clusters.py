import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from miner.mining.offline.clusters import BLOCK, clusters


def cloud(seed, centres, size):
    """Points scattered closely around unrelated centres, and which centre each has."""
    random = np.random.default_rng(seed)
    labels = random.integers(centres, size=size)
    points = np.eye(64)[labels] + random.normal(scale=0.03, size=(size, 64))
    return (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float16), labels


@given(st.integers(0, 1000), st.integers(1, 8), st.sampled_from([1, 2, 30, 2 * BLOCK + 1]))
def test_separate_clouds_come_out_as_they_went_in(seed, centres, size):
    points, labels = cloud(seed, centres, size)
    found = clusters(points, [frozenset({"shared"})] * size, 0.5, lambda a, b: True)
    assert sorted(found) == sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))


def test_a_veto_keeps_two_points_apart_even_through_a_third():
    points, _ = cloud(1, 1, 3)
    found = clusters(points, [frozenset({"shared"})] * 3, 0.5, lambda a, b: not {0, 2} <= {*a, *b})
    assert sorted(found) in ([[0], [1, 2]], [[0, 1], [2]])
