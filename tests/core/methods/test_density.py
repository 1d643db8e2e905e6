import numpy as np
import pytest
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

from segmentr.core import DBSCAN, HDBSCAN, GeoDBSCAN, distance_matrix

POINTS = np.random.default_rng(0).normal(size=(250, 2)) * [1, 3] + [1, 0]


@pytest.mark.parametrize(
    "metric", ["euclidean", "sqeuclidean", "manhattan", "cosine", "mahalanobis", "gower", "haversine"]
)
def test_dbscan_equals_scikit_learn_on_the_full_matrix(metric):
    apart = distance_matrix(POINTS, metric)
    eps = np.quantile(apart, 0.0201) * (1 + 1e-9)
    expected = cluster.DBSCAN(eps, min_samples=5, metric="precomputed").fit(apart)
    found = DBSCAN(eps, min_samples=5, metric=metric).fit(POINTS)
    assert expected.labels_.max() > 0
    assert (found.labels_ == expected.labels_).all()
    assert (found.core_sample_indices_ == expected.core_sample_indices_).all()
    assert found.k_distances_ == pytest.approx(np.sort(np.sort(apart)[:, 4]))


def test_haversine_is_in_km_as_in_geodbscan():
    ours = DBSCAN(40, min_samples=4, metric="haversine").fit(POINTS).core_sample_indices_
    assert ours.tolist() == GeoDBSCAN(40, 4).fit(POINTS).core_sample_indices_.tolist()


def test_the_radius_from_the_knee_parts_groups_from_scattered_noise(blobs):
    noise = np.random.default_rng(0).uniform(15, 60, size=(25, 2))
    found = DBSCAN().fit(np.vstack([blobs[0], noise]))
    assert adjusted_rand_score(found.labels_, [*blobs[1], *[-1] * 25]) > 0.95
    assert (found.labels_[300:] == -1).all()
    assert found.predict([[9, 0.1], [-50, -50]]).tolist() == [found.labels_[:300][blobs[1] == 1][0], -1]


def test_with_no_core_row_all_is_noise():
    found = DBSCAN(1e-6, max_rows=100).fit(POINTS)
    assert set(found.labels_) == {-1}


def test_identical_rows_are_clusters():
    assert DBSCAN().fit_predict([[0], [5]] * 10).tolist() == [0, 1] * 10


def test_hdbscan_equals_scikit_learn():
    expected = cluster.HDBSCAN(8, min_samples=3, copy=True).fit_predict(POINTS)
    assert (HDBSCAN(8).fit_predict(POINTS) == expected).all()
