import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import validate_data

from segmentr import InputError
from segmentr.core import GeoDBSCAN
from tests.places import EARTH_KM, KM, around, km_between, northwards


class AnyWidth(GeoDBSCAN):
    """scikit-learn's checks use tables of any width. This reads the first and last columns as places."""

    def fit(self, X, y=None, sample_weight=None):
        places = validate_data(self, X, dtype=float)[:, [0, -1]].clip(-90, 90)
        inner = GeoDBSCAN(**self.get_params()).fit(places, sample_weight=sample_weight)
        vars(self).update({name: value for name, value in vars(inner).items() if name != "n_features_in_"})
        return self


@parametrize_with_checks([AnyWidth(eps_km=55)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def assert_as_scikit_learn(points, eps_km, min_samples, weight=None):
    ours = GeoDBSCAN(eps_km, min_samples).fit(points, sample_weight=weight)
    theirs = DBSCAN(eps_km / EARTH_KM, min_samples=min_samples, metric="haversine")
    theirs.fit(np.radians(points), sample_weight=weight)
    core = theirs.core_sample_indices_
    np.testing.assert_array_equal(ours.core_sample_indices_, core)
    np.testing.assert_array_equal(ours.labels_ < 0, theirs.labels_ < 0)
    assert adjusted_rand_score(ours.labels_[core], theirs.labels_[core]) == 1
    if len(border := ours.border_sample_indices_):
        nearest = core[km_between(points[border], points[core]).argmin(axis=1)]
        np.testing.assert_array_equal(ours.labels_[border], ours.labels_[nearest])


@settings(max_examples=120)
@given(
    centre=st.sampled_from([(90, 0), (-90, 0), (89.99, 40), (0, 180), (65, -180), (0, 0), (51.5, -0.1)]),
    eps_km=st.sampled_from([1e-6, 0.001, 0.1, 3, 400, 2500]),
    spread=st.sampled_from([0.5, 2, 6]),
    min_samples=st.integers(1, 14),
    weighted=st.booleans(),
    seed=st.integers(0, 10_000),
)
def test_equals_scikit_learn_anywhere(centre, eps_km, spread, min_samples, weighted, seed):
    random = np.random.default_rng(seed)
    points = around(*centre, spread * eps_km, 250, random)
    points[:30] = points[30:60]
    assert_as_scikit_learn(points, eps_km, min_samples, random.integers(0, 4, 250) if weighted else None)


@pytest.mark.parametrize("eps_km", [1e-9, 900, 9_000, 15_000])
def test_equals_scikit_learn_across_the_globe(eps_km):
    points = around(0, 0, 1e6, 300, np.random.default_rng(1))
    assert_as_scikit_learn(np.vstack([points, points[:20]]), eps_km, 2 if eps_km < 1000 else 128)


def test_an_eps_beyond_half_the_globe_joins_antipodes():
    assert GeoDBSCAN(1e6, 2).fit_predict([[90, 0], [-90, 0], [0, 0], [0, 180]]).tolist() == [0] * 4


@pytest.mark.parametrize(("eps_km", "labels"), [(0.833, [-1, -1]), (0.835, [0, 0])])
def test_a_degree_of_longitude_shrinks_with_latitude(eps_km, labels):
    assert GeoDBSCAN(eps_km, 2).fit_predict([[60, 10], [60, 10.015]]).tolist() == labels


def test_a_border_point_joins_the_nearer_core_in_any_order():
    points = northwards(-0.3, -0.2, -0.1, 0, 0.98, 1.93, 2.03, 2.13, 2.23).to_numpy()
    for seed in range(5):
        order = np.random.default_rng(seed).permutation(9)
        model = GeoDBSCAN(1, 4).fit(points[order])
        assert model.labels_[np.argsort(order)].tolist() == [0] * 4 + [1] * 5
        assert order[model.border_sample_indices_].tolist() == [4]


def test_row_order_and_threads_change_nothing():
    random = np.random.default_rng(0)
    points, order = around(40, -74, 3, 100_000, random).round(4), random.permutation(100_000)
    labels = GeoDBSCAN(0.05, 8, n_jobs=1).fit_predict(points)
    assert labels.max() > 100
    np.testing.assert_array_equal(GeoDBSCAN(0.05, 8, n_jobs=3).fit_predict(points[order]), labels[order])


def test_a_crowd_inside_one_eps_takes_linear_memory():
    points, model = around(40, -74, 0.05, 50_000, np.random.default_rng(0)), GeoDBSCAN(1, 5)
    model.fit(points[:10])
    tracemalloc.start()
    labels = model.fit_predict(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert set(labels) == {0}
    assert peak < 400 * len(points)


@pytest.mark.parametrize(("gap_km", "n_clusters"), [(0.999, 1), (1.001, 2)])
def test_two_dense_diagonal_streets_just_in_and_out_of_reach(gap_km, n_clusters):
    along = np.random.default_rng(0).uniform(0, 2, 100_000) * KM
    aside = np.repeat([0, gap_km * KM / np.sqrt(2)], 50_000)
    assert (
        GeoDBSCAN(1, 5).fit_predict(np.column_stack([along + aside, along - aside])).max() + 1 == n_clusters
    )


def test_fractions_that_sum_to_min_samples_make_a_core():
    assert len(GeoDBSCAN(1, 1).fit([[1, 1]] * 10, sample_weight=[0.1] * 10).core_sample_indices_) == 10


@pytest.mark.parametrize(
    ("options", "points", "weight", "words"),
    [
        ({}, [[121.47, 31.23]], None, "swapped"),
        ({}, [[10, 5000]], None, "projected"),
        ({}, [[1, 2, 3]], None, "two columns"),
        ({}, [[1, np.nan]], None, "NaN"),
        ({}, [[1, 2]], [-1], "negative"),
        ({"eps_km": 0}, [[1, 2]], None, "eps_km"),
        ({"min_samples": "5"}, [[1, 2]], None, "min_samples"),
    ],
)
def test_refusals(options, points, weight, words):
    with pytest.raises(InputError, match=words):
        GeoDBSCAN(**options).fit(points, sample_weight=weight)


def test_uber_pickups(data):
    model = GeoDBSCAN(0.1, 30).fit(pd.read_csv(data / "places/uber-raw-data-apr14.csv.gz", usecols=[1, 2]))
    assert model.labels_.max() + 1 == 154
    assert len(model.core_sample_indices_) == 526_120
    assert (model.labels_ < 0).sum() == 30_009


def test_summer_travels(data):
    points = pd.read_csv(data / "places/summer-travel-gps-full.csv")[["lat", "lon"]]
    assert GeoDBSCAN(1.5, 1).fit_predict(points).max() + 1 == 138
