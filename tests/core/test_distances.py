import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from segmentr import InputError
from segmentr.core import distance_matrix, gower_matrix
from segmentr.core.distances import DISTANCES, make_ruler
from segmentr.core.mixed.encoding import encode
from segmentr.core.vectors import MOST_INDICATORS, to_vectors

POINTS = np.random.default_rng(0).normal(size=(30, 3)) @ [[1, 2, 0], [0, 1, 0], [0, 0, 5]] + 1
SCIPY = {"euclidean": "euclidean", "sqeuclidean": "sqeuclidean", "manhattan": "cityblock", "cosine": "cosine"}


@pytest.mark.parametrize("weights", [None, [2, 0, 0.5]])
@pytest.mark.parametrize("name", SCIPY)
def test_equals_scipy(name, weights):
    expected = cdist(POINTS, POINTS, SCIPY[name], w=weights)
    assert distance_matrix(POINTS, name, feature_weights=weights) == pytest.approx(expected, abs=1e-12)


def test_mahalanobis_equals_scipy_whatever_the_units_or_redundant_columns():
    expected = cdist(POINTS, POINTS, "mahalanobis", VI=np.linalg.inv(np.cov(POINTS.T)))
    padded = np.column_stack([POINTS * [1e-9, 1, 1e6], POINTS[:, 1], np.ones(30)])
    assert distance_matrix(padded, "mahalanobis") == pytest.approx(expected)


def test_haversine_is_in_km():
    assert distance_matrix([[60, 10], [60, 10.015]], "haversine")[0, 1] == pytest.approx(0.834, abs=5e-4)


def test_categories_make_it_gower(mixed_blobs):
    assert distance_matrix(mixed_blobs[0]) == pytest.approx(gower_matrix(mixed_blobs[0], dtype=float))


def test_a_row_of_zeros_is_at_a_right_angle_to_all_others():
    assert distance_matrix([[0, 0], [3, 0], [-1, 0]], "cosine") == pytest.approx(
        np.array([[0, 1, 1], [1, 0, 2], [1, 2, 0]])
    )


@pytest.mark.parametrize("columns", [2, 12])
@pytest.mark.parametrize("name", [name for name in DISTANCES if name != "haversine"])
def test_the_neighbour_search_equals_the_matrix(name, columns):
    table = encode(np.random.default_rng(1).normal(size=(60, columns)))
    ruler = make_ruler(table, name)
    points = ruler.points(table)
    apart = ruler.between(points[:20], points[20:])
    distances, which = ruler.nearest(points[:20], points[20:], rank=3)
    assert distances == pytest.approx(np.sort(apart)[:, 2])
    assert (which == apart.argsort()[:, 2]).all()


@pytest.mark.parametrize(
    ("table", "name", "weights", "message"),
    [
        (POINTS, "haversine", None, "two columns"),
        ([[121.47, 31.2], [121.5, 31.3]], "haversine", None, "swapped"),
        ([[1, 2], [np.nan, 3]], "haversine", None, "both coordinates"),
        (pd.DataFrame({"x": [1, 2], "shop": ["a", "b"]}), "mahalanobis", None, "'shop' holds categories"),
        (POINTS, "mahalanobis", [1, 2, 3], "no use for feature weights"),
        (POINTS, "cosign", None, "Did you mean 'cosine'"),
        (np.zeros((20_001, 1)), "euclidean", None, "at most 20,000"),
    ],
)
def test_refusals(table, name, weights, message):
    with pytest.raises(InputError, match=message):
        distance_matrix(table, name, feature_weights=weights)


def test_one_hot_by_hand():
    frame = pd.DataFrame(
        {
            "x": [1, np.nan, 3],
            "shop": ["a", "b", None],
            "band": pd.Categorical(["lo", "mid", "hi"], ["lo", "mid", "hi"], ordered=True),
        }
    )
    expected = [[2, 1, 0, 0], [4, 0, 1, 0.5**0.5], [6, 0.5, 0.5, 2**0.5]]
    assert to_vectors(frame, {"x": 4}) == pytest.approx(np.array(expected))


def test_a_column_of_many_categories_stays_narrow():
    assert to_vectors(pd.DataFrame({"code": map(str, range(500))})).shape == (500, MOST_INDICATORS)
