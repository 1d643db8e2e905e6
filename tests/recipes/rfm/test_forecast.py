import datetime as dt

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression, TweedieRegressor

import segmentr as sg
from segmentr.recipes.rfm.backtest import captured
from segmentr.recipes.rfm.regression import logistic, regress, tweedie


def test_regressions_match_scikit_learn():
    rng = np.random.default_rng(0)
    design = rng.normal(size=(400, 3))
    spend = rng.poisson(np.exp(design @ [0.5, -0.3, 0.0])).astype(float)
    zeros, penalty = np.zeros(3), np.full(3, 4.0)
    theirs = LogisticRegression(C=1 / 4, fit_intercept=False).fit(design, spend > 0).coef_[0]
    assert regress(logistic, design, 1.0 * (spend > 0), zeros, penalty) == pytest.approx(theirs, abs=2e-3)
    theirs = TweedieRegressor(power=1.2, alpha=4 / 400, fit_intercept=False).fit(design, spend).coef_
    assert regress(tweedie, design, spend, zeros, penalty) == pytest.approx(theirs, abs=2e-3)


def test_gains_run_straight_across_ties():
    curve = captured(np.array([9.0, 1, 1, 1, 1]), np.array([60.0, 40, 0, 0, 0]))
    assert curve[[0, 10, 20, 60, 100]] == pytest.approx([0, 0.3, 0.6, 0.8, 1])


def test_the_forecast_adds_up_by_segment(result):
    forecast = result.forecast()
    assert forecast.index.equals(result.customers.index)
    by_segment = forecast["expected_spend"].groupby(result.customers["segment"]).sum()
    assert result.at_stake()["expected_revenue"].to_dict() == pytest.approx(by_segment.to_dict())
    shorter = result.forecast(horizon_days=30)
    assert (shorter.sum() < forecast.sum()).all()


def test_the_unit_of_money_changes_only_the_amounts(log, result):
    cents = sg.rfm(log.assign(amount=log["amount"] * 100))
    assert cents.customers["segment"].equals(result.customers["segment"])
    pd.testing.assert_frame_equal(cents.forecast() / [1, 100], result.forecast(), rtol=1e-4)


def test_the_backtest_equals_a_fit_on_a_truncated_log(log, result):
    test = result.backtest()
    assert test.as_of == result.model.as_of - dt.timedelta(90)
    past, future = log[log["date"] <= str(test.as_of)], log[log["date"] > str(test.as_of)]
    then = sg.rfm(past, as_of=test.as_of)
    spend = future.groupby("customer")["amount"].sum().reindex(then.customers.index, fill_value=0)
    outcome = then.forecast().assign(spend_per_customer=spend, repurchase_rate=spend > 0)
    expected = outcome.groupby(then.customers["segment"]).mean().loc[test.segments.index]
    pd.testing.assert_frame_equal(test.segments[expected.columns], expected, check_index_type=False)

    row = test.segments.loc["Loyal"]
    wilson = binomtest(round(row.repurchase_rate * row.customers), int(row.customers)).proportion_ci(
        method="wilson"
    )
    assert (row.repurchase_low, row.repurchase_high) == pytest.approx(tuple(wilson))
    assert row.spend_low < row.spend_per_customer < row.spend_high


def test_the_forecast_is_calibrated_and_beats_past_spend(result):
    test = result.backtest()
    assert test.calibration_error < 0.06
    assert test.top_fifth["forecast"] > test.top_fifth["past_spend"] + 0.05
    assert test.expected_revenue == pytest.approx(test.revenue, rel=0.2)


@pytest.mark.parametrize(
    "rows",
    [
        [(n, f"2023-{n:02}-01", 10) for n in range(1, 13)],
        [("a", "2023-01-01", 10), ("a", "2023-12-01", 10)],
        [(n, f"2023-{month:02}-01", 10) for n in range(6) for month in range(1, 13)],
        [(n, f"2023-{n:02}-0{day}", amount) for n in range(1, 13) for day, amount in ((1, 5), (2, -50))],
        [(n % 4, f"2023-{n:02}-01", 1e12 if n == 6 else 0.01) for n in range(1, 13)],
        [("a", "2022-01-01", -5), ("a", "2023-01-01", 10), ("b", "2023-02-01", 10)],
    ],
    ids=["no repeats", "one customer", "clockwork", "over-refunded", "a giant order", "refund first"],
)
@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:The log is short")
def test_odd_logs_still_get_a_forecast_and_a_report(orders, rows):
    result = sg.rfm(orders(*rows), horizon_days=30)
    forecast = result.forecast()
    assert forecast["p_buy"].between(0, 1).all()
    assert forecast["expected_spend"].between(0, 1e13).all()
    assert "nan" not in result.summary()


def test_a_short_history_is_stated_plainly(shop):
    with pytest.warns(UserWarning, match="learnt from 50-day outcomes"):
        sg.rfm(shop(300, days=100, stay=0)).forecast()
    short = sg.rfm(shop(300, days=40, stay=0))
    for ask in (short.forecast, short.backtest):
        with pytest.raises(sg.InputError, match=r"too short .* the log has 40"):
            ask()


@pytest.mark.parametrize("refunded_later", [False, True])
def test_a_log_taken_in_blocks_gives_the_same_evidence(monkeypatch, refunded_later):
    orders = sg.datasets.orders(400).query("amount > 0")
    if refunded_later:
        refunds = orders[:600].assign(amount=-orders["amount"], order_date=orders["order_date"].max())
        orders = pd.concat([orders, refunds])

    def evidence():
        result = sg.rfm(orders)
        tables = [result.forecast(), result.backtest().segments, result.migration().flows, result.cohorts()]
        return len(list(result.log.days())), tables

    blocks, whole = evidence()
    monkeypatch.setattr("segmentr.io.orders.log._BLOCK_PURCHASES", 700)
    more_blocks, in_blocks = evidence()
    assert blocks == 1 < more_blocks
    for found, expected in zip(in_blocks, whole, strict=True):
        pd.testing.assert_frame_equal(found, expected)
