"""How the customer base changes: moves between segments, and how long new customers stay."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from segmentr.errors import InputError
from segmentr.io.orders import OrderLog
from segmentr.io.orders.dates import day_number
from segmentr.messages import msg
from segmentr.recipes.rfm.fitting import LAPSED_RULE
from segmentr.scoring.rfm import RFMModel

NOT_YET = msg("Not yet a customer")

Period: TypeAlias = Literal["month", "quarter", "year"]
MONTHS: dict[Period, int] = {"month": 1, "quarter": 3, "year": 12}
# As many cohorts as fit down half a page.
_MOST_COHORTS = 25


@dataclass(frozen=True, eq=False)
class Migration:
    """Segments on two days, by the same cut-offs and over windows of the same `window_days`.

    `flows` has a row for each pair of segments, `before` and `after`: its customers, their net revenue in
    each window, and the change. Those whose first purchase came after `start` were "Not yet a customer".
    """

    start: dt.date
    end: dt.date
    window_days: int
    flows: pd.DataFrame

    @property
    def matrix(self) -> pd.DataFrame:
        """Customers by segment before (rows) and after (columns)."""
        return self.flows.pivot_table("customers", "before", "after", "sum", 0, observed=True)


def migration(model: RFMModel, log: OrderLog, start: dt.date, end: dt.date) -> Migration:
    if not log.first_day <= start < end <= log.as_of:
        raise InputError(
            f"Migration needs start before end, both from {log.first_day} to {log.as_of}, "
            f"but start={start} and end={end}."
        )
    assert model.window_days is not None
    window_days = min(model.window_days, (start - log.first_day).days + 1)
    if model.window_days > (log.as_of - log.first_day).days:
        # The fit had no window and so no lapsed: nobody should lapse just because this one is shorter.
        model = replace(model, rules=tuple(rule for rule in model.rules if rule != LAPSED_RULE))
    earlier, later = (log.customers(as_of=day, window_days=window_days) for day in (start, end))
    known = (later["first_purchase"] <= pd.Timestamp(start)).to_numpy()
    if known.sum() != len(earlier):
        # An order that was later refunded in full was a purchase only at first.
        earlier = earlier[earlier.index.isin(later.index)]
        known = later.index.isin(earlier.index)

    names = list(dict.fromkeys([*model.segments, str(NOT_YET)]))
    before, revenue_before = np.full(len(later), len(names) - 1), np.zeros(len(later))
    before[known], revenue_before[known] = (
        model.assign(model.measures(earlier)),
        earlier["monetary"].to_numpy(),
    )
    pairs = before * len(names) + model.assign(model.measures(later))
    counts = np.bincount(pairs)
    seen = np.flatnonzero(counts)
    flows = pd.DataFrame(
        {
            "before": pd.Categorical.from_codes(seen // len(names), names).remove_unused_categories(),
            "after": pd.Categorical.from_codes(seen % len(names), names).remove_unused_categories(),
            "customers": counts[seen],
            "revenue_before": np.bincount(pairs, revenue_before)[seen],
            "revenue_after": np.bincount(pairs, later["monetary"].to_numpy())[seen],
        }
    )
    flows["revenue_change"] = flows["revenue_after"] - flows["revenue_before"]
    return Migration(start, end, window_days, flows)


def cohort_period(log: OrderLog) -> Period:
    """The shortest period that keeps the table readable."""
    months = 12 * (log.as_of.year - log.first_day.year) + log.as_of.month - log.first_day.month + 1
    return next((period for period, size in MONTHS.items() if months <= _MOST_COHORTS * size), "year")


def cohorts(log: OrderLog, period: Period) -> pd.DataFrame:
    """Customers by the period of their first purchase, and the share who bought in each later one."""
    first_day, as_of = day_number(log.first_day), day_number(log.as_of)
    # The day after the last shows which period is still incomplete.
    calendar = np.arange(first_day, as_of + 2).astype("datetime64[D]").astype("datetime64[M]")
    period_of = calendar.astype(np.int32) // MONTHS[period]
    origin = period_of[0]
    period_of -= origin
    n_periods = period_of[-1] + 1

    active = np.zeros((n_periods, n_periods), np.int64)
    for days in log.days():
        bought = days.purchases > 0
        customer, when = days.customer[bought], period_of[days.day[bought] - first_day]
        is_first = np.diff(customer, prepend=-1) > 0
        once = is_first | (np.diff(when, prepend=-1) > 0)
        cohort = when[is_first][customer[once]]
        cells = cohort * n_periods + when[once] - cohort
        active += np.bincount(cells, minlength=active.size).reshape(active.shape)

    sizes, ages = active[:, 0], np.arange(n_periods)
    complete = ages[:, None] + ages < n_periods - 1
    table = pd.DataFrame(np.where(complete, active / np.maximum(sizes, 1)[:, None], np.nan))
    starts = ((origin + ages) * MONTHS[period]).astype("datetime64[M]")
    table = table.iloc[:, 1:].set_axis(pd.DatetimeIndex(starts, name="cohort")).dropna(axis=1, how="all")
    table.insert(0, "customers", sizes)
    return table[sizes > 0]
