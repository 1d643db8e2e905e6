"""Each customer's past, summed up as it looked on any earlier day."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from segmentr.core.arrays import Floats, Mask
from segmentr.io.orders import DayBlocks, OrderLog
from segmentr.recipes.rfm.ledger import BURST_DAYS, Ledger, Totals

# With about this many recent purchases, the last month alone says as much as the long run.
_FREQUENT_PURCHASES = 10
# A fraction of a typical purchase, added before taking a logarithm so that zero has one.
_FLOOR = 0.2


@dataclass(frozen=True)
class Snapshot:
    """The customers known on one day (`known` masks all customers), with a row of `signals` for each."""

    known: Mask
    signals: Floats
    spend: Floats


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
    """The ledgers of all customers, in their order. Day 0 is the log's first."""

    ledgers: Callable[[], Iterable[Ledger]]

    @classmethod
    def of(cls, blocks: DayBlocks, log: OrderLog) -> History:
        """A log of several blocks is read anew on each pass, so that only one is ever in memory."""

        def ledgers() -> Iterable[Ledger]:
            return (Ledger.of(days, log.first_day, log.as_of) for days in blocks)

        return cls(ledgers if blocks.on_disk else list(ledgers()).copy)

    def sample(self, day: int, most: int) -> History:
        """An even sample of the customers known on `day`, which later customers cannot alter."""
        known = np.flatnonzero(self._first <= day)
        rows, parts = known[:: -(-len(known) // most) or 1], []
        for ledger in self.ledgers():
            parts.append(ledger.take(rows[(rows >= 0) & (rows < len(ledger))]))
            rows = rows - len(ledger)
        return History(parts.copy)

    def after(self, day: int, horizon_days: int, known: Mask) -> tuple[Mask, Floats]:
        """Whether each `known` customer made a purchase in the days after `day`, and their net spend."""
        bought, spend = _joined(ledger.after(day, horizon_days) for ledger in self.ledgers())
        return bought[known], spend[known]

    def on(self, day: int) -> Snapshot:
        """The signals of `SIGNALS` for the customers known on `day`."""
        past = Totals(*_joined(ledger.totals(day) for ledger in self.ledgers()))
        spend, count = past.spend, past.purchases
        typical = float(np.median(spend[spend > 0] / count[spend > 0])) if (spend > 0).any() else 1.0

        def level(total: Floats, unit: float = 1) -> Floats:
            return np.log(np.maximum(total, 0) / unit + _FLOOR)

        recent = level(past.recent_spend, typical)
        momentum = level(past.latest_spend, typical) - recent
        frequent = past.recent_purchases / (past.recent_purchases + _FREQUENT_PURCHASES)
        seniority = np.log((past.tenure + BURST_DAYS) / (day + 1 + BURST_DAYS))
        missed = np.log1p(past.recency * count / (past.tenure + BURST_DAYS))
        signals = [
            recent,
            momentum,
            level(spend, typical) - recent,
            level(past.recent_purchases),
            1 / count,
            seniority,
            missed,
            np.log(past.recency + 10.0),
            frequent * momentum,
            frequent * seniority,
            frequent * missed,
            past.reliance,
            level(past.habit),
        ]
        return Snapshot(self._first <= day, np.array(signals).T, spend)

    @property
    def first_purchase(self) -> int:
        return int(self._first.min())

    def daily_revenue(self, day: int, days: int) -> float:
        """Net revenue per day over the `days` up to `day`, or as many of them as the log has."""
        return float(self._revenue[max(0, day + 1 - days) : day + 1].mean())

    @cached_property
    def _revenue(self) -> Floats:
        return np.sum([ledger.spend.sum(axis=0) for ledger in self.ledgers()], axis=0)

    @cached_property
    def _first(self) -> NDArray[np.int32]:
        return np.concatenate([ledger.first for ledger in self.ledgers()])


def _joined(parts: Iterable[tuple[np.ndarray, ...]]) -> list[np.ndarray]:
    return [np.concatenate(pieces) for pieces in zip(*parts, strict=True)]
