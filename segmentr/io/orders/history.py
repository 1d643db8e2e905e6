"""Each customer's days, as arrays: what forecasts, back-tests and cohorts are computed from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from segmentr.io.orders.figures import COMEBACK_DAYS, MONEY_PLACES


@dataclass(frozen=True)
class CustomerDays:
    """One entry per customer and day with any line, sorted by customer and then day."""

    #: Positions in the index of `OrderLog.customers()`.
    customer: NDArray[np.int32]
    #: Days since 1 January 1970.
    day: NDArray[np.int32]
    #: Zero on a day of refunds only.
    purchases: NDArray[np.int32]
    amount: NDArray[np.float64]

    def rewound(self, ids: pa.ChunkedArray, as_of: int, window_days: int | None) -> pa.Table:
        """What `figures.per_customer` gives for the buyers up to `as_of`, without going back to the lines."""
        # Days are sorted within a customer, so each figure is a difference of running totals at two cuts.
        starts = np.flatnonzero(np.diff(self.customer, prepend=-1))
        bought = np.append(self.day[self.purchases > 0], 0)
        days_bought = np.append(0, np.cumsum(self.purchases > 0, dtype=np.int32))
        purchases = np.append(0, np.cumsum(self.purchases, dtype=np.int32))

        def cut(day: int) -> NDArray[np.intp]:
            return starts + np.add.reduceat(self.day <= day, starts, dtype=np.int32)

        end, earlier = cut(as_of), cut(as_of - COMEBACK_DAYS)
        start = starts if window_days is None else cut(as_of - window_days)
        inside = self.day <= as_of
        if window_days is not None:
            inside &= self.day > as_of - window_days
        last = bought[days_bought[end] - 1]
        none_earlier = days_bought[earlier] == days_bought[starts]
        figures = {
            "customer": ids,
            "first_purchase": bought[days_bought[starts]],
            "last_purchase": last,
            "earlier_purchase": pa.array(bought[days_bought[earlier] - 1], mask=none_earlier),
            "purchases": purchases[end] - purchases[starts],
            "frequency": purchases[end] - purchases[start],
            "monetary": np.add.reduceat(self.amount * inside, starts).round(MONEY_PLACES) + 0.0,
            "recency": as_of - last,
        }
        return pa.table(figures).filter(figures["purchases"] > 0)
