import numpy as np
import pandas as pd
import pytest

import segmentr as sg


def test_migration_uses_equal_windows_and_counts_newcomers(orders):
    log = orders(
        ("stays", "2024-01-01", 100), ("stays", "2024-03-31", 100),
        ("fades", "2024-01-15", 80), ("grows", "2024-01-31", 10), ("grows", "2024-03-10", 70),
        ("joins", "2024-03-20", 5),
    )  # fmt: skip
    moved = sg.rfm(log, rules={"High": "monetary >= 50", "Low": "monetary < 50"}).migration("2024-01-31")
    assert moved.window_days == 31
    assert moved.flows.to_numpy().tolist() == [
        ["High", "High", 1, 100, 100, 0],
        ["High", "Low", 1, 80, 0, -80],
        ["Low", "High", 1, 10, 70, 60],
        ["Not yet a customer", "Low", 1, 0, 5, 5],
    ]
    assert moved.matrix.loc["High"].tolist() == [1, 1]


def test_a_steady_business_shows_no_net_movement(shop):
    counts = sg.rfm(shop(4000, stay=0)).migration().matrix
    change = counts.sum().sub(counts.sum(axis=1), fill_value=0)
    assert change.abs().max() < 0.025 * 4000


def test_migration_ends_in_todays_segments_when_there_is_a_window(log):
    result = sg.rfm(log, window_days=200)
    assert result.migration().matrix.sum().to_dict() == result.segments["customers"].to_dict()


@pytest.mark.parametrize("dates", [("2024-03-01", "2024-02-01"), ("2019-01-01", None), ("soon", None)])
def test_impossible_dates_are_refused(result, dates):
    with pytest.raises(sg.InputError, match="start"):
        result.migration(*dates)


def test_cohorts_by_hand_leave_out_the_unfinished_month(orders):
    log = orders(
        ("a", "2024-01-05", 1), ("a", "2024-02-01", 1), ("a", "2024-02-09", 1), ("b", "2024-01-20", 1),
        ("b", "2024-02-02", -1), ("b", "2024-03-31", 1), ("c", "2024-02-10", 1), ("c", "2024-04-02", 1),
    )  # fmt: skip
    cohorts = sg.rfm(log).cohorts()
    assert cohorts.index.tolist() == [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-02-01")]
    np.testing.assert_array_equal(cohorts, [[2, 0.5, 0.5], [1, 0, np.nan]])


def test_concentration_is_the_biggest_spenders_share(orders):
    log = orders(*((who, "2024-01-01", amount) for who, amount in enumerate([5, 60, 20, 10, 5])))
    curve = sg.rfm(log).concentration().set_index("share")["revenue_share"]
    assert curve[[0.2, 0.4, 1.0]].tolist() == pytest.approx([0.6, 0.8, 1])
