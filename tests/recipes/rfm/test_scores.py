import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import segmentr as sg
from segmentr.recipes.rfm.scores import quantile_edges, roundest


def ready(**columns):
    size = len(next(iter(columns.values())))
    defaults = {"customer": [f"c{n:03}" for n in range(size)], "recency": 5, "frequency": 1, "monetary": 9.0}
    return pd.DataFrame(defaults | columns)


def test_ties_stay_together():
    scores = sg.rfm(ready(frequency=[1, 1, 1, 1, 1, 1, 1, 2, 3, 9])).customers["f"]
    assert scores.tolist() == [1] * 7 + [4, 5, 5]


def test_distinct_values_fill_equal_bands_and_recent_is_best():
    customers = sg.rfm(ready(recency=range(12), monetary=range(12)), bins=3).customers
    assert customers["m"].tolist() == [1] * 4 + [2] * 4 + [3] * 4
    assert customers["r"].tolist() == [3] * 4 + [2] * 4 + [1] * 4


def test_the_best_value_scores_top_however_common():
    assert sg.rfm(ready(recency=[0] * 8 + [5, 9])).customers["r"].tolist() == [5] * 8 + [1, 1]


@given(st.lists(st.integers(-5, 30), min_size=2, max_size=40), st.integers(2, 10))
def test_a_score_follows_the_share_strictly_below(values, bins):
    values = np.array(values) / 4
    scores = 1 + np.searchsorted(quantile_edges(values, bins, measure="monetary"), values, "right")
    expected = [1 + bins * (values < value).sum() // len(values) for value in values]
    if values.min() < values.max():
        expected = np.where(values == values.max(), bins, expected)
    assert scores.tolist() == list(expected)


@pytest.mark.parametrize(
    ("above", "up_to", "expected"),
    [(1987.2, 2012.34, 2000), (12.31, 12.32, 12.32), (-3, 4, 0), (0, 0.04, 0.02)],
)
def test_money_edges_are_round(above, up_to, expected):
    assert roundest(above, up_to) == expected


def test_own_edges_begin_the_band_above():
    customers = sg.rfm(ready(recency=[10, 45, 75, 200, 29, 30]), recency_edges=[30, 60, 90]).customers
    assert customers["r"].tolist() == [4, 3, 2, 1, 4, 3]


def test_row_order_and_ids_change_nothing(log, result):
    renamed = log.sample(frac=1, random_state=1).assign(customer=lambda rows: rows["customer"].str[::-1])
    other = sg.rfm(renamed).customers
    other.index = other.index.str[::-1]
    pd.testing.assert_frame_equal(other.loc[result.customers.index], result.customers)


def test_the_published_example_of_the_r_package(data):
    log = pd.read_csv(data / "transactions/rfm_data_orders.csv").reset_index(names="row")
    customers = sg.rfm(
        log,
        order="row",
        as_of="2006-12-31",
        recency_edges=[115, 181, 297.4, 482],
        frequency_edges=[4, 5, 6, 8],
        monetary_edges=[255.8, 382, 506.4, 666],
    ).customers
    best = customers[(customers[["r", "f", "m"]] >= 4).all(axis=1)]
    assert (len(customers), len(best), best["frequency"].sum(), best["monetary"].sum()) == (
        995,
        158,
        1234,
        120178,
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bins": 1}, "bins"),
        ({"bins": 11}, "at most 10"),
        ({"window_days": 0}, "window_days"),
        ({"horizon_days": 2.5}, "horizon_days"),
        ({"recency_edges": [30, 30]}, "repeat"),
        ({"monetary_edges": "12"}, "list of"),
        ({"frequency_edges": [float("nan")]}, "list of"),
        ({"scheme": "eihgt"}, "Did you mean 'eight'"),
        ({"k": 4}, "scheme='clusters'"),
        ({"scheme": "eight", "rules": {"A": "r > 1"}}, "only one"),
        ({"as_of": "2024-01-01"}, "no dates"),
    ],
)
def test_impossible_options_are_refused(options, cause):
    with pytest.raises(sg.InputError, match=cause):
        sg.rfm(ready(recency=[1, 2]), **options)


def test_a_ready_table_scores_like_its_log(result):
    table = sg.rfm(result.customers[["recency", "frequency", "monetary"]])
    pd.testing.assert_frame_equal(table.customers[["r", "f", "m"]], result.customers[["r", "f", "m"]])
    assert "New" not in table.segments.index
    with pytest.raises(sg.InputError, match="order log"):
        table.forecast()


def test_a_ready_table_accounts_for_blanks_and_refuses_repeats():
    receipt = sg.rfm(ready(recency=[1, None, 3], customer=["a", "b", None])).receipt
    assert {entry.key: entry.rows for entry in receipt.set_aside} == {"no_customer": 1, "incomplete": 1}
    with pytest.raises(sg.InputError, match="one row per customer"):
        sg.rfm(ready(customer=["a", "a"]))
    with pytest.raises(sg.InputError, match="negative"):
        sg.rfm(ready(recency=[-1, 2]))


def test_a_log_that_carries_rfm_columns_is_still_a_log(orders):
    log = orders(("a", "2024-01-01", 10), ("a", "2024-01-11", 30)).assign(recency=99, frequency=7, monetary=1)
    assert sg.rfm(log, as_of="2024-01-31").customers.iloc[0, :3].tolist() == [20, 2, 40]
