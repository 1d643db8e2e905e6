"""How long a silence has to be before it means something in this business."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentr.io.orders import COMEBACK_DAYS
from segmentr.scoring.rfm import active_days, day_numbers

# Even for daily shoppers, a fortnight away is a holiday rather than a warning.
_SHORTEST_STEP_DAYS = 14
# Silent for this many purchase cycles, a customer is at risk, and then may be lost.
_RISK_CYCLES, LOST_CYCLES = 2, 3
# "New" lasts one cycle, within what people would call new.
_NEW_DAYS = (30, 90)
# In a young log everyone's first purchase is recent, so only its last quarter counts as new.
_NEW_SHARE_OF_LOG = 0.25
# Fewer customers than this say too little about how many come back.
_LEAST_EVIDENCE = 30
#: A group is lost once fewer than this share come back. It takes more to write off a repeat buyer.
ONE_TIME_COMEBACK, REPEAT_COMEBACK = 1 / 3, 1 / 5
#: Where the log cannot show who comes back, nobody is lost in under half a year.
UNTESTED_LOST_DAYS = 180


@dataclass(frozen=True)
class Pace:
    """Thresholds in days. A `lost_*` is None where silent customers were seen to come back too often."""

    cycle_days: int | None
    active_days: int
    risk_days: int
    lost_one_time_days: int | None
    lost_repeat_days: int | None
    new_days: int | None


def pace_of_log(customers: pd.DataFrame, span_days: int) -> Pace:
    """The purchase cycle is the median, over repeat buyers, of their average days between purchases."""
    recency, active = customers["recency"].to_numpy(), active_days(customers)
    repeats = active > 0
    if repeats.any():
        # Several orders on one day are one visit: gaps cannot outnumber the days that they span.
        gaps = np.minimum(customers["purchases"].to_numpy() - 1, active)[repeats]
        cycle = round(float(np.median(active[repeats] / gaps)))
        step = max(cycle, _SHORTEST_STEP_DAYS)
    else:
        cycle, step = None, max(int(np.quantile(recency, 0.25)), _SHORTEST_STEP_DAYS)

    # How long each customer had been silent one come-back period ago, and whether they bought since.
    earlier = day_numbers(customers["earlier_purchase"])
    known = customers["earlier_purchase"].notna().to_numpy()
    one_time = (earlier == day_numbers(customers["first_purchase"]))[known]
    as_of = day_numbers(customers["last_purchase"].iloc[:1])[0] + recency[0]
    silence, came_back = as_of - COMEBACK_DAYS - earlier[known], recency[known] < COMEBACK_DAYS
    lost_one_time, lost_repeat = (
        _lost_after(silence, came_back, group, LOST_CYCLES * step, bar)
        for group, bar in ((one_time, ONE_TIME_COMEBACK), (~one_time, REPEAT_COMEBACK))
    )
    new_days = int(min(np.clip(step, *_NEW_DAYS), _NEW_SHARE_OF_LOG * span_days))
    return Pace(cycle, step, _RISK_CYCLES * step, lost_one_time, lost_repeat, new_days)


def pace_of_table(customers: pd.DataFrame) -> Pace:
    """Without dates there is no cycle, so silence is judged against the other customers'."""
    active, risk, lost = (math.ceil(days) for days in np.quantile(customers["recency"], [0.4, 0.6, 0.8]))
    return Pace(None, active, risk, lost, None, None)


def _lost_after(
    silence: NDArray[np.int64], came_back: NDArray[np.bool_], group: NDArray[np.bool_], least: int, bar: float
) -> int | None:
    """The shortest silence, from `least` days up, after which under `bar` of `group` came back."""
    long_silent = silence > least
    evidence = long_silent & group
    if evidence.sum() < _LEAST_EVIDENCE:
        others_return = long_silent.sum() >= _LEAST_EVIDENCE and came_back[long_silent].mean() >= bar
        return None if others_return else max(least, UNTESTED_LOST_DAYS)
    # Element d counts those silent for more than d days.
    silent, returned = (
        np.append(np.bincount(silence[evidence], weights)[::-1].cumsum()[::-1][1:], 0)
        for weights in (None, came_back[evidence])
    )
    half_cycle = least // (2 * LOST_CYCLES)
    for days in range(least, np.count_nonzero(silent >= _LEAST_EVIDENCE), half_cycle):
        # Those just past the line must pass too, or a mass of the long gone would drag it forward.
        later = min(days * 3 // 2, len(silent) - 1)
        near, near_returned = silent[days] - silent[later], returned[days] - returned[later]
        if returned[days] < bar * silent[days] and near_returned <= bar * near:
            return days
    return None
