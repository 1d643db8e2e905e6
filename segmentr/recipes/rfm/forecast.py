"""Each customer's chance to buy and expected spend, learnt from what followed earlier days in the log."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from segmentr.core.arrays import Floats
from segmentr.messages import Text, msg
from segmentr.recipes.rfm.history import SIGNALS, History
from segmentr.recipes.rfm.regression import expit, logistic, regress, tweedie

# The days to learn from, in horizons before the forecast's own. The nearest has seen only part of
# its outcome, but is the most like today.
_LOOK_BACKS = (2 / 3, 1, 4 / 3, 5 / 3, 2)
# The level of spend comes from this many of the nearest of those days.
_LEVEL_LESSONS = 3
# A day with less than this share of a horizon behind it says too little about its customers.
_LEAST_PAST = 2 / 3
# Under four weeks, no purchase cycle can show, whatever the horizon.
_LEAST_HISTORY_DAYS = 28
# A dozen weights settle long before this many customers; the forecast is still made for all.
_MOST_LEARNERS = 25_000
# How many customers' worth of evidence it takes to move a weight half way from its prior.
_SPEND_PENALTY, _CHANCE_PENALTY = 50.0, 5.0
# Next to none: it only keeps a weight finite when nobody, or everybody, buys again.
_FREE = 0.05


@dataclass(frozen=True)
class Forecast:
    """For the customers that `known` masks. `caveat` is empty unless the log was short for the horizon."""

    known: NDArray[np.bool_]
    p_buy: Floats
    expected_spend: Floats
    past_spend: Floats
    #: Daily revenue over the last horizon, as a multiple of that over the last year.
    tempo: float
    caveat: Text


@dataclass(frozen=True)
class _Lesson:
    """How customers looked on one earlier day, and what they did in the `days` after it."""

    days: int
    signals: Floats
    bought: NDArray[np.bool_]
    spend: Floats
    #: These customers' daily spend afterwards, and the daily revenue that they had brought just before.
    daily_after: float
    daily_before: float


def least_history_days(horizon_days: int) -> int:
    return max(_LEAST_HISTORY_DAYS, round(_LEAST_PAST * horizon_days))


# The matrices are thin, so BLAS threads only wait for each other: on a busy machine, for seconds.
@threadpool_limits.wrap(limits=1, user_api="blas")
def forecast(history: History, day: int, horizon_days: int) -> Forecast:
    """The forecast as it would have been made on `day`, which needs `least_history_days` up to it."""
    learners = history.sample(day, _MOST_LEARNERS)
    past = day + 1 - history.first_purchase
    backs = [round(share * horizon_days) for share in _LOOK_BACKS]
    backs = [back for back in backs if past - back >= _LEAST_PAST * horizon_days] or [past // 2]
    lessons = [_lesson(learners, day - back, min(back, horizon_days), horizon_days) for back in backs]
    now = history.on(day)

    lately, usually = history.daily_revenue(day, horizon_days), history.daily_revenue(day, min(past, 365))
    spend = _expected_spend(lessons, now.signals, lately) * horizon_days
    weights, base = _chance_weights(lessons, horizon_days)

    caveat: Text = ""
    if (seen := lessons[-1].days) < horizon_days:
        caveat = msg(
            "The log is short for a {horizon:count}-day forecast: it was learnt from {seen:count}-day "
            "outcomes and stretched, so treat its totals as rough.",
            horizon=horizon_days,
            seen=seen,
        )
    p_buy = expit(now.signals @ weights + base)
    return Forecast(now.known, p_buy, spend, now.spend, lately / usually if usually > 0 else 1.0, caveat)


def _lesson(history: History, day: int, days: int, horizon_days: int) -> _Lesson:
    then = history.on(day)
    bought, spend = history.after(day, days, then.known)
    daily_before = history.daily_revenue(day, horizon_days)
    return _Lesson(days, then.signals, bought, np.maximum(spend, 0), spend.sum() / days, daily_before)


def _design(lessons: Sequence[_Lesson]) -> Floats:
    """The signals, and a base level for each lesson, so that a busy season is not put down to a signal."""
    bases = np.repeat(np.eye(len(lessons)), [len(lesson.bought) for lesson in lessons], axis=1)
    return np.vstack([np.hstack([lesson.signals.T for lesson in lessons]), bases]).T


def _expected_spend(lessons: Sequence[_Lesson], signals: Floats, daily_revenue: float) -> Floats:
    """Each customer's expected spend per day, if the business now takes `daily_revenue`."""
    weights = _spend_weights(lessons)
    claims = np.exp(signals @ weights)
    latest = lessons[:_LEVEL_LESSONS]
    after = max(0.0, sum(lesson.daily_after for lesson in latest))
    before = sum(lesson.daily_before for lesson in latest)
    # Signals grow while a log is young, so a total scaled by them runs high; one scaled by
    # revenue lags behind a growing base. The geometric mean of the two erred least.
    growth = claims.sum() / sum(np.exp(lesson.signals @ weights).sum() for lesson in latest)
    if before > 0 and daily_revenue > 0:
        growth = np.sqrt(growth * daily_revenue / before)
    return after * growth * claims / claims.sum()


def _spend_weights(lessons: Sequence[_Lesson]) -> Floats:
    prior = np.array(list(SIGNALS.values()))
    lessons = [lesson for lesson in lessons if lesson.spend.any()]
    if not lessons:
        return prior
    spend = np.concatenate([lesson.spend / lesson.spend.mean() for lesson in lessons])
    bases = [-np.log(np.exp(lesson.signals @ prior).mean()) for lesson in lessons]
    # Lessons share their customers, so together they count as one body of evidence.
    penalty = len(lessons) * np.r_[np.full(len(prior), _SPEND_PENALTY), np.full(len(lessons), _FREE)]
    penalty[0] /= _SPEND_PENALTY
    return regress(tweedie, _design(lessons), spend, np.r_[prior, bases], penalty)[: len(prior)]


def _chance_weights(lessons: Sequence[_Lesson], horizon_days: int) -> tuple[Floats, float]:
    """The signals' weights on the log-odds of buying, and the base log-odds over the whole horizon."""
    n_signals = len(SIGNALS)
    bought = np.concatenate([lesson.bought for lesson in lessons]).astype(float)
    penalty = np.r_[np.full(n_signals, _CHANCE_PENALTY * len(lessons)), np.full(len(lessons), _FREE)]
    fitted = regress(logistic, _design(lessons), bought, np.zeros(len(penalty)), penalty)
    # Among customers who look alike but buy at different rates, the odds grow in step with the wait.
    stretch = np.log([horizon_days / lesson.days for lesson in lessons])
    return fitted[:n_signals], float((fitted[n_signals:] + stretch).mean())
