"""Each customer's past, summed up as it looked on any earlier day."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from segmentr.core.arrays import Floats, Mask
from segmentr.io.orders import CustomerDays, OrderLog
from segmentr.io.orders.dates import day_number

#: How fast the past fades. Four months ranked customers best on every log tried; one month shows momentum.
HALF_LIFE_DAYS = 120
SHORT_HALF_LIFE_DAYS = 30
# Purchases within this many days of each other are one burst rather than a habit.
_BURST_DAYS = 30
# With about this many recent purchases, the last month alone says as much as the long run.
_FREQUENT_PURCHASES = 10
# A fraction of a typical purchase, added before taking a logarithm so that zero has one.
_FLOOR = 0.2


@dataclass(frozen=True)
class Snapshot:
    """The customers known on one day (`known` masks all customers), with a row of `signals` for each."""

    known: NDArray[np.bool_]
    signals: NDArray[np.float64]
    spend: NDArray[np.float64]


#: Each signal's weight on log spend before a log has said anything: recent spend, and slight corrections.
SIGNALS = {
    "recent spend": 1.0,
    "last month against recent spend": 0.05,
    "lifetime against recent spend": 0.1,
    "recent purchases": 0.05,
    "few purchases": -0.1,
    "tenure": 0.0,
    "purchases missed": -0.07,
    "recency": 0.1,
    "momentum of a frequent buyer": 0.5,
    "tenure of a frequent buyer": -0.4,
    "purchases missed by a frequent buyer": -0.06,
    "reliance on one large order": -0.2,
    "months with a purchase": 0.15,
}


@dataclass(frozen=True)
class History:
    """Customer-by-day matrices, in which day 0 is the log's first.

    Any weighted sum over the past is one sparse product, whose weights are zero after the day in
    question: so nothing later can leak in.
    """

    spend: csr_array
    #: Spend on days with a purchase only.
    purchases: csr_array

    @classmethod
    def of(cls, days: CustomerDays, log: OrderLog) -> History:
        first_day = day_number(log.first_day)
        n_days = day_number(log.as_of) - first_day + 1
        n_customers = int(days.customer[-1]) + 1

        def matrix(rows: slice | NDArray[np.bool_]) -> csr_array:
            starts = np.searchsorted(days.customer[rows], np.arange(n_customers + 1, dtype=np.int32))
            columns = days.day[rows] - first_day
            return csr_array((days.amount[rows], columns, starts.astype(np.int32)), (n_customers, n_days))

        spend = matrix(slice(None))
        return cls(spend, spend if days.purchases.all() else matrix(days.purchases > 0))

    def sample(self, day: int, most: int) -> History:
        """An even sample of the customers known on `day`, which later customers cannot alter."""
        known = np.flatnonzero(self._first <= day)
        rows = known[:: -(-len(known) // most) or 1]
        return History(self.spend[rows], self.purchases[rows])

    def after(self, day: int, horizon_days: int, known: Mask) -> tuple[Mask, Floats]:
        """Whether each `known` customer made a purchase in the days after `day`, and their net spend."""
        ahead = np.arange(self.spend.shape[1]) - day
        inside = ((ahead > 0) & (ahead <= horizon_days)).astype(float)
        return (self._bought @ inside)[known] > 0, (self.spend @ inside)[known]

    def on(self, day: int) -> Snapshot:
        """The signals of `SIGNALS` for the customers known on `day`."""
        known = self._first <= day
        age = day - np.arange(self.spend.shape[1])
        ever, fading, fading_fast = (
            np.where(age >= 0, 0.5 ** (np.maximum(age, 0) / half_life), 0.0)
            for half_life in (np.inf, HALF_LIFE_DAYS, SHORT_HALF_LIFE_DAYS)
        )

        def total(matrix: csr_array, weights: NDArray[np.float64]) -> NDArray[np.float64]:
            return (matrix @ weights)[known]

        spend, count = total(self.spend, ever), total(self._bought, ever)
        last = self.purchases.indices[self.purchases.indptr[:-1][known] + count.astype(np.intp) - 1]
        recency, tenure = day - last, day - self._first[known]
        typical = float(np.median(spend[spend > 0] / count[spend > 0])) if (spend > 0).any() else 1.0

        def level(matrix: csr_array, weights: NDArray[np.float64], unit: float = 1) -> NDArray[np.float64]:
            return np.log(np.maximum(total(matrix, weights), 0) / unit + _FLOOR)

        recent = level(self.spend, fading, typical)
        momentum = level(self.spend, fading_fast, typical) - recent
        recent_count = total(self._bought, fading)
        frequent = recent_count / (recent_count + _FREQUENT_PURCHASES)
        seniority = np.log((tenure + _BURST_DAYS) / (day + 1 + _BURST_DAYS))
        missed = np.log1p(recency * count / (tenure + _BURST_DAYS))
        gross = total(self._gross, fading)
        signals = [
            recent,
            momentum,
            level(self.spend, ever, typical) - recent,
            level(self._bought, fading),
            1 / count,
            seniority,
            missed,
            np.log(recency + 10.0),
            frequent * momentum,
            frequent * seniority,
            frequent * missed,
            np.divide(
                total(self._gross_squared, fading**2), gross**2, np.ones_like(gross), where=gross**2 > 0
            ),
            level(self._habit, fading),
        ]
        return Snapshot(known, np.array(signals).T, spend)

    @property
    def first_purchase(self) -> int:
        return int(self._first.min())

    def daily_revenue(self, day: int, days: int) -> float:
        """Net revenue per day over the `days` up to `day`, or as many of them as the log has."""
        return float(self._revenue[max(0, day + 1 - days) : day + 1].mean())

    @cached_property
    def _revenue(self) -> NDArray[np.float64]:
        return self.spend.sum(axis=0)

    @cached_property
    def _first(self) -> NDArray[np.int32]:
        return self.purchases.indices[self.purchases.indptr[:-1]]

    @cached_property
    def _bought(self) -> csr_array:
        return self._per_purchase(np.ones(self.purchases.nnz))

    @cached_property
    def _gross(self) -> csr_array:
        amounts = self.purchases.data
        return self._per_purchase(amounts if amounts.min() >= 0 else np.maximum(amounts, 0))

    @cached_property
    def _gross_squared(self) -> csr_array:
        return self._per_purchase(self._gross.data**2)

    @cached_property
    def _habit(self) -> csr_array:
        """Each purchase counts in full only if the one before was at least a burst's length earlier."""
        gaps = self.purchases.indices.copy()
        gaps[1:] -= self.purchases.indices[:-1]
        gaps[self.purchases.indptr[:-1]] = _BURST_DAYS
        return self._per_purchase(np.minimum(gaps, _BURST_DAYS, out=gaps) / _BURST_DAYS)

    def _per_purchase(self, values: NDArray[np.float64]) -> csr_array:
        return csr_array((values, self.purchases.indices, self.purchases.indptr), self.purchases.shape)
