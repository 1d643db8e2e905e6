from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kmedoids import fasterpam
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import haversine_distances

from segmentr import InputError
from segmentr.core import KMedoids, gower_matrix
from segmentr.core.mixed.medoid_search import MOST_SWAP_ROWS

LARGE = MOST_SWAP_ROWS + 1_000


def fit(table, k, sample_weight=None, **options):
    return KMedoids(k, random_state=0, **options).fit(table, sample_weight=sample_weight)


def test_by_hand_and_ranges_stay_frozen():
    model = fit(pd.DataFrame({"x": [0, 1, 2, 8, 9, 10]}), 2)
    assert_array_equal(model.medoid_indices_, [1, 4])
    assert_array_equal(model.labels_, [0, 0, 0, 1, 1, 1])
    assert model.inertia_ == pytest.approx(0.4)
    assert_allclose(model.transform(pd.DataFrame({"x": [4, 500]})), [[0.3, 0.5], [0.9, 0.1]])


@given(seed=st.integers(0, 999), k=st.integers(1, 6), missing=st.sampled_from([0, 0.2]))
def test_no_swap_lowers_the_loss(planted, slow_gower, seed, k, missing):
    table, _ = planted(150, missing=missing, seed=seed, apart=1)
    weights = np.random.default_rng(seed).uniform(0.1, 3, 150)
    model = fit(table, k, weights, n_init=1, feature_weights={"age": 3})
    matrix, medoids = slow_gower(table, {"age": 3}), model.medoid_indices_
    assert model.inertia_ == pytest.approx(matrix[medoids].min(axis=0) @ weights)
    for kept in combinations(medoids, k - 1):
        rest = matrix[list(kept)].min(axis=0, initial=np.inf)
        assert (np.minimum(matrix, rest) @ weights).min() >= model.inertia_ * (1 - 1e-5)


def test_loss_is_within_half_a_percent_of_fasterpam_at_5000_rows(data):
    table = pd.read_csv(data / "customers/bank-full.csv.gz", sep=";")[::9][:5000]
    assert fit(table, 6).inertia_ <= 1.005 * fasterpam(gower_matrix(table), 6, random_state=0, n_cpu=1).loss


@pytest.mark.parametrize(
    ("metric", "oracle"),
    [
        ("euclidean", lambda x: cdist(x, x)),
        ("sqeuclidean", lambda x: cdist(x, x, "sqeuclidean")),
        ("manhattan", lambda x: cdist(x, x, "cityblock")),
        ("cosine", lambda x: cdist(x, x, "cosine")),
        ("mahalanobis", lambda x: cdist(x, x, "mahalanobis", VI=np.linalg.inv(np.cov(x.T)))),
        ("haversine", lambda x: 6371.0088 * haversine_distances(np.radians(x))),
    ],
)
def test_each_metric_equals_its_precomputed_matrix(metric, oracle):
    points = np.random.default_rng(0).normal(size=(90, 2)) * [10, 40]
    matrix = oracle(points).clip(0)
    named, given = fit(points, 4, metric=metric), fit(matrix, 4, metric="precomputed")
    assert named.inertia_ == pytest.approx(given.inertia_)
    assert_allclose(named.transform(points[:5]), matrix[:5, named.medoid_indices_], atol=1e-6)
    assert_array_equal(given.predict(matrix[:5]), given.labels_[:5])


@pytest.mark.parametrize("gappy", [[], ["age"]])
def test_a_large_table_ends_at_each_clusters_exact_medoid(planted, gappy):
    table, _ = planted(LARGE, k=4, apart=1)
    table.loc[::7, gappy] = np.nan
    model = fit(table, 4, n_init=1)
    for label, medoid in enumerate(model.medoid_indices_):
        members = np.flatnonzero(model.labels_ == label)
        totals = gower_matrix(table.iloc[members], table)[:, members].sum(axis=1, dtype=float)
        assert totals[members == medoid] == pytest.approx(totals.min(), rel=1e-6)


def test_a_large_table_under_another_metric_is_refined_on_all_rows():
    line = np.random.default_rng(0).permutation(LARGE + 1)[:, None]
    assert line[fit(line, 1, metric="manhattan", n_init=1).medoid_indices_[0]] == LARGE / 2


@pytest.mark.parametrize("rows", [500, LARGE])
def test_one_result_on_any_thread_count(planted, rows):
    table, _ = planted(rows, missing=0.3)
    one, three = (fit(table, 30, n_init=2, n_jobs=jobs, complete_medoids=True) for jobs in (1, 3))
    assert (one.inertia_, one.centres_) == (three.inertia_, three.centres_)
    assert_array_equal(one.labels_, three.predict(table))
    assert len(set(one.labels_)) == 30


def test_complete_medoids_recover_groups_that_gappy_medoids_blur(planted):
    table, groups = planted(900, missing=0.3)
    plain, complete = fit(table, 3), fit(table, 3, complete_medoids=True)
    assert table.iloc[complete.medoid_indices_].notna().all(axis=None)
    assert adjusted_rand_score(groups, complete.labels_) > adjusted_rand_score(groups, plain.labels_) + 0.1


def test_complete_medoids_still_serve_a_group_that_always_lacks_a_column():
    table = pd.DataFrame({"x": [0, 1, 2, 8, 9, 10], "last_spend": [5, 5, 5, None, None, None]})
    assert_array_equal(fit(table, 2, complete_medoids=True).medoid_indices_, [1, 4])


def test_a_row_of_no_weight_is_labelled_but_never_a_medoid():
    model = fit([[0], [1], [3], [20], [21]], 2, [2, 0, 1, 0, 1])
    assert_array_equal(model.medoid_indices_, [0, 4])
    assert_array_equal(model.labels_, [0, 0, 0, 1, 1])


def test_rare_rows_that_a_sample_misses_still_get_a_cluster():
    table = pd.DataFrame({"c": ["a"] * 30_000 + ["b", "c"]})
    assert sorted(np.bincount(fit(table, 3, n_init=1).labels_)) == [1, 1, 30_000]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ([[1], [1], [1]], {}, "fewer than 2 distinct rows"),
        ([[1], [2]], {"metric": "gover"}, "Did you mean 'gower'"),
        ([[1, "a"], [2, "b"]], {"metric": "mahalanobis"}, "holds categories"),
        ([[0, 1, 2], [1, 0, 2]], {"metric": "precomputed"}, "a column for each of the 2"),
        ([[0, -1], [-1, 0]], {"metric": "precomputed"}, "Negative values"),
        ([[0, 1], [1, 0]], {"metric": "precomputed", "feature_weights": [1, 2]}, "cannot change"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        fit(table, 2, **options)


def test_tiny_distances_are_not_taken_for_ties():
    points = np.array([[0], [1], [2], [8], [9], [10]]) * 1e-9
    assert_array_equal(fit(points, 2, metric="sqeuclidean").labels_, [0, 0, 0, 1, 1, 1])
