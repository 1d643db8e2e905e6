"""Each customer's days, as arrays: what forecasts, back-tests and cohorts are computed from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from segmentr.io.orders.figures import COMEBACK_DAYS, MONEY_PLACES
from segmentr.io.sources.parts import Scratch


@dataclass(frozen=True)
class CustomerDays:
    """One entry per customer and day with any line, sorted by customer and then day."""

    #: Numbered from 0, in the order of `OrderLog.customers()`.
    customer: NDArray[np.int32]
    #: Days since 1 January 1970.
    day: NDArray[np.int32]
    #: Zero on a day of refunds only.
    purchases: NDArray[np.int32]
    amount: NDArray[np.float64]

    @classmethod
    def of(cls, events: pa.Table) -> CustomerDays:
        """From rows of customer, day, purchases and amount, in any order and with repeats."""
        from scipy.sparse import coo_array

        customer, day = (events[name].to_numpy() for name in ("customer", "day"))
        # A sparse matrix sorts and adds up in linear time. As one complex number, both sums take one pass.
        both = np.empty(len(events), complex)
        both.real, both.imag = events["amount"].to_numpy(), events["purchases"].to_numpy()
        first_day = day.min()
        days = coo_array((both, (customer, day - first_day))).tocsr()
        del both
        customers = np.repeat(np.arange(days.shape[0], dtype=np.int32), np.diff(days.indptr))
        return cls(
            customers, days.indices + first_day, days.data.imag.astype(np.int32), days.data.real.copy()
        )

    def __len__(self) -> int:
        return int(self.customer[-1]) + 1

    def rewound(self, ids: pa.ChunkedArray, as_of: int, window_days: int | None) -> pa.Table:
        """What `figures.per_customer` gives for the buyers up to `as_of`, without going back to the lines."""
        # Days are sorted within a customer, so each figure is a difference of running totals at two cuts.
        starts, bought, days_bought, purchases = self._running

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

    @cached_property
    def _running(self) -> tuple[NDArray[Any], ...]:
        """Each customer's first entry, the days with a purchase, and running counts of days and purchases."""
        has_purchase = self.purchases > 0
        counts = np.zeros((2, len(self.day) + 1), np.int32)
        np.cumsum(has_purchase, dtype=np.int32, out=counts[0, 1:])
        np.cumsum(self.purchases, dtype=np.int32, out=counts[1, 1:])
        starts = np.flatnonzero(np.append(True, self.customer[1:] != self.customer[:-1]))
        return starts, np.append(self.day[has_purchase], np.int32(0)), *counts


class DayBlocks:
    """The days of one run of customers after another. Blocks `on_disk` are read back one at a time."""

    def __init__(self, blocks: Iterable[CustomerDays], on_disk: bool) -> None:
        self.on_disk, self._scratch = on_disk, Scratch()
        self._held = [] if on_disk else list(blocks)
        self._files = [self._saved(days) for days in blocks] if on_disk else []

    def __iter__(self) -> Iterator[CustomerDays]:
        yield from self._held
        for path in self._files:
            with path.open("rb") as file:
                yield CustomerDays(*(np.load(file) for _ in fields(CustomerDays)))

    def rewound(self, ids: pa.ChunkedArray, as_of: int, window_days: int | None) -> pa.Table:
        """`CustomerDays.rewound` for all the blocks."""
        parts = []
        for days in self:
            parts.append(days.rewound(ids[: len(days)], as_of, window_days))
            ids = ids[len(days) :]
        return pa.concat_tables(parts)

    def _saved(self, days: CustomerDays) -> Path:
        with (path := self._scratch.new_file()).open("wb") as file:
            for field in fields(days):
                np.save(file, getattr(days, field.name))
        return path
