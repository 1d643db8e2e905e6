"""What the segments and the forecast would have said one horizon ago, against what then happened."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.core.arrays import Floats
from segmentr.io.orders import OrderLog
from segmentr.recipes.rfm.fitting import Plan
from segmentr.recipes.rfm.forecast import forecast
from segmentr.recipes.rfm.history import History

_Z_95 = 1.959964
#: The share of customers by which rankings are compared: the usual size of a targeted campaign.
TOP_SHARE = 0.2
# Calibration is shown in tenths, or in fewer groups where a tenth would be mostly noise.
_MOST_GROUPS, _SMALLEST_GROUP = 10, 30


@dataclass(frozen=True, eq=False)
class Backtest:
    """A refit as of `as_of`, judged on the next `horizon_days`. Intervals (`_low`, `_high`) are 95%.

    Attributes
    ----------
    segments : DataFrame
        By segment then: customers, repurchase_rate and spend_per_customer afterwards with their
        intervals, and the forecast's p_buy and expected_spend per customer.
    calibration : DataFrame
        By rising p_buy: customers, p_buy, and repurchase_rate with its interval.
    gains : DataFrame
        The share of later net revenue from the top `share` of customers, ranked by `forecast`
        and by `past_spend`. Missing if there was no later revenue.
    expected_revenue, revenue : float
        Forecast and actual net revenue from the customers known on `as_of`.
    """

    as_of: dt.date
    horizon_days: int
    segments: pd.DataFrame
    calibration: pd.DataFrame
    gains: pd.DataFrame
    expected_revenue: float
    revenue: float

    @property
    def top_fifth(self) -> pd.Series:
        """The share of later revenue from the top fifth of customers, by each ranking."""
        return self.gains.set_index("share").loc[TOP_SHARE]

    @property
    def calibration_error(self) -> float:
        """The average gap between the forecast chance and the share who bought."""
        groups = self.calibration
        return float(
            np.average((groups["p_buy"] - groups["repurchase_rate"]).abs(), weights=groups["customers"])
        )


def backtest(plan: Plan, log: OrderLog, history: History, horizon_days: int) -> Backtest:
    """`history` is the whole log's. It is made anew if later refunds have changed what was a purchase."""
    as_of = log.as_of - dt.timedelta(horizon_days)
    day = (as_of - log.first_day).days
    then = plan.fit_log(log, as_of)
    places = then.model.assign(then.model.measures(then.figures))
    if (days := log.days(known_on=as_of)) is not log.days():
        history = History.of(days, log)
    said = forecast(history, day, horizon_days)
    bought, spend = history.after(day, horizon_days, said.known)

    segments = _repurchases(places, bought, said.p_buy).join(_spend(places, spend, said.expected_spend))
    segments.index = pd.Index(then.model.segments, name="segment").take(segments.index)
    n_groups = int(np.clip(len(bought) // _SMALLEST_GROUP, 1, _MOST_GROUPS))
    groups = np.searchsorted(np.quantile(said.p_buy, np.arange(1, n_groups) / n_groups), said.p_buy)
    calibration = _repurchases(groups, bought, said.p_buy).reset_index(drop=True)
    gains = pd.DataFrame({"share": SHARES})
    gains["forecast"] = captured(said.expected_spend, spend)
    gains["past_spend"] = captured(said.past_spend, spend)
    totals = float(said.expected_spend.sum()), float(spend.sum())
    return Backtest(as_of, horizon_days, segments, calibration, gains, *totals)


SHARES = np.arange(101) / 100


def captured(ranking: Floats, value: Floats) -> Floats:
    """The share of `value` that each of `SHARES` of customers holds, from the top of `ranking` down."""
    if value.sum() <= 0:
        return np.full(len(SHARES), np.nan)
    order = np.argsort(-ranking)
    # Tied customers are in no order, so the curve runs straight across them.
    ends = np.append(np.flatnonzero(np.diff(ranking[order])), len(order) - 1)
    running = np.cumsum(value[order])[ends]
    return np.interp(SHARES * len(order), np.append(0, ends + 1), np.append(0, running)) / running[-1]


def _means(groups: NDArray[np.intp], **values: NDArray[np.generic]) -> pd.DataFrame:
    sizes = np.bincount(groups)
    table = pd.DataFrame({name: np.bincount(groups, column) for name, column in values.items()})
    return table.div(sizes, axis=0).assign(customers=sizes)[sizes > 0]


def _repurchases(groups: NDArray[np.intp], bought: NDArray[np.bool_], p_buy: Floats) -> pd.DataFrame:
    """Wilson's interval, which stays sound for small groups and for rates near none or all."""
    table = _means(groups, repurchase_rate=bought, p_buy=p_buy)
    rate, pull = table["repurchase_rate"], _Z_95**2 / table["customers"]
    middle, reach = rate + pull / 2, np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    table["repurchase_low"] = ((middle - reach) / (1 + pull)).clip(0, rate)
    table["repurchase_high"] = ((middle + reach) / (1 + pull)).clip(rate, 1)
    return table[["customers", "repurchase_rate", "repurchase_low", "repurchase_high", "p_buy"]]


def _spend(groups: NDArray[np.intp], spend: Floats, expected: Floats) -> pd.DataFrame:
    table = _means(groups, mean=spend, square=spend**2, expected=expected)
    mean, others = table["mean"], (table["customers"] - 1).replace(0, np.nan)
    reach = _Z_95 * np.sqrt((table["square"] - mean**2).clip(lower=0) / others)
    # Spend is skewed, so a mean that is clear of zero gets its interval on the log scale.
    clear = mean > reach
    factor = np.exp((reach / mean).where(clear))
    return pd.DataFrame(
        {
            "spend_per_customer": mean,
            "spend_low": (mean / factor).where(clear, mean - reach),
            "spend_high": (mean * factor).where(clear, mean + reach),
            "expected_spend": table["expected"],
        }
    )
