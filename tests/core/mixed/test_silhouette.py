import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import silhouette_samples

from segmentr import InputError
from segmentr.core import gower_silhouette, gower_silhouette_samples


def test_by_hand():
    table, labels = pd.DataFrame({"x": [0, 2, 10]}), ["near", "near", "far"]
    assert_allclose(gower_silhouette_samples(table, labels), [0.8, 0.75, 0])
    assert gower_silhouette(table, labels) == pytest.approx(1.55 / 3)


@given(
    seed=st.integers(0, 999),
    k=st.integers(2, 9),
    missing=st.sampled_from([0, 0.05, 0.3, 0.9]),
    weight=st.sampled_from([0, 1, 4]),
)
def test_equals_scikit_learn_on_the_full_matrix(planted, slow_gower, seed, k, missing, weight):
    table, groups = planted(300, k, missing, seed)
    weights = {"spend": weight}
    expected = silhouette_samples(slow_gower(table, weights), groups, metric="precomputed")
    assert_allclose(gower_silhouette_samples(table, groups, feature_weights=weights), expected, atol=1e-11)


def test_equal_rows_in_different_clusters_score_zero_not_rounding_noise():
    table = pd.DataFrame({"x": [0.3] * 200 + [0.0, 1.0] * 50, "c": "a"})
    scores = gower_silhouette_samples(table, np.repeat([0, 1, 2], 100))
    assert not scores[:200].any()


def test_any_thread_count_and_no_matrix(planted):
    table, groups = planted(100_000, missing=0.01)
    assert_array_equal(*(gower_silhouette_samples(table, groups, n_jobs=jobs) for jobs in (1, 3)))


def test_a_category_with_thousands_of_values_and_many_columns(slow_gower):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(150, 200)))
    table["postcode"] = pd.Categorical(rng.integers(4950, 5000, 150), range(5000))
    labels = rng.integers(30, size=150)
    expected = silhouette_samples(slow_gower(table), labels, metric="precomputed")
    assert_allclose(gower_silhouette_samples(table, labels), expected, atol=1e-11)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "one label per row"),
        ([0, 0, 0], "at least 2"),
        ([0, 1, 2], "more rows"),
        ([0, 1, None], "blank"),
    ],
)
def test_refuses_labels(labels, message):
    with pytest.raises(InputError, match=message):
        gower_silhouette([[1], [2], [3]], labels)


def test_refuses_quadratic_work_at_once():
    cells = np.random.default_rng(0).random((150_000, 30))
    with pytest.raises(InputError, match=r"patterns of missing cells.*sample"):
        gower_silhouette(np.where(cells < 0.3, np.nan, cells), np.arange(150_000) % 2)
