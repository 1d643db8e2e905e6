import gower
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from segmentr import InputError
from segmentr.core import gower_matrix


def column(*cells):
    return pd.DataFrame({"x": cells})


@pytest.mark.parametrize("cells", [(-10, -5, 0), (1700000000, 1700000010, 1700000020)])
def test_only_gaps_and_the_range_matter(cells):
    assert_array_equal(gower_matrix(column(*cells)), [[0, 0.5, 1], [0.5, 0, 0.5], [1, 0.5, 0]])


def test_two_tables_of_one_length_are_not_taken_as_symmetric():
    assert_allclose(gower_matrix(column(0, 10), column(2, 6)), [[0.2, 0.6], [0.8, 0.4]], rtol=1e-6)


def test_ranges_and_categories_span_both_tables():
    X, Y = pd.DataFrame({"x": [0, 5], "c": ["a", "b"]}), pd.DataFrame({"c": ["z", "b"], "x": [10, 5]})
    assert_array_equal(gower_matrix(X, Y), [[1, 0.75], [0.75, 0]])


def test_a_missing_cell_is_left_out_of_the_pair():
    table = pd.DataFrame({"x": [0, None, 10, None], "c": ["a", "b", None, None], "y": [0, 1, 4, None]})
    expected = [[0, 0.625, 1, 1], [0.625, 0, 0.75, 1], [1, 0.75, 0, 1], [1, 1, 1, 0]]
    assert_allclose(gower_matrix(table), expected, rtol=1e-6)


def test_a_constant_column_counts_as_agreement():
    assert gower_matrix(pd.DataFrame({"x": [0, 1], "same": 0}))[0, 1] == 0.5


@given(
    seed=st.integers(0, 999),
    rows=st.integers(1, 40),
    columns=st.integers(1, 6),
    missing=st.sampled_from([0, 0.3, 0.8]),
    weight=st.sampled_from([0, 0.3, 5]),
)
def test_equals_the_definition(planted, slow_gower, seed, rows, columns, missing, weight):
    table = planted(rows, missing=missing, seed=seed)[0].iloc[:, :columns]
    weights = {table.columns[-1]: weight} if columns > 1 else None
    matrix = gower_matrix(table, feature_weights=weights, dtype=np.float64)
    assert_allclose(matrix, slow_gower(table, weights), atol=1e-12)


def test_equals_the_gower_package_on_complete_floats():
    rng = np.random.default_rng(0)
    table = np.hstack([rng.uniform(1, 9, (200, 5)), rng.integers(4, size=(200, 4))])
    mask, weights = np.arange(9) >= 5, rng.uniform(0.5, 2, 9)
    theirs = gower.gower_matrix(table, weight=weights, cat_features=mask)
    assert_allclose(gower_matrix(table, categorical=mask, feature_weights=weights), theirs, atol=1e-6)


@pytest.mark.parametrize("missing", [0, 0.3])
def test_many_tiles_on_any_thread_count(planted, slow_gower, missing):
    table, _ = planted(2100, missing=missing)
    matrix = gower_matrix(table, n_jobs=3)
    assert_array_equal(matrix, gower_matrix(table, n_jobs=1))
    assert_array_equal(matrix, matrix.T)
    assert matrix.max() <= 1
    ends = np.unique(
        [*range(0, 2100, 9), *table[["spend", "visits", "age"]].agg(["idxmin", "idxmax"]).stack()]
    )
    ends = ends.astype(int)
    assert_allclose(matrix[np.ix_(ends, ends)], slow_gower(table.iloc[ends]), atol=1e-6)


def test_refusals():
    with pytest.raises(InputError, match=r"takes 160 GB.*KMedoids"):
        gower_matrix(np.zeros((200_000, 1)))
    with pytest.raises(InputError, match="float32 or float64"):
        gower_matrix(column(1, 2), dtype=int)
