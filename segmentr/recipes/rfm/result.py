"""The result of `rfm`: scores and segments at once, and the forecast and the evidence on demand."""

from __future__ import annotations

import datetime as dt
import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from segmentr.core.options import check_number
from segmentr.errors import InputError, unknown_name
from segmentr.io.orders import OrderLog
from segmentr.io.orders.dates import parse_day
from segmentr.io.progress import progress
from segmentr.io.receipt import Receipt
from segmentr.messages import Message, msg
from segmentr.profiling.summary import summarise
from segmentr.recipes.result import Result
from segmentr.recipes.rfm import movement
from segmentr.recipes.rfm.backtest import SHARES, Backtest, backtest, captured
from segmentr.recipes.rfm.clusters import cluster_segment
from segmentr.recipes.rfm.cycle import Pace
from segmentr.recipes.rfm.fitting import Plan
from segmentr.recipes.rfm.forecast import Forecast, forecast, least_history_days
from segmentr.recipes.rfm.history import History
from segmentr.recipes.rfm.segments import BUILT_IN, LAPSED, UNASSIGNED, Scheme, Segment
from segmentr.recipes.rfm.wording import rule_words
from segmentr.scoring.rfm import RFMModel
from segmentr.scoring.rfm_rules import MEASURES

if TYPE_CHECKING:
    from segmentr.profiling.report.document import Document

Outcome = TypeVar("Outcome")

_NO_DATES = msg(
    "A ready table has no purchase dates, so the forecast, back-test and movement need the order log."
)


@dataclass(frozen=True, eq=False, repr=False)
class RFMResult(Result):
    """Scores and segments, with the evidence behind them.

    Attributes
    ----------
    customers : DataFrame
        By customer id: recency (days), frequency, monetary, the scores r, f and m, segment and,
        from a log, first_purchase and last_purchase.
    model : RFMModel
        The frozen cut-offs, rules and window, for `score` and `to_sql`.
    pace : Pace
        The purchase cycle, and the silences that the standard segments go by.
    """

    customers: pd.DataFrame
    model: RFMModel
    pace: Pace
    horizon_days: int
    receipt: Receipt
    paths: Sequence[Path]
    plan: Plan
    log: OrderLog | None
    _computed: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @cached_property
    def segments(self) -> pd.DataFrame:
        """One row per segment with members: its size, value, median measures, rule and action."""
        table = summarise(self.labels, self.customers["monetary"], order=self.model.segments)
        medians = self.customers[list(MEASURES)].groupby(self.labels, observed=True).median()
        table[[f"median_{name}" for name in MEASURES]] = medians.loc[table.index].to_numpy()
        table["rule"] = [str(rule_words(self.model, name)) for name in table.index]
        table["action"] = [
            str(known.action) if (known := self.described(name)) else "" for name in table.index
        ]
        return table

    @cached_property
    def labels(self) -> pd.Categorical:
        """Each customer's segment, with the segments in order."""
        return pd.Categorical(self.customers["segment"], self.model.segments)

    def described(self, name: str) -> Segment | None:
        """Our words and action for a segment. We do not presume to know what a user's own is for."""
        if isinstance(self.plan.scheme, Scheme) and name not in (LAPSED.name, UNASSIGNED.name):
            return None
        return BUILT_IN.get(name) or cluster_segment(name)

    def forecast(self, horizon_days: int | None = None) -> pd.DataFrame:
        """Each customer's chance to buy and expected net spend, learnt from the log's own past.

        Parameters
        ----------
        horizon_days : int, optional
            The days ahead; by default the result's, 90. The log must cover two thirds of that, and
            with under five thirds the forecast comes with a warning.

        Returns
        -------
        DataFrame
            `p_buy` (0-1) and `expected_spend`, on the index of `customers`.
        """
        made = self.prediction(horizon_days)
        if made.caveat:
            warnings.warn(str(made.caveat), stacklevel=2)
        return pd.DataFrame(
            {"p_buy": made.p_buy, "expected_spend": made.expected_spend}, self.customers.index
        )

    def at_stake(self, horizon_days: int | None = None) -> pd.DataFrame:
        """The forecast by segment: customers, mean p_buy, expected_revenue, its share and per customer."""
        made, order = self.prediction(horizon_days), self.model.segments
        spend, chance = (
            summarise(self.labels, each, order=order) for each in (made.expected_spend, made.p_buy)
        )
        return pd.DataFrame(
            {
                "customers": spend["customers"],
                "p_buy": chance["value_per_customer"],
                "expected_spend": spend["value_per_customer"],
                "expected_revenue": spend["value"],
                "revenue_share": spend["value_share"],
            }
        )

    def prediction(self, horizon_days: int | None = None) -> Forecast:
        """The forecast as arrays, with its caveat."""
        horizon = self._horizon(horizon_days)
        log = self._log_for(self.why_no_forecast(horizon))
        day = (log.as_of - log.first_day).days
        return self._once(("forecast", horizon), "Forecasting", lambda: forecast(self._history, day, horizon))

    def backtest(self, horizon_days: int | None = None) -> Backtest:
        """Refit as of one horizon ago, on nothing later, and compare with what customers then did.

        Parameters
        ----------
        horizon_days : int, optional
            The days held out; by default the result's, 90.
        """
        horizon = self._horizon(horizon_days)
        log = self._log_for(self.why_no_backtest(horizon))
        return self._once(
            ("backtest", horizon), "Back-testing", lambda: backtest(self.plan, log, self._history, horizon)
        )

    def migration(
        self, start: str | dt.date | None = None, end: str | dt.date | None = None
    ) -> movement.Migration:
        """Who moved between segments, by this model's cut-offs and over windows of equal length.

        Parameters
        ----------
        start, end : date or str, optional
            The two days (yyyy-mm-dd). `end` is by default the last, and `start` one horizon before it,
            or a third of the log if that is less.
        """
        log = self._log_for()
        last = log.as_of if end is None else parse_day(end, "end")
        gap = dt.timedelta(max(1, min(self.horizon_days, (last - log.first_day).days // 3)))
        first = last - gap if start is None else parse_day(start, "start")
        return self._once(
            ("migration", first, last),
            "Tracing moves",
            lambda: movement.migration(self.model, log, first, last),
        )

    def cohorts(self, period: movement.Period | None = None) -> pd.DataFrame:
        """Retention by the period of the first purchase.

        Parameters
        ----------
        period : {"month", "quarter", "year"}, optional
            By default the shortest that gives at most 25 cohorts.

        Returns
        -------
        DataFrame
            By each cohort's first day: `customers`, then columns 1, 2... with the share who bought
            that many periods later. Periods that the log does not cover to their end are missing.
        """
        log = self._log_for()
        size = period or movement.cohort_period(log)
        if size not in movement.MONTHS:
            raise unknown_name("period", size, movement.MONTHS)
        return self._once(("cohorts", size), "Following cohorts", lambda: movement.cohorts(log, size)).copy()

    def concentration(self) -> pd.DataFrame:
        """The `revenue_share` of the biggest spenders, for each `share` of customers from 0 to 1."""
        spend = self.customers["monetary"].to_numpy()
        return pd.DataFrame({"share": SHARES, "revenue_share": captured(spend, spend)})

    def why_no_forecast(self, horizon_days: int) -> Message | None:
        if self.log is None:
            return _NO_DATES
        if self._span_days >= (needed := least_history_days(horizon_days)):
            return None
        return msg(
            "The history is too short for a {horizon:count}-day forecast, which needs {needed:count} days "
            "of orders: the log has {span:count}.",
            horizon=horizon_days,
            needed=needed,
            span=self._span_days,
        )

    def why_no_backtest(self, horizon_days: int) -> Message | None:
        if self.log is None:
            return _NO_DATES
        if self._span_days >= (needed := least_history_days(horizon_days) + horizon_days):
            return None
        return msg(
            "The history is too short for a {horizon:count}-day back-test, which needs {needed:count} days "
            "of orders: the log has {span:count}.",
            horizon=horizon_days,
            needed=needed,
            span=self._span_days,
        )

    def document(self) -> Document:
        from segmentr.recipes.rfm.pages import document

        return document(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        customers, segments = self.customers, self.segments
        if not self.why_no_forecast(self.horizon_days):
            made = self.prediction()
            customers = customers.assign(
                p_buy=made.p_buy.round(4), expected_spend=made.expected_spend.round(2)
            )
            segments = segments.join(self.at_stake()[["p_buy", "expected_revenue"]])
        return {"customers": customers, "segments": segments}

    @cached_property
    def _history(self) -> History:
        log = self._log_for()
        return History.of(log.days(), log)

    @cached_property
    def _span_days(self) -> int:
        return (self._log_for().as_of - self.customers["first_purchase"].min().date()).days + 1

    def _horizon(self, horizon_days: int | None) -> int:
        if horizon_days is None:
            return self.horizon_days
        check_number("horizon_days", horizon_days, least=1, whole=True)
        return int(horizon_days)

    def _log_for(self, obstacle: Message | None = None) -> OrderLog:
        if self.log is None:
            raise InputError(str(_NO_DATES))
        if obstacle:
            raise InputError(f"{obstacle} Give a longer log or a smaller horizon_days.")
        return self.log

    def _once(self, key: Hashable, step: str, compute: Callable[[], Outcome]) -> Outcome:
        if key not in self._computed:
            with progress(step):
                self._computed[key] = compute()
        return self._computed[key]
