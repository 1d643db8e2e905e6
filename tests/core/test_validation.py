import numpy as np
import pytest

from segmentr import InputError
from segmentr.core import agreement, bootstrap_jaccard, cluster
from segmentr.core.validation import best_jaccard, by_size, common_groups


def test_agreement_by_hand():
    assert agreement([0, 0, 1, 1], [0, 0, 1, 2]).adjusted_rand == pytest.approx(4 / 7)
    same = agreement(["a", "a", "b", "b", None], [5, 5, -1, -1, 5])
    assert (same.adjusted_rand, same.adjusted_mutual_information) == pytest.approx((1, 1))
    with pytest.raises(InputError, match="same rows"):
        agreement([0, 1], [0])


def test_jaccard_by_hand():
    overlaps = best_jaccard(np.array([0, 0, 0, 1, 1, -1]), np.array([1, 1, 0, -1, -1, 1]), 3)
    assert overlaps == pytest.approx([2 / 4, 0, np.nan], nan_ok=True)


def test_a_real_group_is_more_stable_than_the_halves_of_one(blobs):
    points, groups = blobs
    labels = cluster(points, "ward", 4).labels
    overlaps = bootstrap_jaccard(labels, lambda rows: cluster(points[rows], "ward", 4).labels)
    is_whole = np.bincount(labels) == 100
    assert overlaps[is_whole].min() > 0.9 > overlaps[~is_whole].max()
    assert bootstrap_jaccard(groups, lambda rows: 2 - groups[rows]).tolist() == [1, 1, 1]


def test_by_size():
    assert by_size([7, 2, 2, -3, 2, 7, 0]).tolist() == [1, 0, 0, -1, 0, 1, 2]
    assert by_size([-1, -1]).tolist() == [-1, -1]


def test_common_groups():
    first, second = np.array([0, 0, 0, 0, 1, 1, 1, 1]), np.array([5, 5, 5, 6, 6, 6, -1, -1])
    assert common_groups([first, second], min_rows=2).tolist() == [0, 0, 0, -1, 1, 1, -1, -1]
