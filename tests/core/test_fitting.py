import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from benchmarks.accuracy import shapes
from segmentr import InputError
from segmentr.core import ALGORITHMS, DBSCAN, KMedoids, KPrototypes, cluster

SAMPLING = [name for name, method in ALGORITHMS.items() if method.max_rows]


@pytest.mark.parametrize(
    ("name", "shape"),
    [(name, "hepta") for name in ALGORITHMS]
    + [
        (name, shape) for name in ("dbscan", "hdbscan", "single") for shape in ("atom", "chainlink", "spiral")
    ],
)
def test_finds_the_published_groups(data, name, shape):
    points, truth = shapes.load(data, shape)
    assert adjusted_rand_score(cluster(points, name, len(set(truth))).labels, truth) >= 0.9


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_method_takes_a_mixed_table_with_gaps_and_leaves_it_unchanged(mixed_blobs, name):
    frame, groups = mixed_blobs
    given = frame.copy()
    found = cluster(given, name, 3)
    assert adjusted_rand_score(found.labels, groups) > 0.85
    assert (np.diff(np.bincount(found.labels + 1)[1:]) <= 0).all()
    pd.testing.assert_frame_equal(given, frame)


@pytest.mark.parametrize("name", SAMPLING)
def test_a_sample_is_extended_to_all_rows_and_says_so(mixed_blobs, name):
    frame, groups = mixed_blobs
    found = cluster(frame, name, 3, max_rows=150)
    assert adjusted_rand_score(found.labels, groups) > 0.8
    assert "150 of the 300 rows" in str(found.notes[0])


@pytest.mark.parametrize("name", ["kmeans", "kprototypes", "kmedoids", "average", "cure"])
def test_a_weight_of_zero_leaves_a_column_out(blobs, name):
    frame = pd.DataFrame(blobs[0], columns=["x", "y"]).assign(noise=np.arange(300) * 10.0)
    assert adjusted_rand_score(cluster(frame, name, 3).labels, blobs[1]) < 0.1
    assert adjusted_rand_score(cluster(frame, name, 3, feature_weights={"noise": 0}).labels, blobs[1]) == 1


def test_weighted_kmeans():
    found = cluster([[0], [4], [20]], "K-Means", 2, sample_weight=[3, 1, 1])
    assert sorted(found.estimator.cluster_centers_[:, 0]) == pytest.approx([1, 20])


def test_cosine_groups_by_direction():
    rows = [[1, 0.1], [100, 5], [0.1, 1], [4, 90]]
    for name in ("kmeans", "kmedoids", "complete"):
        assert cluster(rows, name, 2, distance="cosine").labels.tolist() == [0, 0, 1, 1]


def test_kmodes_uses_more_bands_when_three_cannot_make_k_clusters():
    assert cluster(np.arange(60.0)[:, None], "kmodes", 7).n_clusters == 7


@pytest.mark.parametrize(
    "estimator",
    [KMeans(3), GaussianMixture(3), SpectralClustering(3), KPrototypes(3), KMedoids(3), DBSCAN(0.2)],
    ids=lambda estimator: type(estimator).__name__,
)
def test_an_estimator_keeps_its_settings_and_is_not_touched(mixed_blobs, estimator):
    before = dict(vars(estimator))
    assert adjusted_rand_score(cluster(mixed_blobs[0], estimator).labels, mixed_blobs[1]) > 0.9
    assert vars(estimator) == before


def test_k_overrides_an_estimators_own(blobs):
    assert [cluster(blobs[0], each, 2).n_clusters for each in (KMeans(3), GaussianMixture(3))] == [2, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "kmeans", "distance": "gower"}, "makes no sense"),
        ({"algorithm": "kmeans", "distance": "manhattan"}, "makes no sense"),
        ({"algorithm": "ward", "distance": "cosine"}, "makes no sense"),
        ({"algorithm": "birch", "distance": "haversine"}, "makes no sense"),
        ({"algorithm": "kmean"}, "Did you mean 'kmeans'"),
        ({"algorithm": KMeans}, "fit_predict"),
        ({"algorithm": KMeans(tol=-1)}, "tol"),
        ({"k": None}, "Give k"),
        ({"k": 2.5}, "whole number"),
        ({"k": 4}, "only 3 distinct rows"),
        ({"n_init": -1}, "n_init"),
        ({"algorithm": "dbscan", "epsilon": 1}, "no DBSCAN option 'epsilon'"),
        ({"algorithm": "ward", "sample_weight": [1] * 6}, "cannot weight rows"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        cluster([[0, 1], [2, 3], [4, 6]] * 2, **{"k": 2} | options)
