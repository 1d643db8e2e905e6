"""A block of customers by day, and weighted sums over their past."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from segmentr.core.arrays import Floats, Indices, Mask
from segmentr.io.orders import CustomerDays
from segmentr.io.orders.dates import day_number

#: How fast the past fades. Four months ranked customers best on every log tried; one month shows momentum.
HALF_LIFE_DAYS = 120
SHORT_HALF_LIFE_DAYS = 30
#: Purchases within this many days of each other are one burst rather than a habit.
BURST_DAYS = 30


class Totals(NamedTuple):
    """For each customer known on a day. `recent` sums fade by the half-life, `latest` by the short one."""

    spend: Floats
    recent_spend: Floats
    latest_spend: Floats
    purchases: Floats
    recent_purchases: Floats
    habit: Floats
    #: 1 if recent spend is all one order, and less the more orders share it.
    reliance: Floats
    recency: Indices
    tenure: Indices


@dataclass(frozen=True)
class Ledger:
    """Customer-by-day matrices, in which day 0 is the log's first.

    Any weighted sum over the past is one sparse product, whose weights are zero after the day in
    question: so nothing later can leak in.
    """

    spend: csr_array
    #: Spend on days with a purchase only.
    purchases: csr_array

    @classmethod
    def of(cls, days: CustomerDays, first_day: date, last_day: date) -> Ledger:
        shape = len(days), (last_day - first_day).days + 1

        def matrix(rows: slice | Mask) -> csr_array:
            starts = np.searchsorted(days.customer[rows], np.arange(len(days) + 1, dtype=np.int32))
            columns = days.day[rows] - day_number(first_day)
            return csr_array((days.amount[rows], columns, starts.astype(np.int32)), shape)

        spend = matrix(slice(None))
        return cls(spend, spend if days.purchases.all() else matrix(days.purchases > 0))

    def __len__(self) -> int:
        return self.spend.shape[0]

    def take(self, customers: Indices) -> Ledger:
        return Ledger(self.spend[customers], self.purchases[customers])

    def after(self, day: int, horizon_days: int) -> tuple[Mask, Floats]:
        """Whether each customer made a purchase in the days after `day`, and their net spend."""
        ahead = np.arange(self.spend.shape[1]) - day
        inside = ((ahead > 0) & (ahead <= horizon_days)).astype(float)
        return self._bought @ inside > 0, self.spend @ inside

    def totals(self, day: int) -> Totals:
        known = self.first <= day
        age = day - np.arange(self.spend.shape[1])
        ever, fading, fading_fast = (
            np.where(age >= 0, 0.5 ** (np.maximum(age, 0) / half_life), 0.0)
            for half_life in (np.inf, HALF_LIFE_DAYS, SHORT_HALF_LIFE_DAYS)
        )

        def total(matrix: csr_array, weights: Floats) -> Floats:
            return (matrix @ weights)[known]

        count, square = total(self._bought, ever), total(self._gross, fading) ** 2
        last = self.purchases.indices[self.purchases.indptr[:-1][known] + count.astype(np.intp) - 1]
        squares = total(self._gross_squared, fading**2)
        return Totals(
            spend=total(self.spend, ever),
            recent_spend=total(self.spend, fading),
            latest_spend=total(self.spend, fading_fast),
            purchases=count,
            recent_purchases=total(self._bought, fading),
            habit=total(self._habit, fading),
            reliance=np.divide(squares, square, np.ones_like(square), where=square > 0),
            recency=day - last,
            tenure=day - self.first[known],
        )

    @cached_property
    def first(self) -> NDArray[np.int32]:
        """The day of each customer's first purchase."""
        return self.purchases.indices[self.purchases.indptr[:-1]]

    @cached_property
    def _bought(self) -> csr_array:
        return self._per_purchase(np.ones(self.purchases.nnz))

    @cached_property
    def _gross(self) -> csr_array:
        amounts = self.purchases.data
        return self._per_purchase(amounts if amounts.min(initial=0) >= 0 else np.maximum(amounts, 0))

    @cached_property
    def _gross_squared(self) -> csr_array:
        return self._per_purchase(self._gross.data**2)

    @cached_property
    def _habit(self) -> csr_array:
        """Each purchase counts in full only if the one before was at least a burst's length earlier."""
        gaps = self.purchases.indices.copy()
        gaps[1:] -= self.purchases.indices[:-1]
        gaps[self.purchases.indptr[:-1]] = BURST_DAYS
        return self._per_purchase(np.minimum(gaps, BURST_DAYS, out=gaps) / BURST_DAYS)

    def _per_purchase(self, values: Floats) -> csr_array:
        return csr_array((values, self.purchases.indices, self.purchases.indptr), self.purchases.shape)
