import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import skew

from segmentr import InputError
from segmentr.io.table import read_table
from segmentr.preparation.customers import read_customers
from segmentr.preparation.scaling import fit_scale
from segmentr.preparation.space import prepare


def prepared(columns, weights=None):
    return prepare(read_customers(read_table(pd.DataFrame(columns))), weights)


def test_an_even_column_is_only_standardised():
    values = np.arange(11.0)
    assert fit_scale(values).apply(values) == pytest.approx((values - 5) / np.sqrt(10))


def test_a_long_tail_is_straightened_and_keeps_its_order():
    values = np.sort(np.random.default_rng(0).lognormal(0, 1.5, 1000))
    scaled = fit_scale(values).apply(values)
    assert abs(skew(scaled)) < 0.7
    assert (np.diff(scaled) >= 0).all()


def test_a_wild_value_neither_bends_nor_squeezes_the_rest():
    values = np.append(np.random.default_rng(0).normal(size=500), 1e6)
    scale = fit_scale(values)
    assert scale.bend is None
    assert scale.apply(values)[:-1].std() == pytest.approx(1, abs=0.05)
    assert scale.count_capped(values) in (1, 2)


@given(st.integers(0, 100), st.sampled_from([0.01, 7.3, 100]))
def test_the_unit_leaves_no_trace(seed, unit):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(0, rng.uniform(0.1, 2), 200) * (rng.random(200) < 0.8)
    assert fit_scale(values * unit).apply(values * unit) == pytest.approx(fit_scale(values).apply(values))


def test_copies_share_one_vote_unless_the_user_says_otherwise():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 500))
    columns = {
        "x": x,
        "double": 2 * x,
        "minus": -x,
        "y": y,
        "cut": np.array(list("bca"))[np.digitize(y, [-1, 1])],
    }
    weights = prepared(columns).space.weights
    assert [weights[name] for name in ("x", "double", "minus")] == pytest.approx([1 / 3] * 3, abs=0.001)
    assert weights["y"] == weights["cut"] < 0.7
    assert prepared(columns, {"X": 2, "double": 0, "minus": 0, "cut": 0}).space.weights == {"x": 2, "y": 1}


def test_a_category_that_only_agrees_with_a_number_keeps_its_vote():
    rng = np.random.default_rng(0)
    groups = rng.integers(3, size=500)
    columns = {"x": 2.5 * groups + rng.normal(size=500), "kind": np.array(list("abc"))[groups]}
    assert prepared(columns).space.weights == {"kind": 1, "x": 1}


def test_samples_ignore_the_order_of_rows():
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=300), "kind": ["a", "b", None] * 100})
    first, second = prepared(table), prepared(table.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(first.rows(first.sample(50)), second.rows(second.sample(50)))


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ({"y": 1}, "no clustered column"),
        ({"x": -1}, "from 0"),
        ({"x": "2"}, "from 0"),
        ([1], "map"),
        ({"x": 0}, "No column"),
    ],
)
def test_impossible_weights_are_refused(weights, cause):
    with pytest.raises(InputError, match=cause):
        prepared({"x": [1.5, 2.5, 4.0]}, weights)
