from itertools import combinations

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from segmentr.core import CURE


def slow_cure(points, k, count, shrink):
    """The paper's merging, with every pair measured afresh at every step. Gives the representatives."""

    def representatives(rows):
        mean, chosen = rows.mean(axis=0), []
        for _ in range(min(count, len(rows))):
            chosen.append(rows[cdist(rows, chosen or [mean]).min(axis=1).argmax()])
        return np.array(chosen) + shrink * (mean - chosen)

    clusters = [point[None] for point in points]
    while len(clusters) > k:
        spots = [representatives(rows) for rows in clusters]
        pairs = combinations(range(len(clusters)), 2)
        first, second = min(pairs, key=lambda pair: cdist(spots[pair[0]], spots[pair[1]]).min())
        clusters[first] = np.vstack([clusters[first], clusters.pop(second)])
    return [representatives(rows) for rows in clusters]


@pytest.mark.parametrize(("seed", "count", "shrink"), [(0, 3, 0.3), (1, 5, 0.6), (2, 10, 0.1)])
def test_equals_the_papers_merging(seed, count, shrink):
    points = np.random.default_rng(seed).normal(size=(45, 2))
    found = CURE(4, n_representatives=count, shrink=shrink, prune=False).fit(points)
    expected = slow_cure(points, 4, count, shrink)
    assert np.sort(np.vstack(found.representatives_), axis=0) == pytest.approx(
        np.sort(np.vstack(expected), axis=0)
    )
    nearest = np.argmin([cdist(points, spots).min(axis=1) for spots in expected], axis=0)
    assert adjusted_rand_score(found.labels_, nearest) == 1


def test_with_every_row_a_representative_and_no_shrinking_it_is_single_linkage():
    points = np.random.default_rng(0).normal(size=(200, 2))
    labels = CURE(9, n_representatives=200, shrink=0, prune=False).fit_predict(points)
    assert adjusted_rand_score(labels, hierarchy.fcluster(hierarchy.single(points), 9, "maxclust")) == 1


def test_outliers_do_not_use_up_the_clusters(blobs):
    points = np.vstack([blobs[0], [[40, 0], [0, 50]]])
    assert adjusted_rand_score(CURE(3).fit_predict(points)[:300], blobs[1]) == 1
    assert len(set(CURE(3, prune=False).fit_predict(points)[:300])) == 1
